"""Reads a whole table as a dump does, for a caller that keeps no dump."""

import asyncio
import secrets
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.source import DumpSource
from wmsdiag.dumps.staging import Staging
from wmsdiag.linq.tables import Table
from wmsdiag.wms.paging.tables import Progress

_NO_LIMIT = sys.maxsize - 1


async def read_whole(
    source: DumpSource, table: Table, keep: Callable[[list[Object]], None], progress: Progress
) -> str | None:
    """Hands each row to `keep` once, in batches. Returns why rows may be missing, or None."""
    with (
        TemporaryDirectory(prefix="wmsdiag-") as folder,
        closing(Staging(Path(folder) / "rows", secrets.token_bytes(32), table.name, datetime.now(UTC))) as staging,
    ):
        # Nothing resumes from this file, so it need not outlast a crash.
        staging.connection.execute("PRAGMA synchronous = OFF")
        staged = staging.rows(0)
        read = await source.read_table(table, staged, _NO_LIMIT, progress)
        for batch in staged.batches(read.rows):
            keep(batch)
            # Lets a cancellation through.
            await asyncio.sleep(0)
    return read.reason
