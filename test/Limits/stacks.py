# The limits on pprof profiles, folded stacks and callgrind's files, from both sides.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import pprof_files
from limits import MB, refused, works, write
from synthetic.pprof import field

FOLD = "prof-convert", "-f=folded"


def pprof(text="", types=1, more=b""):
    columns = "".join(f'sample_type {{ type: "event{n}" unit: "count" }}' for n in range(types))
    common = f"""{columns} function {{ id: 1 name: "f" }}
        location {{ id: 1 line {{ function_id: 1 }} }}
        sample {{ location_id: [1] value: [{"5 " * types}] }}"""
    return *FOLD, write("profile", pprof_files.encode(common + text), more)


def with_comments(count):
    notes = "".join(f'comment: "note {n}" ' for n in range(count))
    return pprof('comment: "# profkit profile 1" ' + notes)


def with_runs(count):
    return pprof(f'comment: "# profkit profile 1" comment: "Runs: {count}"')


def with_inlining(depth):
    """A stack of depth * depth frames."""
    lines = "line { function_id: 1 }" * depth
    return pprof(
        f"location {{ id: 9 {lines} }} sample {{ location_id: [{'9 ' * depth}] value: [1] }}"
    )


assert works(*pprof(types=1000)) == b"f 5\n"
refused("more than 1000 events", *pprof(types=1001))
assert works(*pprof(more=field(6, b"a" * 64 * MB))) == b"f 5\n"
refused("a field is larger than 64 MB", *pprof(more=field(6, b"a" * (64 * MB + 1))))
works(*with_comments(1000))
refused("more than 1000 comments", *with_comments(1001))
works(*with_runs(1000))
refused("more than 1000 runs", *with_runs(1001))
assert works(*with_inlining(1100)).count(b";") == 1100 * 1100 - 1
refused("more than 64 frames for each byte", *with_inlining(1300))


def folded(*parts):
    return *FOLD, write("folded", *parts)


assert works(*folded(b"a;b %d\n" % (2**64 - 1))) == b"a;b %d\n" % (2**64 - 1)
refused("64 bits", *folded(b"a;b %d\n" % 2**63, b"a;b %d\n" % 2**63))
works(*folded(b"a;b %d.5\n" % (2**64 // 10**6 - 1)))
refused("64 bits", *folded(b"a;b %d.5\n" % (2**64 // 10**6 + 1)))
assert works(*folded(b"a;b 1\n", b"a;" * MB, b"b 2\n")).count(b";") == MB + 1
refused("line is longer than 16 MB", *folded(b"a;b 1\n", b"a" * 17 * MB, b"b 2\n"))


def call_graph(layers, width):
    """Every function calls all those of the next layer."""
    text = ["events: Ir\n"]
    for layer in range(layers):
        for place in range(width):
            text.append(f"fn=f{layer}_{place}\n0 {width * 10**12}\n")
            for callee in range(width * (layer + 1 < layers)):
                cost = (layers - layer - 1) * 10**12
                text.append(f"cfn=f{layer + 1}_{callee}\ncalls=1 0\n0 {cost}\n")
    return write("callgrind.out", "".join(text).encode())


# A chain of n functions has stacks of n * (n + 1) / 2 frames in all.
refused("at most 2000000000 are written", *FOLD, call_graph(63_246, 1))
works("prof-convert", "-f=svg", "callgrind.out")

# These 160 functions allow 4**40 stacks. Those that are estimated add up to the whole.
stacks = works(*FOLD, call_graph(40, 4)).splitlines()
assert sum(int(stack.split()[-1]) for stack in stacks) == 160 * 4 * 10**12
