"""`summary` of JSON traces, beside Python's json.load of them alone."""

import gzip
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import gpu_json

from .job import Command, Job, Workshop

STEPS_PER_GIGABYTE, RANKS = 590, 8
LOAD = """
import gzip, json, os, sys
for path in sys.argv[1:]:
    trace = json.load((gzip.open if path.endswith(".gz") else open)(path))
os._exit(0)  # freeing the objects is no part of loading them
"""


def make_trace(steps: int, folder: Path) -> None:
    with (folder / "rank0.pt.trace.json").open("w") as file:
        file.writelines(gpu_json.pytorch(gpu_json.run(1, 0, steps), 0))


def make_ranks(steps: int, folder: Path) -> None:
    for rank in range(RANKS):
        with gzip.open(folder / f"rank{rank}.pt.trace.json.gz", "wt", compresslevel=6) as file:
            file.writelines(gpu_json.pytorch(gpu_json.run(1, rank, steps), rank))


def make_rocprofv3(steps: int, folder: Path) -> None:
    process = gpu_json.rocprofv3_process(list(gpu_json.run(1, 0, steps)), 0)
    (folder / "41000_results.json").write_text(gpu_json.rocprofv3(process))


def jobs(workshop: Workshop) -> Iterator[Job]:
    table = [
        ("pytorch summary", "pytorch", make_trace, STEPS_PER_GIGABYTE, 5),
        ("pytorch summary of 8 gzipped ranks", "pytorch-ranks", make_ranks, 40, 5),
        ("rocprofv3 json summary", "rocprofv3-json", make_rocprofv3, 400, 2),
    ]
    for name, key, make, steps, target in table:
        folder = workshop.cached(key, partial(make, steps * workshop.scale))
        inputs = sorted(folder.iterdir())
        ours: Command = [workshop.tools / "roc-csv", "summary", folder]
        yield Job(name, ours, [sys.executable, "-c", LOAD, *inputs], inputs, target, 200, None)
