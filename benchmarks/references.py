"""Extracting the references of workflows of 5 KB, beside parsing their JSON, and a warm find_usages.

Each workflow has steps as objects, embedded XML, a script and five references. The garbage collector is off for both
sides.
"""

import asyncio
import gc
import json
import random
import time
from functools import partial

from benchmarks.measuring import Row, medians, seconds, shown
from benchmarks.workflows import toolbox_on
from wmsdiag.analysis.usages.extraction import Extraction
from wmsdiag.base.jsontext import compact
from wmsdiag.base.spool import Spool
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.demo.seed.tables import guid
from wmsdiag.demo.tenant import Tenant
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.dictionary import Element
from wmsdiag.wms.paging.elements import MAX_TAKE

SMALL, LARGE = 4000, 40_000
PARAMETERS = [f"SETTING_{number}_ENABLED" for number in range(400)]
ENTITIES = [Entity(f"Thing{number}", f"Thing{number}s") for number in range(230)]


def workflow(number, ids, dice):
    """Has steps as objects, embedded XML and a script, with five references in all."""
    one, two, three = (dice.randrange(len(ids)) for _ in range(3))
    steps = [
        {
            "id": f"a{step}",
            "name": f"Step{dice.randrange(999)}",
            "type": "Command",
            "inputs": [{"name": key, "binding": {"variable": key.lower()}} for key in ("Order", "Task")],
            "onFailure": {"retries": step % 3, "goTo": "a0"},
        }
        for step in range(17)
    ]
    assignments = "".join(f'<Assign To="total{step}" Value="quantity * {step}"/>' for step in range(12))
    lines = [f"candidates.Score(stock => stock.Aisle == {aisle});" for aisle in range(12)]
    lines.append(f'if (Setting("{dice.choice(PARAMETERS)}")) Area_Flow{three}(Context.Thing{one % 230}s);')
    return {
        "id": ids[number],
        "name": f"Area_Flow{number}",
        "activities": steps,
        "calls": {"$values": [{"$ref": f"Workflow-Area_Flow{one}-{{{ids[one]}}}"}]},
        "definition": f'<Sequence>{assignments}<Invoke Id="{ids[two].upper()}"/></Sequence>',
        "script": "\n".join(lines),
    }


def timed(count):
    """CPU seconds to parse the pages, and to extract from them. The collector is off for both."""
    ids, dice = [str(guid("Workflow", str(number))) for number in range(count)], random.Random(1)
    starts = range(0, count, MAX_TAKE)
    pages = [json.dumps([workflow(number, ids, dice) for number in range(start, start + MAX_TAKE)]) for start in starts]
    assert 4900 < sum(map(len, pages)) / count < 5500
    gc.disable()
    started = time.process_time()
    bodies = [body for page in pages for body in json.loads(page)]
    parsing = time.process_time() - started
    spool = Spool()
    elements = []
    for body in bodies:
        summary = {"id": body["id"], "name": body["name"]}
        elements.append(Element("Workflow", body["name"], summary, spool.add(compact(body))))
    started = time.process_time()
    extraction = Extraction(elements, ENTITIES, PARAMETERS)
    extracting = time.process_time() - started
    gc.enable()
    assert sum(map(len, extraction.edges.values())) > 4.9 * count
    return parsing, extracting


def warm_usages(folder):
    toolbox, requests = toolbox_on(Tenant(), folder), []
    with asyncio.Runner() as loop:

        def find():
            call = toolbox.new_call()
            assert loop.run(toolbox.call("find_usages", {"name": PARAMETER, "depth": 5}, call)).value["total"]
            requests.append(len(call.interactions))

        cold = seconds(find)
        [warm] = medians(partial(seconds, find), rounds=11)
    first, later = requests[0], sum(requests[1:])
    ours, beside = f"{shown(warm)}, {later} requests", f"cold: {shown(cold)}, {first} requests"
    return Row("Warm `find_usages` on the demo", ours, beside, f"{cold / warm:.0f}x faster", "no request", not later)


def measure(folder):
    runs = [(*timed(SMALL), *timed(LARGE)) for _ in range(3)]
    small_parsing, small, parsing, large = (sorted(column)[1] for column in zip(*runs, strict=True))
    work, ratio = "Extracting references from 40,000 workflows of 5 KB, in CPU time", large / parsing
    yield Row(work, shown(large), f"`json.loads`: {shown(parsing)}", f"{ratio:.1f}x", "5x", ratio <= 5)
    ratio = small / small_parsing
    yield Row("The same from 4,000", shown(small), shown(small_parsing), f"{ratio:.1f}x", "5x", ratio <= 5)
    ratio = large / LARGE / (small / SMALL)
    yield Row(
        "The larger, per workflow", shown(large), f"4,000: {shown(small)}", f"{ratio:.2f}x", "linear", ratio < 1.25
    )
    yield warm_usages(folder)
