# Order, grouping, format, thread count and the order of lines never change a merge, and no chain
# of conversions changes a profile.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import random
from pathlib import Path

from synthetic.sprof import Program
from tools import run


def shuffle(program, frame):
    program.rng.shuffle(frame.lines)
    program.rng.shuffle(frame.inlinees)
    for _, inlinee in frame.inlinees:
        shuffle(program, inlinee)


for seed in range(12):
    rng = random.Random(seed)
    program = Program(rng, 60, contexts=seed % 2 == 1, probes=seed % 4 > 1)
    paths = [Path(f"{number}.prof") for number in range(6)]
    for path in paths:
        path.write_text(program.profile(0.6, 0.7))
        for frame in program.frames.values():
            shuffle(program, frame)
    want = run("sprof-merge", "-j", 1, *paths)

    assert run("sprof-merge", "-j", 4, *rng.sample(paths, 6)) == want, seed
    run("sprof-merge", *paths[:2], "--compress-all-sections", "-o", "left")
    run("sprof-merge", *paths[2:], "--text", "-o", "right")
    assert run("sprof-merge", "right", "left") == want, seed
    assert run("sprof-merge", "-", stdin=b"".join(p.read_bytes() for p in paths)) == want, seed
    assert run("sprof-merge", "--weighted-input=3,left") == run("sprof-merge", *3 * ["left"]), seed

    chain = [["--text"], ["--compress-all-sections"], ["--extbinary"]]
    chain += [["--split-layout"]] * (seed % 2 == 0) + [["--binary"]] * (seed % 4 == 0)
    data = want
    for flags in rng.choices(chain, k=5):
        data = run("sprof-merge", *flags, "-", stdin=data)
    assert run("sprof-merge", "-", stdin=data) == want, seed
