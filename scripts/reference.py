"""Rewrites the generated parts of docs/ from the code. With --check, fails if one is out of date."""

import re
import sys
from pathlib import Path

from wmsdiag.base.jsontext import compact
from wmsdiag.config.profiles import Profile
from wmsdiag.linq import subset as allowed
from wmsdiag.tools import reference
from wmsdiag.tools.registry import TOOLS
from wmsdiag.wms.contract import default_contract

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tools() -> str:
    rows = ["| Tool | Does | Arguments |", "|---|---|---|"]
    for tool in TOOLS.values():
        required = tool.schema.get("required", [])
        names = [f"**`{name}`**" for name in required]
        for name in tool.schema.get("properties", {}):
            if name not in (*required, "limit", "offset", "profile"):
                names.append(f"`{name}`")
        rows.append(f"| `{tool.name}` | {reference.summary(tool)} | {', '.join(names)} |")
    return "\n".join(rows) + "\n"


def settings() -> str:
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in sorted(Profile.model_fields.items(), key=lambda pair: not pair[1].is_required()):
        default = "required" if field.is_required() else f"`{compact(field.default)}`" if field.default else ""
        rows.append(f"| `{name}` | {default} | {field.description} |")
    return "\n".join(rows) + "\n"


def endpoints() -> str:
    lines = []
    for each in default_contract().values():
        body = [f"    {each.encoding} {compact(each.body)}"] if each.body else []
        reply = ", ".join(f'{part} = "{place}"' for part, place in each.reply.items())
        grades = {"Observed": each.observed, "Published": each.published, "Assumed": each.assumed}
        lines += [f"### {each.name}", "", f"    {each.method} {each.path}", *body, f"    reply = {{ {reply} }}", ""]
        lines += [*(f"- **{grade}:** {facts}" for grade, facts in grades.items() if facts), ""]
    return "\n".join(lines)


def subset() -> str:
    groups = {
        "LINQ": allowed.LINQ_OPERATORS,
        "Methods of values": allowed.VALUE_METHODS,
        "Static members": allowed.STATIC_METHODS | allowed.STATIC_VALUES,
        "Constructors": allowed.CONSTRUCTORS,
        "Casts": allowed.CAST_TYPES,
        "Operators": allowed.BINARY_OPERATORS | allowed.UNARY_OPERATORS,
    }
    return "".join(f"- **{kind}:** `{'`, `'.join(sorted(names))}`\n" for kind, names in groups.items())


def main() -> None:
    parts = {part.__name__: part for part in (tools, settings, endpoints, subset)}
    pages = {page: page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))}
    if unused := parts.keys() - {match[2] for text in pages.values() for match in GENERATED.finditer(text)}:
        sys.exit(f"No page in docs/ has `<!-- generated: {min(unused)} -->` and its `<!-- end -->`. Put them back.")
    for page, old in pages.items():
        new = GENERATED.sub(lambda match: match[1] + parts[match[2]]() + match[3], old)
        if new != old and "--check" in sys.argv:
            sys.exit(f"docs/{page.name} is out of date. Run `make docs`.")
        if new != old:
            page.write_text(new, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
