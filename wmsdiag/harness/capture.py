"""Keeps a cassette up to date with what another client sends through the proxy."""

import asyncio
from dataclasses import replace
from pathlib import Path

from wmsdiag.harness.scribe import Scribe
from wmsdiag.replay import storage
from wmsdiag.replay.cassette import Cassette
from wmsdiag.replay.entries import Entry


class Capture:
    def __init__(self, path: Path, name: str, scribe: Scribe) -> None:
        self._path = path
        self._name = name
        self._scribe = scribe
        self._entries: list[Entry] = []
        self._saving: asyncio.Task[None] | None = None
        self._save()

    async def add(self, entries: list[Entry]) -> None:
        # Untagged, so that they replay in order.
        self._entries += [replace(each, step=None) for each in self._scribe.store(self._name, "", {}, entries).entries]
        # Saved before the client hears, because on Windows stopping a process leaves it no time. A burst shares a save.
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._save_until_current())
        await asyncio.wait([self._saving])

    async def close(self) -> int:
        """Returns the number of exchanges."""
        if self._saving:
            await asyncio.wait([self._saving])
        return self._save()

    async def _save_until_current(self) -> None:
        while await asyncio.to_thread(self._save) < len(self._entries):
            pass

    def _save(self) -> int:
        entries = list(self._entries)
        storage.save(Cassette(self._name, {self._name: self._scribe.settings(self._name)}, entries), self._path)
        return len(entries)
