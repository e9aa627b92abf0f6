"""The keys and types of a JSON value, without its values."""

from collections import Counter, defaultdict
from typing import Any

from wmsdiag.base.jsontext import type_name


class Shape:
    """By path, such as `items[].Code`, merged across the items of each list."""

    def __init__(self, value: Any) -> None:
        self.types: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.parents: dict[str, str] = {}
        pending = [("", value)]
        while pending:
            path, part = pending.pop()
            self.types[path][type_name(part)] += 1
            if isinstance(part, list):
                pending += [(f"{path}[]", item) for item in part]
            elif isinstance(part, dict):
                members = [(f"{path}.{key}" if path else key, each) for key, each in part.items()]
                self.parents |= {member: path for member, _ in members}
                pending += members

    def type_of(self, path: str) -> str:
        """A null here and there is data, so it counts only when there is nothing else."""
        return "|".join(sorted(self.types[path].keys() - {"null"})) or "null"

    def objects_at(self, path: str) -> int:
        return self.types[path]["object"] if path in self.types else 0

    def always_has(self, path: str) -> bool:
        return path in self.parents and self.types[path].total() == self.objects_at(self.parents[path])
