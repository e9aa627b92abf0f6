"""Hands a server's calls to the recorder."""

from wmsdiag.recording.calls import RawCall
from wmsdiag.tools.registry import Finished

# A call of this tool is about the conversation, and no part of it.
REPORTING_TOOL = "report_anomaly"


def raw_call(finished: Finished) -> RawCall:
    return RawCall(
        profile=finished.outcome.profile,
        interactions=finished.call.interactions,
        cached=finished.call.cached,
        number=finished.call.number,
        tool=finished.tool,
        args=finished.arguments,
        error=finished.outcome.error_code,
    )
