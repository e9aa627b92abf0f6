"""Words the demo tenant's failures as a French .NET server behind IIS does."""

from types import MappingProxyType
from typing import Any

from wmsdiag.engine.faults import Fault, QueryError

NOT_FOUND_PAGE = """<!DOCTYPE html>
<html>
<head>
<title>404 - Fichier ou répertoire introuvable.</title>
<style type="text/css">body{margin:0;font-size:.7em;font-family:Verdana, Arial, sans-serif;background:#EEEEEE;}</style>
</head>
<body>
<div id="header"><h1>Erreur de serveur</h1></div>
<div id="content"><fieldset>
<h2>404 - Fichier ou répertoire introuvable.</h2>
<h3>La ressource que vous recherchez a peut-être été supprimée ou renommée, ou est temporairement indisponible.</h3>
</fieldset></div>
</body>
</html>
"""

# An error shows 2,000 characters of a reply. This trace is longer, so it hides whatever follows it, as real ones do.
_STACK_TRACE = "\r\n".join(
    f"   à Mecalux.Demo.ApplicationService.{layer}.<ExecuteAsync>d__{number}.MoveNext()\r\n"
    "--- Fin de la trace de la pile à partir de l'emplacement précédent où l'exception a été levée ---\r\n"
    "   à System.Runtime.CompilerServices.TaskAwaiter.HandleNonSuccessAndDebuggerNotification(Task task)"
    for number, layer in enumerate(
        ("Executor", "Dispatcher", "UnitOfWork", "TenantScope", "Controller", "ActionFilter", "Authorizer", "Host")
    )
)
# These are the faults that a real server has too. The others are our engine's own, and stay in English.
_FRENCH = MappingProxyType(
    {
        Fault.SYNTAX: "Erreur de syntaxe, expression non valide",
        Fault.TOO_COMPLEX: "Une expression est trop longue ou complexe à compiler",
        Fault.UNSUPPORTED: "Terme d'expression '{}' non valide",
        Fault.NO_NAME: "Le nom '{}' n'existe pas dans le contexte actuel",
        Fault.NO_TYPE: "Le nom de type ou d'espace de noms '{}' est introuvable",
        Fault.NO_MEMBER: "'{}' ne contient pas de définition pour '{}'",
        Fault.NO_OVERLOAD: "Aucune surcharge pour la méthode '{}' n'accepte ces arguments",
        Fault.NO_CONVERSION: "Impossible de convertir implicitement le type '{}' en '{}'",
        Fault.NO_OPERATOR: "Impossible d'appliquer l'opérateur '{}' aux opérandes de type '{}' et '{}'",
        Fault.NO_UNARY_OPERATOR: "Impossible d'appliquer l'opérateur '{}' aux opérandes de type '{}'",
        Fault.NO_ARRAY_TYPE: "Impossible de trouver le meilleur type pour le tableau implicitement typé",
        Fault.LAMBDA_ARITY: "Le délégué 'Func' n'accepte pas {} arguments",
        Fault.UNNAMED_MEMBER: "Déclarateur de membre de type anonyme non valide",
        Fault.REPEATED_MEMBER: "Un type anonyme ne peut pas avoir plusieurs propriétés du même nom",
        Fault.LARGE_INTEGER: "Constante intégrale trop grande",
        Fault.CONSTANT_OVERFLOW: "L'opération engendre un dépassement de capacité de '{}' au moment de la compilation",
        Fault.CONSTANT_DIVISION: "Division par zéro constant",
        Fault.SELECT_PARAMETER: "Impossible de déduire les arguments de type pour la méthode 'Queryable.Select'",
        Fault.NULL_REFERENCE: "La référence d'objet n'est pas définie à une instance d'un objet.",
        Fault.NULL_ARGUMENT: "La valeur ne peut pas être null.",
        Fault.OUT_OF_RANGE: "L'argument spécifié n'était pas dans les limites de la plage.",
        Fault.EMPTY_TEXT: "La chaîne ne peut pas être de longueur nulle.",
        Fault.NO_VALUE: "Un objet qui autorise la valeur Null doit posséder une valeur.",
        Fault.NO_ELEMENTS: "La séquence ne contient aucun élément.",
        Fault.SEVERAL_ELEMENTS: "La séquence contient plusieurs éléments.",
        Fault.DIVISION_BY_ZERO: "Tentative de division par zéro.",
        Fault.OVERFLOW: "L'opération a provoqué un dépassement de capacité.",
        Fault.FORMAT: "Le format de la chaîne d'entrée est incorrect.",
        Fault.NOT_READING: "Seul le modèle Reading peut être interrogé.",
        Fault.NO_APPLICATION: "L'application '{}' est introuvable.",
        Fault.NO_ENTITY: "L'entité '{}' est introuvable.",
    }
)


class DotNetError(Exception):
    """An exception on the server, which answers HTTP 500."""

    def __init__(self, class_name: str, message: str) -> None:
        super().__init__(message)
        self.class_name = class_name

    def serialized(self) -> dict[str, Any]:
        return {
            "ClassName": f"System.{self.class_name}",
            "Message": str(self),
            "Data": None,
            "InnerException": None,
            "HelpURL": None,
            "StackTraceString": _STACK_TRACE,
            "HResult": -2146233088,
            "Source": "Mecalux.Demo.ApplicationService",
        }


def in_french(error: QueryError) -> DotNetError:
    if error.fault not in _FRENCH:
        return DotNetError(error.class_name, str(error))
    return DotNetError(error.class_name, error.worded(_FRENCH[error.fault]))
