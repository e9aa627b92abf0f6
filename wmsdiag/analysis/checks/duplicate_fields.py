"""Picks the fields that could be meant to be unique, and what each could be unique within."""

from enum import Enum, auto
from typing import NamedTuple

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.tracing.likelihood import by_name_and_fields
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.names import names_a_secret, names_personal_data
from wmsdiag.wms.relations import Relation, link_kind, words
from wmsdiag.wms.relations.scope import Evidence
from wmsdiag.wms.relations.values import is_count

_SHARED = words.DESCRIPTIVE | words.LOT | words.SETUP | words.SHARED
_MAX_SCOPES = 3
_MAX_TARGETS = 8


class Role(Enum):
    """What a field's name says of it."""

    # It names the row.
    CODE = auto()
    # It is a barcode, another system's reference or the like.
    LABEL = auto()
    # Only its values can show that it is meant to be unique.
    UNKNOWN = auto()


class Candidate(NamedTuple):
    """A field that may be unique."""

    field: Field
    role: Role
    # It is at most unique within these: the rest of its key, a line's order, or the supplier whose code it is.
    within: tuple[Field, ...]
    # The warehouse, the owner and the like, which may each reuse its values.
    scopes: tuple[Field, ...]
    # Other fields that may turn out to be such a scope.
    possible_scopes: tuple[Field, ...]
    # The links that it may be after all. The values decide.
    doubtful_links: tuple[Relation, ...]


def candidates_of(inspection: Inspection) -> list[Candidate]:
    link_map = inspection.link_map
    entity = inspection.entity
    own = link_map.own_fields(entity)
    relations = link_map.relations_from(entity)
    scopes = link_map.scope_fields(entity)
    pointing = {*link_map.typed_fields(entity), *(each.field for each in scopes if each.evidence is Evidence.STATED)}
    pointing -= set(own.codes)
    for relation in relations:
        pointing.update(pair.field for pair in (*relation.further, *link_map.copied_fields(relation)))
        if _is_sure(inspection, relation):
            pointing.add(relation.field)

    candidates = []
    for field in own.terms:
        role = _role_of(inspection, field)
        if role is None or field in pointing:
            continue
        within = _within(inspection, field)
        # A warehouse's id and its code make one scope.
        others = {}
        decided = {each.aspect.subject for each in scopes if each.field in within}
        for each in scopes:
            if each.field != field and each.aspect.subject not in decided:
                others.setdefault(each.aspect.subject, each)
        stated = [each.field for each in others.values() if each.evidence is Evidence.STATED]
        possible = [each.field for each in others.values() if each.evidence is not Evidence.STATED]
        if role is not Role.CODE:
            possible = []
        links = _doubtful_links(inspection, field, role)
        candidates.append(Candidate(field, role, within, (*stated[:_MAX_SCOPES],), (*possible[:_MAX_SCOPES],), links))
    return sorted(candidates, key=lambda each: each.role.value)


def _role_of(inspection: Inspection, field: Field) -> Role | None:
    """Returns None for a field that need not be unique, or that the database keeps so."""
    own = inspection.link_map.own_fields(inspection.entity)
    kind = link_kind(field)
    if field.is_key and kind is not Kind.TEXT:
        return None
    if field == own.key or (field in own.codes[:1] and field not in own.called(["name"])):
        return Role.CODE
    terms = _words_of(inspection, field)
    if is_count(field) or names_a_secret(field.name) or names_personal_data(field.name):
        return None
    if terms & words.LABELS or {"bar", "code"} <= terms:
        return None if terms & (words.DESCRIPTIVE | words.LINE) else Role.LABEL
    is_identifier = bool(terms & words.IDENTIFYING)
    if terms & (_SHARED - ({"label"} if is_identifier else set()) - set(own.bare_name)) or "name" in terms:
        return None
    is_anothers = bool(terms & (words.OTHER_SYSTEMS | words.PARTIES))
    if kind is not Kind.TEXT:
        return Role.LABEL if is_identifier and terms & words.OTHER_SYSTEMS else None
    if field in own.identifying or terms & words.REFERENCES or (is_identifier and is_anothers):
        return Role.LABEL
    return Role.UNKNOWN


def _words_of(inspection: Inspection, field: Field) -> set[str]:
    """Returns the words of a field's name, also where nothing marks them, as in externalid."""
    terms = inspection.link_map.own_fields(inspection.entity).terms[field]
    found = set(terms)
    for word, rest in words.splits_of(terms):
        found.update((word, *rest))
    return found


def _is_sure(inspection: Inspection, relation: Relation) -> bool:
    """Returns False where a name leaves doubt. A parcel's Sscc is more often its own than a pallet's."""
    is_label = not words.LABELS.isdisjoint(_words_of(inspection, relation.field))
    return not relation.is_inferred or not (relation.is_tentative or is_label)


def _within(inspection: Inspection, field: Field) -> tuple[Field, ...]:
    link_map = inspection.link_map
    own = link_map.own_fields(inspection.entity)
    if field.is_key:
        return tuple(each for each in own.key_fields if each != field)
    if field in own.codes[:1] and (headers := link_map.header_fields(inspection.entity)):
        return (headers[0],)
    parties = words.PARTIES.intersection(own.terms[field])
    for scope in link_map.scope_fields(inspection.entity):
        terms = set(own.terms[scope.field])
        is_party = terms - words.IDENTIFYING == parties and terms.isdisjoint(words.REFERENCES)
        if parties and is_party and scope.field != field:
            return (scope.field,)
    return ()


def _doubtful_links(inspection: Inspection, field: Field, role: Role) -> tuple[Relation, ...]:
    """Returns the links that a field's name suggests or, if it suggests none, those to the likeliest entities."""
    link_map = inspection.link_map
    entity = inspection.entity
    named = [each for each in link_map.relations_from(entity) if each.field == field]
    is_telling = role is Role.CODE or not words.LABELS.isdisjoint(_words_of(inspection, field))
    if named or is_telling or link_kind(field) is not Kind.TEXT:
        return tuple(named)
    links = []
    for target in by_name_and_fields(link_map):
        # Another entity that has the field's values as its code may be the one that points.
        points_here = any(each.target == entity for each in link_map.relations_from(target))
        for code in link_map.own_fields(target).codes[:1]:
            if link_kind(code) is Kind.TEXT and (target == entity or not points_here) and code != field:
                links.append(Relation(entity, field, target, code, field.name, is_by_value=True))
    return tuple(links[:_MAX_TARGETS])
