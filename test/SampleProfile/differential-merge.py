# Seeded random profiles merge to llvm-profdata's bytes.
# REQUIRES: ref-profdata
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profdata
import random
import sys
from pathlib import Path

from extbinary import without_metadata_order
from synthetic.sprof import Program
from tools import assert_same, run

reference = [sys.argv[1], "merge", "--sample"]
for seed in range(16):
    rng = random.Random(seed)
    program = Program(rng, rng.choice([3, 80]), contexts=seed % 2 == 1, probes=seed % 4 > 1)
    inputs = []
    for number in range(rng.randint(1, 4)):
        Path(f"{number}").write_text(program.profile(0.7, 0.7))
        if rng.random() < 0.5:
            packing = rng.choice(["--extbinary", "--compress-all-sections"])
            run(*reference, packing, number, "-o", "packed")
            Path("packed").rename(f"{number}")
        inputs.append(f"--weighted-input={rng.choice([1, 1, 7])},{number}")

    want = run(*reference, "--text", *inputs)
    assert_same(run("sprof-merge", "--text", *inputs), want, seed)
    for packing in "--extbinary", "--compress-all-sections":
        run("sprof-merge", packing, *inputs, "-o", "ours")
        run(*reference, packing, *inputs, "-o", "theirs")
        ours, theirs = Path("ours").read_bytes(), Path("theirs").read_bytes()
        assert without_metadata_order(ours) == without_metadata_order(theirs), seed
        assert seed % 4 or ours == theirs, seed
        assert_same(run(*reference, "--text", "ours"), want, seed)
