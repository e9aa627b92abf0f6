"""Reads the files that Easy WMS and an ERP exchange, as one log for each folder.

`names` recognises such a file, `records` reads what it says, and `lines` writes that as entries of a log. `gathering`
puts the log together, and from there on the tools, a cassette and a dump treat it as they treat any other. `markup`
lets a search quote the XML, and `finding` picks the messages for a trace.
"""
