import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from wmsdiag.logs.disk import labelled
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.logs.reader import Logs, read


@pytest.fixture
def write(tmp_path: Path) -> Callable[..., Path]:
    """Writes a log, last modified `age` seconds before 2026-08-24T12:00:00Z."""

    def write(name: str, content: str | bytes, age: int = 0) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (1_787_572_800 - age,) * 2)
        return path

    return write


@pytest.fixture
def ask(tmp_path: Path) -> Callable[..., Answer]:
    """Puts one question to the test's folder, or to those named under it. By default, time stands still."""

    def ask(
        kind: Callable[..., Question],
        *,
        folders: tuple[str, ...] = ("",),
        timeout: float = 60,
        clock: Callable[[], float] = lambda: 0,
        **fields: Any,
    ) -> Answer:
        logs = Logs(labelled([tmp_path / folder for folder in folders]), clock)
        return asyncio.run(read(logs, kind(**{"offset": 0, "limit": 100} | fields), timeout=timeout))

    return ask
