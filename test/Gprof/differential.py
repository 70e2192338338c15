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
    called = [
        program.functions[callee].name for _, callee in pairs if program.functions[callee].binding
    ]
    name, other = rng.choice(called or [""]), rng.choice(called or [""])
    caller, callee = (program.functions[index].name for index in pairs[0])
    choices = [
        ["-z"],
        ["-p"],
        ["-q"],
        ["-P"],
        ["-Q"],
        ["-w120", "--no-demangle"],
        ["-T"],
        ["-Tz", "-p"],
    ]
    choices += [["-C"], ["-i", "-B"]] if len(profiles) == 1 else [["-C", "-z"]]
    if name:
        choices += [[f"-{letter}{name}"] for letter in "pPCZ"] + [[f"-p{name}", f"-p{other}", "-q"]]
    # These may leave a cycle without a caller, which gprof then gets wrong.
    if name and seed % 2 == 0:
        choices += [[f"-{letter}{name}"] for letter in "qQnNeEfF"] * 2
        choices += [[f"-F{name}", f"-E{other}"], [f"-k{caller}/{callee}"], [f"-q{caller}/{callee}"]]
    for flags in [[], *rng.sample(choices, 4)]:
        want = run(sys.argv[1], "-b", *flags, "program", *profiles)
        assert_same(run("gprof-report", "-b", *flags, "program", *profiles), want, (seed, flags))

    run("gprof-report", "-s", "program", *profiles)
    assert run(sys.argv[1], "-bq", "program", "gmon.sum") == run(
        sys.argv[1], "-bq", "program", *profiles
    )
