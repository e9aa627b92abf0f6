"""A working warehouse with its logs, and the troubles that are planted in both."""

from dataclasses import dataclass, replace
from functools import cached_property

from tests.simulator.tenant.habits import draw_habits
from tests.simulator.troubles.concepts import WorkingSchemaDesigner, draw_working_naming
from tests.simulator.troubles.history import History
from tests.simulator.troubles.log_troubles import LogPlanter
from tests.simulator.troubles.logbook import Logbook
from tests.simulator.troubles.row_troubles import RowPlanter
from tests.simulator.troubles.shifts import draw_moment, draw_shifts
from tests.simulator.troubles.states import StateNames
from tests.simulator.troubles.working import Work
from tests.simulator.warehouse.clocks import draw_clocks
from tests.simulator.warehouse.model import Warehouse

# Duplicates are planted first, so that no other trouble is copied with a row. Errors come last, so that a service
# that has stopped gets none.
ROW_CHECKS = ("duplicates", "orphans", "negatives", "stuck", "failed")
LOG_CHECKS = ("stopped", "slower", "new_errors")
_ATTEMPTS = 5


@dataclass
class Operation:
    """A warehouse at work. It is healthy if it has no troubles."""

    warehouse: Warehouse
    files: list
    troubles: list

    @property
    def entries(self):
        return [entry for file in self.files for entry in file.entries]

    @cached_property
    def entries_by_place(self):
        """Returns the log entries by the name of a file and the number of a line."""
        return {(file.name, line.number): line.entry for file in self.files for line in file.lines}

    def connect(self, workspace):
        folder = workspace.root / "logs"
        for file in self.files:
            file.write(folder)
        settings = {"log_dirs": [folder], "log_timezone": self.warehouse.clocks.zone.key}
        if self.warehouse.case.has("zone_of_rows_unknown", 0.3):
            settings["timezone"] = None
        self.warehouse.connect(workspace, **settings)


def draw_operation(case):
    habits = draw_habits(case)
    clocks = draw_clocks(case, habits.database)
    clocks = replace(clocks, now=draw_moment(case, clocks))
    habits.sends_microsoft_dates = clocks.row_style == "microsoft"
    naming = draw_working_naming(case)
    shifts = draw_shifts(case, clocks.zone)
    history = History(case, StateNames(case, naming, habits))
    Work(case, history, shifts, clocks.now).write()
    entities = WorkingSchemaDesigner(case, naming, history, clocks, habits.database).design()
    logbook = Logbook(case, shifts, clocks.now)
    troubles = []
    if case.has("troubled", 0.6):
        troubles += _plant(case, RowPlanter(history, entities, habits.database, shifts, clocks.now), ROW_CHECKS)
        troubles += _plant(case, LogPlanter(logbook), LOG_CHECKS)
    return Operation(Warehouse(case, history, naming, clocks, habits, entities), logbook.files(), troubles)


def _plant(case, planter, checks):
    """Yields at most one trouble for each check."""
    for check in checks:
        if not case.has(check, 0.85):
            continue
        random = case.random(f"planting {check}")
        for _ in range(_ATTEMPTS):
            if trouble := getattr(planter, f"plant_{check}")(random):
                yield trouble
                break
