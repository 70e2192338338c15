# Recordings of several perfs and machines have the totals that perf finds in them.
# REQUIRES: corpus, linux-perf
# RUN: %python %s %corpus/perf
import re
import sys
from collections import Counter
from pathlib import Path

from perf_truth import rows
from tools import attempt

corpus = Path(sys.argv[1])
demo = corpus / "demo"
# perf 6.1 reads none of these.
UNREAD = {"killed.data", "sleep.data", "sleep.compressed2.data"}


def total(*arguments):
    return sum(row["self"] for row in rows("--no-inline", *arguments))


def totals_by_perf(path):
    done = attempt("perf", "script", "-f", "-i", path, "-F", "period,event")
    totals = Counter()
    for period, event in re.findall(
        r"(?m)^ *(\d+) +(\S+): *$", done.stdout.decode(errors="replace")
    ):
        totals[event] += int(period)
    assert totals, (path, done.stderr)
    return totals


for path in sorted(corpus.glob("*/*.data")):
    if path.name not in UNREAD:
        for event, weight in totals_by_perf(path).items():
            # Where a recording names no events, perf spells out more of their modifiers.
            event = re.sub(":(uh|p*H)$", "", event)
            assert total(f"--event={event}", path) == weight, (path, event, weight)
assert total("--recover", demo / "killed.data") == total(demo / "clock.data")
for name in "sleep.data", "sleep.compressed2.data":
    assert total(corpus / "third-party" / name) > 0

# The text that perf printed has the same weights in the program's functions.
for text in corpus.glob("expected/*.script"):
    costs = [
        {
            row["name"]: row["self"]
            for row in rows("--no-inline", "--event=cpu-clock", *source)
            if row["self"] and row["name"] in ("work", "fib", "compare")
        }
        for source in ([text], [f"--symfs={demo}", demo / f"{text.stem}.data"])
    ]
    assert costs[0] == costs[1] and costs[0], (text, costs)

# Unwinding finds perf's frames, wherever this machine has the recorded C library. In one sample
# perf stops after two of eleven frames.
for name, samples, frames in ("dwarf", 58, 348 + 9), ("dwarf-lld", 31, 186):
    done = attempt(
        "prof-convert", "-f=folded", "--no-inline", f"--symfs={demo}", demo / f"{name}.data"
    )
    stacks = [line.rsplit(" ", 1) for line in done.stdout.decode().splitlines()]
    period = sum(int(stack[-1]) for stack in stacks) // samples
    found = sum(len(stack[0].split(";")) * int(stack[-1]) // period for stack in stacks)
    assert found == frames or b"libc.so.6 (rebuilt" in done.stderr, (name, found)
