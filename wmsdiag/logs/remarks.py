"""Words the warnings of the log tools. A Gap also makes the answer `truncated`, and a Remark is only advice.

No text ends in a full stop, because the scan adds the names of the files that it is about.
"""

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.base.zones import repeated_hour, unknown_zone

LogRemark = Remark | Gap

# The code of the remarks that say that a query may be in text which is masked or redacted.
HIDDEN_TEXT = "hidden_text"


def _to_name_files(remark: Remark) -> Remark:
    return Remark(remark.code, remark.text.removesuffix(".") + ". Files")


NO_FOLDER = "No log folder is configured. Set log_dirs in the profile."
NO_FILES = Remark("log_no_files", "No files were found in log_dirs")
LINK = Remark("log_link", "Links are not followed")
BINARY = Remark("log_binary", "Not read, as they are not text")
GARBAGE = Remark("log_garbage", "Entries may be lost, as these have a stretch of bytes that are not text")
EXPORT_EVENTS = "with `wevtutil qe FILE /lf:true /f:text`, or from Event Viewer as text, CSV or XML"
EVENT_LOG = Gap(
    "log_binary_events", f"Not read, as they are binary event logs. Export them {EXPORT_EVENTS}", keeps_total=True
)
FOLDER_SILENT = Gap("log_folder_silent", "Not read, because their folder stopped responding", keeps_total=True)
NOT_SEEN_TO_BE_TEXT = Gap("log_unchecked", "Time ran out before these files were seen to be text", keeps_total=True)

_NOT_UNDERSTOOD = "Lines were left out, as no known layout gives their {}. Describe it in the profile's log_layouts"
NO_LEVEL = Gap("log_level_unknown", _NOT_UNDERSTOOD.format("level"), keeps_total=True)
NO_TIME = Gap("log_time_unknown", _NOT_UNDERSTOOD.format("time"), keeps_total=True)
AMBIGUOUS_DATES = Remark(
    "log_dates_ambiguous",
    "Dates are ambiguous and were read day first. If they are not, set day_first or year_first in log_layouts",
)
AMBIGUOUS_YEARS = Remark(
    "log_years_ambiguous",
    "Dates are ambiguous and were read year first. If the year is last, set day_first in log_layouts",
)

WINDOW_IN_DOUBT = _to_name_files(
    unknown_zone("the window was compared with these logs' clocks as they are written", "log_timezone")
)
ORDER_IN_DOUBT = _to_name_files(
    unknown_zone("entries with an offset were ordered against these logs by their clocks alone", "log_timezone")
)
CLOCK_GOES_BACK = _to_name_files(
    unknown_zone("an hour that these logs seem to pass twice was kept in the order written", "log_timezone")
)
REPEATED_HOUR = _to_name_files(repeated_hour("some entries of these logs may be an hour off"))
NEWEST_FILE_UNKNOWN = Gap(
    "log_newest_unknown", "Time ran out before each file was opened, so some were ordered by their time of last change"
)
ROLLED = Gap("log_rolled", "Not read whole, as they were rotated or truncated meanwhile, so ask again")
DOUBLED = Gap("log_doubled", "Entries may be counted twice, as these were being copied or compressed, so ask again")

# The line itself shows where it was cut, so this needs no warning.
LINE_CUT = Gap("log_line_cut", keeps_total=True)
NO_CONTEXT = Gap("log_context_unread", "Some lines around the hits could not be read in time", keeps_total=True)
NO_LINE_NUMBERS = Gap(
    "log_lines_uncounted",
    "Some line numbers are null, as the lines above them could not be counted in time. Ask again for them",
    keeps_total=True,
)

NOT_IN_TIMELINE = Remark(
    "log_not_in_timeline", "Entries whose time is not known are counted, but are not in the timeline"
)
BASELINE_UNREAD = Gap(
    "log_baseline_unread", "Trends are null, as the baseline was not read whole. Give a later since", keeps_total=True
)

_EXCERPT = "Replayed from an excerpt, so totals, counts and other lines may differ from the whole log's"
# For an excerpt that gave the same answer as the whole file when it was recorded.
EXCERPT = Remark("log_excerpt", _EXCERPT)
EXCERPT_TOO_SMALL = Gap("log_excerpt_too_small", _EXCERPT)
CUT_IN_DUMP = Gap("log_cut_in_dump", _EXCERPT, keeps_total=True)
LEFT_OUT = Gap(
    "log_file_left_out",
    "Left out of this copy of the logs, as they are neither named *.log nor in a known layout (see log_layouts)",
    keeps_total=True,
)
MANY_MESSAGES = Gap("log_messages_cut", "Some ERP messages are left out. Narrow since and until", keeps_total=True)
DAMAGED_MESSAGE = Gap(
    "log_message_damaged", "These ERP messages are damaged, so one may be about the code unseen", keeps_total=True
)
FIXED_WIDTH = Gap(
    "log_fixed_width",
    "In ERP messages of fixed width, a code that touches the next column is not seen. search_logs finds it",
    keeps_total=True,
)
NO_MARKUP = Gap(
    "log_message_markup",
    "In ERP messages, this markup cannot be found. Ask for one element with its value, or for Name=value",
)
# It starts the cause of a failure after which nothing can be counted.
NOT_ALL_MESSAGES = "not all messages were read"
# The codes of the gaps that an error or a timeout has left, unlike a limit or a layout that is not understood.
FAILURES = ("log_folder_unreadable", "log_folder_silent", "log_unreadable", "log_unchecked", "log_rolled")


def unreadable(cause: str) -> Gap:
    return Gap("log_unreadable", f"Could not be read ({cause})", keeps_total=not cause.startswith(NOT_ALL_MESSAGES))
