"""Keeps what has been read for a dump, so that the dump can resume and its memory stays flat."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any

from wmsdiag.base import files, jsontext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.engine import wire
from wmsdiag.wms.paging.tables import TablePosition

# Older rows would no longer belong with those read now.
MAX_AGE = timedelta(hours=24)

_BATCH = 1000
_SCHEMA = """
PRAGMA trusted_schema = OFF;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -32000;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS steps (name TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS elements (kind TEXT, json TEXT);
COMMIT;
"""


class Staging:
    """The partial file beside a dump. It holds only sanitized data, and one process at a time has it.

    Nothing that is added lasts until `save` is called, so a step is kept whole or not at all.
    """

    def __init__(self, path: Path, fingerprint: str, now: datetime) -> None:
        """Opens the file. It starts empty unless a dump with the same `fingerprint` began it within MAX_AGE."""
        self.path = path
        self.connection = self._connect()
        # When the dump began, if it is being resumed.
        self.resumed_from: datetime | None = None
        earlier = self.saved("dump") or {}
        if earlier.get("fingerprint") == fingerprint:
            began = datetime.fromisoformat(earlier["began"])
            if abs(now - began) <= MAX_AGE:
                self.resumed_from = began
        if not self.resumed_from:
            self.remove()
            self.connection = self._connect()
            self.save("dump", {"fingerprint": fingerprint, "began": now.isoformat()})

    def saved(self, step: str) -> Any:
        found = self.connection.execute("SELECT json FROM steps WHERE name = ?", (step,)).fetchone()
        return found and json.loads(found[0])

    def save(self, step: str, state: Any) -> None:
        self.connection.execute("INSERT OR REPLACE INTO steps VALUES (?, ?)", (step, json.dumps(state)))
        self.connection.commit()

    def add_elements(self, kind: str, texts: Iterable[str]) -> None:
        self.connection.executemany("INSERT INTO elements VALUES (?, ?)", ((kind, text) for text in texts))

    def elements(self, kind: str) -> Iterator[str]:
        found = self.connection.execute("SELECT json FROM elements WHERE kind = ? ORDER BY rowid", (kind,))
        return (text for (text,) in found)

    def rows(self, number: int) -> "StagedRows":
        """Returns the rows of the entity with this number."""
        return StagedRows(self, number)

    def close(self) -> None:
        self.connection.close()

    def remove(self) -> None:
        self.close()
        self.path.unlink(missing_ok=True)

    def _connect(self, *, may_replace: bool = True) -> sqlite3.Connection:
        # Only if it is new: on POSIX, closing any descriptor of a file drops this process's SQLite locks on it.
        if not self.path.exists():
            files.touch_private(self.path)
        connection = sqlite3.connect(self.path, timeout=0)
        try:
            connection.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            connection.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self.path}: is in use by another dump. Wait for it, or use another name.") from None
            if not may_replace or error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise
            with suppress(OSError):
                self.path.unlink()
            return self._connect(may_replace=False)
        return connection


def _digest(value: object) -> bytes:
    return blake2b(json.dumps(value).encode(), digest_size=16).digest()


class StagedRows:
    """One table's rows in the order that they came, each with an identity that tells it from the others.

    They have no index: one on random keys would have each page of rows rewrite most of it.
    """

    def __init__(
        self,
        staging: Staging,
        number: int,
        prepare: Callable[[list[Object]], list[Object]] = list,
        digest: Callable[[object], bytes] = _digest,
    ) -> None:
        """`prepare` turns each page into the rows to keep, and `digest` makes the identities."""
        self._staging = staging
        self._connection = staging.connection
        self._name = f"r{number}"
        self._step = f"pass {number}"
        self._prepare = prepare
        self._digest = digest
        self._connection.execute(f"CREATE TABLE IF NOT EXISTS {self._name} (identity BLOB, json TEXT)")

    def position(self) -> TablePosition | None:
        saved = self._staging.saved(self._step)
        if not saved:
            return None
        return TablePosition(saved["method"], saved["rows"], saved["offset"], saved["overlap"], saved["has_moved"])

    def forget_position(self) -> None:
        """Makes a later run read the table from its start. The rows stay for this run."""
        self._staging.save(self._step, None)

    def identity(self, value: object) -> bytes:
        return self._digest(value)

    def add(self, identities: list[bytes], rows: list[Object], position: TablePosition) -> None:
        """Saves a page together with the position after it."""
        values = zip(identities, map(wire.to_json, self._prepare(rows)), strict=True)
        self._connection.executemany(f"INSERT INTO {self._name} VALUES (?, ?)", values)
        self._staging.save(self._step, asdict(position))

    def last_identities(self, count: int) -> list[bytes]:
        found = self._connection.execute(f"SELECT identity FROM {self._name} ORDER BY rowid DESC LIMIT ?", (count,))
        return [identity for (identity,) in found][::-1]

    def count(self) -> int:
        return int(self._connection.execute(f"SELECT count(*) FROM {self._name}").fetchone()[0])

    def drop_repeats(self) -> None:
        """Keeps the latest row of each identity."""
        numbered = f"SELECT rowid, row_number() OVER (PARTITION BY identity ORDER BY rowid DESC) n FROM {self._name}"
        self._connection.execute(
            f"DELETE FROM {self._name} WHERE rowid IN (SELECT rowid FROM ({numbered}) WHERE n > 1)"
        )

    def clear(self) -> None:
        self._connection.execute(f"DELETE FROM {self._name}")

    def batches(self, count: int) -> Iterator[list[Object]]:
        """Yields the first `count` rows, a batch at a time."""
        cursor = self._connection.execute(f"SELECT json FROM {self._name} ORDER BY rowid LIMIT ?", (count,))
        while batch := cursor.fetchmany(_BATCH):
            yield jsontext.loads(f"[{','.join(text for (text,) in batch)}]")
