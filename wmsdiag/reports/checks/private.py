"""Passes a triage through the privacy policy."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wmsdiag.analysis.checks.model import BUILT_IN, LOG_CHECKS, Finding, Omission, Report
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base.jsontext import Object, clip, map_strings
from wmsdiag.privacy.arguments import PrivateArguments
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import PSEUDONYM
from wmsdiag.privacy.queries import homes_in, origins_in, tables_in
from wmsdiag.privacy.replies import Replies
from wmsdiag.tools.checking import run_checks
from wmsdiag.tools.registry import TOOLS

_WITHHELD = "The details are left out, because they could quote a masked field."
_MAX_TOPIC = 240
# Where a text was cut, half of a value may be left, which the policy would not know.
_CUT_WORD = re.compile(r"(?<![\w.@+%-])[\w.@+%-]+(?=…)")


def with_private_ids(report: Report, policy: Policy) -> Report:
    """Takes masked values out of the findings' ids, which are hashes that a guess could be tried against.

    Findings that differed only in such a value are numbered, largest first. A pseudonym would not do, because it is
    another on each machine.
    """
    numbers: Counter[str] = Counter()
    findings = []
    for finding in sorted(report.findings, key=lambda each: -each.count):
        subject = _PrivateFinding(finding, policy).subject()
        if subject == finding.subject:
            findings.append(finding)
            continue
        alike = replace(finding, subject=f"{subject} {finding.count_drifts}")
        numbers[alike.id] += 1
        findings.append(replace(finding, subject=f"{alike.subject} {numbers[alike.id]}"))
    return replace(report, findings=findings)


def private_triage(triage: Triage, policy: Policy, expressions: Mapping[str, str]) -> Triage:
    """Returns the triage as it may be written. `expressions` has that of each saved check, by its name."""
    findings = []
    topics = {}
    for finding in triage.report.findings:
        private = _PrivateFinding(finding, policy)
        findings.append(private.finding(triage.since, expressions))
        topics[finding.id] = private.topic()
    omissions = [_omission(each, policy) for each in triage.report.omissions]
    checked = {}
    for check, names in triage.report.checked.items():
        checked[check] = [_name_or_text(name, policy) for name in names]
    report = replace(triage.report, findings=findings, omissions=omissions, checked=checked)
    return replace(triage, report=report, topics=topics, warnings=list(map(policy.error, triage.warnings)))


class _PrivateFinding:
    """The parts of one finding, each as it may be written."""

    def __init__(self, finding: Finding, policy: Policy) -> None:
        self._raw = finding
        self._policy = policy
        self._tables = tuple(table for table, each in policy.schema.entities.items() if each.name == finding.entity)
        self._is_of_logs = finding.check in LOG_CHECKS
        if finding.expression:
            # The expression is stored too, and it can stand in for a call that lists masked values.
            by_expression = replace(finding, tool="call_query_api", arguments={"expression": finding.expression})
            if self._is_private(finding) or self._is_private(by_expression):
                self._raw = replace(by_expression, expression=None)

    def finding(self, since: str, expressions: Mapping[str, str]) -> Finding:
        examples = self._examples(expressions)
        what = _WITHHELD if self._may_quote_masked_field() else self._text(self._raw.what)
        log = self._raw.log and _name_or_text(self._raw.log, self._policy)
        private = replace(self._raw, what=what, examples=examples, log=log)
        if not self._has_private_call():
            return private
        # With a pseudonym in it the call would list nothing, so this one finds the trouble again.
        arguments: Object = {"checks": [self._raw.check]}
        if self._is_of_logs:
            arguments["since"] = since
        elif self._raw.entity:
            arguments["entity_type"] = self._raw.entity
        return replace(private, tool=run_checks.name, arguments=arguments)

    def subject(self) -> str:
        """Returns the subject, or what is left of it if it rests on a masked value."""
        if self._has_masked_message():
            message = self._text(self._raw.what).partition('"')[2].rpartition('"')[0]
            return PSEUDONYM.sub("", message)
        if self._may_quote_masked_field():
            return ""
        return self._raw.subject

    def topic(self) -> str:
        parts = [self._raw.place]
        # The subject of a finding in the logs is a digest, and its sentence has the message without its values.
        words = self._raw.what if self._is_of_logs else self._raw.subject
        if words and not self._may_quote_masked_field():
            parts.append(clip(" ".join(self._text(words).split()), _MAX_TOPIC))
        return ": ".join(parts)

    def _may_quote_masked_field(self) -> bool:
        """A short value or a number cannot be told from the rest of a sentence, so the whole of it has to go."""
        if self._raw.field is None:
            return False
        return self._policy.may_hide(self._raw.field, self._tables) or self._has_private_call()

    def _has_masked_message(self) -> bool:
        return self._is_of_logs and bool(PSEUDONYM.search(self._text(self._raw.what)))

    def _examples(self, expressions: Mapping[str, str]) -> list[Any]:
        examples = list(self._raw.examples)
        if self._raw.check not in BUILT_IN:
            # A saved check may join any table, and give a masked field another name or none.
            own = [expressions[self._raw.check]]
            examples = self._policy.rows(examples, tables_in(own), origins_in(own), homes_in(own))
        elif not self._is_of_logs:
            examples = self._policy.rows(examples, self._tables)
        return [map_strings(each, self._text) for each in examples]

    def _has_private_call(self) -> bool:
        # The search for a message names it by its hash.
        return self._has_masked_message() or self._is_private(self._raw)

    def _is_private(self, finding: Finding) -> bool:
        """Returns whether the policy would change the arguments of a finding's call."""
        # The call of a saved check has no arguments.
        declared = TOOLS[finding.tool].customer_data if finding.tool in TOOLS else None
        arguments = PrivateArguments(
            self._policy, declared, finding.arguments, Replies([], []), refused=False, failed=False
        )
        private: Object = map_strings(arguments.arguments(), lambda text: _name_or_text(text, self._policy))
        return private != finding.arguments

    def _text(self, text: str) -> str:
        text = _CUT_WORD.sub("", text)
        return self._policy.error(self._policy.log_text(text) if self._is_of_logs else text)


def _omission(omission: Omission, policy: Policy) -> Omission:
    reason = policy.error(_CUT_WORD.sub("", omission.reason))
    return replace(omission, name=_name_or_text(omission.name, policy), reason=reason)


def _name_or_text(text: str, policy: Policy) -> str:
    """Leaves the name of an entity or a field as it is, even if the profile's user or tenant is called the same."""
    if all(map(policy.is_schema_name, text.split("."))):
        return text
    return policy.error(text)
