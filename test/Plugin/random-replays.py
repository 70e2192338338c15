# Seeded traces of many buffers keep their statistics, whatever the host's threads and record size.
# RUN: rm -rf %t && mkdir -p %t/trace && cd %t && %python %s %plugin
import csv
import random
import sys
from pathlib import Path

from synthetic import rocm
from tools import assert_same, run

rng = random.Random(1)
for kind, lines in zip(["hip_api", "kernel"], zip(*rocm.run(rng, 40000))):
    Path(f"trace/41884_{kind}_trace.csv").write_text("".join(lines))
messages = ["m" + "".join(rng.choices('ab ,"\n=é', k=rng.randint(1, 8))) + "." for _ in range(50)]
with open("trace/41884_marker_api_trace.csv", "w", encoding="utf-8") as file:
    rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    rows.writerow(rocm.API_COLUMNS.split())
    for row, name, start, end in rocm.spans(rng, messages, 15000):
        rows.writerow(["MARKER_CORE_API", name, 41884, row % 3, row, start, max(start, end - 900)])

expected = run("roc-csv", "stats", "--format=csv", "trace")
assert expected.count(b"\n") > 400
for threads, size in [(1, 176), (4, 168), (3, 176)]:
    flags = [f"--host-threads={threads}", f"--record-size={size}", f"-o=out-{threads}"]
    run("roc-csv", "replay", f"--plugin={sys.argv[1]}", *flags, "trace")
    assert_same(run("roc-csv", "stats", "--format=csv", f"out-{threads}"), expected, flags)
