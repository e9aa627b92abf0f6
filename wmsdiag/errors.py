"""Every error says what is wrong and what to do next.

WmsdiagError
├── InputError        a command line or a file that cannot be used
└── ToolError         a tool call that failed; `code` says how
    └── RequestError  ... because one request to the tenant did
"""

from collections.abc import Sequence
from typing import Any


class WmsdiagError(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class InputError(WmsdiagError):
    pass


class ToolError(WmsdiagError):
    def __init__(self, code: str, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.suggestions = list(suggestions)

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "suggestions": self.suggestions}


class RequestError(ToolError):
    def __init__(
        self, code: str, message: str, suggestions: Sequence[str] = (), *, endpoint: str, http: dict[str, Any]
    ) -> None:
        super().__init__(code, message, suggestions)
        self.endpoint = endpoint
        self.http = http

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "http": self.http}
