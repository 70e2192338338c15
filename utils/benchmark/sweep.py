"""Times every job on every input at three sizes, to find the slow paths that no peer points to."""

import gzip
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from . import sweep_jobs
from .job import Command, MissingProgram, Workshop
from .measure import NOWHERE, Failure, run
from .sweep_inputs import INPUTS, Input
from .tables import heading, row

FAMILIES = list(dict.fromkeys(source.family for source in INPUTS))
COLUMNS = [
    *"Input|Job|CPU over read|CPU s|Input MB|Output MB|Peak MB|Small input, CPU ms".split("|"),
    *"Work grows by|Time grows by|Memory grows by|Finding".split("|"),
]
# Sizes, as multiples of the large input. The last is only made to confirm that memory grows.
SMALL, LARGE, TENFOLD, HUNDREDFOLD = 0.01, 1, 10, 100
CPU_LIMIT_SECONDS = 20
# Time may grow this much faster than work, as the data outgrows the caches.
CACHE_ALLOWANCE = 2
# Less time or memory than this is not judged.
NOISE_SECONDS, NOISE_MEGABYTES = 0.15, 4
# Spools and sorters take up to this much before they spill.
BUFFER_MEGABYTES = 64
# The stacks of the deepest traces are too many to spell out, and an export must refuse them.
FRAME_LIMIT_MESSAGE = "frames in all, and at most"


@dataclass
class Reading:
    cpu: float
    megabytes: float
    input_megabytes: float
    output_megabytes: float

    @property
    def work(self) -> float:
        return self.input_megabytes + self.output_megabytes


def files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def unpacked_size(path: Path) -> int:
    try:
        with gzip.open(path) as file:
            return file.seek(0, os.SEEK_END)
    except gzip.BadGzipFile:
        return path.stat().st_size


@dataclass
class Trial:
    workshop: Workshop
    source: Input
    job: str

    def folder(self, size: float) -> Path:
        source, count = self.source, int(size * self.source.count)
        name = f"{source.family}-{source.shape.replace(' ', '-')}-{count}"
        return self.workshop.cached(name, partial(source.make, self.workshop, count))

    def copies(self) -> int:
        return max(self.job.split().count("IN"), 1)

    def measure(self, size: float) -> Reading:
        folder = self.folder(size)
        limit = [self.workshop.find("prlimit"), f"--cpu={CPU_LIMIT_SECONDS}:", "--core=0"]
        command = sweep_jobs.command(self.workshop, self.job, folder)
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output")
            cost = run(self.workshop, [*limit, *command], output)
            written = unpacked_size(output)
        read = self.copies() * sum(map(unpacked_size, files(folder)))
        return Reading(cost.cpu, cost.megabytes, read / 1e6, written / 1e6)

    def read_time(self) -> float:
        """The CPU time of cat, which has to start too."""
        command: Command = ["cat", *self.copies() * files(self.folder(TENFOLD))]
        return min(run(self.workshop, command, NOWHERE).cpu for _ in range(2))

    def memory_follows_length(self, large: Reading, tenfold: Reading) -> bool:
        """Comparisons and the C API read as the other jobs do, and are spared the longest input."""
        step = tenfold.megabytes - large.megabytes
        is_spared = self.copies() > 1 or self.job.startswith("api-client")
        is_spared |= sweep_jobs.has_growing_result(self.source, self.job)
        if not self.source.is_trace or is_spared or step < NOISE_MEGABYTES:
            return False
        limit = max(BUFFER_MEGABYTES, tenfold.megabytes + 5 * step)
        return self.measure(HUNDREDFOLD).megabytes > limit

    def judge(self, small: Reading) -> tuple[float, list[str]]:
        """The distance from the time to read the input, and the cells that follow it."""
        large, tenfold = self.measure(LARGE), self.measure(TENFOLD)
        work_growth = max(tenfold.work / large.work, 1)
        allowed = max(NOISE_SECONDS, CACHE_ALLOWANCE * work_growth * large.cpu)
        if tenfold.cpu > allowed:
            tenfold.cpu = min(tenfold.cpu, self.measure(TENFOLD).cpu)
        findings = {
            "TIME OUTGROWS WORK": tenfold.cpu > allowed,
            "MEMORY FOLLOWS LENGTH": self.memory_follows_length(large, tenfold),
        }
        distance = tenfold.cpu / self.read_time()
        growths = work_growth, tenfold.cpu / large.cpu, tenfold.megabytes / large.megabytes
        return distance, [
            f"{distance:.0f}x",
            f"{tenfold.cpu:.2f}",
            f"{tenfold.input_megabytes:.1f}",
            f"{tenfold.output_megabytes:.1f}",
            f"{tenfold.megabytes:.0f}",
            f"{1000 * small.cpu:.0f}",
            *(f"{growth:.1f}x" for growth in growths),
            ", ".join(finding for finding, is_found in findings.items() if is_found),
        ]

    def outcome(self) -> tuple[float, list[str]] | None:
        """None if the tool refuses the small input, because the job does not apply to it."""
        small = None
        try:
            small = self.measure(SMALL)
            return self.judge(small)
        except Failure as failure:
            if not small and failure.status < 128:
                return None
            if self.source.shape == "deep" and FRAME_LIMIT_MESSAGE in str(failure):
                return 0, ["past the limit on frames", *(len(COLUMNS) - 3) * [""]]
            is_late = failure.status == 128 + signal.SIGXCPU
            finding = "TIMED OUT" if is_late else f"FAILED with status {failure.status}"
            return float("inf"), [*(len(COLUMNS) - 3) * [""], finding]


def trials(workshop: Workshop, family: str, only: str) -> Iterator[tuple[list[str], Trial]]:
    """Each comes with the names of its input and job."""
    for number, source in enumerate(item for item in INPUTS if item.family == family):
        for job in sweep_jobs.jobs(workshop, source, number == 0):
            names = [f"{family}, {source.shape}", sweep_jobs.title(job)]
            if only in " ".join(names):
                yield names, Trial(workshop, source, job)


def sweep(workshop: Workshop, families: list[str], only: str) -> bool:
    """Prints the table, and tells whether it has no finding. Rows go to stderr meanwhile."""
    workshop = replace(workshop, data=workshop.data / "sweep")
    rows, tried_jobs, is_complete = [], set(), True
    for family in families or FAMILIES:
        try:
            for names, trial in trials(workshop, family, only):
                tried_jobs.add(names[1])
                if outcome := trial.outcome():
                    rows.append((outcome[0], names + outcome[1]))
                    print(row(rows[-1][1]), file=sys.stderr)
        except MissingProgram as missing:
            print(f"{family} was not swept: {missing} is not on PATH", file=sys.stderr)
            is_complete = False
    print(f"{len(rows)} jobs, worst first. Figures are for ten times the large input.\n")
    print(heading(COLUMNS))
    for _, cells in sorted(rows, reverse=True):
        print(row(cells))
    # In a part of the sweep, a job may well apply to no input.
    for job in sorted(tried_jobs - {cells[1] for _, cells in rows}):
        print(f"every input was refused by: {job}", file=sys.stderr)
        is_complete &= bool(families or only)
    return is_complete and bool(rows) and not any(cells[-1] for _, cells in rows)
