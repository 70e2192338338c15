# Perfetto loads a converted Chrome trace, and shows where it came from.
# REQUIRES: perfetto
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %perfetto
import json
import sys
from pathlib import Path

from tools import run
from trace_processor import query

spans = [("a", 0, 10), ("b", 5, 12), ("c", 6, 1)]
events = [{"ph": "X", "name": name, "pid": 1, "ts": ts, "dur": dur} for name, ts, dur in spans]
Path("in.json").write_text(json.dumps(events))
run("prof-convert", "--to=1s", "in.json", "-o", "out.pftrace")
slices, metadata = query(
    sys.argv[1],
    "out.pftrace",
    "select name, ts / 1000, dur / 1000 from slice",
    "select str_value from metadata where name = 'cr-profkit'",
)
assert slices == spans, slices
assert "in.json" in metadata[0][0] and "--to=1s" in metadata[0][0], metadata
