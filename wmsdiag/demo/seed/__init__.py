"""The made-up data. It comes from hashes, never from `random` or a clock, so it is the same on every machine.

One story is for a ticket. Outbound order SO-1042 is not shipping: the only stock of product P-0031 is in container
C-00077, on the locked location A-03-02. Picking task T-5042 is in error, because the parameter
ALLOW_PICKING_FROM_LOCKED_LOCATION is false in warehouse MAD1.

The same morning has troubles that nobody has reported yet. The deployment at 10:30 brought a new error, stopped the
replenishment job and made a query slow. The ERP's message with the new product P-0041 was never processed, so its stock
points to no product. One stock is below zero, and two products share a barcode.
"""

from datetime import datetime

DEPLOYED_AT = datetime(2026, 8, 24, 10, 30)
ORDER = "SO-1042"
PRODUCT = "P-0031"
NEW_PRODUCT = "P-0041"
CONTAINER = "C-00077"
LOCATION = "A-03-02"
TASK = "T-5042"
WORKFLOW = "Outbound_AssignStock"
PARAMETER = "ALLOW_PICKING_FROM_LOCKED_LOCATION"
