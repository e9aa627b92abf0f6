"""MCP prompts for the usual investigations. A user's words go into them only as JSON strings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mcp import types
from mcp.shared.exceptions import MCPError

from wmsdiag.base.jsontext import clip, compact
from wmsdiag.base.suggest import unknown_name

_MAX_ARGUMENT_CHARACTERS = 500
_PROFILE = {"profile": "The customer's profile, or dump:NAME. Default: the active one."}
_CLOSING = (
    "Change nothing in the warehouse. Keep what the results show apart from what you infer. Say which profile "
    "answered, whether it is the demo tenant, a dump or a recording, and what was not searched, scanned or compared."
)


@dataclass(frozen=True)
class Prompt:
    """An investigation. `write` takes its arguments, and returns the question and then the steps."""

    title: str
    description: str
    # Each with its description.
    required: Mapping[str, str]
    optional: Mapping[str, str]
    write: Callable[..., list[str]]


def _call(tool: str, **arguments: object) -> str:
    return f"{tool} {compact({name: value for name, value in arguments.items() if value is not None})}"


def _morning_check(since: str | None = None, profile: str | None = None) -> list[str]:
    return [
        "Find out whether anything is wrong with the warehouse this morning.",
        f"Call {_call('run_checks', since=since, profile=profile)}\nThe worst comes first. If there are more pages, "
        "read them.",
        "For each of the worst findings, make its `call` to see the rows or log entries, and call trace_code on one "
        "example to find the cause. Findings that share a code, a place or a starting time may be one trouble.",
        "If `not_checked` names an entity that bears on a finding, call run_checks on it alone, with `entity_type`.",
        "List the troubles, the most harmful first, each with its count, an example, the likely cause and what a "
        "person could do. Then say what was not checked. Never call the warehouse healthy for what was left out.",
    ]


def _blocked_order(order: str, profile: str | None = None) -> list[str]:
    return [
        f"Find out why the order {compact(order)} is blocked.",
        f"Call {_call('trace_code', code=order, profile=profile)}\nLook for the first thing that went wrong: a task in "
        "error, a lock, missing stock, or an error in the timeline. Trace that row's code if its cause is not shown.",
        "If a log entry names a parameter, read it and its overrides with get_system_parameters. If one names a "
        "workflow, read the step with get_workflow_details.",
        "Give the cause, the rows and log lines that show it, and what a person could do about it.",
    ]


def _changed_since(time: str, dump: str | None = None, profile: str | None = None) -> list[str]:
    steps = [
        f"Find out what has changed since the deployment at {compact(time)}.",
        f"Call {_call('summarize_logs', baseline_until=time, profile=profile)}\nFor each group that is new or rising, "
        "pass its `search` to search_logs, and see when it began.",
        "Call find_usages on the workflows and parameters that those entries name, to see what else they reach.",
        "If goods may be moving differently, call analyze_graph with compare_periods and the same baseline_until, on "
        "the flow of the entity that records movements.",
    ]
    if dump:
        steps.append(
            f"Call {_call('compare_profiles', other=dump, profile=profile)}\nMind the direction: `before` is today's "
            "value, and `after` is the dump's older one."
        )
    return [*steps, "List the changes, the most harmful first, each with its evidence."]


def _impact_of_change(name: str, profile: str | None = None) -> list[str]:
    return [
        f"Find out what a change to {compact(name)} could break.",
        f"Call {_call('find_usages', name=name, depth=3, profile=profile)}\nEvidence by id is firm. A match by name "
        "may be chance: read its snippet.",
        "Read the direct usages that matter with get_ad_element_details, at the `path` that each gives.",
        "List what uses it directly, what that reaches, and what should be tested. What `not_scanned` names may use "
        "it too.",
    ]


def _different_behaviour(first: str, second: str, symptom: str | None = None) -> list[str]:
    question = f"Find out why the profiles {compact(first)} and {compact(second)} behave differently."
    if symptom:
        question += f" The symptom, in the user's words: {compact(symptom)}"
    return [
        question,
        f"Call {_call('compare_profiles', profile=first, other=second)}\nIf there are many differences, narrow them "
        "with `query`.",
        "For a difference that could explain it, call find_usages to see what it reaches.",
        "If none does, compare the master data involved with `entity_type`, and call summarize_logs on each profile.",
        "Give the differences that explain it, with the value on each side.",
    ]


PROMPTS = {
    "morning_check": Prompt(
        "Is anything wrong this morning?",
        "Runs every check on the rows and the logs, and follows the worst findings to their causes.",
        {},
        {"since": "The start of the logs to judge, such as 12h or yesterday 18:00. Default: 1d.", **_PROFILE},
        _morning_check,
    ),
    "blocked_order": Prompt(
        "Why is an order blocked?",
        "Follows an order through its rows and the logs to what is holding it up.",
        {"order": "The order's code, such as SO-1042."},
        _PROFILE,
        _blocked_order,
    ),
    "changed_since_deployment": Prompt(
        "What changed since a deployment?",
        "Finds the errors that are new or rising since some time, and what they reach.",
        {"time": "When it was deployed, such as 2026-08-24T10:00 or yesterday 18:00."},
        {"dump": "A dump from before it, such as dump:monday, to compare the configuration with.", **_PROFILE},
        _changed_since,
    ),
    "impact_of_change": Prompt(
        "What could a change break?",
        "Finds what uses a parameter, a workflow or an entity, and all that this reaches.",
        {"name": "The parameter, element or entity that is to change."},
        _PROFILE,
        _impact_of_change,
    ),
    "compare_tenants": Prompt(
        "Why do two tenants behave differently?",
        "Compares two profiles, and looks for the difference that explains a symptom.",
        {"first": "One profile, such as pre-production.", "second": "The other profile."},
        {"symptom": "What works on one and not on the other."},
        _different_behaviour,
    ),
}


def listing() -> list[types.Prompt]:
    prompts = []
    for name, prompt in PROMPTS.items():
        arguments = [
            types.PromptArgument(name=key, description=description, required=key in prompt.required)
            for key, description in {**prompt.required, **prompt.optional}.items()
        ]
        prompts.append(types.Prompt(name=name, title=prompt.title, description=prompt.description, arguments=arguments))
    return prompts


def filled_in(name: str, arguments: Mapping[str, str]) -> types.GetPromptResult:
    if name not in PROMPTS:
        raise MCPError(types.INVALID_PARAMS, unknown_name("prompt", clip(name, 80), PROMPTS)[0])
    prompt = PROMPTS[name]
    question, *steps = prompt.write(**_checked(prompt, arguments))
    numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    text = types.TextContent(text="\n\n".join([question, *numbered, _CLOSING]))
    return types.GetPromptResult(
        description=prompt.description, messages=[types.PromptMessage(role="user", content=text)]
    )


def _checked(prompt: Prompt, arguments: Mapping[str, str]) -> dict[str, str]:
    # A client's form sends a field that was left blank as empty text.
    given = {key: value.strip() for key, value in arguments.items() if value.strip()}
    known = {**prompt.required, **prompt.optional}
    for key, value in given.items():
        if key not in known:
            raise MCPError(types.INVALID_PARAMS, unknown_name("argument", clip(key, 80), known)[0])
        if len(value) > _MAX_ARGUMENT_CHARACTERS:
            raise MCPError(types.INVALID_PARAMS, f"{key} is over {_MAX_ARGUMENT_CHARACTERS} characters. Shorten it.")
    for key, description in prompt.required.items():
        if key not in given:
            raise MCPError(types.INVALID_PARAMS, f"{key} is required. {description}")
    return given
