"""Runs a job beside its peer."""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .job import Command, Job, Workshop

NOWHERE = Path(os.devnull)


class Failure(SystemExit):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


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
        return self.peer.wall / self.job.peer_share / self.ours.wall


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
            message = finished.stderr.decode(errors="replace")[:2000]
            raise Failure(f"{command[0]} failed: {message}", finished.returncode)
        return Cost(wall, children_cpu() - cpu, int(report.read()) * 1024 / 1e6)


def run_often(workshop: Workshop, command: Command, repeats: int) -> Cost:
    """Without GNU time in between, which takes as long to start as the command."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    words, walls = [str(word) for word in command], []
    environment: dict[str, str] = {}
    megabytes, cpu = run(workshop, command, NOWHERE).megabytes, children_cpu()
    for _ in range(repeats):
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(words[0], words, environment, file_actions=quiet), 0)
        walls.append(time.perf_counter() - start)
    return Cost(statistics.median(walls), (children_cpu() - cpu) / repeats, megabytes)


def time_once(workshop: Workshop, job: Job, command: Command) -> Cost:
    job.clean_up()
    if job.repeats:
        return run_often(workshop, command, job.repeats)
    return run(workshop, command, NOWHERE)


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
    agrees = None
    if job.agree:
        with tempfile.TemporaryDirectory(dir=workshop.data.parent) as folder:
            outputs = Path(folder, "ours"), Path(folder, "peer")
            job.clean_up()
            run(workshop, job.ours, outputs[0])
            run(workshop, job.peer, outputs[1])
            agrees = job.agree(*outputs)
    ours, peer = [], []
    for _ in range(rounds):
        peer.append(time_once(workshop, job, job.peer))
        ours += [time_once(workshop, job, job.ours) for _ in range(3)]
    job.clean_up()
    floor = min(read_inputs(job.inputs) for _ in range(3))
    return Result(job, typical(ours), typical(peer), floor, agrees)


def measure_growth(workshop: Workshop, usual: Job, large: Job, rounds: int) -> tuple[Cost, Cost]:
    read_inputs(large.inputs + usual.inputs)
    usual_costs, large_costs = [], []
    for _ in range(rounds):
        large_costs.append(time_once(workshop, large, large.ours))
        large.clean_up()
        usual_costs += [time_once(workshop, usual, usual.ours) for _ in range(3)]
    usual.clean_up()
    return typical(usual_costs), typical(large_costs)
