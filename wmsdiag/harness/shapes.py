"""The keys and types of a JSON value, without its values."""

from collections import Counter, defaultdict
from typing import Any

from wmsdiag.base.jsontext import type_name


class Shape:
    """Counts the types at each path of a value, such as `items[].Code`. A list's items share one path."""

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
                for key, member in part.items():
                    member_path = f"{path}.{key}" if path else key
                    self.parents[member_path] = path
                    pending.append((member_path, member))

    def type_of(self, path: str) -> str:
        """The types at a path, such as `number|string`. Any field may be null, so that is named only if all are."""
        return "|".join(sorted(self.types[path].keys() - {"null"})) or "null"

    def objects_at(self, path: str) -> int:
        return self.types[path]["object"] if path in self.types else 0

    def always_has(self, path: str) -> bool:
        return path in self.parents and self.types[path].total() == self.objects_at(self.parents[path])
