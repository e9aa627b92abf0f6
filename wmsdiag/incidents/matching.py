"""Finds in a transcript the call that a report only describes. Where two could be meant, it finds none."""

import re
from collections.abc import Sequence

from wmsdiag.base.jsontext import compact, strings
from wmsdiag.incidents.prose.calls import required_by
from wmsdiag.incidents.prose.findings import ReportedCall
from wmsdiag.incidents.prose.observations import Account, Observation, observation_of
from wmsdiag.incidents.prose.words import fold
from wmsdiag.incidents.transcripts import TranscriptCall
from wmsdiag.tools.arguments import unwrapped


def described_call(call: ReportedCall, text: str, made: Sequence[TranscriptCall]) -> TranscriptCall | None:
    """Returns the call of the same tool that went wrong in the same way, or whose values the anomaly's text names."""
    candidates = [each for each in made if each.tool == call.tool and _has_arguments(each, call)]
    if by_id := _with_quoted_id(text, candidates):
        return by_id
    if call.observation and call.observation.kind in ("error", "size", "empty objects", "nothing"):
        candidates = [each for each in candidates if _shows(each, call.observation)]
        named = [each for each in candidates if _is_named_in(text, each)]
        # If the text names the values of another call of the tool, it is not about this one.
        is_about_another = any(_is_named_in(text, each) and _values(each) for each in made if each.tool == call.tool)
        return _only(named if named or is_about_another else candidates)
    return _only([each for each in candidates if _is_named_in(text, each)])


def unnamed_call(observation: Observation | None, text: str, made: Sequence[TranscriptCall]) -> TranscriptCall | None:
    """For an anomaly that names no tool: the call whose id it quotes, or whose values it names and fault it tells."""
    if by_id := _with_quoted_id(text, made):
        return by_id
    if observation is None or not observation.is_plainly_wrong:
        return None
    candidates = [each for each in made if _shows(each, observation)]
    quoted = observation.symptom.get("contains") if observation.kind == "error" else None
    if quoted and (call := _only([each for each in candidates if all(piece in each.result for piece in quoted)])):
        return call
    return _only([each for each in candidates if _values(each) and _is_named_in(text, each)])


def same_call(call: ReportedCall, made: Sequence[TranscriptCall]) -> TranscriptCall | None:
    """The first time that a call which the report spells out was made."""
    return next((each for each in made if (each.tool, each.args) == (call.tool, call.args)), None)


def _only(candidates: list[TranscriptCall]) -> TranscriptCall | None:
    """An agent repeats a call that went wrong, which is still one call."""
    is_one = all((each.tool, each.args) == (candidates[0].tool, candidates[0].args) for each in candidates)
    return candidates[0] if candidates and is_one else None


def _with_quoted_id(text: str, made: Sequence[TranscriptCall]) -> TranscriptCall | None:
    return _only([each for each in made if each.call_id and _has_word(text, each.call_id)])


def _has_arguments(made: TranscriptCall, call: ReportedCall) -> bool:
    given = unwrapped(made.args)
    return all(compact(given.get(key)).strip('"') == compact(value).strip('"') for key, value in call.known.items())


def _values(call: TranscriptCall) -> list[str]:
    """The texts that say what a call was about."""
    given = unwrapped(call.args)
    main = [given.get(key) for key in (*required_by(call.tool), "query", "entity_type")]
    filters = given.get("filters") if isinstance(given.get("filters"), list) else []
    main += [each.get("value") for each in filters or () if isinstance(each, dict)]
    return strings(main)


def _is_named_in(text: str, call: TranscriptCall) -> bool:
    return all(_has_word(text, value) for value in _values(call))


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(fold(word))}s?(?![\w-])", fold(text)))


def _shows(call: TranscriptCall, observation: Observation) -> bool:
    if call.oversized or call.failed:
        return observation.kind == ("size" if call.oversized else "error")
    shown = observation_of(Account(call.tool, call.args, call.result))
    return shown is not None and shown.kind == observation.kind
