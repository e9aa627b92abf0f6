"""The things of a working warehouse, and what it calls them."""

from dataclasses import replace

from tests.simulator.warehouse.concepts import Concept
from tests.simulator.warehouse.naming import LANGUAGES, draw_naming, invented_words
from tests.simulator.warehouse.schema import SchemaDesigner

_TIMES = {"created": "event", "changed": "saving"}
_ALL = (
    Concept("warehouse", "code", facts={"description": "String"}),
    Concept("owner", "code", facts={"description": "String"}),
    Concept("reason", "code", facts={"description": "String"}),
    Concept(
        "location",
        "code",
        "warehouse",
        {"warehouse": "warehouse"},
        {"status": "state", "height": "Int32", "capacity": "Int32", "external location id": "Guid", **_TIMES},
    ),
    Concept(
        "product",
        "code",
        "owner",
        {"owner": "owner"},
        {
            "description": "String",
            "barcode": "String",
            "supplier product code": "String",
            "status": "state",
            "weight": "Decimal",
            "temperature": "Int32",
            **_TIMES,
        },
    ),
    Concept(
        "pallet",
        "code",
        links={"location": "location", "parent": "pallet"},
        facts={"status": "state", "weight": "Decimal", **_TIMES},
        optional_links=("location", "parent"),
    ),
    Concept(
        "stock",
        links={"pallet": "pallet", "product": "product"},
        facts={"quantity": "Decimal", "lot": "String", "received": "event", "expiry": "deadline"},
    ),
    Concept(
        "movement",
        links={"pallet": "pallet", "product": "product", "reason": "reason"},
        facts={"quantity": "Decimal", "moved": "event"},
        optional_links=("reason",),
    ),
    Concept(
        "order",
        "code",
        "owner",
        {"owner": "owner"},
        {
            "status": "state",
            "priority": "Int32",
            "customer order code": "String",
            "pallet count": "Int32",
            "due": "deadline",
            **_TIMES,
        },
    ),
    Concept("line", "number", "order", {"order": "order", "product": "product"}, {"quantity": "Decimal"}),
    Concept(
        "task",
        "code",
        links={"pallet": "pallet", "from": "location", "to": "location", "order": "order"},
        facts={"status": "state", "priority": "Int32", "error text": "String", "finished": "ending", **_TIMES},
        optional_links=("order",),
    ),
    Concept(
        "message",
        facts={"reference": "String", "type": "String", "status": "state", "error text": "String", **_TIMES},
    ),
)
# The share of warehouses that have each of these facts.
_OPTIONAL = {
    "changed": 0.75,
    "finished": 0.6,
    "capacity": 0.25,
    "temperature": 0.3,
    "external location id": 0.5,
    "supplier product code": 0.6,
    "customer order code": 0.6,
}
_NOUNS = {
    "reason": ("reason", "motivo", "motif"),
    "task": ("task", "tarea", "tache"),
    "message": ("interface message", "mensaje interfaz", "message interface"),
}
# A warehouse uses one of the words between the commas.
_WORDS = {
    "status": ("status,status,state", "estado,estado,situacion", "statut,etat"),
    "changed": ("updated at,last modified,update date", "fecha modificacion,fecha estado", "date maj,modifie le"),
    "finished": ("finished at,end date", "fecha fin", "date fin"),
    "error text": (
        "error message,last error,error text,failure reason",
        "mensaje error,ultimo error,descripcion error,motivo fallo",
        "message erreur,derniere erreur,libelle erreur,motif echec",
    ),
    "barcode": ("barcode,ean,gtin", "codigo barras,ean", "code barre,ean"),
    "reference": ("reference,message number", "referencia,numero mensaje", "reference,numero message"),
    "capacity": ("max units", "max unidades", "max unites"),
    "temperature": ("storage temperature", "temperatura", "temperature"),
    "external": ("external,erp", "externo,erp", "externe,erp"),
    "supplier": ("supplier", "proveedor", "fournisseur"),
    "customer": ("customer", "cliente", "client"),
}
# These are named like links, and hold the ids and codes of other companies' systems.
_FALSE_LINKS = ("external location id", "supplier product code", "customer order code")


def draw_concepts(case):
    concepts = {}
    for concept in _ALL:
        facts = {}
        for fact, type_name in concept.facts.items():
            if fact not in _OPTIONAL or case.has(f"field_{fact.replace(' ', '_')}", _OPTIONAL[fact]):
                facts[fact] = type_name
        concepts[concept.name] = replace(concept, facts=facts)
    return concepts


def draw_working_naming(case):
    naming = draw_naming(case)
    language = LANGUAGES.index(naming.language)
    words = dict(naming.words)
    for word, translations in (_NOUNS | _WORDS).items():
        words[word] = case.random(f"word for {word}").choice(translations[language].split(","))
    if case.has("unfamiliar_nouns", 0.25):
        words |= dict(zip(_NOUNS, invented_words(case.random("more nouns"), len(_NOUNS), syllables=3), strict=True))
    for fact in _FALSE_LINKS:
        parts = [words[word] for word in fact.split()]
        words[fact] = " ".join(parts if naming.language == "english" else reversed(parts))
    return replace(naming, words=words)


class WorkingSchemaDesigner(SchemaDesigner):
    """Gives each concept the states of its own lifecycle."""

    def _add_entity(self, concept):
        super()._add_entity(concept)
        if "status" in concept.facts:
            entity = self._entities[concept.name]
            plain = entity.facts["status"]
            entity.facts["status"] = self._story.state_names.column(plain.name, concept.name)
            entity.columns[entity.columns.index(plain)] = entity.facts["status"]
