"""Reads back what `wmsdiag call` has written."""

import csv
import io
import os
import struct
import subprocess
from contextlib import suppress

import pytest
from python_calamine import CalamineWorkbook

from tests.support.processes import WMSDIAG
from tests.support.tracing import stored_table

# The arguments that read the table of `give_boxes`.
BOXES = ("call", "query_wms_entities", "entity_type=Box")


def give_boxes(tenant, columns, rows):
    """Gives the tenant the entity Box, whose key Id numbers the rows. Returns the stored rows."""
    table = stored_table("Boxes", f"Id:Int32 {columns}", [(number, *row) for number, row in enumerate(rows)])
    tenant.data.entities["Box"] = table
    return table.rows


def sheets_of(path):
    with CalamineWorkbook.from_path(str(path)) as book:
        return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def columns_of(rows):
    header, *body = rows
    return {name: [row[index] for row in body] for index, name in enumerate(header)}


def first_sheet(path):
    return columns_of(next(iter(sheets_of(path).values())))


def about(path):
    """The sheet About, as a line for each row."""
    (rows,) = [rows for name, rows in sheets_of(path).items() if name.startswith("About")]
    return "\n".join(" | ".join(str(cell) for cell in row if cell != "") for row in rows)


def csv_columns(text):
    return columns_of(list(csv.reader(io.StringIO(text, newline=""))))


def at_terminal(*arguments, columns=100, status=0):
    """Runs the command line on a pseudo-terminal, and returns all that it showed."""
    fcntl = pytest.importorskip("fcntl")
    termios = pytest.importorskip("termios")
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
    variables = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")}
    variables |= {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    shown = b""
    with subprocess.Popen([*WMSDIAG, *arguments], stdout=terminal, stderr=terminal, env=variables) as process:
        os.close(terminal)
        # Linux ends the reading with an error.
        with suppress(OSError):
            while data := os.read(screen, 65536):
                shown += data
    os.close(screen)
    assert process.returncode == status, shown
    return shown.decode().replace("\r\n", "\n")
