# The limits on the JSON of PyTorch and rocprofv3, from both sides.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
from pathlib import Path

from tools import attempt

KERNEL = '{"ph":"X","cat":"kernel","name":"k","ts":1,"dur":1,"args":{"correlation_raw":1,%s}}'


def check(message, events):
    Path("trace.json").write_text('{"distributedInfo":{},"traceEvents":[%s]}' % ",".join(events))
    done = attempt("roc-csv", "stats", "trace.json")
    assert done.returncode == bool(message) and message in done.stderr.decode(), done


check("", [KERNEL % f'"a":{"[" * 10**6}{"]" * 10**6}'])
check("", [KERNEL % f'"a":"{"a" * (8 << 20)}"'])
check("more than 64 MB", [KERNEL % f'"a":"{"a" * (65 << 20)}"'])
check("", [KERNEL % f'"rank":{rank}' for rank in range(2000)])
check("more than 20000 processes", [KERNEL % f'"rank":{rank}' for rank in range(20_001)])
Path("trace.json").unlink()
