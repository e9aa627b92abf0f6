"""The logs of a healthy warehouse over more than a week, with all the noise that chance and the calendar make."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.simulator.logs.entries import FAILED_REQUESTS, FAMILIES, TROUBLE, Message
from tests.simulator.logs.layouts import LAYOUTS
from tests.simulator.logs.services import TRACES, Service, as_written, new_entry
from tests.simulator.logs.storing import draw_files
from tests.simulator.troubles.shifts import DAY, HOUR, Shifts

MINUTE = timedelta(minutes=1)
# The ways in which a message states a duration, each a function of the milliseconds.
_DURATIONS = {
    "took 812 ms": lambda ms: f"took {ms} ms",
    "in 812ms": lambda ms: f"completed in {ms}ms",
    "in 00:00:04.2": lambda ms: f"finished in {ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:010.7f}",
    "elapsed 0.81 s": lambda ms: f"done, elapsed {ms / 1000:.3f} s",
    "ElapsedMs=812": lambda ms: f"done ElapsedMs={ms}",
    "tardó 812 ms": lambda ms: f"tardó {ms} ms",
    "durée 0,81 s": lambda ms: f"terminé, durée : {ms // 1000},{ms % 1000:03} s",
}
_QUERIES = ("StockByLocation", "OpenOrders", "NextTask", "PalletContents", "WaveCandidates")


@dataclass(frozen=True)
class Event:
    """One occasion on which a message is logged."""

    instant: datetime
    milliseconds: int | None = None


@dataclass(eq=False)
class Stream:
    """All the events of one message."""

    service: str
    message: Message
    # "timer", "nightly", "traffic", "noise" or "occasional".
    rhythm: str
    events: list


class Logbook:
    """What each service has logged."""

    def __init__(self, case, shifts, now):
        self.now = now
        self.streams = []
        self._case = case
        self._shifts = shifts
        self._always = Shifts(shifts.zone)
        self._start = now - DAY * case.pick("days_of_logs", [8, 8, 9, 11, 15]) - 2 * HOUR
        self._random = case.random("logbook")
        # The warnings and errors that the warehouse has never had.
        self.unseen = self._random.sample(TROUBLE, len(TROUBLE))
        self._add_application()
        self._add_jobs()
        if case.has("link", 0.5):
            self._add(
                "link", _info("Wms.Plc", "Telegram {task} acknowledged by the conveyor"), "timer", self._every(30)
            )
            self._add_noise("link", self._always)
        if case.has("web", 0.5):
            self._add_requests()

    def files(self):
        files = []
        for name in dict.fromkeys(stream.service for stream in self.streams):
            files += draw_files(self._case, self._service(name), self.now)
        return files

    def _add_application(self):
        random = self._random
        picks = _info("Wms.Picking", "Confirmed pick {task} of {number} units at {place}")
        self._add("app", picks, "traffic", self._arrivals(self._shifts, 70))
        for name in random.sample(_QUERIES, 3):
            query = _info("Wms.Queries", f"Query {name} for {{task}} DURATION")
            instants = self._arrivals(self._shifts, random.choice((25, 40, 70)))
            self._add("app", query, "traffic", instants, usual_ms=random.choice((40, 120, 400, 1500)))
        for _ in range(3):
            self._add_noise("app", self._shifts)
        if self._case.has("errors_in_bursts", 0.4):
            instants = []
            for first in self._arrivals(self._shifts, 2):
                instants += [first + MINUTE * retry / 20 for retry in range(random.randint(3, 12))]
            self._add("app", self.unseen.pop(), "noise", instants)
        if self._case.has("error_codes", 0.4):
            known, other = random.choice(FAMILIES)
            self._add("app", known, "noise", self._arrivals(self._shifts, 6))
            self.unseen.append(other)
        restarts = self._arrivals(self._always, 0.3)
        self._add("app", _info("Wms.Host", "Service started as process {number}"), "occasional", restarts)
        if self._case.has("debugging_for_an_afternoon", 0.3):
            first = self.now - DAY * random.uniform(2, 6)
            tracing = Message("debug", "Wms.Cache", "Looked up {task} in the cache", "")
            self._add("app", tracing, "occasional", [first + 2 * MINUTE * step for step in range(100)])

    def _add_jobs(self):
        random = self._random
        heartbeat = _info("Wms.Scheduler", "Heartbeat {task} sent to the master node")
        self._add("jobs", heartbeat, "timer", self._every(random.choice((15, 20, 30))))
        polls = [instant for instant in self._every(20) if self._shifts.is_open(instant)]
        self._add("jobs", _info("Wms.Erp.Import", "Polled the ERP and got {number} orders"), "timer", polls)
        replenishing = _info("Wms.Replenishment", "Replenishment run {task} DURATION")
        self._add("jobs", replenishing, "timer", self._every(30), usual_ms=random.choice((800, 4200)))
        backup = _info("Wms.Maintenance", "Nightly archiving of {number} rows DURATION")
        self._add("jobs", backup, "nightly", self._daily(self._always, random.choice((1, 3, 23))), usual_ms=240_000)
        report = _info("Wms.Reports", "Stock report {task} mailed to the owners")
        self._add("jobs", report, "nightly", self._daily(self._shifts, random.choice((5, 22))))
        if self._case.has("nightly_warnings", 0.5):
            instants = []
            for first in self._daily(self._always, 4):
                instants += [first + MINUTE * step / 10 for step in range(random.randint(10, 25))]
            self._add("jobs", self.unseen.pop(), "noise", instants)
        if self._case.has("weekly_job", 0.5):
            mondays = self._daily(Shifts(self._shifts.zone, days=1), 0)
            self._add("jobs", _info("Wms.Maintenance", "Weekly rebuild of {number} indexes"), "occasional", mondays)
            offline = Message("warning", "Wms.Maintenance", "Index {task} is offline for its rebuild", "")
            instants = [monday + MINUTE * step for monday in mondays for step in range(8)]
            self._add("jobs", offline, "occasional", instants)
        self._add_noise("jobs", self._always)

    def _add_requests(self):
        for method, path, usual_ms in (("POST", "/mobile/scan", 60), ("GET", "/api/stock/search", 350)):
            request = Message("info", method, f"{path} task={{task}}", "")
            self._add("web", request, "traffic", self._arrivals(self._shifts, 50), usual_ms)
        self._add("web", FAILED_REQUESTS[-1], "noise", self._arrivals(self._shifts, 5), usual_ms=20)

    def _add_noise(self, service, shifts):
        per_day = self._random.choice((0.7, 2, 5, 12, 30))
        self._add(service, self.unseen.pop(), "noise", self._arrivals(shifts, per_day))

    def _add(self, service, message, rhythm, instants, usual_ms=None):
        spread = self._random.uniform(0.25, 0.8)
        events = []
        for instant in instants:
            if instant < self.now:
                events.append(Event(instant, usual_ms and self._duration(instant, usual_ms, spread)))
        self.streams.append(Stream(service, message, rhythm, events))

    def _duration(self, instant, usual_ms, spread):
        """Durations have a long tail, and are longer at the daily peak."""
        factor = self._random.lognormvariate(0, spread)
        if self._shifts.is_peak(instant):
            factor *= 1.8
        if self._random.random() < 0.015:
            factor *= self._random.uniform(4, 25)
        return max(1, round(usual_ms * factor))

    def _arrivals(self, shifts, per_day):
        """Some days are busier than others."""
        instants = []
        start = self._start
        while start < self.now:
            rate = per_day * self._random.uniform(0.7, 1.3)
            instants += shifts.arrivals(self._random, rate, start, min(start + DAY, self.now))
            start += DAY
        return instants

    def _every(self, minutes):
        """A timer fires a little late, and now and then not at all."""
        instants = []
        instant = self._start + MINUTE * self._random.uniform(0, minutes)
        while instant < self.now:
            if self._random.random() > 0.01:
                instants.append(instant + MINUTE * self._random.uniform(0, 0.1))
            instant += MINUTE * minutes
        return instants

    def _daily(self, shifts, hour):
        return [each + MINUTE * self._random.uniform(0, 15) for each in shifts.daily(hour, self._start, self.now)]

    def _service(self, name):
        layout = "iis"
        trace_form = "none"
        if name != "web":
            others = [each for each in LAYOUTS if each != "iis"]
            layout = self._case.pick(f"{name}.layout", ["log4net", "nlog", "serilog"] * 4 + others)
            trace_form = self._case.pick(f"{name}.stack-traces", list(TRACES))
        state_duration = _DURATIONS[self._case.pick(f"{name}.durations", ["took 812 ms", *_DURATIONS])]
        events = [(event, each.message) for each in self.streams if each.service == name for event in each.events]
        events.sort(key=lambda pair: pair[0].instant)
        random = self._case.random(f"{name}.values")
        entries = []
        for serial, (event, message) in enumerate(events):
            task = f"T{name[0].upper()}-{10_000 + serial}"
            entry = new_entry(random, as_written(event.instant, layout), message, task, trace_form)
            if event.milliseconds:
                text = entry.text.replace("DURATION", state_duration(event.milliseconds))
                entry = replace(entry, text=text, milliseconds=event.milliseconds)
            entries.append(entry)
        return Service(name, layout, self._shifts.zone.key, "whole", (), tuple(entries), self.now)


def _info(logger, template):
    return Message("info", logger, template, phrase="")
