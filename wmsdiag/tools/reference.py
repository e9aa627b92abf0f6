"""A tool's declaration, as text for `wmsdiag tools`."""

from wmsdiag.base.jsontext import Object
from wmsdiag.tools.declaration import Tool


def summary(tool: Tool) -> str:
    return tool.description.partition("\n")[0].partition(". ")[0].rstrip(".") + "."


def page(tool: Tool) -> str:
    what, _, rest = tool.description.partition("\n")
    instead, _, example = rest.partition(" Example: ")
    lines = [f"## {tool.name}", "", what, "", instead, "", f"    {example}", ""]
    return "\n".join(lines + _parameters(tool.schema)).rstrip() + "\n"


def _parameters(schema: Object, prefix: str = "") -> list[str]:
    lines = []
    for name, each in schema.get("properties", {}).items():
        facts = [" | ".join(each.get("enum", ())) or each.get("type", "any")]
        if name in schema.get("required", ()):
            facts.append("required")
        if "maximum" in each:
            facts.append(f"maximum {each['maximum']}")
        lines.append(f"- `{prefix}{name}` ({', '.join(facts)}): {each['description']}")
        lines += _parameters(each, f"{prefix}{name}.")
        lines += _parameters(each.get("items", {}), f"{prefix}{name}[].")
    return lines
