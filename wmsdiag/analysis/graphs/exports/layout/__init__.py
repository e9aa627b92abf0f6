"""Places the boxes of a picture and routes its lines. It is given only numbers, and never a name."""
