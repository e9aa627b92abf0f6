"""Finds the references in elements of any shape, and decides which names are too common to be references."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from wmsdiag.analysis.usages import texts
from wmsdiag.analysis.usages.model import CONFIDENCE, ENTITY, PARAMETER, Edge, Evidence, Node
from wmsdiag.analysis.usages.vocabulary import TABLE_PREFIX, Vocabulary, guids
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.dictionary import Element

_NO_GUID = "00000000-0000-0000-0000-000000000000"
# A shorter id may as well be a quantity, a step's own id or Json.NET's `"$ref": "3"`.
_MIN_ID_LENGTH = 6
# A name of one word is common if more than a tenth of the bodies have it, within these bounds.
_FEW, _MANY = 2, 10
_FIRST_FEW, _ALL_UP_TO = 3, 10


class Extraction:
    """The references of one dictionary. Building it reads every body, so do that in a thread."""

    def __init__(self, elements: Sequence[Element], entities: Sequence[Entity], parameters: Iterable[str]) -> None:
        self.elements = elements
        # The version that a look-up by name shows.
        self.current = {Node(each.name, each.kind): each for each in elements}
        others = [*(Node(each.name, ENTITY) for each in entities), *(Node(code, PARAMETER) for code in parameters)]
        self.nodes = sorted({*self.current, *others})
        # By spelling: what it stands for.
        self.meanings: dict[str, dict[Node, Evidence]] = {}
        # By the node that is used, then by its user.
        self.edges: defaultdict[Node, dict[Node, Edge]] = defaultdict(dict)
        # Those whose name is so common that some of its mentions are not edges.
        self.common: set[Node] = set()
        self._bodiless: defaultdict[str, list[str]] = defaultdict(list)
        self._redacted: list[str] = []
        # By kind: how many elements have such an id, a body, and a body with no sure mention.
        self._weak_ids: Counter[str] = Counter()
        self._bodies: Counter[str] = Counter()
        self._silent: Counter[str] = Counter()
        self.vocabulary = self._learn(entities)
        self._extract()

    def gaps(self) -> Iterator[str]:
        """Where a reference could be without being found."""
        for kind, total in Counter(each.kind for each in self.elements).items():
            if names := self._bodiless.get(kind):
                yield f"{kind}: {len(names):,} of {total:,} came with no body ({listed(names)})"
        # A list of elements may give each one's description and author, and no definition.
        if silent := [kind for kind, total in sorted(self._bodies.items()) if self._silent[kind] > total / 2]:
            yield f"{', '.join(silent)}: most refer to nothing, so their definitions may not have come"
        if self._redacted:
            yield f"redacted text in: {listed(reversed(self._redacted))}"
        if self.common:
            yield f"names too common to count as references: {listed(sorted(each.name for each in self.common))}"
        if self._weak_ids:
            yield f"ids that are short or are numbers, and may be missed: {listed(self._weak_ids)}"

    def _learn(self, entities: Sequence[Entity]) -> Vocabulary:
        for node in self.nodes:
            self.meanings.setdefault(texts.folded(node.name), {})[node] = "word" if is_word(node.name) else "name"
        for named in self.meanings.values():
            if len(named) > 1:
                named.update({node: "shared_name" for node, evidence in named.items() if evidence == "name"})
        phrases = dict.fromkeys(self.meanings)
        for element in self.elements:
            own_id = str(element.summary.get("id") or "").lower()
            found = [each for each in guids(f"{own_id} {element.body.get('$id')}".lower()) if each != _NO_GUID]
            spellings = [each.replace("-", "") for each in found]
            if re.fullmatch("[0-9a-f]{32}", own_id):
                found.append("-".join([own_id[:8], own_id[8:12], own_id[12:16], own_id[16:20], own_id[20:]]))
            if not spellings and own_id not in (texts.folded(element.name), _NO_GUID):
                if len(own_id) >= _MIN_ID_LENGTH and not own_id.isalpha():
                    spellings.append(own_id)
                if not spellings or own_id.isdigit():
                    self._weak_ids[element.kind] += 1
            phrases |= dict.fromkeys(spellings)
            for spelling in (*found, *spellings):
                self.meanings.setdefault(spelling, {})[Node(element.name, element.kind)] = "id"
            if isinstance(command := element.body.get("InternalCommandName"), str) and not is_word(command):
                phrases[texts.folded(command)] = None
                self.meanings.setdefault(texts.folded(command), {}).setdefault(Node(element.name, element.kind), "name")
        # A GUID that is part of many ids is that of something else, such as their application.
        for spelling, named in self.meanings.items():
            if sum(evidence == "id" for evidence in named.values()) > _FEW and guids(spelling):
                named.clear()
        for entity in entities:
            self.meanings.setdefault(TABLE_PREFIX + entity.table_name.lower(), {})[Node(entity.name, ENTITY)] = "table"
        return Vocabulary(phrases)

    def _extract(self) -> None:
        # How many there are decides whether these are references. By what is named, and names by the user's kind too.
        words: defaultdict[Node, list[Edge]] = defaultdict(list)
        names: defaultdict[tuple[Node, str], list[Edge]] = defaultdict(list)
        # Of edges that are as good, the first is kept, which must be that of the current version.
        for element in reversed(self.elements):
            body = texts.body_of(element)
            if not texts.has_text(body):
                self._bodiless[element.kind].append(element.name)
                continue
            self._bodies[element.kind] += 1
            text = texts.flattened(body)
            if REDACTED in text:
                self._redacted.append(element.name)
            mentions = list(self._mentions(element, text))
            self._silent[element.kind] += all(edge.evidence == "word" for edge in mentions)
            for edge in mentions:
                if edge.evidence == "word":
                    words[edge.used].append(edge)
                elif edge.evidence in ("name", "shared_name"):
                    names[edge.used, element.kind].append(edge)
                else:
                    self._add(edge)
        for bodiless in self._bodiless.values():
            bodiless.reverse()
        for (used, kind), edges in names.items():
            if len(edges) > self._usual(kind) and any(map(_is_only_a_key, edges[: _FEW + 1])):
                self.common.add(used)
                edges[:] = [edge for edge in edges if not _is_only_a_key(edge)]
            for edge in edges:
                self._add(edge)
        for used, edges in words.items():
            if len({edge.user for edge in edges}) > max(_FEW, min(_MANY, self._bodies.total() // 10)):
                self.common.add(used)
                continue
            for edge in edges:
                if texts.whole_word(used.name).search(_text_of(edge)):
                    self._add(edge)

    def _usual(self, kind: str) -> int:
        """A key that more of a kind's elements have is part of their shape."""
        bodies = self._bodies[kind]
        return max(_FEW, min(_MANY, bodies // 2), bodies // 10)

    def _mentions(self, element: Element, text: str) -> Iterator[Edge]:
        user = Node(element.name, element.kind)
        # What the element names by id or by table, and how often. Those come first, and explain a name beside them.
        certain: dict[Node, int] = {}
        for spelling, count in Counter(self.vocabulary.find(text.lower())).items():
            meanings = self.meanings.get(spelling, {})
            is_explained = len(meanings) > 1 and sum(certain.get(each, 0) for each in meanings) >= count
            for used, evidence in meanings.items():
                if evidence in ("id", "table"):
                    certain[used] = count
                elif is_explained or used in certain or (evidence == "word" and used.name not in text):
                    continue
                if used != user:
                    yield Edge(user, used, evidence, count, spelling, element)

    def _add(self, edge: Edge) -> None:
        users = self.edges[edge.used]
        known = users.setdefault(edge.user, edge)
        if known is not edge and CONFIDENCE[edge.evidence] > CONFIDENCE[known.evidence]:
            users[edge.user] = edge


def is_word(name: str) -> bool:
    """Whether a name could be there by chance: `Order`, `Print label` or `10`, but not `OrderLine` or `MAX_TRIES`."""
    if name.replace(" ", "").isalpha():
        return name.isupper() or name[1:].islower() or len(name) == 1
    return len(name) <= 2 or name.lower() == name.upper()


def listed(names: Iterable[str]) -> str:
    """A short list whole, and of a long one the first few."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _ALL_UP_TO:
        return ", ".join([*distinct[:_FIRST_FEW], "…"])
    return ", ".join(distinct)


def _text_of(edge: Edge) -> str:
    assert edge.element
    return texts.flattened(texts.body_of(edge.element))


def _is_only_a_key(edge: Edge) -> bool:
    """Whether a name stands only as a key of JSON, embedded or not, or as the name of an XML attribute."""
    as_a_value = texts.whole_word(edge.spelling).pattern + r"""(?!\\*"\s*:|=\\*["'])"""
    return not re.search(as_a_value, _text_of(edge).lower())
