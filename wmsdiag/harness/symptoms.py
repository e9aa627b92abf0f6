"""Writes down a wrong answer as a step's `symptom`."""

from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.harness import answers
from wmsdiag.harness.behaviour import Behaviour
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.subsets import is_comparison

# Their wording may improve while the bug stays.
_ADVICE = ("hint", "note")
_FIRST_ITEMS = 5


def symptom_of(behaviour: Behaviour, expect: Expect | None) -> Object:
    """Returns a symptom that is true of this behaviour, and false of any that meets `expect`.

    Without an `expect` that it breaks, nothing says which part is wrong, so the symptom is the answer itself.
    """
    parts = [each.symptom for each in behaviour.unmet(expect or Expect()) if each.symptom]
    if not parts:
        return _whole(behaviour)
    symptom: Object = {"error": behaviour.outcome.error_code} if behaviour.outcome.failed else {}
    for part in parts:
        symptom = _merged(symptom, part)
    return symptom


def _whole(behaviour: Behaviour) -> Object:
    if behaviour.outcome.failed:
        return behaviour.error_as_symptom
    result = {}
    for key, value in answers.answer_of(behaviour.outcome).items():
        if isinstance(value, list):
            result[key] = value[:_FIRST_ITEMS]
        elif key not in _ADVICE:
            result[key] = value
    return {"result": result}


def _merged(symptom: Object, part: Object) -> Object:
    merged = dict(symptom)
    for key, value in part.items():
        if key in ("contains", "not_contains"):
            merged[key] = [*symptom.get(key, ()), *value]
        else:
            merged[key] = _both(symptom[key], value) if key in symptom else value
    return merged


def _both(first: Any, second: Any) -> Any:
    """Joins two subsets. Where the syntax cannot hold both, the first is enough to tell the wrong answer."""
    if not all(isinstance(each, dict) and not is_comparison(each) for each in (first, second)):
        return first
    return second | {key: _both(value, second[key]) if key in second else value for key, value in first.items()}
