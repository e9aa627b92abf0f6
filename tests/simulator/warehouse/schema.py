"""How a tenant stores each concept: its key, its columns, and the columns by which it points to others."""

from dataclasses import dataclass, field, replace

from tests.simulator.tenant.tables import Column
from tests.simulator.warehouse.concepts import STATUSES, TIME_TYPES, is_used
from tests.simulator.warehouse.story import has_transfers

KEY_STYLES = ["guid", "guid", "guid", "integer", "long", "text", "natural", "natural", "none"]
LINK_STYLES = ["id", "id", "code", "code", "both"]
ID_TYPES = {"guid": "Guid", "integer": "Int32", "long": "Int64", "text": "String"}


@dataclass
class Link:
    """The columns by which an entity's rows point to a parent."""

    role: str
    id: Column | None = None
    code: Column | None = None
    # For a link by type and id: the column with the name of the parent's entity.
    type: Column | None = None
    # A link that completes another one's code, such as the warehouse of a pallet's location, has that one here.
    completes: "Link | None" = None
    # True if its columns fit several parents, so that nobody can tell which is meant.
    is_ambiguous: bool = False

    def parent_of(self, record):
        if self.completes:
            record = self.completes.parent_of(record)
        return record.parents[self.role] if record else None

    @property
    def columns(self):
        return [column for column in (self.type, self.id, self.code) if column]


@dataclass
class Entity:
    concept: str
    name: str
    table_name: str
    id: Column | None = None
    code: Column | None = None
    links: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)
    # Columns that the database derives from the others or cannot compare, by what they hold.
    extras: dict = field(default_factory=dict)
    # All of the above, in the order of the Metadata API.
    columns: list = field(default_factory=list)


class SchemaDesigner:
    """Draws an entity for each concept that has records."""

    def __init__(self, case, naming, story, clocks, database):
        self._case = case
        self._naming = naming
        self._story = story
        self._clocks = clocks
        self._database = database
        self._entities = {}

    def design(self):
        for concept in self._story.concepts.values():
            if self._story.records[concept.name]:
                self._add_entity(concept)
        return self._entities

    def _add_entity(self, concept):
        name = self._naming.entity(concept.name)
        entity = Entity(concept.name, name, name + self._case.pick("table_suffix", ["s", "s", "", "Set"]))
        self._entities[concept.name] = entity
        key_style = self._style("keys", concept.name, KEY_STYLES)
        if concept.code == "delivery number":
            key_style = "natural"
        if key_style in ID_TYPES:
            entity.id = Column(self._own_name(concept, "id"), ID_TYPES[key_style], is_required=True)
            entity.id.is_key = not self._case.has("ids_not_marked_as_keys", 0.1)
        if concept.code:
            code_type = "Int32" if concept.code == "number" else "String"
            entity.code = Column(self._own_name(concept, concept.code), code_type, is_required=True)
        self._add_links(entity, concept)
        if key_style == "natural":
            for column in self._natural_key(entity):
                column.is_key = True
        for fact, type_name in concept.facts.items():
            if is_used(self._case, fact):
                entity.facts[fact] = self._fact_column(fact, type_name)
        self._add_extras(entity)
        entity.columns = self._in_order(entity)

    def _style(self, trait, subject, styles):
        """Returns the warehouse's usual style, unless it is one that mixes them."""
        if self._case.has(f"mixed_{trait}", 0.25):
            return self._case.random(f"{trait} of {subject}").choice(styles)
        return self._case.pick(trait, styles)

    def _own_name(self, concept, word):
        if word != "delivery number" and self._case.has(f"own_{word}_named_after_entity", 0.25):
            return self._naming.field(self._short(concept.name), word)
        return self._naming.field(word)

    def _short(self, concept_name):
        """Returns the word for a concept in a field's name, such as the Line of LineNumber."""
        if concept_name == "line" and self._case.has("short_line_names", 0.3):
            return "bare line"
        return concept_name

    def _add_links(self, entity, concept):
        targets = {role: target for role, target in concept.links.items() if is_used(self._case, role)}
        for role, target in targets.items():
            if isinstance(target, tuple):
                entity.links[role] = self._typed_link(role, [self._entities[name] for name in target])
            else:
                entity.links[role] = self._link(entity, role, target)
        for role, target in targets.items():
            if not isinstance(target, tuple):
                self._complete(entity, entity.links[role], self._story.concepts[target])

    def _link(self, entity, role, target_name):
        target = self._entities[target_name]
        words = [self._short(target_name)] if role == target_name else [role, target_name]
        is_required = role not in self._story.concepts[entity.concept].optional_links or has_placeholders(self._case)
        style = self._style("links", f"{entity.concept} to {target_name}", LINK_STYLES)
        link = Link(role)
        if target.id and style != "code":
            link.id = Column(self._naming.field(*words, "id"), target.id.type, is_required=is_required)
        if not target.id or style != "id":
            code_word = self._story.concepts[target_name].code
            name = target.code.name if code_word == "delivery number" else self._naming.field(*words, code_word)
            link.code = Column(name, target.code.type, is_required=is_required)
        return link

    def _complete(self, entity, link, target):
        """Adds a link to the scope of a reused code, such as a location's warehouse, where the link needs it."""
        is_decided_by_id = link.id and not (link.code and has_empty_ids(self._case))
        if target.name not in self._story.reused or is_decided_by_id or target.scope in entity.links:
            return
        if target.name == "location" and not link.id and self._case.has("codes_without_scope", 0.1):
            link.is_ambiguous = True
            return
        if link.role in ("from", "to") and has_transfers(self._case):
            # Each end of a movement then has its own warehouse, as in FromWarehouseCode.
            scope = replace(self._link(entity, link.role, target.scope), role=target.scope, completes=link)
            entity.links[f"{link.role} {target.scope}"] = scope
            return
        scope = replace(self._link(entity, target.scope, target.scope), completes=link)
        entity.links[target.scope] = scope
        self._complete(entity, scope, self._story.concepts[target.scope])

    def _typed_link(self, role, targets):
        link = Link(role, type=Column(self._naming.field(role, "type"), is_required=True))
        id_types = {target.id.type if target.id else None for target in targets}
        if None in id_types:
            link.code = Column(self._naming.field(role, "code"), is_required=True)
            link.is_ambiguous = "order" in self._story.reused
        else:
            id_type = id_types.pop() if len(id_types) == 1 else "String"
            link.id = Column(self._naming.field(role, "id"), id_type, is_required=True)
        return link

    def _natural_key(self, entity):
        """Returns the code with the columns of its scope. A thing without a code has no natural key."""
        key = [entity.code] if entity.code else []
        concept = self._story.concepts[entity.concept]
        while concept.name in self._story.reused:
            scope = entity.links[concept.scope]
            key.append(scope.id or scope.code)
            if scope.id:
                break
            concept = self._story.concepts[concept.scope]
        return key

    def _fact_column(self, fact, type_name):
        name = self._naming.field(fact)
        if type_name == "enum":
            storage = "text" if self._database.provider == "efcore" and self._case.has("enums_as_text", 0.5) else ""
            return Column(name, "ProcessStatus", is_required=True, storage=storage, members=STATUSES)
        if type_name not in TIME_TYPES:
            return Column(name, type_name)
        column = Column(name, "DateTime", is_required=True)
        if type_name == "deadline":
            column.is_required = self._case.has("required_deadlines", 0.6)
        elif type_name == "ending":
            column.is_required = has_placeholders(self._case)
        if self._clocks.row_style in ("local with offset", "microsoft"):
            column.sent_in_zone = self._clocks.zone
        if self._clocks.row_style == "offset":
            column.type = "DateTimeOffset"
        elif self._clocks.row_style == "timestamptz":
            column.storage = "timestamptz"
        elif self._database.provider == "ef6" and self._case.has("datetime_columns", 0.6):
            column.storage = "datetime"
        return column

    def _add_extras(self, entity):
        if entity.concept not in ("pallet", "stock", "product"):
            return
        if self._database.provider in ("ef6", "efcore") and self._case.has("computed_fields", 0.3):
            entity.extras["label"] = Column(self._naming.field("label"), storage="computed")
        if self._database.provider == "efcore" and self._case.has("jsonb_fields", 0.3):
            entity.extras["payload"] = Column(self._naming.field("payload"), storage="jsonb")

    def _in_order(self, entity):
        columns = [column for column in (entity.id, entity.code) if column]
        for link in entity.links.values():
            columns += link.columns
        columns += [*entity.facts.values(), *entity.extras.values()]
        order = self._case.pick("field_order", ["as designed", "by name", "shuffled"])
        if order == "by name":
            columns.sort(key=lambda column: column.name)
        elif order == "shuffled":
            self._case.random(f"columns of {entity.concept}").shuffle(columns)
        return columns


def has_empty_ids(case):
    """Returns whether some rows that have a parent's code have zeros for its id."""
    return case.has("empty_ids", 0.5)


def has_placeholders(case):
    """Returns whether an empty link or time is stored as zeros, an empty text or a very early date, and not as null."""
    return case.has("placeholders_for_null", 0.4)
