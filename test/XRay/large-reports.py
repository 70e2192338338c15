# Percentiles stay exact when durations go through a temporary file, and very deep or wide call
# trees take neither recursion nor quadratic time.
# RUN: %python %s %t
import random
import struct
import sys
from pathlib import Path

from tools import run
from xray_logs import Fdr, basic_header, basic_record

rng, path = random.Random(1), Path(sys.argv[1])


def check_percentiles(log, durations):
    path.write_bytes(log)
    rows = run("xray-account", "-f=csv", path).decode().splitlines()[1:]
    for row, (function, values) in zip(rows, sorted(durations.items()), strict=True):
        values, n = sorted(values), len(values)
        want = [values[i] for i in (0, n // 2, 9 * n // 10, 99 * n // 100, -1)] + [sum(values)]
        assert row.split(",")[:8] == [str(function), str(n), *(f"{v:e}" for v in want)], row


durations = {
    f: [rng.getrandbits(rng.choice([1, 20, 32, 50, 64])) for _ in range(f)]
    for f in (1, 2, 999, 9999)
}
pairs = [
    basic_record(0, f, 0, 1) + basic_record(1, f, d, 1) for f in durations for d in durations[f]
]
check_percentiles(basic_header(3, 0) + b"".join(pairs), durations)

durations = {f: [rng.randrange(10**6) for _ in range(5000 * f)] for f in (1, 2, 3)}
block = b"".join(
    struct.pack("<4I", f << 4, 1, f << 4 | 2, d) for f in durations for d in durations[f]
)
log = Fdr(5, frequency=0)
log.buffer(1, 1, 1)
for _ in range(3000):
    log.call(0, 4, 0)
    log.wrap(1 << 40)
    log.call(1, 4, 0)
    log.wrap(1)
log.buffers[0] += 150 * block
durations = {f: 150 * values for f, values in durations.items()}
check_percentiles(log.encode(), {**durations, 4: 3000 * [(1 << 40) - 1]})

COUNT = 200_000
enters = b"".join(basic_record(0, n, n, 1) for n in range(1, COUNT + 1))
strays = b"".join(basic_record(1, -n, COUNT, 1) for n in range(1, COUNT + 1))
path.write_bytes(basic_header(3) + enters + basic_record(1, 1, 2 * COUNT, 1))
assert run("xray-stack", path).count(b"\n#") == 2 * COUNT
assert run("xray-graph", "-d", path).count(b" -> ") == COUNT
assert run("xray-convert", "-f=trace_event", path).count(b'"ph" : "E"') == COUNT
path.write_bytes(basic_header(3) + enters + strays + basic_record(1, 1, 2 * COUNT, 1))
assert run("xray-account", "-kd", "-p=1", path).startswith(b"Functions with latencies: 200000\n")
path.write_bytes(
    basic_header(3) + b"".join(basic_record(n & 1, n // 2, n, 1) for n in range(COUNT))
)
assert b"Unique Stacks: 100000\n" in run("xray-stack", path)
path.unlink()
