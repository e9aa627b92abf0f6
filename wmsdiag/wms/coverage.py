"""The header in which a dump says how much it has of what a request read.

It travels with the reply, so that a cassette recorded on a dump gives the same warnings.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import httpx
from pydantic import Field

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.jsontext import clip
from wmsdiag.base.validation import Model

HEADER = "wmsdiag-coverage"
# With the header, this status means that the dump lacks what was asked for.
NOT_IN_DUMP = httpx.codes.NOT_FOUND


class Coverage(Model):
    """How much a dump has of what one request read."""

    # For each table: whether the dump has all its rows.
    tables: dict[str, bool] = Field({})
    # As `Call.not_dumped`.
    lacks: dict[str, str | None] = Field({})
    warnings: list[str] = Field([])

    @property
    def headers(self) -> dict[str, str]:
        return {HEADER: json.dumps(self.model_dump(exclude_defaults=True))}


def note(response: httpx.Response) -> None:
    """Tells the current call what a dump's response says of its coverage."""
    call, coverage = current_call.get(), Coverage.model_validate_json(response.headers[HEADER])
    for name, is_complete in coverage.tables.items():
        # A call may read the same table of two dumps.
        call.dumped_tables[name] = is_complete and call.dumped_tables.get(name, True)
    for warning in coverage.warnings:
        call.warn("dump", warning)
    call.not_dumped.update(coverage.lacks)


@contextmanager
def uncounted() -> Iterator[None]:
    """For reading what only adds to an answer and names its own gaps, so that the answer is not called partial."""
    context = current_call.set(replace(current_call.get(), dumped_tables={}, not_dumped={}))
    try:
        yield
    finally:
        current_call.reset(context)


def summarize(call: Call) -> str:
    """Whether dumps had all that the call read. Warns of what they have only in part."""
    partial = sorted(name for name, is_complete in call.dumped_tables.items() if not is_complete)
    if partial:
        call.warn(
            "dump_partial",
            f"The dump has only some rows of {clip(', '.join(partial), 300)}. Counts and sums are of those, and what "
            "is not found may exist on the tenant. `wmsdiag dump --entity` takes a whole table.",
        )
    for warning in filter(None, call.not_dumped.values()):
        call.warn("dump_partial", warning)
    return "partial" if partial or call.not_dumped else "complete"
