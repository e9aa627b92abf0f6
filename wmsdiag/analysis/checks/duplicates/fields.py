"""Picks the fields that could be meant to be unique, and what each could be unique within."""

from collections.abc import Iterable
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
# Alone these are texts, but a MessageId or a LabelNumber identifies something.
_ALSO_THINGS = ("message", "label", "note")
_MAX_SCOPES = 3
_MAX_TARGETS = 8


class Role(Enum):
    """What a field's name says of it."""

    # It names the row.
    CODE = auto()
    # It is a barcode, a serial number or the like.
    LABEL = auto()
    # It is what another system or company calls the row.
    REFERENCE = auto()
    # Only its values can show that it is meant to be unique.
    UNKNOWN = auto()

    @property
    def is_surely_unique(self) -> bool:
        return self in (Role.CODE, Role.LABEL)


class Candidate(NamedTuple):
    """A field that may be unique."""

    field: Field
    role: Role
    # True for the row's own code, which has no default.
    names_the_row: bool
    # It is at most unique within these: the rest of its key, a line's order, or a location's warehouse.
    within: tuple[Field, ...]
    # A warehouse, an owner or the like that may reuse its values. Only the data can tell whether they do.
    scopes: tuple[Field, ...]
    # Other fields that may turn out to be such a scope.
    possible_scopes: tuple[Field, ...]
    # The links that it may be after all. The values decide.
    doubtful_links: tuple[Relation, ...]


def candidates_of(inspection: Inspection) -> list[Candidate]:
    """Returns an entity's candidates, with its own code first. A table of history repeats what it records."""
    own = inspection.link_map.own_fields(inspection.entity)
    if len(own.bare_name) > 1 and not words.ARCHIVE.isdisjoint(own.bare_name):
        return []
    pointing = _pointing_fields(inspection)
    candidates = []
    for field in own.terms:
        role = _role_of(inspection, field)
        if role and field not in pointing:
            candidates.append(_candidate(inspection, field, role))
    return sorted(candidates, key=lambda each: each.role.value)


def _pointing_fields(inspection: Inspection) -> set[Field]:
    """Returns the fields that surely hold something of another row."""
    link_map = inspection.link_map
    entity = inspection.entity
    pointing = set(link_map.typed_fields(entity))
    pointing.update(each.field for each in link_map.scope_fields(entity) if each.evidence is Evidence.STATED)
    pointing -= set(link_map.own_fields(entity).codes)
    for relation in link_map.relations_from(entity):
        pointing.update(pair.field for pair in (*relation.further, *link_map.copied_fields(relation)))
        # A parcel's Sscc is more often its own than a pallet's.
        is_doubtful = relation.is_tentative or _is_label(inspection, relation.field)
        if not (is_doubtful and relation.is_inferred):
            pointing.add(relation.field)
    return pointing


def _candidate(inspection: Inspection, field: Field, role: Role) -> Candidate:
    within = _within(inspection, field, role)
    # Each customer numbers its own orders, so where the row does not say whose it is, two may meet by chance.
    is_of_a_party = role is Role.REFERENCE and bool(_words_of(inspection, field) & words.PARTIES)
    if is_of_a_party and not within and link_kind(field) is Kind.TEXT:
        role = Role.UNKNOWN
    is_own_code = field in inspection.link_map.own_fields(inspection.entity).codes[:1]
    all_scopes = inspection.link_map.scope_fields(inspection.entity)
    # A warehouse's id and its code make one scope.
    subjects = {each.aspect.subject for each in all_scopes if each.field in (field, *within)}
    scopes = []
    possible = []
    for each in all_scopes:
        if each.aspect.subject in subjects:
            continue
        subjects.add(each.aspect.subject)
        if each.evidence is not Evidence.STATED:
            possible.append(each.field)
        elif role is Role.CODE and not field.is_key and _has_codes_of_its_own(inspection, each.field):
            within.append(each.field)
        else:
            scopes.append(each.field)
    if not is_own_code:
        possible = []
    links = _doubtful_links(inspection, field, role)
    return Candidate(
        field=field,
        role=role,
        names_the_row=role is Role.CODE or (role is Role.LABEL and is_own_code),
        within=tuple(within),
        scopes=tuple(scopes[:_MAX_SCOPES]),
        possible_scopes=tuple(possible[:_MAX_SCOPES]),
        doubtful_links=links,
    )


def _has_codes_of_its_own(inspection: Inspection, scope: Field) -> bool:
    """Returns True if it is no trouble for two of a scope to have one code, as two warehouses may have a dock 1.

    A pallet's label must be unique wherever it goes, and one WMS numbers its orders and products for all warehouses.
    """
    name = {words.stem_of(term) for term in inspection.link_map.own_fields(inspection.entity).bare_name}
    terms = _words_of(inspection, scope)
    if _has_any(name, words.CONTAINERS) or terms & words.PARTIES:
        return False
    return not (terms & words.SITE and _has_any(name, [*words.DOCUMENTS, *words.PRODUCTS]))


def _has_any(stems: set[str], nouns: Iterable[str]) -> bool:
    return not stems.isdisjoint(map(words.stem_of, nouns))


def _role_of(inspection: Inspection, field: Field) -> Role | None:
    """Returns None for a field that need not be unique, or that the database keeps so."""
    own = inspection.link_map.own_fields(inspection.entity)
    kind = link_kind(field)
    terms = _words_of(inspection, field)
    if field.is_key and kind is not Kind.TEXT:
        return None
    if field in own.codes and not field.is_key and _is_label(inspection, field) and "sku" not in terms:
        return Role.LABEL
    if field == own.key or (field in own.codes[:1] and not terms & {"name", *words.REFERENCES}):
        return Role.CODE
    if is_count(field) or names_a_secret(field.name) or names_personal_data(field.name):
        return None
    if _is_label(inspection, field):
        return None if terms & (words.DESCRIPTIVE | words.LINE) else Role.LABEL
    is_identifier = bool(terms & words.IDENTIFYING) and "name" not in terms
    shared = terms & _SHARED
    if is_identifier:
        shared -= {*_ALSO_THINGS, *own.bare_name}
    if shared:
        return None
    if is_identifier and terms & words.OTHER_SYSTEMS:
        return Role.REFERENCE
    if kind is not Kind.TEXT:
        return None
    if field in own.identifying or terms & words.REFERENCES or (is_identifier and terms & words.PARTIES):
        return Role.REFERENCE
    return Role.UNKNOWN


def _words_of(inspection: Inspection, field: Field) -> set[str]:
    """Returns the words of a field's name, also where nothing marks them, as in externalid."""
    terms = inspection.link_map.own_fields(inspection.entity).terms.get(field, ())
    found = set(terms)
    for word, rest in words.splits_of(terms):
        found.update((word, *rest))
    return found


def _is_label(inspection: Inspection, field: Field) -> bool:
    terms = _words_of(inspection, field)
    return bool(terms & words.LABELS) or {"bar", "code"} <= terms


def _within(inspection: Inspection, field: Field, role: Role) -> list[Field]:
    """Returns the rest of a key, a line's order, or the supplier whose code a SupplierRef is."""
    link_map = inspection.link_map
    own = link_map.own_fields(inspection.entity)
    if field.is_key:
        return [each for each in own.key_fields if each != field]
    if role is Role.CODE and (headers := link_map.header_fields(inspection.entity)):
        return _header_key(inspection, headers[0])
    parties = words.PARTIES.intersection(own.terms[field])
    for scope in link_map.scope_fields(inspection.entity):
        terms = set(own.terms[scope.field])
        is_party = terms - words.IDENTIFYING == parties and terms.isdisjoint(words.REFERENCES)
        if parties and is_party and scope.field != field:
            return [scope.field]
    return []


def _header_key(inspection: Inspection, header: Field) -> list[Field]:
    """Returns a line's link to its order. Owners may reuse an order's code, so that takes all else that both have."""
    link_map = inspection.link_map
    link = next(each for each in link_map.relations_from(inspection.entity) if each.field == header)
    if link.target_field == link_map.own_fields(link.target).key:
        return [header]
    aspects = {each.aspect for each in link_map.scope_fields(link.target)}
    shared = [each.field for each in link_map.scope_fields(inspection.entity) if each.aspect in aspects]
    return list(dict.fromkeys([header, *shared]))


def _doubtful_links(inspection: Inspection, field: Field, role: Role) -> tuple[Relation, ...]:
    """Returns the links that a field's name suggests or, if it suggests none, those to the likeliest entities."""
    link_map = inspection.link_map
    entity = inspection.entity
    named = [each for each in link_map.relations_from(entity) if each.field == field]
    if named or role.is_surely_unique or link_kind(field) is not Kind.TEXT:
        return tuple(named)
    links = []
    for target in by_name_and_fields(link_map):
        # Another entity that has the field's values as its code may be the one that points.
        points_here = any(each.target == entity for each in link_map.relations_from(target))
        is_possible = role is Role.UNKNOWN if target == entity else not points_here
        for code in link_map.own_fields(target).codes[:1]:
            if is_possible and link_kind(code) is Kind.TEXT:
                links.append(Relation(entity, field, target, code, field.name, is_by_value=True))
    return tuple(links[:_MAX_TARGETS])
