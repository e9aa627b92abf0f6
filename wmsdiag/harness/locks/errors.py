"""Locks the error of a step that failed."""

from wmsdiag.base.jsontext import Object, map_strings, portable
from wmsdiag.harness.locks import differences
from wmsdiag.harness.locks.digests import canonical
from wmsdiag.harness.results import StepResult
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.stored_profiles import stand_in

# A pseudonym depends on the machine's key, and a snapshot must not.
_MASKED = "MASKED"


def lock(result: StepResult) -> Object:
    """Locks the error as it may be written. It can quote an argument that was typed after the recording."""
    policy = Policy([stand_in(None, is_made_up=False)], Secrets())
    pseudonyms = []
    policy.on_mask = lambda pseudonym, _: pseudonyms.append(str(pseudonym))
    # From the arguments it learns what to hide where the message quotes a value without its name.
    policy.data(result.step.args)

    def without_pseudonyms(text: str) -> str:
        for pseudonym in pseudonyms:
            text = text.replace(pseudonym, _MASKED)
        return text

    locked: Object = map_strings(policy.data(_as_it_is(result)), without_pseudonyms)
    return locked


def lock_like(stored: Object, result: StepResult) -> Object:
    """Locks no more of the error than the stored lock does."""
    return _like(stored, lock(result))


def changes(stored: Object, result: StepResult) -> list[str]:
    # An earlier release may have locked a message in which today's policy hides something.
    if canonical(stored) == canonical(_like(stored, _as_it_is(result))):
        return []
    return differences.between({"error": stored}, {"error": lock_like(stored, result)}, {})


def _as_it_is(result: StepResult) -> Object:
    error = result.outcome.value["error"]
    locked = {"code": error["code"], "message": result.outcome.error_cause, "suggestions": error["suggestions"]}
    # The rest of `http` repeats the cassette, and a request may be reworded.
    if "http" in error:
        locked["status"] = error["http"].get("status")
    portable_lock: Object = portable(locked)
    return portable_lock


def _like(stored: Object, taken: Object) -> Object:
    """An error may say more than it did when it was locked."""
    locked = {key: value for key, value in taken.items() if key in stored}
    message = stored.get("message")
    if isinstance(message, str) and taken["message"].startswith(message):
        locked["message"] = message
    return locked
