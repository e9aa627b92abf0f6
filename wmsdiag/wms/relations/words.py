"""The words that say what a field or an entity is for, in the languages that warehouses are commonly modelled in.

They only give hints. A key, or the data, shows the same things under any name.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from types import MappingProxyType

from wmsdiag.base.suggest import words_of

Terms = tuple[str, ...]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The names of a field that identifies a row for the database. The likeliest go first.
KEY_WORDS = ("id", "guid", "uid", "uuid", "oid", "key", "identifiant", "identificador", "clave", "cle")
NUMBER_WORDS = ("number", "numero", "nummer", "numer", "num", "no", "nr", "nro", "nbr")
# A code that only one sort of thing has, with the names of that thing.
PRODUCTS = ("product", "item", "article", "producto", "articulo", "produit", "artikel", "material")
CONTAINERS = ("container", "pallet", "handlingunit", "contenedor", "palet", "conteneur", "palette", "support")
CODE_OWNERS = MappingProxyType({"sku": PRODUCTS, "lpn": CONTAINERS, "sscc": CONTAINERS})
# The names of a field that identifies a row for people. The likeliest go first.
CODE_WORDS = (
    *("code", "codigo", "codice", "kode", "kod", "cod", "cd"),
    *NUMBER_WORDS,
    *("reference", "referencia", "ref", *CODE_OWNERS, "barcode", "matricula", "name"),
)
IDENTIFYING = frozenset((*KEY_WORDS, *CODE_WORDS))

_FROM = _set("from source src origin origen origine orig desde depart von quell quelle")
_TO = _set("to target dest dst destination destino destinazione hasta arrivee nach ziel")
DIRECTIONS = _FROM | _TO
PARENT = _set("parent padre pere")

# What a code is commonly unique within.
SITE = _set(
    "warehouse whs wh site facility plant depot almacen centro entrepot magasin lager werk magazzino armazem magazijn"
)
SCOPE = SITE | _set(
    "owner company tenant client depositor organization organisation propietario depositante empresa sociedad cliente "
    "proprietaire societe deposant mandant firma eigentumer proprietario azienda eigenaar"
)
# These describe a row, so two rows that agree in them need not belong together.
DESCRIPTIVE = _set(
    "status state type kind name description comment comments note notes text message reason by user priority version "
    "quantity qty count weight amount estado tipo nombre descripcion comentario observaciones motivo usuario por "
    "prioridad cantidad peso statut etat nom libelle commentaire motif utilisateur par priorite quantite poids "
    "typ zustand bezeichnung benutzer menge stato descrizione quantita"
)
STATE = _set("status state estado statut etat zustand stato")
OTHER_SYSTEMS = _set("external ext erp sap host legacy externo externa externe extern")
# A code with one of these was given by another system, or to something that is no row at all.
OUTSIDE = OTHER_SYSTEMS | _set(
    "tracking serial postal post zip phone tax vat correlation session seguimiento serie telefono suivi"
)
# These have codes of their own for things, as in CustomerOrderNo.
PARTIES = _set(
    "customer supplier vendor carrier manufacturer cliente proveedor transportista fabricante "
    "client fournisseur transporteur fabricant kunde kunden lieferant lieferanten hersteller fornitore"
)
# These mark what is set up once, and seldom traced.
SETUP = _set("type rule template strategy status category group class config setting profile tipo regla estado regle")
AMOUNTS = _set("max min maximum minimum maximo minimo total")
LOT = _set("lot lots lote lotes lotto batch batches charge partij")
STOCK = _set("stock stocks inventory onhand existencia existencias inventario inventaire bestand giacenza voorraad")
QUANTITY = _set("quantity qty units cantidad cant unidades quantite qte menge quantita aantal hoeveelheid quantidade")
LINE = _set("line item detail position pos seq sequence linea detalle posicion ligne poste riga regel linha zeile")
# Labels that no two things should have.
LABELS = _set(
    "barcode barras barre barres ean upc gtin gln sscc lpn rfid epc imei isbn alias serial serie tracking "
    "seguimiento suivi matricula sku"
)
REFERENCES = _set("reference referencia referenz ref")
# Many rows may have one value of these, even where the name ends in Code or Number.
SHARED = _set(
    "postal post zip phone tax vat correlation session pin house tariff hs customs error desc descr title label "
    "remark remarks payload body content data xml json value path url file hash address street city date time "
    "price color colour size check checksum"
)
# A WMS numbers these in one series for all its warehouses.
DOCUMENTS = _set(
    "order task shipment receipt delivery wave load movement pedido orden tarea envio expedicion recepcion albaran "
    "movimiento commande ordre tache expedition reception livraison mouvement"
)
DELETED = _set("deleted removed archived obsolete borrado borrada eliminado eliminada archivado baja supprime archive")
ARCHIVE = _set("archive archived arch history hist historic historical archivo historico historique")

# An entity's name may have these, which the fields that point to it leave out.
ENTITY_PREFIXES = _set("wms tbl tb t vw v dbo")
HEADER = _set("head header hdr master cab cabecera entete tete kopf testata")
ENTITY_WRAPPERS = HEADER | _set("view dto entity")
# A field leaves these out if only one entity could be meant.
ENTITY_QUALIFIERS = _set("inbound outbound sales purchase shipping storage venta compra salida entrada vente achat")
FIELD_PREFIXES = _set("fk pk fld col str txt int lng")

# A field that says which entity another field points to has one of these.
TYPE = _set("type kind class tipo clase typ art soort genre")
TABLE = _set("entity table entidad tabla entite tabelle")
# These stand for a row of any entity.
ANYTHING = TABLE | _set(
    "object obj record row document doc reference ref related target source parent owner subject resource "
    "objeto registro documento referencia origen objet enregistrement origine objekt beleg bezug oggetto"
)

# These are found also where a name has no marks between its words: palletid, Auftragsnummer, codigopalet.
_JOINED_ENDINGS = ("id", "code", "number", "nummer", "nr", "no")
_JOINED_BEGINNINGS = ("id", "codigo", "code", "numero")
_CONNECTIVES = _set("de del du des di of")
_PLURAL_ENDING = re.compile(r"(?<=\w{3})[es]+$")


@lru_cache(maxsize=50_000)
def terms_of(name: str) -> Terms:
    """Returns the words of a name in lower case, without accents, and without a word such as `de` between others."""
    letters = [each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)]
    words = words_of("".join(letters))
    if len(words) < 3:
        return tuple(words)
    inner = [word for word in words[1:-1] if word not in _CONNECTIVES]
    return (words[0], *inner, words[-1])


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    """Returns what a word's singular and plural have in common."""
    if word.endswith("y"):
        return word[:-1] + "i"
    return _PLURAL_ENDING.sub("", word)


def stemmed(terms: Iterable[str]) -> str:
    return "".join(map(stem_of, terms))


def stems(words: str) -> frozenset[str]:
    """Returns some words as `has_word` takes them."""
    return frozenset(map(stem_of, words.split()))


def has_word(terms: Iterable[str], wanted: frozenset[str]) -> bool:
    """Returns True if a name has one of the words, in the singular or the plural."""
    return not wanted.isdisjoint(map(stem_of, terms))


def direction_of(terms: Terms) -> str:
    """Returns `from` or `to` for a name such as FromLocation or UbicacionDestino, and otherwise nothing."""
    if not _FROM.isdisjoint(terms):
        return "from"
    if not _TO.isdisjoint(terms):
        return "to"
    return ""


def undirected(terms: Terms) -> Terms:
    """Returns a name without a word such as `from`, `to` or `parent`."""
    return tuple(term for term in terms if term not in DIRECTIONS and term not in PARENT) or terms


@lru_cache(maxsize=50_000)
def splits_of(terms: Terms) -> tuple[tuple[str, Terms], ...]:
    """Returns each way to split a name such as ContainerId or ID_CONTAINER into a word like `id` and the rest."""
    splits: list[tuple[str, Terms]] = []
    if len(terms) == 1:
        [whole] = terms
        if whole in IDENTIFYING:
            return ()
        for word in _JOINED_ENDINGS:
            if whole.endswith(word):
                splits.append((word, (whole.removesuffix(word),)))
        for word in _JOINED_BEGINNINGS:
            if whole.startswith(word):
                splits.append((word, (whole.removeprefix(word),)))
        return tuple(splits)
    for word in (*KEY_WORDS, *CODE_WORDS):
        if terms[-1:] == (word,):
            splits.append((word, terms[:-1]))
        elif terms[:1] == (word,):
            splits.append((word, terms[1:]))
        elif terms[-2:-1] == (word,) and terms[-1] in DIRECTIONS:
            splits.append((word, (*terms[:-2], terms[-1])))
    return tuple(splits)
