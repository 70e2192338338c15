# Seeded random profiles of the kind that gprof gets right give its bytes.
# REQUIRES: ref-gprof
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-gprof
import random
import sys
from pathlib import Path

from synthetic.gmon import Program
from tools import assert_same, run

for seed in range(120):
    rng = random.Random(seed)
    count = rng.choice([3, 8, 30, 120])
    program = Program(rng, count, plain_names=True)
    Path("program").write_bytes(program.executable())
    # The first function calls every other, so that each cycle has a caller.
    pairs = [(0, callee) for callee in range(1, count) if seed % 2 or rng.random() < 0.5]
    for _ in range(rng.randint(1, 2 * count)):
        pair = rng.randrange(1, count), rng.randrange(1, count)
        pairs.append(pair if seed % 2 else tuple(sorted(pair)))
    profiles, width, top = [], rng.choice([2, 4, 8, 16]), rng.choice([1, 3, 60_000])
    for number in range(rng.randint(1, 3)):
        rng.shuffle(pairs)
        arcs = [
            program.call(*pair, rng.choice([1, 1, 3, rng.getrandbits(32) | 1])) for pair in pairs
        ]
        profiles.append(Path(f"{number}.gmon"))
        profiles[-1].write_bytes(program.profile(arcs, rng.randint(0, 2 * count), width, top))
    for flags in ["-b"], [rng.choice(["-bz", "-bp", "-bq", "-bw120"]), "--no-demangle"]:
        want = run(sys.argv[1], *flags, "program", *profiles)
        assert_same(run("gprof-report", *flags, "program", *profiles), want, (seed, flags))
