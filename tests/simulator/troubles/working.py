"""Fills a history with the weeks of work of a healthy warehouse, and with all in it that only looks like trouble."""

from decimal import Decimal

from tests.simulator.troubles.shifts import DAY, HOUR, Shifts
from tests.simulator.troubles.states import LIFECYCLES

# A catalogue of what can go wrong is not a list of what did.
_REASONS = (
    ("Count", "Recuento", "Inventaire"),
    ("Picking error", "Error de preparación", "Erreur de préparation"),
    ("Failed inspection", "Inspección fallida", "Échec du contrôle"),
    ("Breakage", "Rotura", "Casse"),
    ("Return", "Devolución", "Retour"),
)
_GOODS = ("Bolt", "Nut", "Washer", "Hinge", "Rivet", "Fail-safe valve", "Terror mask", "Tornillo", "Écrou")
_NO_ERROR = ("No error", "Sin errores", "Aucune erreur")
_MESSAGE_TYPES = ("ORDERS", "DESADV", "RECADV", "INVRPT")
# No healthy thing stays in a passing state for more than so many times the usual.
_LONGEST_STAY = 4


class Work:
    """Writes the records of a healthy warehouse."""

    def __init__(self, case, history, shifts, now):
        self._case = case
        self._history = history
        self._shifts = shifts
        self._now = now
        self._random = case.random("work")
        self._start = now - DAY * case.size("days_of_rows", 21, 42)
        self._scale = case.pick("size", [1, 1, 0.6, 1.6])
        self._is_archived = case.has("old_rows_are_archived", 0.5)
        no_errors = {"null": None, "empty": "", "OK": "OK", "words": history.state_names.in_language(_NO_ERROR)}
        self._no_error = no_errors[case.pick("text_for_no_error", ["null", "null", "null", "empty", *no_errors])]

    def write(self):
        self._add_places()
        self._add_products()
        self._add_pallets()
        self._add_orders()
        self._add_tasks()
        self._add_ledger()
        self._add_messages()
        if self._case.has("shipped_pallets_are_purged", 0.2):
            self._history.purged.add("pallet")
            pallets = self._history.records["pallet"]
            pallets[:] = [pallet for pallet in pallets if pallet.state != "shipped"]

    def _add_places(self):
        for reason in _REASONS:
            self._history.add("reason", {}, {"description": self._history.state_names.in_language(reason)})
        count = self._case.size("warehouses", 2 if "location" in self._history.reused else 1, 3)
        for number in range(count):
            warehouse = self._history.add("warehouse", {}, {"description": f"Site {number + 1}"})
            for _ in range(round(80 * self._scale / count)):
                # A capacity of -1 stands for no limit.
                capacity = -1 if self._random.random() < 0.08 else self._random.choice((1, 2, 3))
                facts = {"height": self._random.choice((1200, 1800, 2200)), "capacity": capacity}
                self._add_master("location", {"warehouse": warehouse}, facts)

    def _add_products(self):
        random = self._random
        count = self._case.size("owners", 2 if "order" in self._history.reused else 1, 3)
        for number in range(count):
            owner = self._history.add("owner", {}, {"description": f"Company {number + 1}"})
            for _ in range(round(80 * self._scale / count)):
                facts = {
                    # Descriptions and weights are nearly unique, and repeat by chance.
                    "description": f"{random.choice(_GOODS)} {random.randint(1, 150)} mm",
                    "weight": Decimal(random.randint(1, 2000)) / 100,
                    "temperature": random.choices((20, 4, -18), (80, 14, 6))[0],
                }
                self._add_master("product", {"owner": owner}, facts)

    def _add_master(self, concept, parents, facts):
        """Most master data was loaded on one day years ago, and a little has been added since."""
        created = self._start - 900 * DAY
        if self._random.random() < 0.3:
            created = self._now - DAY * self._random.uniform(0, 30) ** 2
        changed = created
        if self._random.random() < 0.4:
            changed = self._now - (self._now - created) * self._random.random() ** 4
        thing = self._history.add(concept, parents, facts | {"created": _whole(created), "changed": _whole(changed)})
        self._history.set_state(thing, self._lasting_state(concept))

    def _add_pallets(self):
        random = self._random
        slow_movers = [self._start - DAY * random.uniform(1, 400) for _ in range(12)]
        below = None
        for state, times in self._lives("pallet", 150, earlier=sorted(slow_movers)):
            is_here = state in ("received", "stored")
            parents = {"location": self._any("location") if is_here else None, "parent": None}
            if state == "stored" and random.random() < 0.1:
                parents["parent"] = below
            pallet = self._add("pallet", parents, state, times | {"weight": Decimal(random.randint(500, 9000)) / 10})
            if state == "stored":
                below = pallet
            if is_here:
                self._add_stock(pallet)

    def _add_stock(self, pallet):
        """Nearly every pallet has one line of stock, and a few are mixed."""
        random = self._random
        for product in random.sample(self._history.records["product"], 2 if random.random() < 0.04 else 1):
            received = pallet.facts["created"]
            facts = {
                "quantity": Decimal(random.randint(0, 400)),
                "lot": f"L{received:%y%j}{random.randint(1, 9)}",
                "received": received,
                "expiry": received + DAY * random.randint(420, 900),
            }
            self._history.add("stock", {"pallet": pallet, "product": product}, facts)

    def _add_orders(self):
        random = self._random
        for state, times in self._lives("order", 140):
            self._add_order(state, times, due=times["created"] + DAY * random.randint(1, 4))
        for _ in range(self._case.pick("orders_planned_for_later", [0, 2, 4, 9])):
            created = _whole(self._now - DAY * random.uniform(4, 20))
            due = _whole(self._now + DAY * random.uniform(2, 30))
            self._add_order("new", {"created": created, "changed": created}, due).is_planned = True

    def _add_order(self, state, times, due):
        random = self._random
        owner = self._any("owner")
        facts = times | {"due": due, "priority": random.randint(1, 3), "pallet count": random.randint(1, 9)}
        order = self._add("order", {"owner": owner}, state, facts)
        products = [product for product in self._history.records["product"] if product.parents["owner"] is owner]
        for product in random.sample(products, random.choice((1, 1, 2, 3))):
            self._history.add(
                "line", {"order": order, "product": product}, {"quantity": Decimal(random.randint(1, 60))}
            )
        return order

    def _add_tasks(self):
        random = self._random
        for state, times in self._lives("task", 240):
            warehouse = self._any("warehouse")
            places = [each for each in self._history.records["location"] if each.parents["warehouse"] is warehouse]
            origin, destination = random.sample(places, 2)
            order = self._any("order") if random.random() < 0.6 else None
            parents = {"pallet": self._any("pallet"), "from": origin, "to": destination, "order": order}
            self._add("task", parents, state, times | {"priority": random.randint(1, 3), "error text": self._no_error})

    def _add_ledger(self):
        random = self._random
        share_of_issues = self._case.pick("share_of_issues_in_the_ledger", [0.5, 0.7, 0.3, 0.15])
        for instant in self._arrivals(self._shifts, 160):
            reason = self._any("reason") if random.random() < 0.2 else None
            quantity = Decimal(random.randint(1, 90)) * (-1 if random.random() < share_of_issues else 1)
            parents = {"pallet": self._any("pallet"), "product": self._any("product"), "reason": reason}
            self._history.add("movement", parents, {"quantity": quantity, "moved": _whole(instant)})

    def _add_messages(self):
        for state, times in self._lives("message", 160):
            facts = times | {"type": self._random.choice(_MESSAGE_TYPES), "error text": self._no_error}
            self._add("message", {}, state, facts)

    def _lives(self, concept, count, earlier=()):
        """Yields the state and the times of about `count` things, each of which has gone its way until now."""
        lifecycle = LIFECYCLES[concept]
        shifts = shifts_of(concept, self._shifts)
        for created in [*earlier, *self._arrivals(shifts, count)]:
            changed = created
            finished = None
            for state, hours in lifecycle.passing.items():  # noqa: B007 - the state at which the loop ends is used
                left_at = shifts.after(changed, hours * min(self._random.lognormvariate(0, 0.6), _LONGEST_STAY))
                if left_at > self._now:
                    break
                changed = left_at
            else:
                state = self._lasting_state(concept)
                finished = _whole(changed)
            yield state, {"created": _whole(created), "changed": _whole(changed), "finished": finished}

    def _arrivals(self, shifts, count):
        """Where old rows are archived, only a part of those from before the last days is left."""
        per_day = self._scale * count / ((self._now - self._start) / DAY) * 7 / shifts.days
        if not self._is_archived:
            return shifts.arrivals(self._random, per_day, self._start, self._now)
        recently = self._now - 96 * HOUR
        older = shifts.arrivals(self._random, per_day * 0.7, self._start, recently)
        return older + shifts.arrivals(self._random, per_day * 3, recently, self._now)

    def _add(self, concept, parents, state, facts):
        thing = self._history.add(concept, parents, facts)
        self._history.set_state(thing, state)
        return thing

    def _lasting_state(self, concept):
        weights = LIFECYCLES[concept].lasting
        return self._random.choices(list(weights), list(weights.values()))[0]

    def _any(self, concept):
        return self._random.choice(self._history.records[concept])


def shifts_of(concept, shifts):
    """Returns the hours in which things of a concept move on. Messages need no people."""
    return Shifts(shifts.zone) if concept == "message" else shifts


def _whole(instant):
    return instant.replace(microsecond=0)
