"""What is true in a warehouse: its things, which belongs to which, and when each event happened."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from tests.simulator.warehouse.clocks import HISTORY
from tests.simulator.warehouse.concepts import CONCEPTS, STATUSES, is_used

PLAIN_TEXTS = ("bolt", "nut", "washer", "hinge", "rivet")
# They differ in case, in accents and in a last space, and some hold the wildcards of SQL's LIKE.
AWKWARD_TEXTS = ("a1", "A1", "b2", "B2", "cafe", "café", "Café", "Zinc", "zinc ", "50% off", "50 off", "a_1", "a-1")
NUMBERS = {"Int32": (1, 2, 3, 10, 1200), "Single": (0.1, 0.25, 1.1, 2.5, 19.99)}
CODE_PREFIXES = {
    "warehouse": "WH",
    "owner": "OWN",
    "pallet type": "PT",
    "location": "A",
    "product": "SKU",
    "pallet": "PAL",
    "order": "SO",
    "delivery head": "DN",
}


@dataclass(eq=False)
class Record:
    """One thing, which becomes one row."""

    concept: str
    # Tells it from the others of its concept, also in a copy of the story.
    serial: int
    code: str | int | None
    # The record that each of its links leads to, by role. It is None for an empty link.
    parents: dict
    # Its own values. A time is an instant in UTC.
    facts: dict = field(default_factory=dict)

    @property
    def instant(self):
        """Returns when it happened, or None if it is not an event."""
        for name, type_name in CONCEPTS[self.concept].facts.items():
            if type_name == "event":
                return self.facts[name]
        return None

    def __str__(self):
        return f"{self.concept} #{self.serial}" + (f" ({self.code})" if self.code else "")


class Story:
    """The records of each concept."""

    def __init__(self, case, now):
        self.concepts = CONCEPTS
        self.records = {name: [] for name in CONCEPTS}
        # The concepts whose codes start again in each scope.
        self.reused = {"line"}
        if case.has("shared_location_codes", 0.5):
            self.reused.add("location")
        if case.has("shared_owner_codes", 0.4):
            self.reused |= {"product", "order"}
        self._now = now
        self._code_style = case.pick("code_style", ["upper"] * 4 + ["mixed", "digits", "awkward"])
        self._texts = AWKWARD_TEXTS if case.has("awkward_texts", 0.6) else PLAIN_TEXTS
        self._has_nulls = case.has("nulls", 0.6)
        self._has_milliseconds = case.has("milliseconds", 0.4)
        self._randoms = {name: case.random(f"facts of {name}") for name in CONCEPTS}
        self._seconds_taken = set()

    def add(self, concept_name, **parents):
        """Adds a record with a new code and random facts. An underscore in a role stands for a space."""
        concept = CONCEPTS[concept_name]
        parents = {role.strip("_").replace("_", " "): parent for role, parent in parents.items()}
        serial = max((record.serial for record in self.records[concept_name]), default=0) + 1
        record = Record(concept_name, serial, self._new_code(concept, serial, parents), parents)
        for name, type_name in concept.facts.items():
            record.facts[name] = self.draw_fact(self._randoms[concept_name], type_name)
        _put_times_in_order(record.facts, concept)
        self.records[concept_name].append(record)
        return record

    def children(self, concept_name, role, parent):
        return [record for record in self.records[concept_name] if record.parents[role] is parent]

    def draw_fact(self, random, type_name):
        if type_name == "ending" and random.random() < 0.5:
            return None
        if type_name in ("event", "saving", "ending"):
            return self.draw_instant(random)
        if type_name == "deadline":
            return self.draw_instant(random) + timedelta(days=random.randint(2, 55))
        if type_name == "enum":
            return random.choice(STATUSES)
        if type_name == "Boolean":
            return random.random() < 0.3
        if type_name == "Decimal":
            return Decimal(random.randint(1, 40)) / 4
        if self._has_nulls and random.random() < 0.2:
            return None
        return random.choice(NUMBERS.get(type_name, self._texts))

    def draw_instant(self, random):
        """Draws a recent instant. No two share their minute and second, so no change of zone makes them look alike."""
        while True:
            seconds = random.randrange(1, HISTORY // timedelta(seconds=1))
            if seconds % 1800 not in self._seconds_taken:
                break
        self._seconds_taken.add(seconds % 1800)
        # These are the fractions that SQL Server's datetime can hold.
        milliseconds = random.randrange(0, 1000, 10) + random.choice((0, 3, 7))
        if not self._has_milliseconds:
            milliseconds = 0
        return self._now - timedelta(seconds=seconds) + timedelta(milliseconds=milliseconds)

    def _new_code(self, concept, serial, parents):
        if concept.code is None:
            return None
        number = serial
        if concept.name in self.reused:
            siblings = self.children(concept.name, concept.scope, parents[concept.scope])
            number = 1 + len(siblings)
        if concept.code == "number":
            return number
        if self._code_style == "digits":
            # Things of different kinds then have the same code too.
            return f"007{number:03}"
        if self._code_style == "awkward":
            return f'{CODE_PREFIXES[concept.name]}/Ñ_{number}"B'
        code = f"{CODE_PREFIXES[concept.name]}-{number:03}"
        return code.title() if self._code_style == "mixed" else code


def _put_times_in_order(facts, concept):
    """Makes a thing happen before it ends or is saved again."""
    names = []
    for type_name in ("event", "saving", "ending"):
        names += [name for name in concept.facts if concept.facts[name] == type_name and facts[name]]
    facts.update(zip(names, sorted(facts[name] for name in names), strict=True))


def has_transfers(case):
    """Returns whether pallets also move from one warehouse to another."""
    return case.has("transfers", 0.3)


def draw_story(case, now, database):
    story = Story(case, now)
    _add_master_data(case, story)
    products = story.records["product"]
    has_letters = products[0].code.lower() != products[0].code
    if len(products) > 1 and has_letters and not database.ignores_case and case.has("codes_differ_by_case", 0.2):
        products[-1].code = products[0].code.lower()
    _add_pallets(case, story)
    _add_orders(case, story)
    _add_paperwork(case, story)
    return story


def _add_master_data(case, story):
    for _ in range(case.size("warehouses", 2 if "location" in story.reused else 1, 3)):
        warehouse = story.add("warehouse")
        for _ in range(case.size("locations", 2, 4)):
            story.add("location", warehouse=warehouse)
    if is_used(case, "pallet type"):
        for _ in range(2):
            story.add("pallet type")
    products = 22 if case.has("large_order", 0.15) else case.size("products", 1, 3)
    for _ in range(case.size("owners", 2 if "order" in story.reused else 1, 2)):
        owner = story.add("owner")
        for _ in range(products):
            story.add("product", owner=owner)


def _add_pallets(case, story):
    random = case.random("pallets")
    warehouses = story.records["warehouse"]
    for number in range(len(warehouses) * case.size("pallets", 1, 4)):
        locations = story.children("location", "warehouse", warehouses[number % len(warehouses)])
        place = random.choice(locations)
        types = story.records["pallet type"] or [None]
        below = story.records["pallet"][-1] if number % 3 and is_used(case, "parent") else None
        pallet = story.add("pallet", location=place, pallet_type=types[number % len(types)], parent=below)
        movements = random.randint(1, case.size("movements", 1, 4))
        if number == 0 and case.has("busy_pallet", 0.3):
            movements = random.randint(30, 45)
        if has_transfers(case):
            locations = story.records["location"]
        for _ in range(movements):
            origin = random.choice([location for location in locations if location is not place])
            story.add("movement", pallet=pallet, from_=origin, to=place)
            place = origin
        if random.random() < 0.5 or number == 0:
            story.add("hold", pallet=pallet)
    for product in story.records["product"]:
        for _ in range(2 if case.has("large_order", 0.15) else random.randint(1, 2)):
            story.add("stock", pallet=random.choice(story.records["pallet"]), product=product)


def _add_orders(case, story):
    random = case.random("orders")
    for owner in story.records["owner"]:
        products = story.children("product", "owner", owner)
        for number in range(case.size("orders", 1, 3)):
            order = story.add("order", owner=owner)
            lines = random.randint(1, case.size("lines", 1, 3))
            if number == 0 and case.has("large_order", 0.15):
                lines = 12
            for product in random.sample(products, min(lines, len(products))):
                line = story.add("line", order=order, product=product)
                stock = random.choice(story.children("stock", "product", product))
                for _ in range(random.randint(1, case.size("picks", 1, 2))):
                    story.add("pick", line=line, pallet=stock.parents["pallet"])


def _add_paperwork(case, story):
    random = case.random("paperwork")
    if case.has("deliveries", 0.4):
        for order in story.records["order"]:
            head = story.add("delivery head", order=order)
            for _ in range(random.randint(1, 2)):
                story.add("delivery item", delivery_head=head)
    if case.has("attachments", 0.4):
        for subject in story.records["pallet"][:3] + story.records["order"][:3]:
            story.add("attachment", object=subject)
