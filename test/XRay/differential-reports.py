# On seeded random logs of the kind that llvm-xray gets right, the reports are its own.
# REQUIRES: ref-xray
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-xray
import random
import sys
from pathlib import Path

import xray_random
from synthetic import xray_reports
from tools import run

STATISTICS = ["count", "med", "90p", "99p", "max", "sum"]


def compare(tool, *arguments, form=bytes.splitlines):
    ours, theirs = form(run(f"xray-{tool}", *arguments)), form(run(sys.argv[1], tool, *arguments))
    wrong = [pair for pair in zip(ours, theirs) if pair[0] != pair[1]]
    assert ours == theirs, (seed, tool, arguments, wrong[:2])


def write_log(name, calls):
    """Every thread starts at one time, and the threads follow each other."""
    calls = {
        t: [(r[0] - records[0][0] + 1, *r[1:]) for r in records] for t, records in calls.items()
    }
    if seed % 2:
        Path(name).write_bytes(xray_random.fdr_log(rng, calls, with_events=True))
    else:
        logs = [xray_random.basic_log(rng, {thread: calls[thread]}) for thread in calls]
        Path(name).write_bytes(logs[0] + b"".join(log[32:] for log in logs[1:]))


def without_some_exits(records):
    return [r for r in records[:-1] if r[1] != 1 or rng.random() < 0.9] + records[-1:]


for seed in range(16):
    rng = random.Random(seed)
    calls = xray_random.threads(rng, 300, True)
    write_log("log", calls)
    write_log("other", xray_random.threads(rng, 300, True))
    write_log("thrown", {thread: without_some_exits(records) for thread, records in calls.items()})
    write_log("single", dict([calls.popitem()]))

    compare("account", "log")
    compare("account", "log", "-f=csv", "-r=dsc", "-p=7", "--recursive-calls-only")
    compare("account", "log", "-f=csv", "-s=sum", "-p=1", "-r=dsc")
    compare("account", "thrown", "-d", "-f=csv")
    compare("stack", "single")
    compare("stack", "single", "--all-stacks", "--stack-format=flame", "--aggregation-type=count")
    compare("stack", "thrown", "other", form=xray_reports.stack_figures)
    compare("stack", "single", "--aggregate-threads")
    compare("stack", "log", "--per-thread-stacks", form=lambda text: sorted(text.split(b"Thread ")))
    flags = [f"-{letter}={rng.choice(STATISTICS)}" for letter in rng.sample("evcb", 3)]
    compare("graph", "thrown", "-d", *flags, form=xray_reports.graph)
    flags = [f"-{letter}=count" for letter in rng.sample("evcb", 3)]
    compare("graph-diff", "log", "other", *flags, form=xray_reports.graph_diff)
    if seed % 2:
        compare("fdr-dump", "log")
        compare("fdr-dump", "--verify", "log", form=lambda t: sorted(t.split(b"\n[New Block]")))
