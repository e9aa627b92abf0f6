"""Stores a file's path as it is below the workspace. A full path names a person's folder, and fits one machine."""

from dataclasses import replace
from pathlib import PureWindowsPath

from wmsdiag.base.jsontext import Object
from wmsdiag.recording.calls import PrivateCall
from wmsdiag.recording.data_files.side_calls import readings
from wmsdiag.recording.interactions import DATA_FILE, SideCall


class RelativePaths:
    """Remembers the full paths of one recording, since the call for a later page names a file without reading it."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def apply(self, call: PrivateCall) -> PrivateCall:
        for reading in readings(call.interactions):
            if reading.answer and PureWindowsPath(reading.question["file"]).anchor:
                self._names[reading.question["file"]] = reading.answer["name"]
        interactions = list(call.interactions)
        for index, each in enumerate(interactions):
            if isinstance(each, SideCall) and each.kind == DATA_FILE:
                interactions[index] = replace(each, question=self._in(each.question))
        return replace(call, args=self._in(call.args), interactions=interactions)

    def _in(self, parts: Object) -> Object:
        file = parts.get("file")
        if isinstance(file, str) and file in self._names:
            return parts | {"file": self._names[file]}
        return parts
