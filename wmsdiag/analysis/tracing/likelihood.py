"""Guesses from their names alone which entities a warehouse's daily work is in."""

from collections import Counter
from collections.abc import Sequence

from wmsdiag.base.suggest import words_of
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import short_names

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
# These mark what is set up once, and seldom traced.
_SETUP = "type rule template strategy status category group class config setting profile tipo regla estado regle"


def by_likelihood(entities: Sequence[Entity]) -> list[Entity]:
    """The entities, the likeliest first. Among equals, one that others are named after goes first."""
    words = {entity: words_of(entity.name) for entity in entities}
    beginnings = Counter(tuple(each[:end]) for each in words.values() for end in range(1, len(each)))
    return sorted(entities, key=lambda each: (_remoteness(words[each]), -beginnings[tuple(words[each])], each))


def named_after(entity: Entity, entities: Sequence[Entity]) -> list[Entity]:
    """Those that probably point to the entity, such as its lines and its history."""
    names = short_names(entity)
    found = []
    for other in entities:
        words = words_of(other.name)
        if other != entity and any(name in "".join(words) for name in names) and not set(words) & set(_SETUP.split()):
            found.append(other)
    return found


def _remoteness(words: list[str]) -> int:
    tiers = [
        tier for word in words for form in (word, word.removesuffix("s")) if (tier := _TIER_OF.get(form)) is not None
    ]
    remoteness = min(tiers, default=len(_TIERS))
    if set(words) & set(_SETUP.split()):
        return remoteness + len(_TIERS) + 1
    known = {*_TIER_OF, *_NEUTRAL.split()}
    if len(words) > 1 and any(word not in known and word.removesuffix("s") not in known for word in words):
        return remoteness + 1
    return remoteness
