"""Keeps log text in a cassette or a dump, and gives it back as files that the log tools can read.

`runs` reads the lines to keep. `for_question` chooses them for a cassette, and `for_window` for a dump. Neither copies
a file that is not a log, beyond the lines that an answer needed.
"""
