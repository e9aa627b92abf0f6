"""Goes when dumps/rows calls wms/paging/tables itself."""

from collections.abc import Callable
from functools import partial

from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.source import DumpSource
from wmsdiag.dumps.staging import StagedRows, Staging
from wmsdiag.linq.tables import Table
from wmsdiag.wms.paging.tables import Progress, TableRead

Read = TableRead


class TableReader:
    """Reads one table into the staging file."""

    def __init__(
        self,
        source: DumpSource,
        staging: Staging,
        number: int,
        table: Table,
        max_rows: int,
        sanitize: Callable[[list[Object]], list[Object]],
        digest: Callable[[object], bytes],
        progress: Progress,
    ) -> None:
        self._staged = StagedRows(staging, number, sanitize, digest)
        self.read = partial(source.read_table, table, self._staged, max_rows, progress)
        self.give_up = self._staged.forget_position
