"""The ways in which a backend's other services break: asking for consent, and keeping a file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from wmsdiag.base.calls import Proposal, refusal
from wmsdiag.config.loading import Config
from wmsdiag.config.profiles import Settings
from wmsdiag.harness.faults.model import WORKSPACE, Fault, Place
from wmsdiag.harness.results import StepResult
from wmsdiag.tools.session import SessionPool


def faults_in(given: Mapping[Place, Any], results: Sequence[StepResult], any_file: Path) -> Iterator[Fault]:
    """Yields the faults for each consent that an undisturbed replay was given, and for each file that it would keep."""
    for place, proposal in given.items():
        if isinstance(proposal, Proposal):
            yield Fault(place, "a refusal", f"the consent to {proposal.command}", _refuse)
    for result in results:
        if any(warning.code == "no_file_kept" for warning in result.outcome.warnings):
            place = Place(result.step.number, str(result.outcome.profile), WORKSPACE, 0)
            yield Fault(place, "a write that fails", "the file that it saves", partial(_move_workspace, any_file))


def _refuse(proposal: Proposal) -> NoReturn:
    raise refusal("an injected fault.")


def _move_workspace(file: Path, pool: SessionPool) -> None:
    """Makes a file the workspace. The system then refuses every write below it, whoever the user is."""
    pool.workspace = file
    pool.config = Config({}, None, Settings(), file, file)
