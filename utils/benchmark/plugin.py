"""The ROCprofiler plugin, fed from memory and by roc-csv replay."""

import csv
import itertools
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from synthetic import rocm

from .job import Command, Job, Workshop

RECORDS, RECORDS_PER_BUFFER = 2_000_000, 5000
TARGET = 2e6
Agreement = Callable[[Path, Path], bool]


def marker_trace(rng: random.Random, records: int) -> Iterator[str]:
    """A range is two records."""
    yield rocm.header(rocm.API_COLUMNS)
    for row, name, start, end in rocm.spans(rng, [f"layer {n}" for n in range(50)], records // 2):
        yield f'"MARKER_CORE_API","{name}",41884,41884,{row},{start},{end}\n'


def api_trace(rng: random.Random, records: int) -> Iterator[str]:
    return (call for call, _ in rocm.run(rng, records))


def kernel_trace(rng: random.Random, records: int) -> Iterator[str]:
    lines = (line for _, rows in rocm.run(rng, 3 * records) for line in rows.splitlines(True))
    return itertools.islice(lines, 1 + records)


TRACES = {"kernel": kernel_trace, "api": api_trace, "roctx": marker_trace}


def dispatch_script(rng: random.Random, records: int) -> Iterator[str]:
    """For the tests' scripted host: one buffer of kernels, delivered again and again."""
    yield "initialize 9\n"
    names = [rocm.kernel_name(rng, number) for number in range(400)]
    for row, name, start, end in rocm.spans(rng, names, RECORDS_PER_BUFFER):
        yield f"dispatch {row} 0 {start} {end} {name}.kd\n"
    yield f"write-often {records // RECORDS_PER_BUFFER}\nfinalize\n"


def make_inputs(records: int, folder: Path) -> None:
    (folder / "script").write_text("".join(dispatch_script(random.Random(1), records)))
    for kind, make_rows in TRACES.items():
        with (folder / f"{kind}.csv").open("w") as file:
            file.writelines(make_rows(random.Random(1), records))


def jobs(workshop: Workshop) -> Iterator[Job]:
    tool = workshop.tools / "roc-csv"
    plugin = workshop.tools.parent / "lib" / "libprofkit_rocplugin.so"
    records = RECORDS * workshop.scale
    folder = workshop.cached("plugin", partial(make_inputs, records))
    output = folder / "output"

    def remove_output() -> None:
        shutil.rmtree(output, ignore_errors=True)

    def stats_of_output() -> str:
        return subprocess.check_output([tool, "stats", "-f=csv", output], text=True)

    def has_every_record(_ours: Path, _theirs: Path) -> bool:
        rows = csv.DictReader(stats_of_output().splitlines())
        return sum(int(row["Calls"]) for row in rows) == records

    def same_stats(_ours: Path, of_trace: Path) -> bool:
        return stats_of_output() == of_trace.read_text()

    def job(name: str, ours: Command, kind: str, target: float, agree: Agreement) -> Job:
        """The peer only reads a trace of as many records."""
        path = folder / f"{kind}.csv"
        peer: Command = [tool, "stats", "-f=csv", path]
        return Job(name, ours, peer, [path], None, None, agree, records, target, remove_output)

    host = workshop.tools.parent / "test" / "scripted-host"
    feed: Command = ["sh", "-c", 'OUTPUT_PATH="$1" exec "$2" "$3" < "$4"', "sh"]
    feed = [*feed, output, host, plugin, folder / "script"]
    yield job("plugin alone, kernels", feed, "kernel", TARGET, has_every_record)
    # These times include reading the trace, so the plugin's target is not theirs.
    for kind in TRACES:
        replay: Command = [
            tool,
            "replay",
            f"--plugin={plugin}",
            folder / f"{kind}.csv",
            "-o",
            output,
        ]
        yield job(f"plugin under replay, {kind}", replay, kind, 0, same_stats)
