"""Renames an anomaly's files, which are named after its title, when the title held something private."""

import re
import unicodedata
from pathlib import Path

from wmsdiag.base.errors import InputError
from wmsdiag.harness.scenario import Scenario
from wmsdiag.harness.upgrade.rewrites import Rewrite, read_text

# A name starts with the year, the month and the day.
_DATE_WORDS = 3


def renamed(rewrites: list[Rewrite], paths: list[Path], old: Scenario, new: Scenario) -> list[Rewrite]:
    """The rewrites, extended to move all the scenario's `paths` and mend their links, if its name has to change."""
    old_stem = Path(old.name).name
    new_stem = _without_hidden_words(old_stem, old.title, new.title)
    if not old.is_anomaly or new_stem == old_stem:
        return rewrites
    by_path = {each.path: each for each in rewrites}
    moves = []
    for path in paths:
        rewrite = by_path.get(path) or Rewrite(path, read_text(path), held_secrets=False)
        target = path.with_name(path.name.replace(old_stem, new_stem))
        if target != path and target.exists():
            raise InputError(f"{path}: has a private value in its name, and {target.name} is taken. Rename it.")
        text = str(rewrite.content).replace(old_stem, new_stem)
        moves.append(Rewrite(path, text, rewrite.held_secrets, new_path=target))
    return moves


def _without_hidden_words(stem: str, old_title: str, new_title: str) -> str:
    kept_words = _words(new_title)
    hidden_words = _words(old_title) - kept_words
    words = stem.split("-")
    kept = words[:_DATE_WORDS]
    for word in words[_DATE_WORDS:]:
        # A long name is cut, perhaps inside a word.
        if word in kept_words or not any(hidden.startswith(word) for hidden in hidden_words):
            kept.append(word)
    return "-".join(kept)


def _words(title: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", title.lower()).encode("ascii", "ignore").decode()
    return set(re.findall(r"[a-z0-9]+", letters))
