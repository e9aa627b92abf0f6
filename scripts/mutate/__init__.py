"""Measures what share of small code changes the shipped scenarios alone catch. docs/testing.md has the scores.

The mutations are cosmic-ray's: a comparison is negated or its boundary moved; `and` and `or`, `True` and `False`, `+`
and `-`, or `*` and `//` are swapped; a negation is added or dropped; a number moves by one. Swaps that nearly always
crash are not used, and a mutant that fails on import is replaced by another.

The lines that each scenario runs are traced first. Each mutant is then tried in a forked process, which Windows lacks,
on the scenarios that run its statement, quickest first. One that no scenario runs is a survivor. A constant is tried on
the scenarios that run any code of its file, so one that only another file reads may wrongly count as a survivor. A
mutant that only changes a request is caught, since the cassette then has no answer.
"""
