"""Turns Markdown or plain text into lines, each of which knows whether it could start an anomaly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.comparisons import comparison_in
from wmsdiag.incidents.prose.words import CLOSE, OPEN, fold, unmarked

# A line's rank says what it can start: its part runs up to the next line of the same or a lower rank.
# Headings have their level, from 1 to 6.
NUMBERED_TITLE = 7
TITLE = 8
ITEM = 10
ROW = 100

_BOLD = "\x04"
_TAGS = {"code": OPEN, "/code": CLOSE, "b": _BOLD, "/b": _BOLD, "strong": _BOLD, "/strong": _BOLD}
_TAG = re.compile(r"<(/?(?:code|b|strong|details|summary)|br ?/?)>")
_LABEL = re.compile(r"([^:\n{}\"]{1,60}?) ?(?::|$| [-\u2013\u2014→] )")
# A label such as "Status" is otherwise the anomaly's own.
_HTTP_STATUS = re.compile(r"(?:status|statut|estado) ?: ?\W?(?:http )?[45]\d\d\b")
_RULE = re.compile(r"[=\-_*~#─━═ ]*")
_MAX_TITLE = 120


def _ends_a_list(state: StateBlock, line: int, _end: int, is_looking_ahead: bool) -> bool:
    """True for a line such as "Recommendations:" right below a list, which Markdown would join to the last item."""
    is_outdented = state.sCount[line] < state.blkIndent
    name = words.bare_name(state.src[state.bMarks[line] : state.eMarks[line]])
    return is_looking_ahead and is_outdented and bool(words.CLOSING.fullmatch(name))


# Plain text is indented at will, so an indent does not make code. Escapes stay apart, to be told from backslashes.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "text_join", "reference"])
_MARKDOWN.block.ruler.before("paragraph", "closing_title", _ends_a_list, {"alt": ["paragraph"]})


@dataclass(frozen=True)
class Line:
    """A line without its markup. Code and quotes stand between OPEN and CLOSE."""

    number: int
    text: str
    rank: int | None = None
    # What it calls the part that it starts.
    title: str = ""
    has_bold_title: bool = False
    # Its label and the role that this announces, as in "Expected: 3 rows".
    label: str = ""
    role: words.Role | None = None
    starts_paragraph: bool = False
    is_quoted: bool = False
    # How many lists it is in.
    depth: int = 0
    # For the line that starts a table's row: its cells by their headers.
    cells: Object = field(default_factory=dict)


def lines_of(text: str) -> list[Line]:
    text = re.sub(rf"[{OPEN}{CLOSE}{_BOLD}\u200b\ufeff]|\x1b\[[\d;]*m", "", text)
    # Markdown takes no other space after a # or a bullet, and French typography is full of these.
    text = re.sub("[\u00a0\u202f]", " ", text)
    # No name or value has so many spaces, and patterns are slow on them.
    text = re.sub(r"[ \t]{100,}", " " * 100, text)
    # A digit in a key's frame is an item's number.
    text = re.sub("\ufe0f?\u20e3", ".", text)
    text = re.sub(r"(?m)^([ \t]*)[•●▪◦\u2013\u2014][ \t]", r"\1- ", text)
    nodes = SyntaxTreeNode(_MARKDOWN.parse(text)).children
    return [line for node in nodes for line in _block(node, 0)]


def _block(node: SyntaxTreeNode, depth: int) -> Iterator[Line]:
    number = node.map[0] + 1 if node.map else 0
    if node.type == "heading":
        yield from _heading(node, number)
    elif node.type == "paragraph":
        yield from _paragraph(node, number, depth)
    elif node.type == "fence":
        yield from _fence(node, number, depth)
    elif node.type == "table":
        yield from _table(node, depth)
    elif node.type == "list_item":
        yield from _item(node, depth)
    else:
        for child in node.children:
            for line in _block(child, depth):
                is_own_text = line.role or OPEN in line.text or words.NAMED_ANOMALY.match(fold(line.title))
                is_quote = node.type == "blockquote" and not (is_own_text or line.is_quoted)
                yield replace(line, text=f"{OPEN}{line.text}{CLOSE}", is_quoted=True, rank=None) if is_quote else line


def _inline(node: SyntaxTreeNode) -> str:
    if node.type == "code_inline":
        return f"{OPEN}{node.content}{CLOSE}"
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "text_special":
        # In a call, \" and \. are more likely the argument's than Markdown's.
        return node.markup if node.markup in ('\\"', "\\.", "\\\\") else node.content
    if node.type == "text":
        return _TAG.sub(lambda tag: _TAGS.get(tag[1], " "), node.content)
    inside = "".join(map(_inline, node.children))
    if node.type == "strong":
        return f"{_BOLD}{inside}{_BOLD}"
    return f"{node.markup}{inside}{node.markup}" if node.type == "em" else inside


def _labelled(number: int, marked: str, depth: int) -> Line:
    """Makes a line, with its label if it starts with one."""
    text = marked.replace(_BOLD, "").strip()
    labels = [found[1] for found in (_LABEL.match(text), re.match(f"{_BOLD}(.*?){_BOLD}", marked)) if found]
    for label in labels:
        if role := "observed" if _HTTP_STATUS.match(fold(text)) else words.role_of(label):
            if text.startswith(f"{label} ") and ":" not in text[: len(label) + 2]:
                text = f"{label}:{text.removeprefix(label)}"
            return Line(number, text, label=label, role=role, depth=depth)
    return Line(number, text, role="comment" if words.IN_CONCLUSION.match(fold(text)) else None, depth=depth)


def _heading(node: SyntaxTreeNode, number: int) -> Iterator[Line]:
    text = _inline(node).replace(_BOLD, "").strip()
    # In plain text, a rule below a paragraph is a separator.
    is_underlined = not node.markup.startswith("#")
    if is_underlined and ("\n" in text or text.endswith((".", CLOSE, ")"))):
        yield from _paragraph(node, number, 0)
        return
    line = replace(_labelled(number, text, 0), starts_paragraph=True)
    is_label = line.role in ("call", "observed", "expected", "control") and not text[len(line.label) :].strip(" :")
    if is_label and not words.CLOSING.fullmatch(fold(text)):
        yield line
    else:
        yield replace(line, rank=int(node.tag[1]), title=text)


def _paragraph(node: SyntaxTreeNode, first: int, depth: int) -> Iterator[Line]:
    for index, marked in enumerate(_inline(node).split("\n")):
        if not _RULE.fullmatch(marked):
            line = replace(_labelled(first + index, marked.strip(), depth), starts_paragraph=index == 0)
            yield line if depth else _with_title(line, marked.strip())


def _with_title(line: Line, marked: str) -> Line:
    """Gives a rank to a line that serves as a heading without being one."""
    bold = re.match(rf"[^\w{_BOLD}{OPEN}]*{_BOLD}(.+?){_BOLD}(.*)", marked)
    title = line.text.strip("=-*#_─━═ ")
    folded = fold(title)
    is_numbered = words.NAMED_NUMBER.match(folded) or words.ORDINAL.match(folded)
    if is_numbered or (words.NUMBER.match(folded) and (bold or line.starts_paragraph)):
        has_own_title = bold and len(bold[1].split()) > 2
        return replace(line, rank=NUMBERED_TITLE, title=bold[1] if bold and has_own_title else _first_sentence(title))
    if line.role or not line.starts_paragraph:
        return line
    name = (bold[1] if bold else title).strip(" :.")
    if words.CLOSING.fullmatch(words.bare_name(name)):
        return replace(line, rank=NUMBERED_TITLE, title=name)
    if any(each.fullmatch(words.bare_name(name)) for each in (words.GROUP, words.SUMMARY)):
        return replace(line, rank=TITLE, title=name)
    if bold or (title.isupper() and " " in title and OPEN not in title and not re.search(r"\d{3}", title)):
        return replace(line, rank=TITLE, title=name)
    return line


def _first_sentence(text: str) -> str:
    end = re.compile(r"(?<=[^\d\s]{2})[.!?] ").search(text)
    sentence = text[: end.start()] if end else text
    if len(sentence) > _MAX_TITLE:
        return sentence[:_MAX_TITLE].rpartition(" ")[0] + "…"
    return sentence.rstrip(" :.")


def _item(node: SyntaxTreeNode, depth: int) -> Iterator[Line]:
    lines = [line for child in node.children for line in _block(child, depth + 1)]
    first = node.children[0] if lines else node
    # An item that starts with a label such as "Call" is a part of the anomaly above.
    if lines and (lines[0].role is None or first.type == "heading" or (node.info and lines[0].role == "plain")):
        marked = _inline(first) if first.type == "paragraph" else ""
        bold = re.match(rf"[^\w{_BOLD}{OPEN}]*{_BOLD}([^{OPEN}].+?){_BOLD}", marked)
        title = bold[1].strip(" :.") if bold and " " in bold[1] else _first_sentence(lines[0].text)
        title = f"{node.info}. {title}" if node.info else title
        # Bullets that follow a numbered item belong to it, even if they are not indented.
        rank = ITEM + 2 * depth + (0 if node.info else 1)
        lines[0] = replace(lines[0], rank=rank, title=title, has_bold_title=bool(bold))
    yield from lines


def _fence(node: SyntaxTreeNode, number: int, depth: int) -> Iterator[Line]:
    for index, text in enumerate(f"{OPEN}{node.content.rstrip()}{CLOSE}".split("\n"), start=1):
        line = Line(number + index, text, is_quoted=True, depth=depth)
        # A block may hold both what came and what should have, each below a comment.
        label = re.match(rf"{OPEN}?(?:(?://|#|--) *([^:{{]+):?|(\w[\w ]+):)", text)
        role = words.role_of(label[1] or label[2]) if label else None
        if label and role in ("expected", "observed", "control"):
            line = replace(line, label=label[0], role=role)
        yield line


def _table(node: SyntaxTreeNode, depth: int) -> Iterator[Line]:
    rows = []
    for row in (row for part in node.children for row in part.children):
        cells = [_inline(cell).replace(_BOLD, "").strip() for cell in row.children]
        rows.append((row.map[0] + 1 if row.map else 0, cells))
    if comparison := comparison_in([[unmarked(cell) for cell in cells] for _, cells in rows]):
        yield _labelled(rows[0][0], f"Observed: {OPEN}{compact(comparison.observed)}{CLOSE}", depth)
        yield _labelled(rows[-1][0], f"Expected: {OPEN}{compact(comparison.expected)}{CLOSE}", depth)
        return
    headers = [fold(unmarked(cell)) for cell in rows[0][1]]
    has_values = len(headers) > 1 and words.VALUE_COLUMN.fullmatch(headers[1]) and headers[0] not in ("#", "id")
    has_labels = len(headers) == 2 and any(words.role_of(cells[0]) for _, cells in rows[1:])
    if not (has_values or has_labels):
        for number, cells in rows[1:]:
            yield from _row(number, list(zip(rows[0][1], cells, strict=True)), depth)
        return
    if has_values:
        rows[0] = (rows[0][0], [headers[0] if re.fullmatch(words.ARGUMENTS, headers[0]) else "", ""])
    for number, (name, value, *_) in rows:
        if name:
            yield replace(_labelled(number, f"{unmarked(name)}: {value}", depth), starts_paragraph=True)


def _row(number: int, cells: list[tuple[str, str]], depth: int) -> Iterator[Line]:
    """Writes a row as a labelled line for each cell."""
    named = {unmarked(header): unmarked(cell) for header, cell in cells}
    identifier = ""
    if words.ID_COLUMN.fullmatch(fold(cells[0][0])) or re.fullmatch(r"[A-Z]?\d{1,2}", cells[0][1]):
        identifier = f"{cells[0][1].rstrip('.')}. "
        cells = cells[1:]
    cells = [(header, cell) for header, cell in cells if cell.strip("-\u2013\u2014 ")]
    titles = [cell for header, cell in cells if words.TITLE_COLUMN.search(fold(header))][:1]
    if not titles:
        titles = [cell for header, cell in cells if not words.FACT.fullmatch(fold(header))][:1]
        titles += [cell for header, cell in cells if words.role_of(header) == "observed" and cell not in titles][:1]
    title = identifier + _first_sentence(": ".join(titles))
    yield Line(number, "", rank=ROW, title=title, starts_paragraph=True, depth=depth, cells=named)
    for header, cell in cells:
        yield replace(_labelled(number, f"{unmarked(header)}: {cell}", depth), starts_paragraph=True)
