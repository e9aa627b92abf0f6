"""Faster imports of large packages."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Imports make many objects and no garbage. Looking for some takes a twelfth of the server's start."""
    gc.disable()
    try:
        yield
    finally:
        # Modules live as long as the process, so the collector need never look at them.
        gc.freeze()
        gc.enable()
