"""Gives a table the fields that paths such as `Location.Zone.Code` name, for `linq.build` to use like its own."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import build, joins, subqueries
from wmsdiag.linq.build import Condition
from wmsdiag.linq.joins import Join
from wmsdiag.linq.tables import Field, LinkedField, Table
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import Relations
from wmsdiag.wms.relations.guesses import role_of
from wmsdiag.wms.relations.joining import JoinPlanner, TableReader
from wmsdiag.wms.relations.paths import Role, meant_by, roles_of, typed_roles, unknown_step
from wmsdiag.wms.relations.words import terms_of

# Each is a subquery or several, which the tenant runs for every row that it looks at.
MAX_PATHS = 20
MAX_STEPS = 4


class SchemaReader(TableReader, Protocol):
    """Where the fields of entities come from."""

    catalog: Catalog

    async def survey(self, entities: Iterable[Entity]) -> None:
        """Adds as many of the entities to `tables` as the Metadata API gives in time."""

    def raise_first_error(self) -> None:
        """Raises the first failure, if there was one."""


class _Followed(NamedTuple):
    """A link that some path follows."""

    # The path up to it, such as Location.Zone.
    name: str
    role: Role
    # The joins that lead there. The last is its own.
    joins: tuple[Join, ...]

    def leads_to_any(self, fields: Iterable[Field]) -> bool:
        return any(isinstance(each, LinkedField) and each.steps[: len(self.joins)] == self.joins for each in fields)


@dataclass
class LinkedTable:
    """A table with the linked fields of one query, and the links that they follow."""

    table: Table
    followed: dict[tuple[Role, ...], _Followed] = field(default_factory=dict)

    def about(self) -> Object:
        """Returns the keys by which a result says what it has read."""
        links = []
        for name, role, (*_, join) in self.followed.values():
            link: Object = {"name": name, **described(role)}
            if scopes := _scopes_of(role, join):
                link["told_apart_by"] = scopes
            links.append(link)
        about: Object = {"table_name": self.table.name}
        if links:
            about["links"] = links
        return about

    async def report_undecided(
        self, client: Client, conditions: Sequence[Condition], *, page: str | None = None, order: Collection[Field] = ()
    ) -> None:
        """Adds a gap for each link that could mean several rows, in a row on which the answer depends.

        That is any row that could meet the conditions. Give the `page` of an answer that only shows some, with the
        fields of its `order`.
        """
        tested = build.fields_in(self.table, conditions)
        for link in self.followed.values():
            if link.joins[-1].is_unique:
                continue
            selection = build.filtered(self.table, conditions)
            if link.leads_to_any(tested):
                selection = joins.may_pass(self.table, conditions)
            elif page and not link.leads_to_any(order):
                selection = page
            if count := await client.scalar(joins.undecided(selection, link.joins)):
                text = (
                    f"In {count:,} of the rows, {link.name} could mean several rows of {link.role.target.name}, or "
                    f"only one that seems to belong elsewhere ({link.role.relations[-1]}). Its fields count as null "
                    "there, in filters, order and groups too. State the link in the profile's `relations` setting, "
                    "with any columns that tell."
                )
                current_call.get().add_gap(Gap("link_undecided", text, keeps_total=not link.leads_to_any(tested)))


async def read_rows(
    client: Client,
    table: Table,
    selection: str,
    fields: Sequence[Field],
    *,
    take: int,
    skip: int = 0,
    optional: Sequence[str] = (),
) -> list[Object]:
    """Reads whole rows of a selection, each with the values of some linked fields added under their names."""
    own = [f"Row.{name}" for name in table.field_names]
    expression = build.with_columns(selection, fields)
    replies = await client.rows(expression, take=take, skip=skip, fields=own, optional=optional)
    rows = []
    for reply in replies:
        row = _inside(reply, "Row")
        for index, linked in enumerate(fields):
            # An object comes as its parts.
            row[linked.name] = _inside(reply, f"Linked{index}") or subqueries.value_in(reply, f"Linked{index}")
        rows.append(row)
    return rows


def _inside(reply: Object, column: str) -> Object:
    prefix = f"{column}.".casefold()
    return {key[len(prefix) :]: value for key, value in reply.items() if key.casefold().startswith(prefix)}


def described(role: Role) -> Object:
    """Returns a link as results show it."""
    return {"link": ", or else ".join(map(str, role.relations)), "inferred": role.is_inferred}


async def with_linked_fields(reader: SchemaReader, entity: Entity, table: Table, names: Iterable[str]) -> LinkedTable:
    """Returns the table with a linked field for each name that is a path. Without one, it sends no request.

    After a query on it, call `report_undecided`.
    """
    own = {name.casefold() for name in table.field_names}
    paths = [name for name in dict.fromkeys(names) if "." in name and name.casefold() not in own]
    linked = LinkedTable(table)
    if not paths:
        return linked
    if len(paths) > MAX_PATHS:
        raise ToolError("invalid_argument", f"One call reads up to {MAX_PATHS} linked fields, not {len(paths)}.")
    relations = Relations(await reader.catalog.entities(), reader.client.profile.relations)
    planner = JoinPlanner(reader, relations)
    # Every name is checked before any query is sent.
    routes = [await _route(reader, relations, planner, entity, path) for path in paths]
    fields = []
    for path, (roles, end) in zip(paths, routes, strict=True):
        steps: tuple[Join, ...] = ()
        for length, role in enumerate(roles, start=1):
            steps = (*steps, await planner.join(role))
            name = ".".join(path.split(".")[:length])
            linked.followed.setdefault(roles[:length], _Followed(name, role, steps))
        fields.append(LinkedField(path, end.data_type, steps=steps, end=end))
    linked.table = replace(table, linked=tuple(fields))
    return linked


async def _route(
    reader: SchemaReader, relations: Relations, planner: JoinPlanner, entity: Entity, path: str
) -> tuple[tuple[Role, ...], Field]:
    """Returns the links that a path follows, and the field at its end."""
    *steps, last = path.split(".")
    if len(steps) > MAX_STEPS:
        raise ToolError("invalid_argument", f"{clip(path, 200)!r} follows more than {MAX_STEPS} links.")
    roles = []
    for step in steps:
        roles.append(await _role(reader, relations, planner, entity, step))
        entity = roles[-1].target
    return tuple(roles), reader.tables[entity].field(last.strip())


async def _role(reader: SchemaReader, relations: Relations, planner: JoinPlanner, entity: Entity, step: str) -> Role:
    """Returns the link that a step means. It reads the fields of as few entities as it takes to know."""
    named = relations.entity_named(step.rpartition(":")[2])

    async def meant(*targets: Entity) -> list[Role]:
        link_map = await planner.link_map([entity, *targets])
        if entity not in link_map.tables:
            reader.raise_first_error()
            raise ToolError("unknown_field", f"The fields of {entity.name} are not known, so neither are its links.")
        roles = roles_of(link_map, entity)
        if named in link_map.tables and not meant_by(step, roles):
            roles = typed_roles(link_map, entity, named)
        return meant_by(step, roles)

    found = await meant()
    if not found and named:
        found = await meant(named)
    if not found and _is_like_a_field(step, reader.tables[entity]):
        # A field such as Matnr leads to the entity whose key it is, and that may have any name.
        await reader.survey(relations.names.entities)
        found = await meant()
    if len(found) == 1 and not _is_by_key(found[0]):
        # The target's own links say which further columns a code needs.
        found = await meant(found[0].target)
    if len(found) == 1:
        return found[0]
    if not found:
        reader.raise_first_error()
    raise unknown_step(await planner.link_map([entity]), entity, step, found)


def _is_like_a_field(step: str, table: Table) -> bool:
    wanted = "".join(terms_of(step.partition(":")[0]))
    return any(wanted in ("".join(terms), role_of(terms)) for terms in map(terms_of, table.field_names))


def _is_by_key(role: Role) -> bool:
    return all(each.target_field.is_key and not each.further for each in role.relations)


def _scopes_of(role: Role, join: Join) -> list[str]:
    """Names the fields of the pointing row, beyond the link's own, that choose among rows which share a code."""
    agreements = [agreement for reading in join.readings for agreement in reading.agreements]
    agreements += [agreement for preference in join.preferences for agreement in preference]
    linking = {name for relation in role.relations for name in relation.field_names}
    names = [each.name for agreement in agreements for each in agreement.sources]
    return [name for name in dict.fromkeys(names) if name not in linking]
