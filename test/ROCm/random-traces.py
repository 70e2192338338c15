# Traces of several chunks, with odd names that also cross chunk borders, give exact statistics
# with any number of threads and with either line splitter.
# RUN: %python %s %t
import json
import os
import random
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from synthetic import rocm
from tools import run

path = Path(sys.argv[1])
ODD_NAMES = ['say "a", b', '{"k":"x,y"}', '7" wide', "first\nsecond", "é", "x" * 5000]
MANY_LINES = "\n".join(f'line {n}, "quoted"' for n in range(20_000))
# Escaped, a name may even hold lines that are rows in their own right.
ROWS_INSIDE = "".join(f"\nD,fake,1,1,1,{n},{n + 5}" for n in range(20_000)) + "\n"

for seed in range(4):
    rng, is_escaped = random.Random(seed), seed % 2
    names = ODD_NAMES + [rocm.kernel_name(rng, n)[: rng.randint(1, 300)].strip() for n in range(90)]
    rng.shuffle(names)
    durations, rows = defaultdict(list), [rocm.header(rocm.API_COLUMNS)]
    for row, name, start, end in rocm.spans(rng, names, 12_000):
        if row % 1500 == 0:
            name = ROWS_INSIDE if is_escaped else MANY_LINES
        durations[name].append(end - start)
        cell = name.replace('"', '""') if is_escaped else name
        rows.append(f'"D","{cell}",1,1,{row},{start},{end}\n')
    path.write_bytes("".join(rows).replace("\n", "\r\n" if seed > 1 else "\n").encode())

    text = run("roc-csv", "stats", "--format=json", "-j", 4, path)
    for unwanted in "1", "avx512":
        plainer = {**os.environ, "PROFKIT_NO_SIMD": unwanted}
        assert text == run("roc-csv", "stats", "--format=json", "-j", 1, path, env=plainer), seed
    report = json.loads(text)
    assert [row["name"] for row in report] == sorted(durations, key=lambda n: -sum(durations[n]))
    for row in report:
        values = durations[row["name"]]
        want = len(values), sum(values), min(values), max(values), round(statistics.stdev(values))
        keys = "calls", "total_ns", "min_ns", "max_ns", "stddev_ns"
        assert tuple(row[key] for key in keys) == want, (seed, row["name"][:40])
