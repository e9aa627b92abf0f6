"""Turns a cassette or a dump into lines for a person. The lines hold recorded text as it is, so print them escaped."""
