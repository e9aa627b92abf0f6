"""Keeps a user's CSV file or workbook in a recording.

`side_calls` has what is asked and answered, and `contents` the forms in which a file is stored. `private_copy` applies
the privacy policy to one, with the help of the other modules.
"""
