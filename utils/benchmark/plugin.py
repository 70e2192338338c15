"""The ROCprofiler plugin under roc-csv replay. The time includes reading the trace."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from synthetic import rocm

from .job import Job, Workshop

RECORDS = 2_000_000


def marker_trace(rng: random.Random, records: int) -> Iterator[str]:
    """A range is two records."""
    yield rocm.header(rocm.API_COLUMNS)
    for row, name, start, end in rocm.spans(rng, [f"layer {n}" for n in range(50)], records // 2):
        yield f'"MARKER_CORE_API","{name}",41884,41884,{row},{start},{end}\n'


TRACES = {"kernel": rocm.kernel_trace, "api": rocm.api_trace, "roctx": marker_trace}


def make_inputs(folder: Path) -> None:
    for kind, make_rows in TRACES.items():
        with (folder / f"{kind}.csv").open("w") as file:
            file.writelines(make_rows(random.Random(1), RECORDS))


def jobs(workshop: Workshop) -> Iterator[Job]:
    tool = workshop.tools / "roc-csv"
    plugin = workshop.tools.parent / "lib" / "libprofkit_rocplugin.so"
    folder = workshop.cached("plugin", make_inputs)
    output = folder / "output"

    def remove_output() -> None:
        shutil.rmtree(output, ignore_errors=True)

    def same_stats(_: Path, of_trace: Path) -> bool:
        return subprocess.check_output([tool, "stats", "-f=csv", output]) == of_trace.read_bytes()

    for kind in TRACES:
        path = folder / f"{kind}.csv"
        yield Job(
            f"plugin {kind} records",
            [tool, "replay", f"--plugin={plugin}", path, "-o", output],
            [tool, "stats", "-f=csv", path],
            [path],
            None,
            None,
            same_stats,
            records=RECORDS,
            target_records_per_second=2e6,
            clean_up=remove_output,
        )
