# Every kind of sample, cut at every length, gives an error or only what is true of the whole. It is
# taken without a word only where the rest is a valid file, and a loss is always reported.
# REQUIRES: clang, lld
# RUN: rm -rf %t && mkdir %t && cd %t && %python %S/Inputs/seeds.py %clang && %python %s %fuzz-cut
import csv
import gzip
import io
import re
import struct
import sys
from collections import Counter, namedtuple
from pathlib import Path

from tools import run

Outcome = namedtuple("Outcome", "status output messages")


def cut(command, data):
    stream, outcomes = io.BytesIO(run(sys.argv[1], command, stdin=data)), []
    while line := stream.readline():
        status, *sizes = map(int, line.split())
        outcomes.append(Outcome(status, *map(stream.read, sizes)))
    assert len(outcomes) == len(data) + 1 and outcomes[-1].status == 0, (command, outcomes[-1])
    return outcomes


def is_refusal(outcome):
    return outcome.status == 1 and re.search(rb"error: |Cannot extract", outcome.messages)


# What an output states, such that a part of the input states a part of it.
def lines(output):
    return set(output.splitlines())


def xray_records(output):
    """An argument is a record of its own in the log, so a call may lose it."""
    output = re.sub(rb"args: \[.*?\], |-arg\b", b"", output)
    return {line for line in lines(output) if b"tsc" in line}


def samples(output):
    """Each line with those that it is nested in. Metadata is 0 until its section has been read."""
    path, facts = [], set()
    for line in output.splitlines():
        path[len(line) - len(line.lstrip()) :] = [line]
        if not line.endswith(b"!CFGChecksum: 0"):
            facts.add(tuple(path))
    return facts


def counters(output):
    """Value counts may be lost on their own."""
    return set(re.findall(rb"^.*\n# Func Hash:\n(?:.*\n){4}(?:\d+\n)+", output, re.M))


def arcs(output):
    return set(re.findall(rb'^"arc",(?:"[^"]*",){2}\d+', output, re.M))


def self_costs(output):
    """One Counter is `<=` another if each of its counts is."""
    rows = csv.DictReader(output.decode().splitlines())
    return Counter({row["name"]: int(row["self"]) for row in rows})


def function_totals(output):
    return Counter({name: int(total) for name, total in re.findall(rb"(?m)^(\w+):(\d+)", output)})


def names(output):
    """For a trace, where a call whose callee is lost has more time of its own."""
    return set(self_costs(output))


# The lengths at which a format that has no length of its own is a valid shorter file.
def nowhere(data):
    return ()


def steps(first, size):
    return lambda data: range(first, len(data), size)


def fdr_buffer_ends(data):
    ends = [32]
    while ends[-1] < len(data):
        ends.append(ends[-1] + 16 + struct.unpack_from("<Q", data, ends[-1] + 1)[0])
    return ends


def fdr_v1_record_ends(data):
    """Buffers of 256 bytes: three records of preamble, a body, an end record and padding."""
    ends = [32]
    for start in range(32, len(data), 256):
        at = start + 48
        while data[at] != 3:
            ends.append(at)
            at += 16 + data[at + 1] if data[at] == 11 else 16 if data[at] & 1 else 8
        ends += [at, *range(at + 16, start + 257)]
    return ends


def gmon_record_ends(data):
    return [20, *range(20 + 41 + 64, len(data), 21)]


def gcc_trailer(data):
    """The sections after the functions hold no samples."""
    return range(data.index(struct.pack("<I", 0xAE000000)), len(data))


def binary_function_ends(data):
    """The two functions of monday.prof start with their head count and index among the names."""
    names = sorted([b"fill", b"is_sorted", b"main", b"merge", b"sort"])
    first = data.index(b"\0".join(names)) + sum(len(name) + 1 for name in names)
    return [first, data.index(bytes([1, names.index(b"main")]) + b"\xb6\2", first)]


def before_value_blocks(data):
    """A profile of continuous mode ends there."""
    return [Path("iprof-raw/7-continuous").stat().st_size]


def perf_record_ends(data):
    ends = [16]
    while ends[-1] < len(data):
        kind, size, payload = struct.unpack_from("<I2xHI", data + bytes(4), ends[-1])
        ends.append(ends[-1] + size + (payload if kind in (66, 71) else 0))
    return ends


def protobuf_field_ends(data):
    stream, ends = io.BytesIO(data), []

    def varint():
        byte = stream.read(1)[0]
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    while stream.tell() < len(data):
        key, value = varint(), varint()
        ends.append(stream.seek(value * (key % 8 == 2), io.SEEK_CUR))
    return ends


def near(pattern):
    """The end of each match, and the two lengths after it."""
    return lambda data: [m.end() + more for m in re.finditer(pattern, data) for more in range(3)]


def check(name, command, facts, valid_ends, data):
    valid_ends = {*valid_ends, len(data)}
    for flag in "", " --recover":
        outcomes = cut(command + flag, data)
        whole = facts(outcomes[-1].output)
        assert whole, name
        for size, outcome in enumerate(outcomes):
            context = (name, flag, size, outcome)
            if outcome.status:
                assert is_refusal(outcome), context
                continue
            is_reported = flag and re.search(rb"warning: .* cut short", outcome.messages)
            assert is_reported or size in valid_ends, context
            assert facts(outcome.output) <= whole, context


def check_text(name, command, facts):
    """A last line that is valid without its line end is taken as it is, so it may be wrong."""
    data = Path(name).read_bytes()
    for flag in "", " --recover":
        outcomes = cut(command + flag, data)
        whole = facts(outcomes[-1].output)
        for size, outcome in enumerate(outcomes):
            context = (name, flag, size, outcome)
            if outcome.status:
                assert is_refusal(outcome), context
                continue
            is_reported = b"cut short" in outcome.messages
            open_lines = not is_reported and data[size - 1 : size] != b"\n"
            assert len(facts(outcome.output) - whole) <= open_lines, context
        wide = cut(command + flag, data.decode().encode("utf-16"))
        for size, outcome in enumerate(wide[2:]):
            context = (name, flag, "UTF-16", size, outcome)
            if size % 2 == 0:
                assert outcome[:2] == outcomes[size // 2][:2], context
            elif not outcome.status:
                assert flag and b"cut short" in outcome.messages, context
                assert facts(outcome.output) <= whole, context
    check(name + ".gz", command, facts, (), gzip.compress(data))


XRAY, SPROF = "xray-convert -f=yaml {file}", "sprof-merge --text {file}"
IPROF = "iprof-show --text --all-functions {file}"
GPROF = "gprof-report --force --format=csv chain.elf {file}"
REPORT = "prof-report -f=csv {file}"
GENERATE = "sprof-gen --binary=sampled --format=text "
BINARY = [
    ("xray-basic/v3", XRAY, xray_records, steps(32, 32)),
    ("xray-basic/big-endian", XRAY, xray_records, steps(32, 32)),
    ("xray-fdr/v1", XRAY, xray_records, fdr_v1_record_ends),
    *[(f"xray-fdr/v{version}", XRAY, xray_records, fdr_buffer_ends) for version in range(2, 6)],
    ("xray-fdr/v5", "xray-fdr-dump {file}", lines, fdr_buffer_ends),
    (
        "xray-fdr/v5",
        "xray-fdr-dump --verify {file}",
        lambda text: {w for w in lines(text) if b"#" in w or b"Function" in w},
        fdr_buffer_ends,
    ),
    ("sprof-binary/binary", SPROF, samples, binary_function_ends),
    *[
        (f"sprof-binary/{form}", SPROF, samples, nowhere)
        for form in "extbinary contexts nested md5 split compressed".split()
    ],
    *[
        (f"sprof-binary/gcc-{form}", SPROF, samples, gcc_trailer)
        for form in "1 2 3 3-files 3-early".split()
    ],
    ("iprof-raw/modules", IPROF, counters, lambda data: [len(data) // 2]),
    ("iprof-raw/7", IPROF, counters, before_value_blocks),
    ("iprof-indexed/10", IPROF, counters, nowhere),
    ("gmon/chain.gmon", GPROF, arcs, gmon_record_ends),
    ("gmon/bsd", GPROF, arcs, steps(20 + 64, 24)),
    ("gmon/4.4bsd", GPROF, arcs, steps(40 + 64, 24)),
    *[(f"rocpd/{form}", "roc-csv export -", lines, nowhere) for form in ("v1", "3.rpd")],
    *[
        (name, REPORT, self_costs, nowhere)
        for name in ("perf/file", "perf/big-endian-32-bit-attr=80", "perf/zstd", "perf-unwind/file")
    ],
    ("perf/pipe", REPORT, self_costs, perf_record_ends),
    ("profgen-perf/timer", GENERATE + "{file}", function_totals, nowhere),
    *[
        (f"pprof/{name}", REPORT, self_costs, protobuf_field_ends)
        for name in ("go-cpu.pprof", "demo.xray", "traced.pprof")
    ],
    ("chrome/object.json", REPORT + " --clock=cpu", names, near(rb"\]}")),
    # Chrome's own tracer leaves the array open.
    ("chrome/array.json", REPORT, names, near(rb"(?m)}(?=,$)")),
    ("chain.elf", "gprof-report --format=csv {file} chain.gmon", lines, nowhere),
    ("object/armv7a-linux-gnu.o", "xray-extract -s {file}", lines, nowhere),
    ("object/arm64-apple-macos11.o", "xray-extract -s {file}", lines, nowhere),
    ("kernelo", "roc-csv samples --code-object={file} addresses.csv", lines, nowhere),
]
for name, command, facts, valid_ends in BINARY:
    data = Path(name).read_bytes()
    check(name, command, facts, valid_ends(data), data)
    check(name + ".gz", command, facts, (), gzip.compress(data))

check_text("xray-yaml/log", XRAY, xray_records)
check_text(
    "demo.map.yaml", "xray-extract -s {file}", lambda text: {w for w in lines(text) if b"id:" in w}
)
check_text("iprof-text/7", IPROF, counters)
check_text("monday.prof", SPROF, samples)
check_text("contexts.prof", SPROF, samples)
for name in "callgrind/parts", "callgrind/export", "folded/plain":
    check_text(name, REPORT, self_costs)
# A sample that has lost all its frames is still counted.
check_text(
    "perf-script/chains", REPORT, lambda text: self_costs(re.sub(rb'"\[unknown.*', b"", text))
)
check_text("profgen-script/timer", GENERATE + "--ps={file}", function_totals)
for name in "api", "kernels", "copies", "allocations":
    check_text(f"rocm-csv/{name}.csv", "roc-csv export {file}", lines)


def timed_events(output):
    """Calls complete their kernels, so only a kernel's first columns stand alone."""
    return {tuple(line.split(b",")[:5]) for line in output.splitlines()}


for name in "pytorch", "fused", "rocprofv3":
    data = Path(f"gpu-json/{name}.json").read_bytes().strip()
    # rocprofv3's counters stand in for kernels until the first of these is whole.
    flag = " --name=^[^k]" * (name == "rocprofv3")
    check(name, "roc-csv export {file}" + flag, timed_events, (), data)
