"""`wmsdiag dump`."""

from wmsdiag.base.errors import InputError


def dump() -> None:
    """Not available yet."""
    raise InputError("This command is not available yet.")
