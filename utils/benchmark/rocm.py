import csv
import math
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import rocm

from .job import Command, Job, Workshop

STATS = """
SET threads = 2;
SELECT name, count(*), sum(d) AS total, avg(d), 100 * sum(d) / sum(sum(d)) OVER (), min(d), max(d),
       coalesce(stddev_samp(d), 0)
FROM (SELECT {name} AS name, End_Timestamp - Start_Timestamp AS d FROM read_csv('{path}'))
GROUP BY name ORDER BY total DESC, name
"""


BUSY = """
SET threads = 2;
SELECT device, count(*), sum(e - s), max(e) - min(s) - sum(gap), max(e) - min(s),
       count(*) FILTER (gap > 0), max(gap)
FROM (SELECT Agent_Id AS device, Start_Timestamp AS s, End_Timestamp AS e,
             greatest(0, s - max(e) OVER (PARTITION BY device ORDER BY s
                                          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) AS gap
      FROM read_csv('{kernels}'))
GROUP BY device ORDER BY device
"""

# Of two middle values, the median is the upper one.
LAUNCHES = """
SET threads = 2;
SELECT name, count(*) AS kernels, count(*) - count(d), min(d), -quantile_disc(-d, 0.5), max(d)
FROM (SELECT Kernel_Name AS name, k.Start_Timestamp - a.End_Timestamp AS d
      FROM read_csv('{kernels}') k LEFT JOIN read_csv('{calls}') a USING (Correlation_Id))
GROUP BY name ORDER BY kernels DESC, name
"""


def make_inputs(scale: int, folder: Path) -> None:
    with (folder / "1_hip_api_trace.csv").open("w") as calls:
        with (folder / "1_kernel_trace.csv").open("w") as kernels:
            for call, launched in rocm.run(random.Random(1), 3_800_000 * scale):
                calls.write(call)
                kernels.write(launched)


def same_rows(ours: Path, theirs: Path) -> bool:
    tables = [list(csv.reader(path.read_text().splitlines()))[1:] for path in (ours, theirs)]
    return len(tables[0]) == len(tables[1]) and all(
        a == b or math.isclose(float(a), float(b), rel_tol=1e-13, abs_tol=0.006)
        for rows in zip(*tables)
        for a, b in zip(*rows)
    )


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.find("duckdb")
    folder = workshop.cached("rocm-run", partial(make_inputs, workshop.scale))
    kernels, calls = folder / "1_kernel_trace.csv", folder / "1_hip_api_trace.csv"
    paths = {"kernels": str(kernels).replace("'", "''"), "calls": str(calls).replace("'", "''")}
    table = [
        ("stats kernel", STATS.format(name="Kernel_Name", path=paths["kernels"]), [kernels], 5, 32),
        ("stats api", STATS.format(name="Function", path=paths["calls"]), [calls], 5, 32),
        ("busy", BUSY.format(**paths), [kernels], 2, 200),
        ("launches", LAUNCHES.format(**paths), [kernels, calls], 2, 200),
    ]
    for name, query, inputs, ratio, megabytes in table:
        ours: Command = [workshop.tools / "roc-csv", name.split()[0], "--format=csv", *inputs]
        theirs = [peer, "-csv", "-c", query]
        yield Job(f"rocm {name}", ours, theirs, inputs, ratio, megabytes, same_rows)
