"""Inputs of the size that test suites use, for which starting the program is most of the work."""

from collections.abc import Iterator
from pathlib import Path

from synthetic import xray_outputs

from .job import Command, Job, Workshop

ROOT = Path(__file__).resolve().parents[2]
REPEATS = 100


def same_events(ours: Path, theirs: Path) -> bool:
    return xray_outputs.agree("trace_event", ours, theirs)


def jobs(workshop: Workshop) -> Iterator[Job]:
    drop_ins = workshop.tools.parent / "libexec" / "profkit"
    log = ROOT / "test" / "Fixtures" / "trace-event-special-events.txt"
    convert: Command = ["convert", "-f", "trace_event", log]
    peer: Command = [workshop.llvm("llvm-xray"), *convert]
    for ours in [workshop.tools / "xray-convert", *convert[1:]], [drop_ins / "llvm-xray", *convert]:
        name = f"startup {Path(ours[0]).name}"
        yield Job(name, ours, peer, [log], None, None, same_events, repeats=REPEATS)

    profile = ROOT / "docs" / "examples" / "monday.prof"
    merge: Command = ["merge", "--sample", "--text", profile]
    peer = [workshop.llvm("llvm-profdata"), *merge]
    for ours in [workshop.tools / "sprof-merge", *merge[1:]], [drop_ins / "llvm-profdata", *merge]:
        name = f"startup {Path(ours[0]).name}"
        yield Job(name, ours, peer, [profile], None, None, repeats=REPEATS)
