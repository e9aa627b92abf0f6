"""Finds the tool calls in an anomaly's text, in whichever form they are written."""

import re
import shlex
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from wmsdiag.base import jsontext, yamltext
from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.calls import REPORTING_TOOL
from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.literals import ELIDED, KEY, Scanner, Unreadable, bare_value, is_elided
from wmsdiag.incidents.prose.passage import Passage
from wmsdiag.incidents.prose.words import CLOSE, OPEN
from wmsdiag.tools.registry import TOOLS

_NAME = r"(?P<prefix>[\w-]+__|[\w-]+[.:/](?=[a-z]))?(?P<tool>[a-z][a-z\d]*(?:_[a-z\d]+)+)(?![\w-])"
_PLACES = re.compile(rf"(?P<shell>\bwmsdiag(?:\.exe)? +(?:--\w+[ =]\S+ +)*call )|(?<![\w.-]){_NAME}|(?P<object>\{{)")
_TOOL_KEYS = ("tool", "tool_name", "toolName", "name", "call", "outil", "herramienta")
_NAMES_A_TOOL = re.compile(rf"(?:{'|'.join(_TOOL_KEYS)})\W{{2,6}}{_NAME}")
_MAX_ENVELOPE = 2000
_ARGUMENT_KEYS = re.compile(words.ARGUMENTS)
_PAGING = {"profile", "limit", "offset"}
_RESULT_KEYS = {"total", "count", "items", "error", "truncated", "value", "hint", "success", "code", "message"}
# What may stand between a tool's name and its arguments, and between two arguments.
_LEAD = re.compile(
    rf"(?:[\s{OPEN}{CLOSE}:,(*\u2013\u2014]|-(?!>)|(?:avec|with|con|using|appele|called|llamad[oa]|en passant|passing"
    rf"|pasando|les?|the|these|ces|los|estos|el|suivants?|following|siguientes?|tool|outil|json|{words.ARGUMENTS})\b)*"
)
_BETWEEN = re.compile(rf"(?:[\s{OPEN}{CLOSE},;]|(?:et|and|y|e|avec|with|con)\b)*")
_MORE_IN_WORDS = re.compile(
    rf"[ {CLOSE},]*(?:…|\.\.\.|etc\b|(?:et|and|y|avec|with|con|plus|\+) (?:\w+ ){{0,2}}?"
    r"(?:filt\w+|tri|sort\w*|orde[rn]\w*|limite?|champs?|fields?|campos?|dates?|fechas?|options?|param\w+)\b)"
)
_FOREIGN_TOOL = re.compile(r"(?:get|list|search|query|read|find|count|execute|run|describe|check|analy[sz]e|fetch)_\w+")
_SHELL_OPTIONS = ("--profile", "--json", "--workspace", "--config", "--report", "--expect", "--format", "--output")


@dataclass
class WrittenCall:
    """A call, or a mere mention of a tool, and where it stands in the passage."""

    tool: str
    start: int
    end: int
    # None if the text gives none.
    args: Object | None = None
    # Why its arguments cannot be used.
    problem: str = ""
    # The arguments that could be read in spite of that.
    known: Object = field(default_factory=dict)

    @property
    def is_mention(self) -> bool:
        return self.args is None and not self.problem


def parameters_of(tool: str) -> set[str]:
    return set(TOOLS[tool].schema["properties"]) if tool in TOOLS else set()


def required_by(tool: str) -> list[str]:
    return list(TOOLS[tool].schema.get("required", ())) if tool in TOOLS else []


def needs_no_arguments(tool: str) -> bool:
    """True if the tool's name alone says what was asked."""
    return tool in TOOLS and not required_by(tool) and parameters_of(tool) <= _PAGING


def calls_in(passage: Passage) -> list[WrittenCall]:
    calls: list[WrittenCall] = []
    position = 0
    while True:
        place = _PLACES.search(passage.text, position)
        if calls and (later := _later_arguments(passage, calls[-1], position, place)):
            calls.append(later)
            position = later.end
        elif place is None:
            return [call for call in calls if call.tool != REPORTING_TOOL]
        elif call := _call_at(passage, place):
            calls.append(call)
            position = max(call.end, place.end())
        else:
            position = place.end()


def _call_at(passage: Passage, place: re.Match[str]) -> WrittenCall | None:
    if place["shell"]:
        return _shell_line(passage.text, place)
    if place["object"]:
        return _envelope(passage.text, place.start())
    tool = place["tool"]
    has_brackets = passage.text.startswith("(", place.end())
    label = words.fold(passage.line_at(place.start()).label)
    looks_like_a_tool = "__" in (place["prefix"] or "") or _FOREIGN_TOOL.fullmatch(tool)
    is_labelled = re.fullmatch(words.TOOL, label) and not KEY.match(passage.text, place.start())
    if tool not in TOOLS and not (has_brackets or looks_like_a_tool or is_labelled):
        return None
    if has_brackets:
        return _in_brackets(passage, tool, place)
    call = _arguments_at(passage, tool, place.end()) or WrittenCall(tool, 0, place.end())
    call.start = place.start()
    return call


def _checked(tool: str, start: int, end: int, args: Object) -> WrittenCall:
    """Makes a call of what was read, unless a part of it is left out."""
    known = {key: value for key, value in args.items() if key != ELIDED and value != key and not is_elided(value)}
    if not known and not args.keys() - {ELIDED} and (args or required_by(tool)):
        return WrittenCall(tool, start, end)
    if unknown := [key for key in args if key not in known]:
        what = "some arguments are" if unknown[0] == ELIDED else f"the value of {unknown[0]} is"
        return WrittenCall(tool, start, end, problem=f"{what} left out, or only described", known=known)
    return WrittenCall(tool, start, end, args, known=known)


def _in_brackets(passage: Passage, tool: str, place: re.Match[str]) -> WrittenCall:
    scanner = Scanner(passage.text, place.end())
    try:
        args, unnamed = scanner.members(")")
    except Unreadable as error:
        return WrittenCall(tool, place.start(), place.end(), problem=str(error))
    # A value without a name can only be meant for a tool's one main parameter.
    main = required_by(tool) or sorted(parameters_of(tool) - _PAGING)
    is_quoted = re.compile(r"\(\s*[\"'“«]").match(passage.text, place.end())
    for value in unnamed:
        if isinstance(value, dict):
            args = value | args
        elif len(main) == 1 and main[0] not in args and is_quoted:
            args = {main[0]: value} | args
        else:
            args[ELIDED] = ELIDED
    return _unless_more_follows(passage, _checked(tool, place.start(), scanner.position, args))


def _unless_more_follows(passage: Passage, call: WrittenCall) -> WrittenCall:
    """Refuses a call of which the sentence goes on to describe more arguments, as in "… and a filter on the status"."""
    more = _MORE_IN_WORDS.match(passage.folded, call.end)
    if more and call.args is not None and not (passage.text[call.end - 1] == ")" and not more[0][-1].isalpha()):
        return _checked(call.tool, call.start, call.end, call.args | {ELIDED: ELIDED})
    return call


def _envelope(text: str, start: int) -> WrittenCall | None:
    """Reads an object that names a tool and holds its arguments."""
    if not _NAMES_A_TOOL.search(text, start, start + _MAX_ENVELOPE):
        return None
    scanner = Scanner(text, start)
    try:
        envelope = scanner.value()
    except Unreadable:
        return None
    for key in _TOOL_KEYS:
        name = re.fullmatch(_NAME, str(envelope.get(key)))
        if not name:
            continue
        given = [value for key, value in envelope.items() if _ARGUMENT_KEYS.fullmatch(words.fold(key))]
        if not given and name["tool"] not in TOOLS:
            continue
        args = given[0] if given else {each: value for each, value in envelope.items() if each != key}
        if isinstance(args, str):
            args = jsontext.loads_or_text(args)
        # What follows the arguments may be the result.
        result = (
            re.search(r'"(?:r[eé]s?(?:ult|pon|puest)\w*|output|error|observ\w+)"', text[start : scanner.position])
            if given
            else None
        )
        end = start + result.start() if result else scanner.position
        return _checked(name["tool"], start, end, args if isinstance(args, dict) else {ELIDED: ELIDED})
    return None


def _shell_line(text: str, place: re.Match[str]) -> WrittenCall | None:
    line = re.compile(rf"(?:'[^'{CLOSE}]*'|\\\n|(?! [|>#→] )[^\n{CLOSE}])*").match(text, place.end())
    name = line and re.search(rf"(?<![\w=-]){_NAME}", line[0])
    if not line or not name:
        return None
    args: Object = {}
    try:
        parts = iter(shlex.split(line[0].replace("\\\n", " ").translate(str.maketrans("“”", '""'))))
        for part in parts:
            key, equals, value = part.partition("=")
            if key in _SHELL_OPTIONS and not equals:
                value = next(parts, "")
            if key == "--json":
                args |= jsontext.loads(value)
            elif equals and not key.startswith("-"):
                args[key] = value
            elif part != name[0] and not key.startswith("-"):
                args[ELIDED] = ELIDED
    except (ValueError, TypeError):
        return WrittenCall(name["tool"], place.start(), line.end(), problem="its quotes or its JSON are broken")
    return _checked(name["tool"], place.start(), line.end(), args)


def _later_arguments(
    passage: Passage, last: WrittenCall, position: int, following: re.Match[str] | None
) -> WrittenCall | None:
    """Reads arguments that have a line of their own, somewhere below their tool's name and before the next."""
    limit = following.start() if following else len(passage.text)
    for start in passage.starts[bisect_left(passage.starts, position) : bisect_right(passage.starts, limit)]:
        line = passage.line_at(start)
        # Within a block, a line is a part of some larger value.
        is_inside_a_block = line.is_quoted and not line.text.startswith(OPEN) and start != position + 1
        if is_inside_a_block or passage.roles[start] not in ("call", "plain", "control"):
            continue
        call = _arguments_at(passage, last.tool, start + len(line.label))
        if call is None or call.is_mention:
            continue
        is_announced = last.is_mention and line.role == "call"
        is_whole = call.known and {*required_by(last.tool), *last.known} <= call.known.keys() <= parameters_of(
            last.tool
        )
        if is_announced or is_whole:
            return call
    return None


def _arguments_at(passage: Passage, tool: str, position: int) -> WrittenCall | None:
    """Reads an object, a block of YAML or pairs such as `limit: 5`, if that is what comes next."""
    lead = _LEAD.match(passage.folded, position)
    start = lead.end() if lead else position
    before = passage.folded[max(0, position - 20) : start]
    is_announced = bool(re.search(rf"\b(?:avec|with|con|{words.ARGUMENTS})\b", before))
    try:
        args, end = _object_at(passage, start) or _pairs_at(passage, tool, start)
    except Unreadable as error:
        return WrittenCall(tool, position, start, problem=str(error)) if is_announced else None
    if end == start or any(re.fullmatch(_NAME, str(args.get(key))) for key in ("tool", "tool_name")):
        return None
    if args.get("name") == tool:
        return None
    is_result = args.keys() & _RESULT_KEYS - parameters_of(tool)
    if is_result or not (is_announced or not args or args.keys() & parameters_of(tool) or tool not in TOOLS):
        return None
    return _unless_more_follows(passage, _checked(tool, position, end, args))


def _object_at(passage: Passage, start: int) -> tuple[Object, int] | None:
    text = passage.text
    if text.startswith("{", start):
        scanner = Scanner(text, start)
        return scanner.value(), scanner.position
    end = text.find(CLOSE, start)
    if passage.line_at(start).is_quoted and re.search(r":\n +[\w-]", text[start:end]):
        indent = text[text.rfind("\n", 0, start) + 1 : start].lstrip(OPEN)
        with suppress(yamltext.YamlError):
            if isinstance(block := yamltext.load(indent + text[start:end]).value, dict):
                return block, end
    return None


def _pairs_at(passage: Passage, tool: str, start: int) -> tuple[Object, int]:
    args: Object = {}
    end = start
    while (key := KEY.match(passage.text, start)) and key[1] not in args:
        is_parameter = key[1] in parameters_of(tool)
        if not is_parameter and (not key[1].islower() or words.role_of(key[1]) or key[1] in _RESULT_KEYS):
            break
        args[key[1]], end = _pair_value(passage.text, key)
        between = _BETWEEN.match(passage.folded, end)
        start = between.end() if between else end
    return args, end


def _pair_value(text: str, key: re.Match[str]) -> tuple[Any, int]:
    is_in_code = text.rfind(OPEN, 0, key.end() + 1) > text.rfind(CLOSE, 0, key.end() + 1)
    word = re.compile(r"(?!Context\.)\w[^\s,;()]*(?<![.:])").match(text, key.end())
    # In a sentence, nothing but a space ends the value.
    if word and key[2] == "=" and not is_in_code:
        return bare_value(word[0]), word.end()
    scanner = Scanner(text, key.end())
    return scanner.value(), scanner.position
