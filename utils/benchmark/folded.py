"""Folded stacks to a flame graph."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic.stacks import function_name, sample_stacks

from .job import Job, MissingProgram, Workshop

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
FUNCTIONS = 20_000


def make_stacks(samples: int, folder: Path) -> None:
    """stackcollapse sorts its lines, and other writers do not."""
    rng = random.Random(1)
    names = [function_name(function) for function in range(FUNCTIONS)]
    counts: Counter[str] = Counter()
    for stack in sample_stacks(rng, FUNCTIONS, samples):
        counts[";".join(names[function] for function, _ in stack)] += rng.randint(1, 9)
    lines = [f"{stack} {count}\n" for stack, count in counts.items()]
    (folder / "unsorted.folded").write_text("".join(lines))
    (folder / "sorted.folded").write_text("".join(sorted(lines)))


def wide_boxes(picture: Path) -> list[tuple[str, int]]:
    """The two leave out narrow boxes by different rules."""
    titles = re.findall(r"<title>([^[<]*) \(([\d,]+) samples", picture.read_text())
    boxes = [(name, int(count.replace(",", ""))) for name, count in titles]
    total = max(count for _, count in boxes)
    return sorted(box for box in boxes if 1000 * box[1] > total)


def jobs(workshop: Workshop) -> Iterator[Job]:
    if not FLAMEGRAPH.exists():
        raise MissingProgram(FLAMEGRAPH.name)
    folder = workshop.cached("folded-200k-stacks", partial(make_stacks, 200_000 * workshop.scale))
    for order in "sorted", "unsorted":
        stacks = folder / f"{order}.folded"
        yield Job(
            f"folded to SVG, {order}",
            [workshop.tools / "prof-convert", "--format=svg", stacks],
            [workshop.find("perl"), FLAMEGRAPH, stacks],
            [stacks],
            target_ratio=20,
            target_megabytes=None,
            agree=lambda ours, theirs: wide_boxes(ours) == wide_boxes(theirs) != [],
        )
