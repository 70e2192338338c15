"""A small input of each family, made from the costs that a viewer must show for it."""

import csv
import json
from collections import Counter
from dataclasses import dataclass

import xray_logs
from synthetic import elf, gmon
from tools import run

TEMPLATE = "ns::pair<int, char const*>::get(long&) const"
ANONYMOUS = "(anonymous namespace)::step()"
MARKUP = '<b>&amp;"quoted"\\N{a|b}'
UNICODE = "naïve_λ"
SEPARATORS = "semi;colon\nnewline"
NUMBERED = "(1) stage 2"


@dataclass
class Profile:
    family: str
    arguments: list
    stacks: dict  # the self cost of each path, root first
    is_time: bool = True

    def convert(self, output_format, folder):
        output = folder / f"{self.family}.{output_format}"
        run("prof-convert", *self.arguments, "-f", output_format, "-o", output)
        return output

    @property
    def total(self):
        return sum(self.stacks.values())

    def add_up(self, keys_of_path):
        sums = Counter()
        for path, cost in self.stacks.items():
            sums.update(dict.fromkeys(keys_of_path(path), cost))
        return sums

    def functions(self):
        """The self and total cost of each name. Recursion adds nothing to a total."""
        selves = self.add_up(lambda path: path[-1:])
        return {name: (selves[name], total) for name, total in self.add_up(set).items()}

    def paths(self):
        """The total cost of each path."""
        return self.add_up(lambda path: [path[: end + 1] for end in range(len(path))])


def on_one_line(name):
    return name.replace("\n", "\\x0a")


def letters(name):
    """What is left of a name in a format that cannot hold every character."""
    return "".join(filter(str.isalnum, on_one_line(name)))


def write_map(path, names):
    """An XRay map that numbers the names from 1."""
    rows = [
        f"- {{ id: {number}, address: {number * 64}, function: {number * 64}, "
        "kind: function-enter, always-instrument: true, "
        f"function-name: {json.dumps(name, ensure_ascii=False)}, version: 2 }}\n"
        for number, name in enumerate(names, 1)
    ]
    path.write_text("---\n" + "".join(rows) + "...\n", encoding="utf-8")


def write_csv(path, columns, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
            [columns.split(), *rows]
        )


def write_rocm(folder, ranges, calls, kernels, copies=()):
    """The traces of process 7. Each row ends with a correlation id, a start and an end."""
    folder.mkdir()
    span = " Correlation_Id Start_Timestamp End_Timestamp"
    host = "Domain Process_Id Thread_Id Function"
    for name, columns, constants, rows in [
        ("marker_api", host, ["MARKER_CORE_RANGE_API", 7], ranges),
        ("hip_api", host, ["HIP_RUNTIME_API", 7], calls),
        ("kernel", "Kind Thread_Id Agent_Id Queue_Id Kernel_Name", ["KERNEL_DISPATCH"], kernels),
        (
            "memory_copy",
            "Kind Direction Source_Agent_Id Destination_Agent_Id",
            ["MEMORY_COPY"],
            copies,
        ),
    ]:
        if rows:
            write_csv(
                folder / f"7_{name}_trace.csv", columns + span, [[*constants, *r] for r in rows]
            )


def xray(folder):
    stacks = {
        ("main",): 110,
        ("main", TEMPLATE): 230,
        ("main", TEMPLATE, MARKUP): 370,
        ("main", ANONYMOUS): 50,
        ("main", ANONYMOUS, ANONYMOUS): 70,
        ("main", ANONYMOUS, ANONYMOUS, MARKUP): 130,
        ("main", SEPARATORS, NUMBERED): 410,
        ("worker", UNICODE): 590,
        ("worker", UNICODE, TEMPLATE): 30,
    }
    names = sorted({name for path in stacks for name in path})
    log, time = xray_logs.basic_header(3), 10**12
    for path, cost in stacks.items():
        thread = 1 if path[0] == "main" else 2
        for kind, order, duration in (0, path, cost), (1, path[::-1], 1000):
            for name in order:
                log += xray_logs.basic_record(kind, names.index(name) + 1, time, thread)
            time += duration
    (folder / "calls.xray").write_bytes(log)
    write_map(folder / "calls.yaml", names)
    return Profile("xray", [folder / "calls.xray", f"--exe={folder}/calls.yaml"], stacks)


def samples(folder):
    # A call that was not inlined has its samples in the callee's own entry.
    (folder / "samples.prof").write_text(
        f"main:700:1\n 1: 100 {UNICODE}:100\n 2: _ZN2ns3getIiEEvRl:600\n  1: 200\n  2: 30\n"
        f"  3: {MARKUP}:370\n   1: 370\n"
        f"{UNICODE}:190:100\n 1: 150\n 2: {MARKUP}:40\n  1: 40\n",
        encoding="utf-8",
    )
    get = "void ns::get<int>(long&)"
    stacks = {
        ("main",): 100,
        ("main", get): 230,
        ("main", get, MARKUP): 370,
        (UNICODE,): 150,
        (UNICODE, MARKUP): 40,
    }
    return Profile("samples", [folder / "samples.prof"], stacks, is_time=False)


def contexts(folder):
    (folder / "contexts.prof").write_text(
        "[main]:30:1\n 1: 30\n[main:2 @ walk]:500:4\n 1: 500\n"
        "[main:2 @ walk:3 @ walk]:70:2\n 1: 70\n[main:5 @ walk]:200:1\n 1: 200\n"
        "[walk]:90:1\n 1: 90\n"
    )
    stacks = {("main",): 30, ("main", "walk"): 700, ("main", "walk", "walk"): 70, ("walk",): 90}
    return Profile("contexts", [folder / "contexts.prof"], stacks, is_time=False)


def gprof(folder):
    names = ["main", "_ZN2ns3getIiEEvRl", "other", "leaf"]
    symbols = [elf.Symbol(name, 0x1000 + 64 * n, 64, elf.GLOBAL) for n, name in enumerate(names)]
    calls = [(0, 1, 1), (0, 2, 2), (1, 3, 3), (2, 3, 1)]
    arcs = [(0x1010 + 64 * caller, 0x1008 + 64 * callee, n) for caller, callee, n in calls]
    histogram = gmon.histogram(0x1000, 0x1100, 64, {2: 1, 18: 7, 34: 19, 50: 44})
    (folder / "program").write_bytes(elf.executable(symbols, 0x1000, 0x1100))
    (folder / "gmon.out").write_bytes(gmon.HEADER + histogram + gmon.arc_records(arcs))
    # A sample is 10 ms, and the leaf's are shared out by calls.
    get = "void ns::get<int>(long&)"
    hits = {
        ("main",): 1,
        ("main", get): 7,
        ("main", get, "leaf"): 33,
        ("main", "other"): 19,
        ("main", "other", "leaf"): 11,
    }
    stacks = {path: count * 10**7 for path, count in hits.items()}
    return Profile("gprof", [folder / "gmon.out", f"--exe={folder}/program"], stacks)


def rocm(folder):
    write_rocm(
        folder / "rocm",
        ranges=[(7, NUMBERED, 1, 100, 8000), (7, UNICODE, 2, 900, 1800)],
        calls=[
            (7, "hipGraphLaunch", 3, 1000, 1700),
            (8, "hipLaunchKernel", 4, 1400, 1500),
            (7, "hipLaunchKernel", 5, 7100, 7200),
        ],
        kernels=[
            (7, "Agent 2", 1, TEMPLATE, 3, 1600, 2610),
            (7, "Agent 2", 1, TEMPLATE, 3, 2400, 2930),
            (8, "Agent 3", 1, ANONYMOUS, 4, 2700, 3370),
            (7, "Agent 2", 2, TEMPLATE, 5, 8200, 9090),
        ],
    )
    stacks = {
        (NUMBERED, UNICODE, "hipGraphLaunch", TEMPLATE): 1010 + 530,
        # Thread 8 opens no range, so it is a helper of thread 7.
        (NUMBERED, UNICODE, "hipLaunchKernel", ANONYMOUS): 670,
        (NUMBERED, "hipLaunchKernel", TEMPLATE): 890,
    }
    return Profile("rocm", [folder / "rocm"], stacks)


def every_family(folder):
    return [make(folder) for make in (xray, samples, contexts, gprof, rocm)]


def assert_equal(shown, expected, context):
    assert shown == expected, f"{context}:\n   shown {shown}\nexpected {expected}"
