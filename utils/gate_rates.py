#!/usr/bin/env python3
"""Usage: utils/gate_rates.py [TRIALS]. Measures how often prof-check fails an unchanged program,
and one in which one function of ten does 20% more work. Needs clang-22 and a build in build/."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECK = Path(__file__).resolve().parents[1] / "build" / "bin" / "prof-check"
RUNS = [1, 3, 5, 10]
FUNCTIONS = 10
PROGRAM = "\n".join(
    [
        "#include <stdlib.h>",
        "volatile unsigned long seed = 1;",
        "#define WORK { unsigned long x = seed; while (steps--) x = x * x + 12345; seed = x; }",
        *(f"void f{n}(int steps) WORK" for n in range(FUNCTIONS)),
        "int main(int argc, char **argv) { for (int i = 0; i < 100; i++) { f0(atoi(argv[1]));",
        *(f"f{n}(20000);" for n in range(1, FUNCTIONS)),
        "} }",
    ]
)


def record(program: Path, steps: int, log: Path) -> Path:
    options = f"patch_premain=true xray_mode=xray-basic xray_logfile_base={log}."
    settings = {"XRAY_OPTIONS": options, "XRAY_BASIC_OPTIONS": "func_duration_threshold_us=0"}
    subprocess.run(
        [program, str(steps)], env={**os.environ, **settings}, check=True, capture_output=True
    )
    return next(log.parent.glob(f"{log.name}.*"))


def fails(program: Path, baseline: list[Path], runs: list[Path]) -> bool:
    command = [str(CHECK), f"--exe={program}", *(f"--baseline={log}" for log in baseline)]
    done = subprocess.run([*command, *runs], capture_output=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return done.returncode == 1


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    alarms, detections = dict.fromkeys(RUNS, 0), dict.fromkeys(RUNS, 0)
    with tempfile.TemporaryDirectory() as name:
        program = Path(name) / "program"
        flags = [
            "-O1",
            "-fno-inline",
            "-fxray-instrument",
            "-fxray-instruction-threshold=1",
            "-x",
            "c",
            "-",
        ]
        subprocess.run(["clang-22", *flags, "-o", program], input=PROGRAM.encode(), check=True)
        for trial in range(trials):
            sides: list[list[Path]] = [[], [], []]
            for run in range(max(RUNS)):
                for side, steps in enumerate([20000, 20000, 24000]):
                    sides[side].append(record(program, steps, Path(name) / f"{trial}-{side}-{run}"))
            for count in RUNS:
                alarms[count] += fails(program, sides[0][:count], sides[1][:count])
                detections[count] += fails(program, sides[0][:count], sides[2][:count])
    print(
        "| Runs on each side | Fails an unchanged program | Fails the slower one |\n|---|---|---|"
    )
    for count in RUNS:
        print(f"| {count} | {alarms[count]} of {trials} | {detections[count]} of {trials} |")


if __name__ == "__main__":
    main()
