"""Runs a job beside its peer."""

import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .job import Command, Job, Workshop


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


@dataclass
class Result:
    job: Job
    ours: Cost
    peer: Cost
    floor: float
    agrees: bool | None

    @property
    def ratio(self) -> float:
        return self.peer.wall / self.ours.wall


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(workshop: Workshop, command: Command, output: Path) -> Cost:
    # A child of Python would count Python's memory as its own; GNU time's is small.
    with tempfile.NamedTemporaryFile("r") as report, output.open("wb") as sink:
        timed: Command = [workshop.find("time"), "-f", "%M", "-o", report.name, *command]
        cpu, start = children_cpu(), time.perf_counter()
        finished = subprocess.run(timed, stdout=sink, stderr=subprocess.PIPE, check=False)
        wall = time.perf_counter() - start
        if finished.returncode:
            raise SystemExit(f"{command[0]} failed: {finished.stderr.decode()[:2000]}")
        return Cost(wall, children_cpu() - cpu, int(report.read()) * 1024 / 1e6)


def read_inputs(paths: list[Path]) -> float:
    window = bytearray(1 << 17)
    start = time.perf_counter()
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(window):
                pass
    return time.perf_counter() - start


def typical(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.wall for cost in costs),
        statistics.median(cost.cpu for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def measure(workshop: Workshop, job: Job, rounds: int) -> Result:
    def run_ours(output: Path) -> Cost:
        job.clean_up()
        return run(workshop, job.ours, output)

    agrees = None
    if job.agree:
        with tempfile.TemporaryDirectory(dir=workshop.data) as folder:
            outputs = Path(folder, "ours"), Path(folder, "peer")
            run_ours(outputs[0])
            run(workshop, job.peer, outputs[1])
            agrees = job.agree(*outputs)
    ours, peer, nowhere = [], [], Path("/dev/null")
    for _ in range(rounds):
        peer.append(run(workshop, job.peer, nowhere))
        ours += [run_ours(nowhere) for _ in range(3)]
    job.clean_up()
    floor = min(read_inputs(job.inputs) for _ in range(3))
    return Result(job, typical(ours), typical(peer), floor, agrees)
