"""Reads whether a command worked from a reply that came with a status of success.

The shape of that reply is unknown, so this knows the forms that .NET services commonly use, and no more.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from wmsdiag.wms.contract import unwrapped

_SUCCESS_FLAG = re.compile(r"(is|was|has)?(success|successful|succeeded|ok|valid|executed|accepted)")
_FAILURE_FLAG = re.compile(r"(is|has)?(failed|failure|faulted)")
_ERROR = re.compile(
    r"(is|has|validation|inner)?(error|exception|fault|failure)s?(message|code|count|description|text|list|type)?s?"
    r"|modelstate|stacktrace(string)?|brokenrules"
)
_STATUS = re.compile(r"(http)?status(code)?|result(code|status|type)?|outcome")
_WRAPPER = re.compile(r"d|(command)?(result|response)s?|status")
# These may wrap the verdict too, but beside one they hold the row that was changed.
_PAYLOAD = re.compile(r"data|value|items")
_SUCCESS_WORD = re.compile(r"true|ok|success(ful)?|succeeded|done|completed|executed|rantocompletion")
_FAILURE_WORD = re.compile(
    r"(false|ko|nok|error|erreur|[eé]chec|fallo|fail(ed|ure)?|faulted|rejected|refused|denied|invalid|aborted"
    r"|rolled ?back|bad ?request|not ?found|unauthorized|forbidden|conflict)\b|[\w.]*(exception|error|failed)\b"
)
# What an error's field holds when there was no error.
_NO_ERROR = ("", "0", "false", "none", "null", "ok", "noerror", "success")
_MAX_DEPTH = 5


class Verdict(Enum):
    """What a reply says of its command."""

    WORKED = auto()
    FAILED = auto()
    UNSTATED = auto()


def verdict_of(reply: Any) -> Verdict:
    """Tells from a command's reply whether it worked.

    One sign of failure outweighs any sign of success. An empty reply leaves only its status, which is success.
    """
    if reply in (None, [], {}):
        return Verdict.WORKED
    signs = set(_signs(reply, 0))
    if Verdict.FAILED in signs:
        return Verdict.FAILED
    if Verdict.WORKED in signs:
        return Verdict.WORKED
    return Verdict.UNSTATED


def _signs(value: Any, depth: int) -> Iterator[Verdict]:
    """Looks only into wrappers: a row that the reply quotes may have an error field of its own."""
    value = unwrapped(value)
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for each in value:
            yield from _signs(each, depth + 1)
    elif isinstance(value, dict):
        members = {re.sub(r"[^a-z]", "", key.lower()): unwrapped(member) for key, member in value.items()}
        own = {_sign_of_field(name, member) for name, member in members.items()}
        yield from own
        for name, member in members.items():
            if _WRAPPER.fullmatch(name) or (_PAYLOAD.fullmatch(name) and Verdict.WORKED not in own):
                yield from _signs(member, depth + 1)
    elif isinstance(value, bool | str):
        yield _sign_of_word(value)


def _sign_of_field(name: str, value: Any) -> Verdict:
    if _SUCCESS_FLAG.fullmatch(name) and isinstance(value, int | str):
        return _sign_of_word(bool(value) if isinstance(value, int) else value)
    if _FAILURE_FLAG.fullmatch(name) or _ERROR.fullmatch(name):
        if value and str(value).strip().lower() not in _NO_ERROR:
            return Verdict.FAILED
    elif _STATUS.fullmatch(name):
        if isinstance(value, bool | str):
            return _sign_of_word(value)
        if isinstance(value, int) and 400 <= value < 600:
            return Verdict.FAILED
    return Verdict.UNSTATED


def _sign_of_word(value: bool | str) -> Verdict:
    text = str(value).strip().lower()
    if _FAILURE_WORD.match(text):
        return Verdict.FAILED
    if _SUCCESS_WORD.fullmatch(text):
        return Verdict.WORKED
    return Verdict.UNSTATED
