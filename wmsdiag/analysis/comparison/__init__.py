"""Compares two profiles: their parameters, dictionaries, schemas and rows.

Everything counts as a difference unless there is evidence that it means nothing, and a name alone is no such evidence.
`identifiers` and `references` turn ids into what they lead to, `bookkeeping` recognises what an installation writes by
itself, and `order` the lists whose order means nothing. Whatever was ignored or could not be compared is listed.
"""
