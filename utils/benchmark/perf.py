"""HotSpot's compiler at work: a large optimised C++ program with compressed debug information."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .job import Command, Job, Workshop

SOURCE = """import java.util.*;
import java.util.stream.*;
public class Words {
  public static void main(String[] arguments) {
    Stream<String> words = IntStream.range(0, 100000).mapToObj(i -> "w" + i % 977);
    System.out.println(words.collect(Collectors.toCollection(TreeSet::new)).size());
  }
}
"""
# -Xcomp compiles every method before it runs, which takes longer than this.
SECONDS = 25
JAVA_FLAGS = ["-XX:-UsePerfData", "-XX:+PreserveFramePointer", "-XX:+UseSerialGC", "-Xcomp"]
RECORDINGS = {
    "fp.data": ["-F", "20000", "-g", "-m", "1024"],
    "dwarf.data": ["-F", "1000", "--call-graph=dwarf", "-m", "4096"],
}
# With inlined frames the peer would take a quarter of an hour for all the samples.
PEER_PERCENT = 5


def record(perf: str, java: str, folder: Path) -> None:
    (folder / "Words.java").write_text(SOURCE)
    program = ["timeout", str(SECONDS), java, *JAVA_FLAGS, "Words.java"]
    for name, flags in RECORDINGS.items():
        command = [perf, "record", "-N", "-e", "cpu-clock", *flags, "-o", name, *program]
        subprocess.run(command, cwd=folder, check=False, capture_output=True)


def same_total_as_report(ours: Path, theirs: Path) -> bool:
    """Our heading rounds the total to hundredths of a second."""
    with ours.open() as our_file, theirs.open() as their_file:
        seconds = re.search(r": ([\d.]+) s\n", our_file.readline())
        count = re.search(r"Event count \(approx.\): (\d+)", their_file.read(1000))
    return bool(seconds and count and seconds[1] == f"{int(count[1]) / 1e9:.2f}")


def same_total_as_script(ours: Path, theirs: Path) -> bool:
    with ours.open("rb") as folded, theirs.open("rb") as script:
        periods = (int(line.split()[-2]) for line in script if line.endswith(b": \n"))
        return sum(int(line.rpartition(b" ")[2]) for line in folded) == sum(periods)


def jobs(workshop: Workshop) -> Iterator[Job]:
    perf = workshop.find("perf")
    make = partial(record, perf, workshop.find("java"))
    folder = replace(workshop, scale=1).cached("perf-hotspot", make)
    report: Command = [workshop.tools / "prof-report"]
    fold: Command = [workshop.tools / "prof-convert", "-f", "folded"]

    inputs = workshop.scale * [folder / "fp.data"]
    ours: Command = [*report, "--view=tree", *inputs]
    peer: Command = [perf, "report", "--stdio", "-i", inputs[0]]
    yield Job("perf call tree", ours, peer, inputs, 20, 512, same_total_as_report)
    ours = [*report, "--no-inline", *inputs]
    peer = [*peer, "--no-children", "-g", "none"]
    yield Job("perf flat, no inlining", ours, peer, inputs, 2, None, same_total_as_report)
    peer = [perf, "script", "--no-inline", "-i", inputs[0]]
    yield Job("perf folded", [*fold, *inputs], peer, inputs, 5, None, same_total_as_script)

    inputs = workshop.scale * [folder / "dwarf.data"]
    ours = [*fold, "--no-inline", *inputs]
    peer = [perf, "script", "--no-inline", "-i", inputs[0]]
    yield Job("perf DWARF, no inlining", ours, peer, inputs, 5, None, same_total_as_script)
    peer = [perf, "script", f"--time=50%-{50 + PEER_PERCENT}%", "-i", inputs[0]]
    name = f"perf DWARF, inlined (peer: {PEER_PERCENT}%)"
    yield Job(name, [*fold, *inputs], peer, inputs, 100, None, None, peer_share=PEER_PERCENT / 100)
