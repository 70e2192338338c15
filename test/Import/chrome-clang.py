# Costs from -ftime-trace agree with the totals that clang adds to the trace.
# REQUIRES: clang
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %clang
import json
import sys
from pathlib import Path

from tools import run

Path("twice.h").write_text("template <class T> T twice(T x) { return x + x; }\n")
Path("a.cpp").write_text('#include "twice.h"\nint f(int x) { return twice(x) + twice(0.5); }\n')
run(sys.argv[1], "-O1", "-c", "-ftime-trace", "-ftime-trace-granularity=0", "a.cpp")
events = json.loads(Path("a.json").read_text())["traceEvents"]
totals = {event["name"][6:]: event for event in events if event["name"].startswith("Total ")}


def report(*flags):
    rows = json.loads(run("prof-report", "-f=json", "--top=0", *flags, "a.json"))
    return {row["name"]: row for row in rows}


kinds, detailed = report("--no-detail"), report()
for rows in kinds, detailed:
    assert sum(row["self"] for row in rows.values()) == rows["ExecuteCompiler"]["total"]
# Each slice is rounded to microseconds, and a total only once.
for name in "ExecuteCompiler", "Frontend", "Backend", "InstantiateFunction", "InstCombinePass":
    assert abs(kinds[name]["total"] / 1000 - totals[name]["dur"]) <= kinds[name]["calls"], name
assert {"InstantiateFunction twice<double>", "OptFunction f(int)"} <= set(detailed)
assert any(name.startswith("Source ") and name.endswith("twice.h") for name in detailed)
