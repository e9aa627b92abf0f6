"""Where a tenant keeps its system parameters."""

PARAMETERS = "Parameter"
OVERRIDES = "ParamValue"
# Both tables are read whole, into memory.
MAX_ROWS = 50_000
