import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from synthetic.gmon import Arc, Program

from .job import Command, Job, Workshop


def downward_calls(program: Program, count: int) -> list[Arc]:
    """Calls without recursion, many of them to a few helpers at the end."""
    rng, last = program.rng, len(program.functions) - 1
    arcs = []
    for _ in range(count):
        caller = rng.randrange(last)
        callee = last - int(rng.random() ** 3 * (last - caller))
        arcs.append(program.call(caller, callee, rng.randint(1, 1000)))
    return sorted(arcs)


def make_large(functions: int, folder: Path) -> None:
    program = Program(random.Random(1), functions)
    arcs = downward_calls(program, 6 * functions)
    (folder / "program").write_bytes(program.executable())
    (folder / "0.gmon").write_bytes(program.profile(arcs, 2 * functions))


def make_cycle(size: int, folder: Path) -> None:
    rng = random.Random(2)
    program = Program(rng, size + 1)
    pairs = [(0, 1)] + [(n, n % size + 1) for n in range(1, size + 1)]
    pairs += [(rng.randint(1, size), rng.randint(1, size)) for _ in range(5 * size)]
    arcs = sorted(program.call(*pair, rng.randint(1, 1000)) for pair in pairs)
    (folder / "program").write_bytes(program.executable())
    (folder / "0.gmon").write_bytes(program.profile(arcs, 2 * size))


def make_chain(functions: int, folder: Path) -> None:
    rng = random.Random(4)
    program = Program(rng, functions)
    arcs = [program.call(n, n + 1, rng.randint(1, 1000)) for n in range(functions - 1)]
    (folder / "program").write_bytes(program.executable())
    (folder / "0.gmon").write_bytes(program.profile(arcs, 2 * functions))


def make_many(folder: Path) -> None:
    rng = random.Random(3)
    program = Program(rng, 5_000)
    arcs = downward_calls(program, 30_000)
    (folder / "program").write_bytes(program.executable())
    for number in range(500):
        seen = [arc for arc in arcs if rng.random() < 0.9]
        (folder / f"{number}.gmon").write_bytes(program.profile(seen, 2_000))


def record_real_program(folder: Path) -> None:
    """profkit's own prof-report. Optimised, it makes gprof stop with "somebody miscounted"."""
    root = Path(__file__).resolve().parents[2]
    options = [f"-DCMAKE_{language}_FLAGS=-O0 -g -pg" for language in ("C", "CXX")]
    options += ["-DCMAKE_EXE_LINKER_FLAGS=-pg", "-DCMAKE_BUILD_TYPE=None"]
    build, profile = folder / "build", root / "docs" / "examples" / "monday.prof"
    commands: list[Command] = [
        ["cmake", "-S", root, "-B", build, *options],
        ["cmake", "--build", build, "-j2", "--target", "prof-report"],
        [build / "bin" / "prof-report", *5000 * [profile.name]],
    ]
    (folder / profile.name).write_bytes(profile.read_bytes())
    for command in commands:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (build / "bin" / "prof-report").rename(folder / "program")


def same_calls(ours: Path, theirs: Path) -> bool:
    """Times differ where gprof misplaces samples."""
    row = re.compile(rb"^(?: +[\d.]+){3} +(\d+) +[\d.]+ +[\d.]+ .* @ (\w+)\)$", re.MULTILINE)
    calls = [sorted(row.findall(path.read_bytes())) for path in (ours, theirs)]
    return calls[0] == calls[1] != []


def jobs(workshop: Workshop) -> Iterator[Job]:
    ours, peer, scale = workshop.tools / "gprof-report", workshop.find("gprof"), workshop.scale
    unscaled = replace(workshop, scale=1)
    large = workshop.cached("gprof-50k-functions", partial(make_large, 50_000 * scale))
    cycle = workshop.cached("gprof-10k-cycle", partial(make_cycle, 10_000 * scale))
    table = [
        ("50k functions", large, 1, 80),
        ("10k cycle", cycle, 1, 30),
        ("500 files", unscaled.cached("gprof-500-files", make_many), scale, 10),
    ]
    for name, folder, times, target in table:
        inputs = [folder / "program", *times * sorted(folder.glob("*.gmon"))]
        yield Job(
            f"gprof {name}", [ours, "-b", *inputs], [peer, "-b", *inputs], inputs, target, 128
        )

    chain = workshop.cached("gprof-500k-chain", partial(make_chain, 500_000 * scale))
    inputs = [chain / "program", chain / "0.gmon"]
    report: Command = [workshop.tools / "prof-report", "--exe", *inputs]
    name = "gprof prof-report, 500k chain (peer: gprof-report)"
    yield Job(name, report, [ours, "-b", *inputs], inputs, 1 / 2, None, None)

    folder = unscaled.cached("gprof-real", record_real_program)
    inputs = [folder / "program", folder / "gmon.out"]
    arguments: Command = ["-bl", *inputs]
    yield Job("gprof by line", [ours, *arguments], [peer, *arguments], inputs, 10, None, same_calls)
