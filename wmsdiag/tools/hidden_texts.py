"""Says what a search of texts cannot have found, because the texts hold pseudonyms or REDACTED.

It goes by the form of the query, and never by whether it is a real secret, so that no answer confirms a guess.
"""

import re
from collections.abc import Iterable

from wmsdiag.base.calls import Gap, Remark, current_call
from wmsdiag.logs.remarks import HIDDEN_TEXT
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM
from wmsdiag.privacy.secret_forms import redact_by_form
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.coverage import DumpGap

# A part of an e-mail address or its domain, a phone, or a person's or an account's number.
_PERSONAL = re.compile(r"\w@|@\w|%40|^\+\d|^[a-z\d-]+(\\?\.[a-z]{2,})+$")
# These forms are also those of barcodes and of ordinary messages.
_MAYBE_PERSONAL = re.compile(r"(\d[ ().-]{0,2}){7}|^\d+,? [^\W\d]+ [^\W\d]|[^\W\d] [^\W\d]+,? \d+$")
# One word that has a small letter and a digit, as a code seldom has.
_MAYBE_SECRET = re.compile(r"(?=.*[a-z])(?=.*\d)\S{8,}")


def may_miss(query: str, *, has_hits: bool) -> bool:
    """Returns whether hidden values matter to a search.

    A value is hidden everywhere, so hits show that the query is none, unless it has the form of one.
    """
    # A pattern may have the hyphen of a pseudonym escaped.
    if UNMISTAKABLE_PSEUDONYM.search(query.replace("\\", "")):
        return False
    return not has_hits or bool(_PERSONAL.search(query)) or _has_a_secrets_form(query)


def remarks_on(query: str, texts: Iterable[str], where: str, *, has_patterns: bool) -> list[Remark | Gap]:
    """Returns a gap if the query is like a value that the texts hide, and a warning if they only hide others.

    With patterns of `mask`, a text of any form can be masked.
    """
    joined = "\n".join(texts)
    verbs = []
    is_likely = False
    if UNMISTAKABLE_PSEUDONYM.search(joined):
        verbs.append("masked")
        is_likely = has_patterns or bool(_PERSONAL.search(query) or _MAYBE_PERSONAL.search(query))
    if REDACTED in joined:
        verbs.append("redacted")
        is_likely = is_likely or _has_a_secrets_form(query) or bool(_MAYBE_SECRET.fullmatch(query))
    if not verbs:
        return []
    hidden = f"Some text of {where} is {' or '.join(verbs)}"
    if is_likely:
        return [Gap(HIDDEN_TEXT, f"{hidden}, and the query may have been in it. How often it occurs is not known.")]
    return [Remark(HIDDEN_TEXT, f"{hidden}. If the query is such a value or a part of one, it cannot be found.")]


def report_on_dump(query: str, texts: Iterable[str], where: str, *, has_hits: bool, has_patterns: bool) -> None:
    """Tells the call what a search of these texts may have missed, if they are from a dump."""
    call = current_call.get()
    if not (call.has_read_dump and may_miss(query, has_hits=has_hits)):
        return
    for remark in remarks_on(query, texts, where, has_patterns=has_patterns):
        if isinstance(remark, Gap):
            call.add_gap(DumpGap(remark.code, remark.text, remark.keeps_total))
        else:
            call.warn(remark.code, remark.text)


def _has_a_secrets_form(query: str) -> bool:
    return redact_by_form(query, lambda name, value: REDACTED) != query
