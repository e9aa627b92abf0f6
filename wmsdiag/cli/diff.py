"""`wmsdiag diff`."""

from wmsdiag.base.errors import InputError


def diff() -> None:
    """Not available yet."""
    raise InputError("This command is not available yet.")
