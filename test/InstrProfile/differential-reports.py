# On seeded random profiles, show and overlap print llvm-profdata's text.
# REQUIRES: ref-profdata
# RUN: rm -rf %t && mkdir %t && cd %t && ln -s %drop-ins/llvm-profdata . && %python %s %ref-profdata
import random
import sys
from pathlib import Path

from synthetic import iprof
from tools import assert_same, run

KINDS = [
    (0, "bitmaps"),
    (iprof.IR, "vtables"),
    (iprof.IR | iprof.CS, ""),
    (iprof.IR | iprof.ENTRY_FIRST | iprof.TEMPORAL, ""),
]
FLAGS = """--counts --ic-targets --memop-sizes --show-vtables --detailed-summary --binary-ids
    --profile-version --temporal-profile-traces --topn=7 --value-cutoff=900 --showcs
    --detailed-summary-cutoffs=999000,5,500000""".split()


def compare(*arguments):
    assert_same(run("./llvm-profdata", *arguments), run(sys.argv[1], *arguments), (seed, arguments))


for seed in range(12):
    rng = random.Random(seed)
    flags, extras = KINDS[seed % len(KINDS)]
    program = iprof.random_program(rng, 60, flags, extras)
    for name in "base", "test":
        counts = program.run(rng, 0.8)
        is_text = seed // len(KINDS) == 1
        raw = iprof.RawWriter(program).write(counts)
        Path(name).write_bytes(program.text(counts).encode() if is_text else raw)
        if seed // len(KINDS) == 2:
            run(sys.argv[1], "merge", "--keep-vtable-symbols", name, name, "-o", name)
        for function in rng.sample(program.functions, 9):
            change = rng.randrange(3)
            function.name += "x" * (change == 0)
            function.hash ^= change == 1
            function.counters += change == 2

    cs = ["--showcs"] * bool(flags & iprof.CS)
    compare("show", "--all-functions", *FLAGS[:9], *cs, "base")
    for view in ["--function=Li1"], [], ["--list-below-cutoff"], ["--covered"], ["--hot-func-list"]:
        flags_of_view = FLAGS[:-1] if "--hot-func-list" in view else FLAGS
        compare("show", *view, *rng.sample(flags_of_view, 5), "base")
    # From text, llvm-profdata gives a record without a bitmap that of the one before.
    if not flags & (iprof.CS | iprof.ENTRY_FIRST) and not (is_text and extras == "bitmaps"):
        compare("show", "--text", "--function=Li2", "base")
    cs = ["--cs"] * bool(flags & iprof.CS)
    compare("overlap", *cs, "--value-cutoff=5000", "--function=Li3", "base", "test")
