"""What uses what: the references between the elements of a dictionary, its entities and its parameters.

The shape of a real element is not known, so every key and string of every version is read. A name in plain words stops
being a reference once many elements have it, while ids and tables always count. Many entities have a field such as
IsLocked, so each mention of a field is traced to its entity through the C#, the SQL or the JSON around it. Where that
cannot be told, the element is named in `not_scanned`.
"""
