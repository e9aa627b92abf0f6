"""Names an entity's links, so that a path such as `FromLocation.Zone.Code` can say which to follow."""

from collections.abc import Sequence
from typing import NamedTuple

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations.link_map import LinkMap
from wmsdiag.wms.relations.model import Relation
from wmsdiag.wms.relations.words import terms_of


class Role(NamedTuple):
    """The relations that all mean one row, such as those of PalletId and PalletCode, in the order that they count."""

    relations: tuple[Relation, ...]

    @property
    def source(self) -> Entity:
        return self.relations[0].source

    @property
    def target(self) -> Entity:
        return self.relations[0].target

    @property
    def is_inferred(self) -> bool:
        return any(relation.is_inferred for relation in self.relations)

    @property
    def names(self) -> list[list[str]]:
        """What a path may call it, with the surest names first: by a field, by the role, or by the target."""
        fields = [relation.field.name for relation in self.relations]
        targets = [self.target.name, self.target.table_name]
        qualified = [f"{name}:{target}" for name in (*fields, self._own_name) for target in targets]
        # Container.Code could as well mean a container's own code as its parent's.
        if self.target == self.source:
            targets = []
        return [qualified + fields, [self._own_name], targets]

    def name_among(self, roles: Sequence["Role"]) -> str:
        """Returns the shortest usual name that means this role, and none of the others."""
        field = self.relations[0].field.name
        for name in (self._own_name, field, self.target.name):
            if meant_by(name, roles) == [self]:
                return name
        return f"{field}:{self.target.name}"

    @property
    def _own_name(self) -> str:
        """The role as its field spells it: FromLocation for FromLocationCode."""
        relation = self.relations[0]
        name = relation.field.name
        parts = [name[:end] for end in range(1, len(name) + 1)] + [name[start:] for start in range(len(name))]
        for part in (*parts, self.target.name):
            if "".join(terms_of(part)) == relation.role:
                return part.strip("_")
        return name


def roles_of(link_map: LinkMap, entity: Entity) -> list[Role]:
    """Returns the links of an entity that lead to one other, in the order of their fields."""
    roles = dict.fromkeys(Role(tuple(link_map.twins(relation))) for relation in link_map.relations_from(entity))
    fields = link_map.tables[entity].fields
    return sorted(roles, key=lambda role: fields.index(role.relations[0].field))


def typed_roles(link_map: LinkMap, entity: Entity, target: Entity) -> list[Role]:
    """Returns the links to a target by the fields that point to whichever entity another field names."""
    roles = []
    for field in link_map.typed_fields(entity):
        relations = []
        for relation in link_map.relations_to(target):
            is_open = relation.type_field and relation.type_value is None
            if is_open and (relation.source, relation.field) == (entity, field):
                relations.append(relation)
        if relations:
            roles.append(Role(tuple(relations)))
    return roles


def meant_by(step: str, roles: Sequence[Role]) -> list[Role]:
    """Returns the roles that a step of a path may mean."""
    for sureness in range(3):
        meant = [role for role in roles if _folded(step) in map(_folded, role.names[sureness])]
        if meant:
            return meant
    return []


def unknown_step(link_map: LinkMap, entity: Entity, step: str, meant: Sequence[Role]) -> ToolError:
    """Returns the error for a step that means no link of an entity, or several, which lists the choices."""
    roles = roles_of(link_map, entity)
    shown = repr(clip(step, 80))
    if meant:
        choices = [role.name_among([*roles, *(each for each in meant if each not in roles)]) for role in meant]
        message = f"{shown} could mean several links of {entity.name}. Name one: {', '.join(choices)}."
        return ToolError("unknown_field", message, choices)
    choices = [role.name_among(roles) for role in roles]
    suggestions = closest(step, choices)
    choices += [f"{field.name}:ENTITY" for field in link_map.typed_fields(entity)]
    return ToolError(
        "unknown_field",
        f"{entity.name} has no link {shown}.{did_you_mean(suggestions)} "
        f"Its links: {clip(', '.join(choices), 1000) or 'none'}. A path leads only from the rows that point: "
        "for the other way, query those. The profile's `relations` setting can add a link.",
        suggestions,
    )


def _folded(name: str) -> str:
    return name.strip().replace("_", "").casefold()
