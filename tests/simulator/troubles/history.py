"""The records of a working warehouse, with their codes, identifiers and states."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from tests.simulator.troubles.concepts import draw_concepts
from tests.simulator.warehouse.story import CODE_PREFIXES, Record

_PREFIXES = CODE_PREFIXES | {"reason": "R", "task": "TK"}


@dataclass(eq=False)
class Thing(Record):
    """A record that knows its true state, however its row writes it."""

    state: str | None = None
    # True for an order that rightly waits for a day to come.
    is_planned: bool = False


class History:
    """The records of each concept. It stands where the schema and the rows expect a story."""

    def __init__(self, case, state_names):
        self.concepts = draw_concepts(case)
        self.state_names = state_names
        self.records = {name: [] for name in self.concepts}
        # The concepts whose codes start again in each scope.
        self.reused = {"line"}
        if case.has("shared_location_codes", 0.5):
            self.reused.add("location")
        if case.has("shared_owner_codes", 0.4):
            self.reused |= {"product", "order"}
        # The concepts of which old records are deleted on purpose, while the history still points to them.
        self.purged = set()
        self._code_style = case.pick("code_style", ["upper"] * 4 + ["mixed", "digits", "digits", "awkward"])
        self._shares_few_codes = case.has("few_codes_are_shared", 0.3)
        self._no_barcode = case.pick("missing_barcodes", [None, None, ""])
        self._random = case.random("identifiers")
        self._serials = Counter()
        self._numbers = Counter()
        self._unused_serials = {name: [] for name in self.concepts}

    def add(self, concept, parents, facts):
        """Adds a record with a code and identifiers of its own."""
        self._serials[concept] += 1
        if self._random.random() < 0.04:
            self._unused_serials[concept].append(self._serials[concept])
            self._serials[concept] += 1
        thing = Thing(concept, self._serials[concept], None, dict(parents), dict(facts))
        thing.code = self._new_code(thing)
        thing.facts |= self._identifiers(thing)
        self.records[concept].append(thing)
        return thing

    def add_like(self, other):
        """Adds a record that differs from another only in its code and identifiers."""
        thing = self.add(other.concept, other.parents, other.facts)
        thing.state = other.state
        thing.is_planned = other.is_planned
        return thing

    def deleted_like(self, other):
        """Returns a record like another, which the warehouse no longer has."""
        thing = self.add_like(other)
        self.records[thing.concept].remove(thing)
        if self._unused_serials[thing.concept]:
            thing.serial = self._unused_serials[thing.concept].pop()
        return thing

    def set_state(self, thing, state):
        thing.state = state
        thing.facts["status"] = self.state_names.cell(thing.concept, state)

    def _new_code(self, thing):
        concept = self.concepts[thing.concept]
        if concept.code is None:
            return None
        scope = thing.parents[concept.scope] if concept.name in self.reused else None
        self._numbers[concept.name, scope] += 1
        number = self._numbers[concept.name, scope]
        if concept.code == "number":
            return number
        if scope and self._shares_few_codes and number > 2:
            number += 1000 * scope.serial
        if self._code_style == "digits":
            return f"007{number:05}"
        if self._code_style == "awkward":
            return f'{_PREFIXES[concept.name]}/Ñ_{number}"B'
        code = f"{_PREFIXES[concept.name]}-{number:04}"
        return code.title() if self._code_style == "mixed" else code

    def _identifiers(self, thing):
        random = self._random
        number = f"{random.randrange(10**5):05}{thing.serial:04}"
        match thing.concept:
            case "location":
                return {"external location id": UUID(int=random.getrandbits(128), version=4)}
            case "product":
                # Some owners have taken over their supplier's code.
                is_taken_over = "product" not in self.reused and random.random() < 0.3
                return {
                    "barcode": f"084{number}1" if random.random() < 0.85 else self._no_barcode,
                    "supplier product code": thing.code if is_taken_over else f"V{number}",
                }
            case "order":
                return {"customer order code": f"PO{number}" if random.random() < 0.8 else None}
            case "message":
                return {"reference": f"MSG{number}"}
        return {}
