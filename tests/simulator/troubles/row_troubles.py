"""Plants troubles in the rows of a healthy warehouse."""

from dataclasses import dataclass

from tests.simulator.troubles.shifts import DAY
from tests.simulator.troubles.states import LIFECYCLES
from tests.simulator.troubles.working import shifts_of

# With fewer rows than this, nobody could say what nearly all of them are like.
_FEWEST_ROWS = 40
_UNIQUE = (
    *(("pallet", "code"), ("product", "code"), ("order", "code"), ("location", "code"), ("task", "code")),
    *(("product", "barcode"), ("message", "reference")),
)
_NEVER_NEGATIVE = (
    *(("stock", "quantity"), ("stock", "quantity"), ("line", "quantity")),
    *(("pallet", "weight"), ("product", "weight")),
)
_ERROR_TEXTS = (
    ("The operation has timed out", "Se agotó el tiempo de espera", "Le délai d'attente a expiré"),
    ("Unknown unit of measure", "Unidad de medida desconocida", "Unité de mesure inconnue"),
    ("Error 4012: the ERP refused it", "Error 4012: el ERP lo rechazó", "Erreur 4012 : refus de l'ERP"),
)


@dataclass(frozen=True)
class RowTrouble:
    """Some rows of one entity that a check should report."""

    check: str
    concept: str
    # The names of the columns that show it.
    fields: tuple[str, ...]
    things: tuple
    description: str
    # The other concept that has to be read in order to see it.
    parent: str | None = None


class RowPlanter:
    """Each `plant_…` method changes the history and returns the trouble, or None if there is no room for it."""

    def __init__(self, history, entities, database, shifts, now):
        self._history = history
        self._entities = entities
        self._database = database
        self._shifts = shifts
        self._now = now

    def plant_duplicates(self, random):
        concept, fact = random.choice(_UNIQUE)
        entity = self._entities[concept]
        column = entity.code if fact == "code" else entity.facts[fact]
        candidates = [thing for thing in self._history.records[concept] if _value(thing, fact)]
        originals = _few(random, candidates, 0.03)
        if not originals:
            return None
        sample = _value(originals[0], fact)
        ways = []
        for way, respell in _RESPELLINGS.items():
            is_possible = not column.is_key or self._database.key(respell(sample)) != self._database.key(sample)
            if is_possible and (way == "exactly" or respell(sample) != sample):
                ways.append(way)
        way = random.choice(ways + ["exactly"] * 2 * ("exactly" in ways))
        twins = []
        for original in originals:
            twin = self._history.add_like(original)
            if fact == "code":
                twin.code = _RESPELLINGS[way](original.code)
            else:
                twin.facts[fact] = _RESPELLINGS[way](original.facts[fact])
            twins.append(twin)
        return RowTrouble("duplicates", concept, (column.name,), (*originals, *twins), f"values repeated {way}")

    def plant_orphans(self, random):
        links = []
        for entity in self._entities.values():
            for role, target in self._history.concepts[entity.concept].links.items():
                link = entity.links.get(role)
                is_scope = target in ("warehouse", "owner")
                if link and not (link.is_ambiguous or is_scope or target in self._history.purged):
                    links.append((entity.concept, link, target))
        concept, link, target = random.choice(links)
        linked = [thing for thing in self._history.records[concept] if link.parent_of(thing)]
        # The other rows may have an empty id, and would then be orphans by one column and not by the other.
        orphans = [thing for thing in _few(random, linked, 0.04) if thing.serial % 3 != 1]
        if not orphans:
            return None
        for thing in orphans:
            thing.parents[link.role] = self._history.deleted_like(link.parent_of(thing))
        fields = tuple(column.name for column in link.columns)
        return RowTrouble("orphans", concept, fields, tuple(orphans), f"links to a deleted {target}", target)

    def plant_negatives(self, random):
        concept, fact = random.choice(_NEVER_NEGATIVE)
        things = _few(random, self._history.records[concept], 0.03)
        if not things:
            return None
        for thing in things:
            thing.facts[fact] = -thing.facts[fact] / random.choice((1, 1, 10)) - 1
        return RowTrouble("negatives", concept, (self._entities[concept].facts[fact].name,), things, "below zero")

    def plant_stuck(self, random):
        concept = random.choice(("order", "order", "task", "task", "message", "pallet"))
        lifecycle = LIFECYCLES[concept]
        state = random.choice(list(lifecycle.passing))
        records = self._history.records[concept]
        peers = [thing for thing in records if thing.state == state and not thing.is_planned]
        count = random.choice((1, 2, 3, 5, 8, 12))
        if not self._history.state_names.are_readable:
            # Only the many that pass through a numbered state can show that it is not a rare final one.
            count = min(count, len(peers) // 3)
        usual_end = next(iter(lifecycle.lasting))
        candidates = [thing for thing in records if thing.state == usual_end and self._is_overdue(thing, peers)]
        if not count or len(candidates) < count:
            return None
        if random.random() < 0.5:
            things = random.sample(candidates, count)
        else:
            first = random.randint(0, len(candidates) - count)
            things = candidates[first : first + count]
        for thing in things:
            self._history.set_state(thing, state)
            thing.facts["changed"] = thing.facts["created"]
            thing.facts["finished"] = None
        days = min(self._now - thing.facts["created"] for thing in things) / DAY
        description = f"{state} for {days:.0f} days or more, beside {len(peers)} that are on their way"
        return RowTrouble("stuck", concept, (self._entities[concept].facts["status"].name,), tuple(things), description)

    def _is_overdue(self, thing, peers):
        """Returns whether it is far older than any of its peers, and than all of its way should take."""
        created = thing.facts["created"]
        longest = max((self._now - peer.facts["created"] for peer in peers), default=DAY / 3)
        hours = 6 * sum(LIFECYCLES[thing.concept].passing.values())
        is_far_older = self._now - created > max(3 * longest, DAY)
        return is_far_older and shifts_of(thing.concept, self._shifts).after(created, hours) < self._now

    def plant_failed(self, random):
        concept = random.choice(("message", "message", "task", "order"))
        facts = self._entities[concept].facts
        signs = []
        if self._history.state_names.are_readable:
            signs.append(("status",))
        if "error text" in facts:
            signs += [("status", "error text"), ("status", "error text"), ("error text",)]
        records = self._history.records[concept]
        if not signs:
            return None
        sign = random.choice(signs)
        usual_end, other_end, *_ = LIFECYCLES[concept].lasting
        latest = [thing for thing in records if thing.state == usual_end][-30:]
        things = random.sample(latest, min(len(latest), random.choice((1, 2, 4, 9, 20))))
        for thing in things:
            self._history.set_state(thing, "failed" if "status" in sign else other_end)
            if "error text" in sign:
                thing.facts["error text"] = self._history.state_names.in_language(random.choice(_ERROR_TEXTS))
        fields = tuple(facts[fact].name for fact in sign)
        shown = [things[0].facts[fact] for fact in sign]
        return RowTrouble("failed", concept, fields, tuple(things), f"failed, as in {shown}")


_RESPELLINGS = {
    "exactly": lambda text: text,
    "in another case": str.swapcase,
    "with a last space": lambda text: f"{text} ",
    "with a first space": lambda text: f" {text}",
    "without leading zeros": lambda text: text.lstrip("0"),
}


def _value(thing, fact):
    return thing.code if fact == "code" else thing.facts[fact]


def _few(random, things, share):
    """Returns from one thing up to this share of them, or none if they are too few to have a norm."""
    if len(things) < _FEWEST_ROWS:
        return ()
    return tuple(random.sample(things, random.randint(1, max(1, int(share * len(things))))))
