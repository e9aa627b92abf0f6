"""Finds what is wrong with a warehouse whose schema is not known, by learning what is normal from its own data.

The tenant does the counting, so no table is read whole. A check reports only exceptions to a rule that the data shows,
and so falls silent where a trouble has become the rule. What it could not read or decide goes into `not_checked`, and
never passes for healthy.
"""
