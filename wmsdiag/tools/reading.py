"""The reader with which a tool looks at many entities."""

from wmsdiag.analysis.tracing.reader import EntityReader
from wmsdiag.analysis.tracing.related import MAX_QUERIES
from wmsdiag.base.windows import Window
from wmsdiag.tools.session import Session
from wmsdiag.wms.newest import RowTimes


def entity_reader(session: Session, window: Window) -> EntityReader:
    """Returns a reader with one call's budget of queries."""
    times = RowTimes(window, session.profile.zones, session.backend.local_time)
    return EntityReader(session.catalog, session.client, times, MAX_QUERIES)
