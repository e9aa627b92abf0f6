"""Random keys that wmsdiag makes once and then keeps, each in a file that its owner alone can read."""

import secrets
from contextlib import suppress
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError

_MIN_LENGTH = 32


def kept_key(path: Path, what: str) -> str:
    """Returns the key in this file, which is made if it is not there. `what` names the key in errors."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), open(path, "xb", opener=files.private_opener) as file:
            file.write(secrets.token_hex(_MIN_LENGTH).encode())
        files.touch_private(path)
    except OSError as error:
        raise InputError(f"{path}: {what} cannot be written ({error.strerror}). Make that folder writable.") from None
    key = files.read_text(path, megabytes=1).strip()
    if len(key) < _MIN_LENGTH:
        raise InputError(f"{path}: {what} is damaged. Restore it, or delete it to get a new one.")
    return key
