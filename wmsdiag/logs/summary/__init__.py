"""Groups the entries of the logs by their cause, and counts them."""
