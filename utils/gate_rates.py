#!/usr/bin/env python3
"""Measures how often prof-check is right about three real programs, and prints a Markdown table.

Trials run side by side, so that every core is busy. docs/performance.md has the method.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from gate_truth.programs import PACKAGES, PROGRAMS, Program

ROOT = Path(__file__).resolve().parents[1]
OUTCOMES = ["ok", "inconclusive", "over", "over, culprit first"]


@dataclass
class Case:
    program: Program
    title: str
    flags: list[str]
    executable: Path
    rounds: int


def count_instructions(executable: Path, rounds: int) -> float:
    flags = ["--run", "-f=json", "--max=main:total=1e18"]
    done = subprocess.run(
        ["prof-check", *flags, "--", executable, str(rounds)], capture_output=True, check=True
    )
    return float(json.loads(done.stdout)[0]["value"])


def cpu_time(executable: Path, rounds: int) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([executable, str(rounds)], check=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def plant(link: Callable[[int], Path], slowdown: Callable[[Path], float], wanted: float) -> Path:
    """Finds the rate at which the whole is slower by the wanted part."""
    rate = 100000
    for _ in range(3):
        rate = round(rate * wanted / max(slowdown(link(rate)), wanted / 10))
    executable = link(rate)
    print(f"{executable}: {slowdown(executable):+.1%}", file=sys.stderr, flush=True)
    return executable


def prepare(program: Program, folder: Path) -> list[Case]:
    objects = {
        build: program.compile(folder / build, build == "planted")
        for build in ["old", "rebuilt", "planted"]
    }
    old, rebuilt = (program.link(objects[b], folder / b / "app") for b in ["old", "rebuilt"])
    counted, timed = program.counted_rounds, program.timed_rounds
    instructions = count_instructions(old, counted)
    more_work = plant(
        lambda rate: program.link(objects["planted"], folder / "counted" / "app", rate),
        lambda new: count_instructions(new, counted) / instructions - 1,
        0.1,
    )
    more_time = plant(
        lambda rate: program.link(objects["planted"], folder / "timed" / "app", rate),
        lambda new: sorted(cpu_time(new, timed) / cpu_time(old, timed) for _ in range(15))[7] - 1,
        0.3,
    )
    baseline = [f"--baseline={folder / 'baseline.pprof'}"]
    update = ["prof-check", "--run", "--update", *baseline, "--", str(old), str(counted)]
    subprocess.run(update, check=True, capture_output=True)
    against = ["--with=perf", f"--against={old}"]
    return [
        Case(program, "instructions, unchanged", baseline, rebuilt, counted),
        Case(program, "instructions, 10% more", baseline, more_work, counted),
        Case(program, "time, unchanged", against, rebuilt, timed),
        Case(program, "time, 30% more", against, more_time, timed),
    ]


def try_once(case: Case, trial: int) -> str:
    """Each trial has its own folder, copy of the program and size of environment."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(case.executable, folder)
        done = subprocess.run(
            ["prof-check", "--run", "-f=json", *case.flags, "--", "./app", str(case.rounds)],
            cwd=folder,
            env={**os.environ, "PADDING": "x" * (37 * trial)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    if done.returncode == 2:
        raise SystemExit(done.stderr.decode())
    first = json.loads(done.stdout)[0]
    outcome = str(first["status"])
    if outcome == "over" and re.search(case.program.culprit, first["name"]):
        outcome = "over, culprit first"
    fields = [case.program.name, case.title, outcome, first["runs"], first["name"][:60]]
    print(*fields, sep="; ", file=sys.stderr, flush=True)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50, help="of each case (default: 50)")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases whose title holds this")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    arguments = parser.parse_args()
    if not all(program.source.exists() for program in PROGRAMS):
        parser.error(f"install {', '.join(PACKAGES)}")
    os.environ["PATH"] = f"{arguments.build.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"
    workers = len(os.sched_getaffinity(0)) + 1
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(workers) as pool:
        cases = [
            case
            for program in PROGRAMS
            for case in prepare(program, Path(folder, program.copy_name))
            if arguments.only in case.title
        ]
        trials = [
            [pool.submit(try_once, case, n) for case in cases] for n in range(arguments.trials)
        ]
        print("| Program | Case |", " | ".join(OUTCOMES), "|")
        print("|---" * (2 + len(OUTCOMES)) + "|")
        for index, case in enumerate(cases):
            counts = Counter(row[index].result() for row in trials)
            cells = [case.program.name, case.title, *(str(counts[name]) for name in OUTCOMES)]
            print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
