import csv
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .job import Command, Job, Workshop

TOP = 20
SOURCE = """#include <vector>
int f(int n) { std::vector<int> v; for (int i = 0; i < n; i++) v.push_back(i); return v[n / 2]; }
"""


def record_compiler(valgrind: str, clang: str, folder: Path) -> None:
    """A real program with about 20,000 functions and large cycles."""
    (folder / "main.cpp").write_text(SOURCE)
    record = [valgrind, "--tool=callgrind", "--dump-instr=yes", "--callgrind-out-file=clang.out"]
    command = [*record, clang, "-O1", "-c", "main.cpp"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def same_total(ours: Path, theirs: Path) -> bool:
    """The rows differ, because the peer splits a function by file and by depth of recursion."""
    with ours.open(newline="") as file:
        first = next(csv.DictReader(file))
    total = re.search(r"([\d,]+) .*PROGRAM TOTALS", theirs.read_text())
    our_total = 100 * int(first["self"]) / float(first["share"])
    return total is not None and abs(our_total / int(total[1].replace(",", "")) - 1) < 1e-9


def jobs(workshop: Workshop) -> Iterator[Job]:
    record = partial(record_compiler, workshop.find("valgrind"), workshop.llvm("clang"))
    profile = replace(workshop, scale=1).cached("callgrind-clang", record) / "clang.out"
    inputs = workshop.scale * [profile]
    ours: Command = [workshop.tools / "prof-report", "--format=csv", f"--top={TOP}", *inputs]
    peer: Command = [workshop.find("callgrind_annotate"), "--auto=no", profile]
    yield Job("callgrind top list", ours, peer, inputs, 20, None, same_total)
