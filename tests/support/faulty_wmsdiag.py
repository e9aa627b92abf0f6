"""wmsdiag with a bug: `count_wms_entities` forgets its filters."""

from wmsdiag.cli import main
from wmsdiag.linq import build

if __name__ == "__main__":
    count = build.count
    build.count = lambda table, filters: count(table, [])
    main()
