"""Reads a report's file into its anomalies."""

import unicodedata
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.incidents.prose import findings
from wmsdiag.incidents.prose.dates import date_of
from wmsdiag.incidents.prose.findings import ReportedCall
from wmsdiag.incidents.prose.lines import ROW, Line, lines_of
from wmsdiag.incidents.prose.observations import Account, Observation, observation_of
from wmsdiag.incidents.prose.results import results_in
from wmsdiag.incidents.prose.sections import Outline, Section
from wmsdiag.incidents.prose.words import CLOSE, OPEN, unmarked

MAX_MEGABYTES = 1


@dataclass(frozen=True)
class Anomaly:
    """One anomaly, as far as it could be read."""

    heading: str
    line: int
    text: str
    calls: list[ReportedCall]
    # The text without what it says should have happened.
    told: str

    @property
    def observation(self) -> Observation | None:
        """What went wrong, whichever call it was in."""
        return observation_of(Account("", {}, self.told))


@dataclass(frozen=True)
class Report:
    """What a report holds."""

    anomalies: list[Anomaly]
    # The heading and the line of each section that is no anomaly.
    passed_over: list[tuple[str, int]]
    written_on: date | None
    # The results and the rows of tables that it quotes anywhere.
    data: list[Any]


def read_report(path: Path) -> Report:
    text = unicodedata.normalize("NFC", files.read_text(path, megabytes=MAX_MEGABYTES)).replace("\r", "\n")
    lines = lines_of(text)
    outline = Outline(lines)
    if not outline.anomalies:
        raise InputError(
            f"{path}: no anomaly was found in it, so nothing was written. "
            "Give each one a heading, a numbered item or a table's row."
        )
    source = text.split("\n")
    inside = {line.number for section in outline.anomalies for line in section.lines}
    return Report(
        anomalies=[_anomaly(section, source) for section in outline.anomalies],
        passed_over=[(unmarked(each.title), each.lines[0].number) for each in outline.passed_over],
        written_on=date_of([line.text for line in lines if line.number not in inside], text),
        data=[*results_in("\n".join(line.text for line in lines)), *(line.cells for line in lines if line.cells)],
    )


def _anomaly(section: Section, source: list[str]) -> Anomaly:
    return Anomaly(
        heading=" ".join(unmarked(section.title).split()),
        line=section.lines[0].number,
        text=_text(section.lines, source),
        calls=findings.calls_of(section.lines),
        told=findings.what_happened(section.lines),
    )


def _text(lines: list[Line], source: list[str]) -> str:
    """The anomaly as it was written. A table's row needs its headers, so it is given a cell a line."""
    if lines[0].rank == ROW:
        return "\n".join(line.text for line in lines).replace(OPEN, "`").replace(CLOSE, "`").strip()
    last = lines[-1].number
    if lines[-1].is_quoted and "".join(source[last : last + 1]).strip(" >").startswith(("```", "~~~")):
        last += 1
    return "\n".join(line.rstrip() for line in source[lines[0].number - 1 : last]).strip()
