# Shuffled slices cost what a count of each nanosecond says, and our export of an XRay log reads
# back to the same costs.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import json
import random
from collections import Counter
from pathlib import Path

import xray_random
from tools import run


def costs(*arguments):
    rows = json.loads(run("prof-report", "-f=json", "--top=0", *arguments))
    return {row["name"]: (row["self"], row["total"], row["calls"]) for row in rows}


def check_overlapping(rng):
    own, total, calls, events = Counter(), Counter(), Counter(), []
    for thread in 1, 2:
        starts = sorted(rng.sample(range(100), 20))
        slices = [(start, start + rng.randint(1, 40), rng.choice("abcdefg")) for start in starts]
        for start, end, name in slices:
            times = {"ts": start / 1000, "dur": (end - start) / 1000}
            events.append({"ph": "X", "name": name, "pid": 1, "tid": thread, **times})
            calls[name] += 1
        for time in range(140):
            stack = [name for start, end, name in slices if start <= time < end]
            own.update(stack[-1:])
            total.update(set(stack))
    rng.shuffle(events)
    Path("slices.json").write_text(json.dumps(events))
    assert costs("slices.json") == {name: (own[name], total[name], calls[name]) for name in calls}


def check_round_trip(rng):
    log = xray_random.basic_log(rng, xray_random.threads(rng, 40, rng.random() < 0.5))
    Path("log.xray").write_bytes(log)
    run("prof-convert", "log.xray", "-o", "log.json")
    run("prof-convert", "log.json", "-o", "again.json")
    for export in "log.json", "again.json":
        assert costs(export) == costs("log.xray")
        for view in ["prof-convert", "-f=folded"], ["prof-report", "--view=tree", "-f=csv"]:
            assert run(*view, export) == run(*view, "log.xray")


for seed in range(20):
    print("seed", seed)
    check_overlapping(random.Random(seed))
    check_round_trip(random.Random(seed))
