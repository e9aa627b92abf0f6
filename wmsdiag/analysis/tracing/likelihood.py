"""Guesses from their names and their fields which entities a warehouse's daily work is in."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from wmsdiag.base.suggest import words_of
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import LinkMap
from wmsdiag.wms.relations.words import SETUP

# The trade's words in English, Spanish and French, from what is most often traced to what is least.
_TIERS = (
    "container pallet hu lpn handling location bin slot stock task movement move order product item article sku "
    "contenedor palet ubicacion tarea movimiento pedido orden producto articulo "
    "conteneur palette support emplacement tache mouvement commande ordre produit",
    "shipment receipt delivery alias customer warehouse lot wave load parcel material asn transaction "
    "crate bay cell position goods consignment dispatch despatch "
    "expedicion envio recepcion albaran cliente almacen lote existencia expedition reception livraison client entrepot",
    "supplier carrier owner account site package carton tote box batch serial inventory transfer return reservation "
    "allocation adjustment pick picking putaway replenishment count route job mission work trip "
    "proveedor transportista bulto caja inventario fournisseur transporteur colis",
)
_TIER_OF = {word: tier for tier, words in enumerate(_TIERS) for word in words.split()}
# These leave an entity as likely as it is without them.
_NEUTRAL = (
    "inbound outbound sales purchase shipping receiving storage unit line detail header "
    "entrada salida linea de ligne entree sortie"
)
# More links than this make an entity no likelier.
_ENOUGH_LINKS = 3
# So many tables with the very same fields were made from one template, as lists of values are.
_MANY_ALIKE = 5


def by_likelihood(entities: Sequence[Entity]) -> list[Entity]:
    """Sorts the entities with the likeliest first. Among equals, one that others are named after goes first."""
    # OrderLine and OrderHistory each count once for Order.
    namesakes: Counter[tuple[str, ...]] = Counter()
    for entity in entities:
        words = words_of(entity.name)
        for end in range(1, len(words)):
            namesakes[tuple(words[:end])] += 1

    def rank(entity: Entity) -> tuple[int, int, Entity]:
        words = words_of(entity.name)
        return _remoteness(words), -namesakes[tuple(words)], entity

    return sorted(entities, key=rank)


def by_name_and_fields(link_map: LinkMap) -> list[Entity]:
    """Sorts the entities whose fields are known. It takes the likeliest by name and by fields in turn.

    So neither unfamiliar words nor links that cannot be seen put an entity far back.
    """
    named = by_likelihood(list(link_map.tables))
    lists_of_values = made_from_templates(link_map)

    def rank(entity: Entity) -> tuple[bool, int]:
        sources = _pointing_to(link_map, entity)
        targets = {each.target for each in link_map.relations_from(entity)} - {entity}
        # People trace what other rows point to, and a list of values points to nothing itself.
        weight = 2 * min(len(sources), _ENOUGH_LINKS) + min(len(targets), _ENOUGH_LINKS)
        return entity in lists_of_values, -weight

    linked = sorted(named, key=rank)
    return list(dict.fromkeys(chain.from_iterable(zip(named, linked, strict=True))))


def made_from_templates(link_map: LinkMap) -> set[Entity]:
    """Returns the entities that have the very same fields as many others, and that nothing points to."""
    shapes = {entity: frozenset(table.field_names) for entity, table in link_map.tables.items()}
    alike = Counter(shapes.values())
    return {each for each in shapes if alike[shapes[each]] >= _MANY_ALIKE and not _pointing_to(link_map, each)}


def _pointing_to(link_map: LinkMap, entity: Entity) -> set[Entity]:
    return {each.source for each in link_map.relations_to(entity, with_typed=False)} - {entity}


def is_daily_work(name: Sequence[str]) -> bool:
    """Returns True if a name has only the trade's words, as PickTask does and LocationLock does not."""
    known = _TIER_OF.keys() | set(_NEUTRAL.split())
    return all(word in known or word.removesuffix("s") in known for word in name)


def _remoteness(words: list[str]) -> int:
    """Scores the words of a name. The lower the score, the likelier it is that people trace that entity's rows."""
    remoteness = len(_TIERS)
    has_unknown_word = False
    for word in words:
        forms = {word, word.removesuffix("s")}
        tiers = [_TIER_OF[form] for form in forms if form in _TIER_OF]
        remoteness = min([remoteness, *tiers])
        if not tiers and forms.isdisjoint(_NEUTRAL.split()):
            has_unknown_word = True
    if not SETUP.isdisjoint(words):
        return remoteness + len(_TIERS) + 1
    if has_unknown_word and len(words) > 1:
        return remoteness + 1
    return remoteness
