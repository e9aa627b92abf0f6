"""The user's record of where each secret may go, and of the folders that a workspace's config may name."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import StrictBool, ValidationError

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.validation import Model
from wmsdiag.config.profiles import state_folder


class Grant(Model):
    """Says that a secret may be sent to an address, or that a folder may be read. It never holds the secret."""

    # Where the secret is kept: `$VARIABLE`, or an entry of the keyring. None for a folder.
    secret: str | None = None
    # A scheme, host and port, or a path.
    place: str
    # True if the secret is written into the URL, which servers log.
    in_url: bool = False
    verify: StrictBool | str = True
    # The file that asked for it.
    config: str = ""
    # True if nobody was asked, because the secret belonged to no address yet.
    first_use: bool = False


def path() -> Path:
    return state_folder() / "allowed.jsonl"


def recorded() -> list[Grant]:
    if not path().exists():
        return []
    grants = []
    for number, line in enumerate(files.read_text(path(), megabytes=16).split("\n"), 1):
        try:
            if line.strip():
                grants.append(Grant.model_validate_json(line))
        except ValidationError:
            raise InputError(f"{path()}: line {number} is damaged. Delete that line.") from None
    return grants


def record(grants: Iterable[Grant]) -> None:
    lines = dict.fromkeys(grant.model_dump_json(exclude_defaults=True) for grant in grants)
    if not lines:
        return
    try:
        files.append_line(path(), "\n".join(lines))
    except OSError as error:
        raise files.unwritable(path(), error) from None
