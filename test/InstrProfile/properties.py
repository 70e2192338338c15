# The sum is the true one for raw files of every version and target, and it does not depend on the
# threads, on what the reader remembers of earlier runs, or on how the inputs are grouped.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import copy
import itertools
import random
from collections import Counter
from pathlib import Path

from synthetic import iprof
from tools import assert_same, run


def true_sum(program, runs, weights):
    total = {}
    for number, function in enumerate(program.functions):
        counters, bitmap = [0] * function.counters, 0
        sites = [[Counter() for _ in range(count)] for count in function.sites]
        for weight, counts in ((w, r[number]) for w, r in zip(weights, runs) if number in r):
            counters = [old + weight * new for old, new in zip(counters, counts.counters)]
            bitmap |= int.from_bytes(counts.bitmap, "little")
            for site, pairs in zip(itertools.chain(*sites), itertools.chain(*counts.sites)):
                site.update({value: weight * count for value, count in pairs})
        pairs = [[list(site.items()) for site in kind] for kind in sites]
        total[number] = iprof.Counts(
            counters, bitmap.to_bytes(function.bitmap_bytes, "little"), pairs
        )
    return total


def as_text(*inputs):
    return run("iprof-merge", "--text", "--keep-vtable-symbols", *inputs)


def write(name, data):
    Path(name).write_bytes(data)
    return name


def new_program(rng, version, size=50):
    extras = "bitmaps " * (version >= 9) + "vtables" * (version >= 10)
    program = iprof.random_program(rng, size, iprof.IR, extras)
    for number, function in enumerate(program.functions):
        function.name += f".{number}"
    return program


rng = random.Random(1)
for version, pointer, order in itertools.product([5, 7, 8, 9, 10, 11], [8, 4], "<>"):
    program = new_program(rng, version)
    writer = iprof.RawWriter(program, version, pointer, order)
    runs, weights = [program.run(rng) for _ in range(5)], [rng.choice([1, 3]) for _ in range(5)]
    files = [write(f"{n}", writer.write(r, rng.getrandbits(16) << 12)) for n, r in enumerate(runs)]
    inputs = [f"--weighted-input={weight},{name}" for weight, name in zip(weights, files)]
    # With an empty run, ties are ordered as in any sum.
    want = write("want", program.text(true_sum(program, runs, weights)).encode())
    assert_same(as_text(*inputs), as_text(want, write("idle", writer.write({}))), version)

    merge = ["iprof-merge", "--keep-vtable-symbols"]
    flat = run(*merge, *inputs, "-j1")
    rng.shuffle(inputs)
    assert run(*merge, *inputs, "-j4") == flat, version
    parts = [
        write(f"part{n}", run(*merge, *part)) for n, part in enumerate([inputs[:1], inputs[1:]])
    ]
    assert run(*merge, *parts) == flat, version

# Binaries of the same sizes are told apart, also far into a large file.
program = new_program(rng, 10, 3000)
variants = [program, *(copy.deepcopy(program) for _ in range(6))]
for number, variant in enumerate(variants[1:]):
    variant.functions[-1 - number].hash += 1
last, before = variants[1].functions[-1], variants[1].functions[-2]
last.name, before.name = before.name, last.name
counts = program.run(rng)
raw = [
    write(f"{n}.raw", iprof.RawWriter(p, packs=False).write(counts)) for n, p in enumerate(variants)
]
text = [write(f"{n}.text", p.text(counts).encode()) for n, p in enumerate(variants)]
assert_same(as_text(*raw, *raw, "-j3"), as_text(*text, *text), "variants")

# A function of another module keeps its address while the others move.
program = iprof.Program([iprof.Function(n, 1, 1, sites=(1, 0, 0)) for n in "abc"], iprof.IR)
writer = iprof.RawWriter(program)
counts = {0: iprof.Counts([1], sites=[[[(1, 5), (2, 7)]]])}
first, second = writer.write(counts, 0x10000), writer.write(counts, 0x20000)
assert second.count(writer.pack("P", 0x200C0)) == 2
second = second.replace(writer.pack("P", 0x200C0), writer.pack("P", 0x100C0))
assert b"\nc:14\nb:10\n" in as_text(write("first", first), write("second", second))

# Counts stop at their limit, also where a function is in a file several times.
program = iprof.Program([iprof.Function("f", 1, 1)] * 8)
write("large", iprof.RawWriter(program).write({n: iprof.Counts([1 << 56]) for n in range(8)}))
assert f"\n{31 << 59}\n".encode() in as_text(*["large"] * 31)
assert f"\n{2**64 - 3}\n".encode() in as_text(*["large"] * 33)
