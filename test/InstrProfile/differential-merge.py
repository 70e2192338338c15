# Seeded random runs merge to llvm-profdata's bytes, text and messages.
# REQUIRES: ref-profdata
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profdata
import copy
import random
import sys
from pathlib import Path

from synthetic import iprof
from tools import assert_same, attempt, run

KINDS = [
    (0, ""),
    (0, "bitmaps"),
    (iprof.IR, ""),
    (iprof.IR | iprof.ENTRY_FIRST | iprof.LOOP_ENTRIES, "vtables"),
    (iprof.IR | iprof.CS, ""),
    (iprof.IR | iprof.TEMPORAL, ""),
    (iprof.IR | iprof.SINGLE_BYTE | iprof.TEMPORAL, ""),
    (iprof.SINGLE_BYTE, "bitmaps"),
]
reference = [sys.argv[1], "merge", "-j=1"]


def rebuilt(rng, program):
    """Another build, in which some functions have changed with or without their hash."""
    other = copy.deepcopy(program)
    other.build_id = rng.randbytes(rng.choice([8, 20]))
    other.functions += copy.deepcopy(rng.sample(other.functions, 2))
    rng.shuffle(other.functions)
    for function in rng.sample(other.functions, len(other.functions) // 3):
        change = rng.randrange(5)
        function.hash ^= rng.getrandbits(9) * (change < 2)
        function.counters += change == 2
        function.bitmap_bytes += change == 3 and function.bitmap_bytes > 0
        calls, *rest = function.sites
        function.sites = (calls + (change == 4 and calls > 0), *rest)
    return other


def write_input(rng, program, name):
    counts = program.run(rng)
    # In text, llvm-profdata gives a record without a bitmap that of the one before.
    has_bitmaps = any(function.bitmap_bytes for function in program.functions)
    form = rng.choice(["raw", "raw", "raw", "indexed", "raw" if has_bitmaps else "text"])
    target = rng.choice([(8, "<")] * 5 + [(4, "<"), (8, ">"), (4, ">")])
    writer = iprof.RawWriter(program, 10, *target, packs=rng.random() < 0.9)
    raw = writer.write(counts, rng.getrandbits(16) << 12)
    Path(name).write_bytes(program.text(counts).encode() if form == "text" else raw)
    if form == "indexed":
        run(*reference, name, "-o", name)


for seed in range(24):
    rng = random.Random(seed)
    flags, extras = KINDS[seed % len(KINDS)]
    programs = [iprof.random_program(rng, rng.choice([2, 40, 120]), flags, extras)]
    programs += [rebuilt(rng, programs[0])] * (seed % 3 > 0)
    inputs = []
    for number in range(rng.randint(1, 7)):
        write_input(rng, rng.choice(programs), str(number))
        # llvm-profdata forgets the weight of a value that is new to a site.
        weight = rng.choice([1, 1, 7]) if not number or not flags & iprof.IR else 1
        inputs.append(f"--weighted-input={weight},{number}")
    names = [function.name for function in programs[0].functions]
    Path("remap").write_text(f"{names[0]} {names[1]}\n{names[-1]} new\n")
    options = ["--sparse", "--function=e.*t", "--no-function=Li1", "-r=remap"]
    inputs += rng.sample([*options, "--temporal-profile-max-trace-length=5"], rng.randint(0, 2))

    forms = [["--text"], ["--for=22"]]
    if "vtables" in extras:
        forms.append(["--text", "--keep-vtable-symbols"])
    elif flags & iprof.IR and not flags & iprof.LOOP_ENTRIES:
        forms.append(["--write-prev-version"])
    for form in forms:
        ours = attempt("iprof-merge", *form, *inputs, "-o", "ours")
        form = [flag for flag in form if flag != "--for=22"]
        theirs = attempt(*reference, *form, *inputs, "-o", "theirs")
        assert ours.returncode == theirs.returncode == 0, (seed, ours, theirs)
        assert_same(ours.stderr, theirs.stderr, (seed, form))
        assert_same(Path("ours").read_bytes(), Path("theirs").read_bytes(), (seed, form))
