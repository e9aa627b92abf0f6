from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checking import stock


@pytest.fixture
def entities(tenant):
    """The entities of `acme`, which start as one healthy table."""
    tenant.data.entities = {"Stock": stock(0)}
    return tenant.data.entities


@pytest.fixture
def log(tenant, entities, write):
    """Writes a log of two days, whose last hour has some new errors and a query of some duration."""
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]\nlog_timezone = "UTC"'))

    def log(errors, milliseconds=80, queries=20, message="The printer of ana@acme.example is jammed"):
        now = datetime.now(UTC)
        entries = [(minutes, "INFO", f"Query GetStock took {78 + minutes % 7} ms") for minutes in range(61, 2880, 5)]
        entries += [(each * 59 / queries, "INFO", f"Query GetStock took {milliseconds} ms") for each in range(queries)]
        entries += [(each * 59 / errors, "ERROR", message) for each in range(errors)]
        lines = []
        for minutes, level, message in sorted(entries, reverse=True):
            lines.append(f"{now - timedelta(minutes=minutes):%Y-%m-%d %H:%M:%S} {level} {message}\n")
        write("logs/wms.log", "".join(lines))

    return log
