# Each line has the count that the program itself kept. Without optimisation no line has two copies
# in one frame, so the counts are exact.
# REQUIRES: clang, gcc, lld, qemu, x86-64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %record-branches %clang %gcc %lld
import re
import sys
from collections import Counter

from seeded_programs import Build, Program
from tools import run

recorder, clang, gcc, lld = sys.argv[1:]
CASES = [
    (Build(clang, "-O0 -fdebug-info-for-profiling", has_library=True), []),
    (Build(clang, "-O0 -no-pie", has_exceptions=True), []),
    (Build(clang, f"-O0 --ld-path={lld}", is_aarch64=True), []),
    (Build(gcc, "-O0", has_library=True), []),
    (Build(gcc, "-O0 -gdwarf-4", has_exceptions=True), []),
    (Build(clang, "-O0 -gsplit-dwarf"), ["-g"]),
]


def line_counts(profile):
    """By function and offset: a line's largest count in each frame, summed over the frames."""
    frames, path = [], []
    for line in profile.splitlines():
        depth = len(line) - len(line.lstrip())
        if body := re.match(r" +(\d+)[.\d]*: (\d+)", line):
            counts = path[depth - 1][1]
            counts[int(body[1])] = max(counts[int(body[1])], int(body[2]))
        else:
            name = re.search(r"f\d+|$", line)[0]
            path[depth:] = [(name, Counter())]
            frames.append(path[-1])
    return Counter(
        {
            (name, offset): sum(other[offset] for same, other in frames if same == name)
            for name, counts in frames
            for offset in counts
        }
    )


for seed, (build, record_flags) in enumerate(CASES):
    program = Program(seed, build)
    truth = program.record(recorder, *record_flags)
    assert sum(map(bool, truth.values())) > 20, (seed, truth)
    for recording in f"--perfdata={program.data}", f"--perfscript={program.text}":
        command = "sprof-gen", recording, "--ignore-stack-samples", "--format=text", "-o", "-"
        found = Counter()
        for binary in program.binaries:
            found += line_counts(run(*command, f"--binary={binary}").decode())
        wrong = {place: (found[place], ran) for place, ran in truth.items() if found[place] != ran}
        assert not wrong, (seed, recording, wrong)
