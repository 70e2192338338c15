import random
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic.sprof import Program

from .job import Job, Workshop, same_bytes

PROFILES = 40
# Chosen for 230 MB of input and a 10 MB result, as text.
SHAPES = {"nested": (6700, False, 0.9), "context": (18000, True, 0.64)}


def make_inputs(profdata: str, shape: str, folder: Path) -> None:
    functions, has_contexts, functions_seen = SHAPES[shape]
    program = Program(random.Random(1), functions, contexts=has_contexts, probes=has_contexts)
    for number in range(PROFILES):
        text = folder / f"{number}.text"
        text.write_text(program.profile(functions_seen, 0.84))
        binary = text.with_suffix(".extbinary")
        subprocess.run([profdata, "merge", "--sample", text, "-o", binary], check=True)


def same_profile(profdata: str, ours: Path, theirs: Path) -> bool:
    """llvm-profdata writes function metadata in hash order, so bytes may differ."""
    as_text = [profdata, "merge", "--sample", "--text"]
    if ours.stat().st_size != theirs.stat().st_size:
        return False
    return same_bytes(ours, theirs) or (
        subprocess.check_output([*as_text, ours]) == subprocess.check_output([*as_text, theirs])
    )


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.llvm("llvm-profdata")
    for shape in SHAPES:
        folder = workshop.cached(f"sprof-{shape}", partial(make_inputs, peer, shape))
        for form in "text", "extbinary":
            inputs = sorted(folder.glob(f"*.{form}"))
            yield Job(
                f"sprof merge {shape} {form}",
                [workshop.tools / "sprof-merge", f"--{form}", *inputs],
                [peer, "merge", "--sample", f"--{form}", *inputs],
                inputs,
                10,
                100,
                partial(same_profile, peer),
            )
