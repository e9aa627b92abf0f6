"""Tells the entities whose rows bear on a parent, as a lock or a hold does, from those whose rows only share it."""

from collections.abc import Sequence
from enum import IntEnum

from wmsdiag.analysis.tracing.likelihood import is_daily_work
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.event_fields import date_fields
from wmsdiag.wms.relations import LinkMap, link_kind
from wmsdiag.wms.relations.words import (
    IDENTIFYING,
    LINE,
    LOT,
    QUANTITY,
    SCOPE,
    SETUP,
    STOCK,
    has_word,
    stems,
    terms_of,
)

_RESTRICTIONS = stems(
    "lock lck locked locking block blocked blocking blockage hold held quarantine quarantined freeze frozen "
    "restriction restricted inhibition suspension embargo recall unavailability "
    "incident alarm alert fault outage breakdown maintenance inspection damage nonconformity "
    "bloqueo bloqueado bloqueada retencion retenido retenida inmovilizacion cuarentena restriccion "
    "incidencia alarma alerta averia mantenimiento inspeccion "
    "blocage bloque verrou verrouille verrouillage gel immobilisation indisponibilite quarantaine "
    "anomalie alarme alerte panne "
    "sperre sperrung gesperrt storung blocco blokkade bloqueio"
)
_REASONS = stems("reason cause motivo causa razon motif raison grund")
# Such rows tell what once happened to a parent, or only describe it.
_RECORDS = stems(
    "history log audit event trace scan reading snapshot attachment document file photo image label print price "
    "historico historial evento registro lectura adjunto documento etiqueta precio "
    "historique journal evenement piece jointe etiquette prix"
)
_COMMENTS = stems("comment note remark comentario nota observacion commentaire remarque")
# A link to one of these says who made a row or why, and not what it is about.
_CIRCUMSTANCES = _REASONS | stems("user operator employee usuario operario utilisateur operateur benutzer")


class Bearing(IntEnum):
    """How sure it is that an entity's rows bear on the row that they point to. The surest is first."""

    # Its name, or a field for the reason, says so.
    SURE = 0
    # Its rows are about that row alone, and have a date or a field such as LockedBy. Many of them are routine.
    IF_FEW = 1


def is_hub(link_map: LinkMap, entity: Entity) -> bool:
    """Returns True for a warehouse, an owner or a type, whose rows nearly everything points to."""
    name = link_map.own_fields(entity).bare_name
    return not SETUP.isdisjoint(name) or SCOPE.issuperset(name)


def bearing_of(link_map: LinkMap, entity: Entity, traced: Sequence[RelatedRow]) -> Bearing | None:
    """Returns how an entity's rows bear on what they point to, or None if they are work or goods that merely use it."""
    name = link_map.own_fields(entity).bare_name
    table = link_map.tables[entity]
    if has_word(name, _RESTRICTIONS) and SETUP.isdisjoint(name):
        return Bearing.SURE
    if is_daily_work(name) or has_word(name, _RECORDS) or not (STOCK | LINE).isdisjoint(name):
        return None
    fields = [terms_of(each) for each in table.field_names]
    links = [each for each in link_map.relations_from(entity) if not _is_circumstance(link_map, each.target)]
    has_quantity = any(QUANTITY.intersection(terms) for terms in fields)
    if has_quantity or any(each.direction for each in links) or _is_used_by_others(link_map, entity):
        return None
    subjects = {(each.target, each.role) for each in links}
    # The like of the traced row, or of a row that led the trace on, is another order's or another container's.
    if any(row.entity == entity and (row.kind != "child" or len(subjects) > 1) for row in traced):
        return None
    if any(has_word(terms, _REASONS) for terms in fields):
        return Bearing.SURE
    if len(subjects) <= 1 and (date_fields(table) or any(has_word(terms, _RESTRICTIONS) for terms in fields)):
        return Bearing.IF_FEW
    return None


def _is_used_by_others(link_map: LinkMap, entity: Entity) -> bool:
    """Returns True if another entity points to this one, and is more than its history or its comments."""
    for relation in link_map.relations_to(entity, with_typed=False):
        name = link_map.own_fields(relation.source).bare_name
        if relation.source != entity and not has_word(name, _RECORDS | _COMMENTS):
            return True
    return False


def _is_circumstance(link_map: LinkMap, target: Entity) -> bool:
    return is_hub(link_map, target) or has_word(link_map.own_fields(target).bare_name, _CIRCUMSTANCES)


def lot_fields(link_map: LinkMap, entity: Entity) -> list[Field]:
    """Returns the fields that hold a lot as a mere text, with no link to a row of it."""
    own = link_map.own_fields(entity)
    linking = {each.field for each in link_map.relations_from(entity) if not each.is_tentative}
    fields = []
    for field, terms in own.terms.items():
        is_lot = not LOT.isdisjoint(terms) and (LOT | IDENTIFYING).issuperset(terms)
        if is_lot and link_kind(field) is Kind.TEXT and field not in linking and not own.is_lot:
            fields.append(field)
    return fields
