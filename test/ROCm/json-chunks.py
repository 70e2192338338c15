# A long array is read in chunks, on a guess of where each one's first event starts. Names and
# arguments that look like the border between two events change nothing, nor do threads.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import json
import random
from pathlib import Path

from tools import run

rng = random.Random(3)
FALSE_EVENT = {"ph": "X", "cat": "kernel", "name": "false", "ts": 1, "dur": 1}
NAMES = ["plain", 'a},{"ph":"X"},{\\', "]}\n\té\U0001f600" * 40]


def kernel(number):
    arguments = {"correlation": number, "nested": [FALSE_EVENT] * rng.choice([0, 0, 3, 30])}
    if number % 1500 == 700:
        arguments["long"] = "x" * 1_200_000
    times = {"ts": 10 * number, "dur": rng.randint(1, 9)}
    return {"ph": "X", "cat": "kernel", "name": rng.choice(NAMES), **times, "args": arguments}


events = [kernel(number) for number in range(1, 3000)]
expected = {}
for event in events:
    calls, total = expected.get(event["name"], (0, 0))
    expected[event["name"]] = calls + 1, total + 1000 * event["dur"]

for style in {"separators": (",", ":")}, {"separators": (" " * 20 + ",\r\n", " :\t")}:
    Path("trace.json").write_text(json.dumps({"traceEvents": events, "after": events[:9]}, **style))
    for threads in 1, 4:
        rows = json.loads(run("roc-csv", "stats", "-f=json", f"-j={threads}", "trace.json"))
        assert {row["name"]: (row["calls"], row["total_ns"]) for row in rows} == expected, style
