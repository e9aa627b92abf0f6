"""A program that logs: what it says, when it runs, and how it writes."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.simulator.logs.entries import Entry
from tests.simulator.logs.layouts import LAYOUTS
from tests.simulator.logs.streams import COURSES, STEADY_COURSES, Stream, draw_stream, spread

# The form of the code that tells one entry from all others.
TASK = re.compile(r"T[A-Z]-\d{5}")
_ROUTINE_ENTRIES = 80
# With this much text in each routine entry, a file has several megabytes and is read in parts.
_PADDING = "lorem " * 7000 + "end"
_TROUBLES = 3
_LIVES = ["whole"] * 5 + ["only trouble", "only trouble", "died", "died", "earlier logs deleted", "closed for hours"]
TRACES = {
    "none": "",
    "plain": r"""{exception}
   at {logger}.Execute(Job job) in D:\build\{logger}.cs:line 88
   at Wms.Hosting.Worker.Loop()""",
    "with an inner exception": r"""System.AggregateException: One or more errors occurred. ---> {exception}
   at {logger}.Execute(Job job)
   --- End of inner exception stack trace ---

   at Wms.Hosting.Worker.Loop()""",
    "in Spanish": r"""{exception}
   en {logger}.Execute(Job job) en D:\build\{logger}.cs:línea 88
   en Wms.Hosting.Worker.Loop()""",
}


@dataclass(frozen=True)
class Service:
    """One program, with all that it has logged in the order in which it happened."""

    name: str
    layout: str
    zone: str
    # One of _LIVES: when it ran, and what it logged.
    life: str
    # The warnings and errors. Routine entries have no stream.
    streams: tuple[Stream, ...]
    entries: tuple[Entry, ...]
    # It has written nothing since.
    last_moment: datetime

    @property
    def logs_only_trouble(self):
        return self.life == "only trouble"


def draw_service(case, name, layout, zone, period, routine, troubles):
    """Draws a service that logs the `routine` message, and some of the `troubles`."""
    life = case.pick(f"{name}.life", _LIVES)
    first_moment, last_moment = _lifetime(case.random(f"{name}.lifetime"), life, period)
    streams = _draw_streams(case, name, life, period, troubles)
    events = [(instant, stream.message) for stream in streams for instant in stream.instants]
    if life != "only trouble":
        if layout != "iis" and case.has(f"{name}.large", 0.015):
            routine = replace(routine, template=f"{routine.template} {_PADDING}")
        for instant in _routine_instants(case.random(f"{name}.routine"), first_moment, last_moment):
            events.append((instant, routine))
    events.sort(key=lambda event: event[0])

    trace_form = "none" if layout == "iis" else case.pick(f"{name}.stack-traces", list(TRACES))
    random = case.random(f"{name}.values")
    entries = []
    for serial, (instant, message) in enumerate(events):
        if first_moment <= instant <= last_moment and not _is_closed(instant, life, period):
            task = f"T{name[0].upper()}-{10_000 + serial}"
            entries.append(new_entry(random, as_written(instant, layout), message, task, trace_form))
    return Service(name, layout, zone, life, tuple(streams), tuple(entries), last_moment)


def _draw_streams(case, name, life, period, troubles):
    # A service that was not always at work has only steady troubles, so any trend that it seems to have is false.
    courses = list(COURSES) if life in ("whole", "only trouble") else STEADY_COURSES
    streams = []
    for number, message in enumerate(troubles[:_TROUBLES]):
        if number == 0 or message.family or case.has(f"{name}.trouble{number}", 0.6):
            course = case.pick(f"{name}.course{number}", courses)
            streams.append(draw_stream(case.random(f"{name}.instants{number}"), message, course, period))
    return streams


def _is_closed(instant, life, period):
    share_of_baseline = (instant - period.start) / (period.deployment - period.start)
    return life == "closed for hours" and 0.1 < share_of_baseline < 0.8


def _lifetime(random, life, period):
    near_deployment = period.deployment + timedelta(seconds=random.choice([-1800, -20, 20, 60]))
    if life == "died":
        halfway = period.deployment + (period.now - period.deployment) / 4
        return period.start, random.choice([near_deployment, halfway])
    if life == "earlier logs deleted":
        return near_deployment, period.now
    return period.start, period.now


def _routine_instants(random, first_moment, last_moment):
    """The first and the last show how long the service ran."""
    last = last_moment - timedelta(seconds=random.uniform(0, 10))
    return [first_moment, *spread(random, first_moment, last, _ROUTINE_ENTRIES), last]


def as_written(instant, layout):
    """Drops what the layout does not write, so that the truth is no finer than the file."""
    if LAYOUTS[layout].has_fraction:
        return instant.replace(microsecond=instant.microsecond // 1000 * 1000)
    return instant.replace(microsecond=0)


def new_entry(random, instant, message, task, trace_form):
    place = f"{random.choice('ABC')}-{random.randint(1, 40):02}-{random.randint(1, 9):02}"
    text = message.template.format(task=task, number=random.randint(1, 999), place=place)
    trace = ()
    if message.exception:
        trace = tuple(TRACES[trace_form].format(exception=message.exception, logger=message.logger).splitlines())
    return Entry(instant, message.level, text, message.logger, trace, message, task)
