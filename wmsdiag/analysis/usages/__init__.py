"""What uses what: the references between the elements of a dictionary, its entities and its parameters."""
