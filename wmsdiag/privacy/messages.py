"""Tells which values of an ERP message are about a person. Unlike a log, a message says whom goods go to."""

import re
from functools import lru_cache

from wmsdiag.base.suggest import words_of
from wmsdiag.logs.messages.records import UNNAMED, Field
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM

_PARTY = (
    r"(?:ship|bill|sold|deliver|invoice) ?to|delivery|contact|customer|client|consignee|recipient|receiver|addressee"
    r"|sender|account|acc|supplier|sup|driver|person|buyer|attention|address|adr|addr"
    r"|dlv|deliv|cust|cus|dest|destination|destinatario|destinataire|cliente|contacto|entrega|livraison"
)
# In a path's words. The name of an item or of a carrier is nobody's.
_PERSONAL = re.compile(
    rf"\b(?:{_PARTY})\b.*\b(?:name|nombre|nom|address|addr|adr|street|line|zip|postal|postcode)\b(?: (?:\d+|line))*$"
    r"|\b(?:first|last|full|middle|family|given) name$|\b(?:surname|contact|attention|consignee|recipient|addressee)$"
    r"|\b(?:address|street)(?: (?:\d+|line))*$|\b(?:zip|postal|post) code$"
)
# Such a field holds either a party's code or its name.
_CODE_OR_NAME = re.compile(rf"\b(?:{_PARTY})(?: (?:\d+|description|desc|company))*$")
# Words of letters alone, or a word and then a space.
_NAME = re.compile(r"^(?!(?i:true|false)$)\D{3,}$|[^\W\d]{2} ")
# What can be a code: one word with a digit, that is not the length of a phone number.
_CODE = re.compile(r"(?!\+?\d{9,12}$)(?=.*\d)[\w./-]+")


def is_personal_in_message(kind: str, field: Field) -> bool:
    """Returns whether a value is a name or a part of an address. Where no field is named, any but a code may be."""
    path, value = field
    if ANY_PSEUDONYM.fullmatch(value):
        return False
    if path == UNNAMED:
        return len(value) > 1 and not _CODE.fullmatch(value)
    # In `ACC Account`, a bare `Name` is a customer's.
    words = _words(f"{kind}.{path}")
    return bool(_PERSONAL.search(words) or (_CODE_OR_NAME.search(words) and _NAME.search(value)))


@lru_cache(maxsize=4096)
def _words(path: str) -> str:
    return " ".join(words_of(path))
