"""A large pprof file to a list of its functions."""

import csv
import gzip
import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic.pprof import cpu_profile

from .job import Job, Workshop


def make_profile(samples: int, folder: Path) -> None:
    profile = cpu_profile(random.Random(1), 20_000, samples)
    (folder / "cpu.pprof").write_bytes(gzip.compress(profile, 1))


def same_costs(ours: Path, theirs: Path) -> bool:
    """pprof leaves out the functions that cost least."""
    with ours.open() as table:
        costs = {(row["self"], row["total"], row["name"]) for row in csv.DictReader(table)}
    row = r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+%  (.*)"
    shown = set(re.findall(row, theirs.read_text(), re.MULTILINE))
    return bool(shown) and shown <= costs


def jobs(workshop: Workshop) -> Iterator[Job]:
    folder = workshop.cached("pprof-300k-stacks", partial(make_profile, 300_000 * workshop.scale))
    profile = folder / "cpu.pprof"
    yield Job(
        "pprof top",
        [workshop.tools / "prof-report", "--format=csv", profile],
        [workshop.find("pprof"), "-symbolize=none", "-top", "-unit=ns", profile],
        [profile],
        target_ratio=5,
        target_megabytes=None,
        agree=same_costs,
    )
