"""A working warehouse with weeks of rows and logs, and the troubles that are planted in it.

A healthy one is full of things that only look like trouble. What counts as a trouble is decided here, by what a
competent person would say, and never by what the checks happen to find.
"""
