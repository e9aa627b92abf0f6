"""Failures as a French .NET server behind IIS reports them."""

from typing import Any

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

# Long enough to push whatever follows it past a 2,000-character cut.
_STACK_TRACE = "\r\n".join(
    f"   à Mecalux.Demo.ApplicationService.{layer}.<ExecuteAsync>d__{number}.MoveNext()\r\n"
    "--- Fin de la trace de la pile à partir de l'emplacement précédent où l'exception a été levée ---\r\n"
    "   à System.Runtime.CompilerServices.TaskAwaiter.HandleNonSuccessAndDebuggerNotification(Task task)"
    for number, layer in enumerate(
        ("Executor", "Dispatcher", "UnitOfWork", "TenantScope", "Controller", "ActionFilter", "Authorizer", "Host")
    )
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


class CompileError(DotNetError):
    """An expression that the server's C# compiler rejects."""

    def __init__(self, message: str) -> None:
        super().__init__("AggregateException", f"Compile Error: {message}")


def no_member(owner: object, member: str) -> CompileError:
    return CompileError(f"'{owner}' ne contient pas de définition pour '{member}'")


def no_overload(method: str) -> CompileError:
    return CompileError(f"Aucune surcharge pour la méthode '{method}' n'accepte ces arguments")


def no_conversion(source: object, target: object) -> CompileError:
    return CompileError(f"Impossible de convertir implicitement le type '{source}' en '{target}'")


def no_operator(symbol: str, *operands: object) -> CompileError:
    types = " et ".join(f"'{operand}'" for operand in operands)
    return CompileError(f"Impossible d'appliquer l'opérateur '{symbol}' aux opérandes de type {types}")


def unsupported(source: str) -> CompileError:
    return CompileError(f"Terme d'expression '{source[:60]}' non valide")


def null_reference() -> DotNetError:
    return DotNetError("NullReferenceException", "La référence d'objet n'est pas définie à une instance d'un objet.")


def null_argument() -> DotNetError:
    return DotNetError("ArgumentNullException", "La valeur ne peut pas être null.")


def out_of_range() -> DotNetError:
    return DotNetError("ArgumentOutOfRangeException", "L'argument spécifié n'était pas dans les limites de la plage.")


def no_value() -> DotNetError:
    return DotNetError("InvalidOperationException", "Un objet qui autorise la valeur Null doit posséder une valeur.")


def no_elements() -> DotNetError:
    return DotNetError("InvalidOperationException", "La séquence ne contient aucun élément.")
