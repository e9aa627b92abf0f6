"""The states that things pass through, and how a warehouse writes them."""

from dataclasses import dataclass, field

from tests.simulator.tenant.tables import Column
from tests.simulator.warehouse.naming import LANGUAGES


@dataclass(frozen=True)
class Lifecycle:
    """The states of one concept."""

    # The passing states in their order, each with the usual working hours that a thing spends in it.
    passing: dict = field(default_factory=dict)
    # The states in which a thing may stay for good, each with its weight.
    lasting: dict = field(default_factory=dict)
    can_fail: bool = False

    @property
    def states(self):
        return [*self.passing, *self.lasting, *["failed"] * self.can_fail]


LIFECYCLES = {
    "location": Lifecycle(lasting={"free": 60, "occupied": 35, "blocked": 5}),
    "product": Lifecycle(lasting={"active": 90, "discontinued": 10}),
    "pallet": Lifecycle({"received": 3}, {"stored": 55, "shipped": 43, "scrapped": 2}),
    "order": Lifecycle(
        {"new": 4, "released": 3, "picking": 2, "packed": 3}, {"shipped": 94, "cancelled": 4, "merged": 2}, True
    ),
    "task": Lifecycle({"waiting": 2.5, "running": 0.7}, {"done": 96, "cancelled": 4}, True),
    "message": Lifecycle({"queued": 0.05}, {"processed": 97, "skipped": 3}, True),
}
# The words for each state in English, Spanish and French. A warehouse uses one of those between the commas.
_WORDS = {
    "free": ("free,available,empty", "libre,disponible", "libre,disponible"),
    "occupied": ("occupied,full,in use", "ocupada,llena", "occupé,plein"),
    "blocked": ("blocked,locked,disabled", "bloqueada,inhabilitada", "bloqué,inactif"),
    "active": ("active,enabled,released", "activo,alta", "actif,validé"),
    "discontinued": ("discontinued,obsolete", "descatalogado,baja", "arrêté,obsolète"),
    "received": ("received,at dock,inbound", "recibido,en muelle", "reçu,à quai"),
    "stored": ("stored,located,available", "ubicado,almacenado", "stocké,rangé"),
    "scrapped": ("scrapped,destroyed", "desechado,destruido", "rebuté,détruit"),
    "new": ("new,created,open", "nuevo,creado,abierto", "nouveau,créé,ouvert"),
    "released": ("released,allocated", "liberado,asignado", "lancé,alloué"),
    "picking": ("picking,in preparation", "en preparación,preparando", "en préparation,en prélèvement"),
    "packed": ("packed,staged,loading", "embalado,en carga", "emballé,en chargement"),
    "shipped": ("shipped,dispatched,closed", "expedido,enviado,cerrado", "expédié,livré,clôturé"),
    "cancelled": ("cancelled,canceled,voided", "cancelado,anulado", "annulé,abandonné"),
    "merged": ("merged,superseded", "fusionado,sustituido", "fusionné,remplacé"),
    "waiting": ("pending,waiting,generated", "pendiente,en espera,generada", "en attente,à faire,générée"),
    "running": ("in progress,running,assigned", "en curso,en proceso,asignada", "en cours,affectée"),
    "done": ("done,completed,finished", "finalizada,completada,hecha", "terminée,effectuée,soldée"),
    "queued": ("queued,pending,processing", "en cola,pendiente,procesando", "en file,à traiter,en traitement"),
    "processed": ("processed,sent,acknowledged", "procesado,enviado", "traité,envoyé,intégré"),
    "skipped": ("skipped,ignored", "omitido,ignorado", "ignoré,sans objet"),
    "failed": (
        "error,failed,faulted,in error,rejected",
        "error,fallido,erróneo,con error,rechazado",
        "erreur,échec,en erreur,échoué,rejeté",
    ),
}


class StateNames:
    """How one warehouse stores and spells states."""

    def __init__(self, case, naming, habits):
        self._storage = case.pick("states_stored_as", ["text", "text", "text", "enum", "enum", "enum", "number"])
        self._is_enum_text = habits.database.provider == "efcore" and case.has("enums_as_text", 0.5)
        language = "english" if case.has("states_in_english", 0.25) else naming.language
        self._language = LANGUAGES.index(language)
        spelling = case.pick("state_spelling", ["Pascal", "Pascal", "UPPER", "plain"])
        if self._storage == "enum":
            spelling = "Pascal"
        self._names = {}
        for state, translations in _WORDS.items():
            words = case.random(f"word for {state}").choice(translations[self._language].split(","))
            self._names[state] = _spelt(words, spelling)
        # An enumeration that is sent as numbers gives its names through ToString, except with NHibernate.
        has_names = habits.sends_enum_names or habits.database.provider != "nhibernate"
        # False if there are only numbers, so that nobody can tell from a state what it means.
        self.are_readable = self._storage == "text" or (self._storage == "enum" and has_names)

    def column(self, name, concept):
        if self._storage != "enum":
            return Column(name, "String" if self._storage == "text" else "Int32", is_required=True)
        members = tuple(self._names[state] for state in LIFECYCLES[concept].states)
        storage = "text" if self._is_enum_text else ""
        return Column(name, f"{concept.title()}Status", is_required=True, storage=storage, members=members)

    def cell(self, concept, state):
        if self._storage == "number":
            return 10 * (1 + LIFECYCLES[concept].states.index(state))
        return self._names[state]

    def in_language(self, translations):
        """Returns the one of an English, a Spanish and a French text that the warehouse's programs would write."""
        return translations[self._language]


def _spelt(words, spelling):
    if spelling == "Pascal":
        return words.title().replace(" ", "")
    if spelling == "UPPER":
        return words.upper().replace(" ", "_")
    return words.capitalize()
