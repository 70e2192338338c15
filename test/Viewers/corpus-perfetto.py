# Perfetto gives every event of a real ROCm run the duration that `roc-csv export` lists for it.
# REQUIRES: corpus, perfetto
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %perfetto %corpus/rocm
import csv
import io
import sys
from collections import Counter
from pathlib import Path

from tools import run
from trace_processor import query

folder, engine, corpus = map(Path, sys.argv[1:])
for name in "v1-sys-trace", "v3-llama-graph", "v3-training-rccl":
    events = csv.DictReader(io.StringIO(run("roc-csv", "export", corpus / name).decode()))
    expected = Counter(int(event["duration_ns"]) for event in events if event["duration_ns"])
    assert expected, name
    for output_format in "perfetto", "chrome":
        trace = folder / f"{name}.{output_format}"
        run("prof-convert", corpus / name, "-f", output_format, "-o", trace)
        shown = Counter(dict(*query(engine, trace, "select dur, count(*) from slice group by 1")))
        assert shown == expected, (trace, shown - expected, expected - shown)
