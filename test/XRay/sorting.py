# The sort is stable however a log is made up: of a few runs, of many that overlap, or of so many
# that they go through a temporary file. The number of threads changes nothing.
# RUN: %python %s %t
import os
import random
import struct
import sys
from pathlib import Path

from tools import attempt, run

rng, path = random.Random(1), Path(sys.argv[1])
HEADER = struct.pack("<HHIQ16x", 3, 0, 3, 10**9)
CALL, ARGUMENT = struct.Struct("<HBBiQII8x"), struct.Struct("<HHiIIQ8x")


def record(number, tsc):
    call = CALL.pack(0, 0, 0 if number % 97 else 3, number, tsc, 1, 2)
    return call if number % 97 else call + ARGUMENT.pack(1, 0, number, 1, 2, tsc)


def runs(count, length, span):
    return [t for _ in range(count) for t in sorted(rng.choices(range(span), k=length))]


for times in [
    runs(4, 20_000, 5000),
    runs(3000, 20, 1000),
    runs(6000, 3, 2**62),
    [rng.randrange(100_000) for _ in range(600_000)],
]:
    records = [record(number, tsc) for number, tsc in enumerate(times)]
    path.write_bytes(HEADER + b"".join(records))
    want = HEADER + b"".join(records[i] for i in sorted(range(len(times)), key=times.__getitem__))
    for threads in 1, 4:
        assert run("xray-convert", path, "-j", threads) == want, (len(times), threads)
    assert run("xray-convert", path, "--sort=false") == path.read_bytes()

result = attempt("xray-convert", path, env={**os.environ, "TMPDIR": f"{path}.missing"})
assert result.returncode == 1 and b"set TMPDIR" in result.stderr, result.stderr
