"""The check for rows that point to nothing.

Where few rows of an inferred link dangle, they are orphans. Where up to half do, the link is named in `not_checked`.
More than that show a wrong inference. A link that the profile's `relations` setting states has no such limit.

A row is no orphan if its link is unset, if it is marked as deleted, if its target is in an archive table, or if it is
history whose old targets were purged.
"""
