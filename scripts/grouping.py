"""Measures how well summarize_logs groups the messages of Loghub's public samples. See docs/testing.md.

Give it a checkout of https://github.com/logpai/loghub, whose authors labelled each message with its event.
"""

import argparse
import asyncio
import csv
import statistics
import sys
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

from wmsdiag.logs.answering import Logs, read
from wmsdiag.logs.disk import labelled
from wmsdiag.logs.questions import Search, Summary

TARGET = 0.85


async def groups_of(messages: list[str], folder: Path) -> list[list[int]]:
    """The places of each group's messages, as search_logs finds them with the group's own arguments."""
    text = "".join(f"2026-08-24 09:00:00,000 [1] ERROR {message}\n" for message in messages)
    (folder / "app.log").write_text(text, encoding="utf-8")
    logs = Logs(labelled([folder]), datetime.now())

    async def every(kind: type[Search] | type[Summary], **arguments: str) -> list[dict]:
        items: list[dict] = []
        while True:
            answer = await read(logs, kind(offset=len(items), limit=1000, **arguments), timeout=600)
            items += answer.items
            if not answer.more:
                return items

    return [[hit["line"] - 1 for hit in await every(Search, **group["search"])] for group in await every(Summary)]


def accuracy(groups: list[list[int]], events: list[str]) -> float:
    """The share of messages whose group holds all the messages of their event, and no other."""
    sizes = Counter(events)
    right = 0
    for group in groups:
        event = events[group[0]]
        if len(group) == sizes[event] and all(events[each] == event for each in group):
            right += len(group)
    return right / len(events)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loghub", type=Path)
    scores = []
    for path in sorted(parser.parse_args().loghub.glob("*/*_2k.log_structured.csv")):
        with path.open(encoding="utf-8", newline="") as file, tempfile.TemporaryDirectory() as folder:
            rows = list(csv.DictReader(file))
            groups = asyncio.run(groups_of([row["Content"] for row in rows], Path(folder)))
        scores.append(accuracy(groups, [row["EventId"] for row in rows]))
        print(f"{path.parent.name}: {scores[-1]:.2f}")
    if not scores:
        sys.exit("No */*_2k.log_structured.csv was found there. Give the folder of a Loghub checkout.")
    print(f"Mean of {len(scores)}: {statistics.mean(scores):.3f} (target {TARGET})")
    return 0 if statistics.mean(scores) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
