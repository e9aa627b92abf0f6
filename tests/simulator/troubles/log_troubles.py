"""Plants troubles in the last day of a healthy warehouse's logs."""

from dataclasses import dataclass, replace

from tests.simulator.logs.entries import Message
from tests.simulator.troubles.logbook import Event, Stream
from tests.simulator.troubles.shifts import DAY, HOUR

# So many events must be missing before anyone would say that a line has stopped.
_FEWEST_MISSING = {"timer": 8, "traffic": 25, "nightly": 1}
_FEWEST_SLOW = 15


@dataclass(frozen=True)
class LogTrouble:
    """A change in the logs that a check should report. A finding about any of its messages finds it."""

    check: str
    messages: tuple[Message, ...]
    description: str


class LogPlanter:
    """Each `plant_…` method changes the logbook and returns the trouble, or None if the logs have no room for it."""

    def __init__(self, logbook):
        self._logbook = logbook
        self._now = logbook.now
        # No stream gets two troubles.
        self._healthy = list(logbook.streams)

    def plant_new_errors(self, random):
        hours = random.uniform(0.5, 20)
        if random.random() < 0.6:
            stream = Stream(random.choice(("app", "jobs")), self._logbook.unseen.pop(), "noise", [])
            self._logbook.streams.append(stream)
            count = random.choice((5, 12, 40, 150)) * (3 if stream.message.level == "warning" else 1)
            description = f"{count} of a new {stream.message.level} in {hours:.0f} hours"
        else:
            stream = random.choice([each for each in self._healthy if each.rhythm == "noise"])
            self._healthy.remove(stream)
            busiest = max((_count_within_a_day(stream, event) for event in stream.events), default=0)
            count = max(25, busiest * random.choice((4, 6, 12)))
            description = f"{count} more in {hours:.0f} hours, where no day had over {busiest}"
        milliseconds = stream.events[0].milliseconds if stream.events else None
        stream.events += [Event(self._now - HOUR * random.uniform(0, hours), milliseconds) for _ in range(count)]
        return LogTrouble("new_errors", (stream.message,), description)

    def plant_stopped(self, random):
        hours = random.uniform(3, 30)
        last_moment = self._now - HOUR * hours
        streams = [stream for stream in self._healthy if self._would_be_missed(stream, last_moment)]
        if not streams:
            return None
        stream = random.choice(streams)
        stopped = [stream]
        description = f"a {stream.rhythm} line is silent for {hours:.0f} hours"
        if stream.service == "link":
            stopped = [each for each in self._healthy if each.service == "link"]
            description = f"a service is silent for {hours:.0f} hours"
        for each in stopped:
            self._healthy.remove(each)
            each.events = [event for event in each.events if event.instant < last_moment]
        messages = dict.fromkeys(each.message for each in [stream, *stopped])
        return LogTrouble("stopped", tuple(messages), description)

    def _would_be_missed(self, stream, last_moment):
        if stream.rhythm not in _FEWEST_MISSING:
            return False
        # A job that is an hour or two late may yet come.
        overdue = self._now - 3 * HOUR if stream.rhythm == "nightly" else self._now
        missing = [event for event in stream.events if last_moment <= event.instant < overdue]
        return len(missing) >= _FEWEST_MISSING[stream.rhythm]

    def plant_slower(self, random):
        hours = random.uniform(4, 24)
        deployment = self._now - HOUR * hours
        streams = []
        for stream in self._healthy:
            timed = [event for event in stream.events if event.milliseconds and event.instant > deployment]
            if stream.rhythm != "noise" and len(timed) >= _FEWEST_SLOW:
                streams.append(stream)
        if not streams:
            return None
        stream = random.choice(streams)
        self._healthy.remove(stream)
        factor = random.choice((3, 5, 10, 30))
        for index, event in enumerate(stream.events):
            if event.instant > deployment:
                stream.events[index] = replace(event, milliseconds=event.milliseconds * factor)
        return LogTrouble("slower", (stream.message,), f"{factor} times slower for {hours:.0f} hours")


def _count_within_a_day(stream, first):
    return sum(first.instant <= event.instant < first.instant + DAY for event in stream.events)
