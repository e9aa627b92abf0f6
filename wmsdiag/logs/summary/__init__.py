"""Groups the entries of the logs by their cause, and counts them.

Entries are in one group if they have the same level, words, exception types, first stack frames and error codes.
Numbers, ids, quoted texts, dates and paths are values, and so is a word in whose place many others are seen. In an
entry that states a duration, the names of queries, workflows and paths are kept, so that operations stay apart.

`verdicts` gives each group its trend. A rate is counted over the time that the group's own logs cover, and a burst
counts once. A daily rhythm, a quieter log or a past storm is not taken for a change. `speeds` judges durations, and
`makeup` notices a group that keeps its rate while its values change.
"""
