"""Makes the system parameters, of which there are more than fit in one tool result."""

from itertools import product

from wmsdiag.demo.model import StoredTable
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.demo.seed.tables import guid, number, pick, table, words

_PROCESSES = words(
    "receiving putaway replenishment picking packing shipping counting returns crossdock kitting "
    "labelling loading sorting consolidation transfer quality yard wave slotting weighing"
)
_FLAG = ("true", "false")
_SETTINGS = (
    ("ENABLED", "Whether operators and jobs may start the {} process", _FLAG),
    ("AUTO_START", "Whether {} starts as soon as its work is released", _FLAG),
    ("AUTO_CLOSE", "Whether {} documents close when their last task ends", _FLAG),
    ("CONFIRM_QUANTITY", "Whether the operator must type the quantity during {}", _FLAG),
    ("CONFIRM_LOT", "Whether the operator must scan the lot number during {}", _FLAG),
    ("ALLOW_PARTIAL", "Whether {} may end with less than the requested quantity", _FLAG),
    ("NOTIFY_ERP", "Whether the ERP is sent a message each time {} ends", _FLAG),
    ("PRINT_LABEL", "Whether a label is printed for each container after {}", _FLAG),
    ("TIMEOUT_SECONDS", "Seconds without activity before a {} task is released", ("120", "300", "900")),
    ("MAX_RETRIES", "How many times a failed {} step is tried again", ("1", "3", "5")),
    ("RETRY_DELAY_SECONDS", "Seconds to wait before a failed {} step is tried again", ("30", "60", "180")),
    ("BATCH_SIZE", "The most {} tasks that one run of the job creates", ("25", "50", "200")),
    ("DEFAULT_PRIORITY", "The priority of new {} tasks, from 1 (first) to 5", ("2", "3", "4")),
    ("TOLERANCE_PERCENT", "The difference accepted in {} without a supervisor", ("0", "2.5", "5")),
    ("HISTORY_DAYS", "Days for which finished {} tasks are kept before archiving", ("30", "90", "365")),
    ("STRATEGY", "The order in which {} chooses among candidate stock", ("FIFO", "FEFO", "NEAREST")),
    ("PRINTER", "The printer for {} documents when the workstation has none", ("PRN-01", "PRN-02", None)),
    ("MAX_OPERATORS", "The most operators who may do {} in one aisle at a time", ("1", "2", "4")),
)


def seed_parameters() -> dict[str, StoredTable]:
    parameters: list[tuple[str, str, str | None]] = [
        (PARAMETER, "Whether stock on a locked location can be assigned to picking tasks", "false")
    ]
    overrides: list[tuple[str, str, str | None]] = [(PARAMETER, "LYO1", "true")]
    for process, (setting, description, choices) in product(_PROCESSES, _SETTINGS):
        code = f"{process.upper()}_{setting}"
        default = "true" if setting == "ENABLED" else pick(code, choices)
        parameters.append((code, f"{description.format(process)}. A warehouse can override it.", default))
        if setting != "ENABLED" and number(f"override {code}", 12) == 0:
            other = next(choice for choice in choices if choice != default)
            overrides.append((code, pick(f"site {code}", ("MAD1", "LYO1")), other))
    values = [(guid("Parameter", code), warehouse, value) for code, warehouse, value in overrides]
    return {
        **table("Parameter", "Parameters", "Code Description DefaultValue?", parameters),
        **table("ParamValue", "ParamValues", "ParameterId:Guid WarehouseCode Value?", values),
    }
