"""Reads a whole table as a dump does, for a caller that keeps no dump."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.paging import TableReader
from wmsdiag.dumps.source import Progress, Source
from wmsdiag.dumps.staging import Staging
from wmsdiag.linq.tables import Table


async def read_whole(
    source: Source,
    table: Table,
    sanitize: Callable[[list[Object]], list[Object]],
    keep: Callable[[list[Object]], None],
    progress: Progress,
) -> str | None:
    """Hands each sanitized row to `keep` once, in batches. Returns why they may not be all, if they may not."""
    with (
        TemporaryDirectory(prefix="wmsdiag-") as folder,
        closing(Staging(Path(folder) / "rows", table.name, datetime.now(UTC))) as staging,
    ):
        # Nothing resumes from this file, so it need not outlast a crash.
        staging.connection.execute("PRAGMA synchronous = OFF")
        read = await TableReader(source, staging, 0, table, sys.maxsize - 1, sanitize, _digest, progress).read()
        for batch in staging.rows(0).batches(read.rows):
            keep(batch)
            await asyncio.sleep(0)
    return read.reason


def _digest(value: object) -> bytes:
    return blake2b(json.dumps(value).encode(), digest_size=16).digest()
