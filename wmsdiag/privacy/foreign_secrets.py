"""Finds the passwords that a tenant keeps for other systems. Nobody has told us them, so it goes by their names."""

import re
from typing import Any

from wmsdiag.base.jsontext import Object, member
from wmsdiag.privacy.secrets import MIN_LENGTH_IN_RESULTS, Secrets, is_secret_key, may_name_a_secret
from wmsdiag.wms.contract import REDACTED

_WORDS = ("password", "passwd", "passphrase", "pwd", "secret", "apikey", "api_key", "api-key", "access_token")
_WORD = "|".join(_WORDS)
# ERP_PASSWORD is one. ERP_PASSWORD_PROD and SMTP_PASS may be, and so may PASSWORD_POLICY.
_IS_SECRET = re.compile(rf"({_WORD}|token)[\W_\d]*$", re.IGNORECASE)
_MAY_BE_SECRET = re.compile(rf"{_WORD}|(?<![a-z])pass$", re.IGNORECASE)
_FLAG = re.compile("true|false|yes|no|0|1|", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"\d{1,3}")
# The first group stays, and the rest of the match is the secret. None crosses a line.
_EMBEDDED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""((?:{_WORD})(?:\\*["'])?[ \t]*[:=][ \t]*(\\*["']))(?![ \t]*[+;&])(?:(?!\2)\\?.)++(?=\2)""",
        rf"""((?:{_WORD})\\*"[ \t]+value=\\*")[^"\r\n]+?(?=\\*")""",
        rf"((?:{_WORD})=)\{{[^}}\r\n]{{1,200}}\}}",
        rf"""((?:{_WORD})=)(?![=\s]|\\*["'])(?:[^;&"'<\r\n]{{1,100}}(?=;)|[^;&"'<\s]+)""",
        rf"(<[\w:.-]{{0,50}}(?:{_WORD})>)[^<\r\n]+(?=</)",
        rf"""((?:key|name)=\\*["'][\w.-]{{0,50}}(?:{_WORD})\\*["']>)[^<\r\n]+(?=</)""",
        r"(://[^/:@\s]{1,100}:)[^/\s\"'<]{1,200}(?=@)",
    )
]
_VALUE_KEY = re.compile(r"value(text|string|\d*)$", re.IGNORECASE)
_NAME_KEYS = ("code", "name", "key", "parametercode", "parametername")


class ForeignSecrets:
    """Those of one tenant. A password that a setting holds is from then on redacted wherever it is quoted."""

    def __init__(self) -> None:
        self._found = Secrets()

    def in_setting(self, row: Object, name: str) -> Object:
        """Redacts the values of a row that is a setting of this name, if that is a secret's."""
        return row | {key: self._value(name, each) for key, each in row.items() if _VALUE_KEY.search(key)}

    def in_json(self, value: Any) -> Any:
        """Redacts under keys that are named like a password, in pairs of a name and a value, and inside texts."""
        if isinstance(value, list):
            return [self.in_json(each) for each in value]
        if isinstance(value, str):
            return self.in_text(value)
        if not isinstance(value, dict):
            return value
        if name := secret_name(value):
            value = self.in_setting(value, name)
        return {
            key: REDACTED if _may_be_password(each) and is_secret_key(key) else self.in_json(each)
            for key, each in value.items()
        }

    def in_text(self, text: str) -> str:
        """Redacts those found so far, and any in a connection string, an address, JSON, XML or an assignment."""
        text = self._found.redact(text)
        lowered = text.lower()
        if any(word in lowered for word in _WORDS) or ("://" in text and "@" in text):
            for pattern in _EMBEDDED:
                text = pattern.sub(rf"\1{REDACTED}", text)
        return text

    def may_be_in(self, text: str) -> bool:
        """A quick test that spares most data from `in_json`."""
        return may_name_a_secret(text) or self.in_text(text) != text

    def _value(self, name: str, value: Any) -> Any:
        if not _may_be_password(value):
            return value
        if _IS_SECRET.search(name):
            # A short one would be found all over the data.
            if len(value) >= MIN_LENGTH_IN_RESULTS:
                self._found.add_passwords(value)
            return REDACTED
        return value if _SMALL_NUMBER.fullmatch(value) else REDACTED


def secret_name(row: Object) -> str | None:
    """The row's code or name, if it is a setting that is named like a secret."""
    if not any(map(_VALUE_KEY.search, row)):
        return None
    for key in _NAME_KEYS:
        name = member(row, key)
        if isinstance(name, str) and (_MAY_BE_SECRET.search(name) or is_secret_key(name)):
            return name
    return None


def _may_be_password(value: Any) -> bool:
    return isinstance(value, str) and not _FLAG.fullmatch(value)
