"""Shows how far the reading and the writing of many rows have come, if stderr is a terminal."""

import sys
from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from wmsdiag.base.jsontext import clip, printable
from wmsdiag.base.plurals import counted

_ROWS_PER_UPDATE = 1000


class ProgressBar:
    """One line that rewrites itself, and is gone at the end."""

    def __init__(self, *, is_wanted: bool) -> None:
        self._bar = Progress(
            BarColumn(bar_width=24),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("Reading", total=None)
        if is_wanted and sys.stderr.isatty():
            self._bar.start()

    def say(self, message: str) -> None:
        self._bar.update(self._task, description=clip(printable(message), 100))

    def reading(self, done: int, total: int | None) -> None:
        of_all = f" of {total:,}" if total else ""
        self._bar.update(self._task, completed=done, total=total, description=f"Read {done:,}{of_all} rows")

    def writing(self, total: int) -> Callable[[int], None]:
        """Returns a function to call with the number of each row that is written."""

        def written(done: int) -> None:
            if done % _ROWS_PER_UPDATE == 1:
                self._bar.update(
                    self._task, completed=done, total=total, description=f"Writing {counted(total, 'row')}"
                )

        return written

    def stop(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
