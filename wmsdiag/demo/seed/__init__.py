"""The made-up data. It comes from hashes, never from `random` or a clock, so it is the same on every machine.

It hides one story. Outbound order SO-1042 is not shipping: the only stock of product P-0031 is in container C-00077,
on the locked location A-03-02. Picking task T-5042 is in error, because the parameter
ALLOW_PICKING_FROM_LOCKED_LOCATION is false in warehouse MAD1.
"""

from datetime import datetime

DEPLOYED_AT = datetime(2026, 8, 24, 10, 30)
ORDER = "SO-1042"
PRODUCT = "P-0031"
CONTAINER = "C-00077"
LOCATION = "A-03-02"
TASK = "T-5042"
WORKFLOW = "Outbound_AssignStock"
PARAMETER = "ALLOW_PICKING_FROM_LOCKED_LOCATION"
