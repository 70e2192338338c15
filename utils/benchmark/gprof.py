import random
from collections.abc import Iterator
from pathlib import Path

from synthetic.gmon import Arc, Program

from .job import Job, Workshop


def downward_calls(program: Program, count: int) -> list[Arc]:
    """Calls without recursion, many of them to a few helpers at the end."""
    rng, last = program.rng, len(program.functions) - 1
    arcs = []
    for _ in range(count):
        caller = rng.randrange(last)
        callee = last - int(rng.random() ** 3 * (last - caller))
        arcs.append(program.call(caller, callee, rng.randint(1, 1000)))
    return sorted(arcs)


def make_large(folder: Path) -> None:
    program = Program(random.Random(1), 50_000)
    (folder / "program").write_bytes(program.executable())
    (folder / "0.gmon").write_bytes(program.profile(downward_calls(program, 300_000), 100_000))


def make_cycle(folder: Path) -> None:
    rng, size = random.Random(2), 10_000
    program = Program(rng, size + 1)
    pairs = [(0, 1)] + [(n, n % size + 1) for n in range(1, size + 1)]
    pairs += [(rng.randint(1, size), rng.randint(1, size)) for _ in range(5 * size)]
    arcs = sorted(program.call(*pair, rng.randint(1, 1000)) for pair in pairs)
    (folder / "program").write_bytes(program.executable())
    (folder / "0.gmon").write_bytes(program.profile(arcs, 20_000))


def make_many(folder: Path) -> None:
    rng = random.Random(3)
    program = Program(rng, 5_000)
    arcs = downward_calls(program, 30_000)
    (folder / "program").write_bytes(program.executable())
    for number in range(500):
        seen = [arc for arc in arcs if rng.random() < 0.9]
        (folder / f"{number}.gmon").write_bytes(program.profile(seen, 2_000))


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.find("gprof")
    for name, make, target in [
        ("50k functions", make_large, 30),
        ("10k cycle", make_cycle, 30),
        ("500 files", make_many, 10),
    ]:
        folder = workshop.cached("gprof-" + name.replace(" ", "-"), make)
        inputs = [folder / "program", *sorted(folder.glob("*.gmon"))]
        ours = workshop.tools / "gprof-report"
        yield Job(
            f"gprof {name}", [ours, "-b", *inputs], [peer, "-b", *inputs], inputs, target, 128
        )
