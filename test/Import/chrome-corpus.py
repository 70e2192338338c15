# The kernels of real PyTorch traces have the sums that Python finds, and the host's time has none
# of them. Our export of a ROCm trace reads back to the same kernels, and to the same host stacks.
# REQUIRES: corpus
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %corpus
import gzip
import json
import sys
from decimal import Decimal
from pathlib import Path

from tools import run

corpus = Path(sys.argv[1])


def own_costs(*arguments):
    rows = json.loads(run("prof-report", "-f=json", "--top=0", "--no-demangle", *arguments))
    return {row["name"]: (row["self"], row["calls"]) for row in rows if row["self"]}


traces = sorted((corpus / "gpu" / "kineto").glob("*.json.gz"))
assert traces
for path in traces:
    kernels = {}
    for event in json.load(gzip.open(path), parse_float=Decimal)["traceEvents"]:
        if event.get("cat") == "kernel":
            time, calls = kernels.get(event["name"], (0, 0))
            kernels[event["name"]] = time + 1000 * event["dur"], calls + 1
    assert own_costs("--input-format=chrome", path) == kernels, path
    assert not set(own_costs("--input-format=chrome", "--clock=cpu", path)) & set(kernels), path

for name in "v3-mqa", "v1-sys-trace", "not-permissive/v3-torch-runtime":
    trace = corpus / "rocm" / name
    run("prof-convert", trace, "-o", "export.json")
    assert own_costs("export.json") == own_costs(trace), name
    if name != "v3-mqa":
        host = ["prof-convert", "-f=folded", "--clock=cpu"]
        assert run(*host, "export.json") == run(*host, trace), name
