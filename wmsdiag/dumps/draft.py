"""Writes a dump's file, which takes the place of an older one only when it is whole."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.dump import APPLICATION_ID, FORMAT_VERSION, SCHEMA, sql_table
from wmsdiag.dumps.manifest import EntityEntry, Manifest
from wmsdiag.engine import tables
from wmsdiag.engine.tables import SqlTable


class Draft:
    """A dump that is being written beside `path`. Closing it without `publish` leaves nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._draft = path.with_name(f"{path.name}.tmp")
        self._draft.unlink(missing_ok=True)
        self._connection = tables.connect(self._draft, read_only=False)
        # A draft that fails is thrown away, so it needs no journal.
        self._connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {SCHEMA}")
        self._connection.execute("BEGIN")

    def add_table(self, number: int, entity: EntityEntry) -> SqlTable:
        """Creates the table of the entity that has this place in the manifest."""
        table = sql_table(number, entity)
        tables.create(self._connection, table)
        return table

    def add_rows(self, table: SqlTable, rows: Iterable[Object]) -> None:
        tables.insert(self._connection, table, rows)

    def index(self, table: SqlTable) -> None:
        tables.index(self._connection, table)

    def add_elements(self, kind: str, texts: Iterable[str]) -> None:
        """Adds all the elements of one kind, each as JSON."""
        values = ((kind, place, text) for place, text in enumerate(texts))
        self._connection.executemany("INSERT INTO elements VALUES (?, ?, ?)", values)

    def add_log_part(self, file: int, start: int, data: bytes) -> None:
        self._connection.execute("INSERT INTO log_parts VALUES (?, ?, ?)", (file, start, data))

    def publish(self, manifest: Manifest) -> None:
        self._connection.execute("INSERT INTO manifest VALUES (?)", (json.dumps(manifest.model_dump(mode="json")),))
        self._connection.commit()
        self._connection.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}"
        )
        self._connection.close()
        with self._draft.open("rb+") as file:
            os.fsync(file.fileno())
        files.replace(self._draft, self._path)

    def close(self) -> None:
        self._connection.close()
        with suppress(OSError):
            self._draft.unlink()
