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

MEMORY = """
SET threads = 2;
CREATE TABLE event AS FROM read_csv('{path}', types = {{'Address': 'VARCHAR'}});
SELECT device, count(*) FILTER (bytes > 0), sum(bytes) FILTER (bytes > 0), max(used),
       sum(sign(bytes)), sum(bytes), ''
FROM (SELECT a.Agent_Id AS device,
             a.Allocation_Size * if(e.Operation = a.Operation, 1, -1) AS bytes,
             sum(bytes) OVER (PARTITION BY device ORDER BY e.Start_Timestamp) AS used
      FROM event e JOIN event a ON a.Address = e.Address AND a.Operation LIKE '%_ALLOCATE')
GROUP BY device ORDER BY device
"""


def make_inputs(scale: int, folder: Path) -> None:
    with (folder / "1_hip_api_trace.csv").open("w") as calls:
        with (folder / "1_kernel_trace.csv").open("w") as kernels:
            for call, launched in rocm.run(random.Random(1), 3_800_000 * scale):
                calls.write(call)
                kernels.write(launched)


def make_allocations(scale: int, folder: Path) -> None:
    with (folder / "1_memory_allocation_trace.csv").open("w") as file:
        file.writelines(rocm.allocations(random.Random(1), 750_000 * scale))


def make_ranges(scale: int, open_ranges: int, folder: Path) -> None:
    rocm.write_files(folder, 1, rocm.overlapping_ranges(50_000 * scale, open_ranges))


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
        ("stats kernel", STATS.format(name="Kernel_Name", path=paths["kernels"]), [kernels], 8, 32),
        ("stats api", STATS.format(name="Function", path=paths["calls"]), [calls], 8, 32),
        ("busy", BUSY.format(**paths), [kernels], 5, 200),
        ("launches", LAUNCHES.format(**paths), [kernels, calls], 5, 200),
    ]
    for name, query, inputs, ratio, megabytes in table:
        ours: Command = [workshop.tools / "roc-csv", name.split()[0], "--format=csv", *inputs]
        theirs = [peer, "-csv", "-c", query]
        yield Job(f"rocm {name}", ours, theirs, inputs, ratio, megabytes, same_rows)

    [path] = workshop.cached("rocm-memory", partial(make_allocations, workshop.scale)).iterdir()
    ours = [workshop.tools / "roc-csv", "memory", "--format=csv", path]
    theirs = [peer, "-csv", "-c", MEMORY.format(path=str(path).replace("'", "''"))]
    yield Job("rocm memory", ours, theirs, [path], 2, 48, same_rows)

    # The peer is the same report on as many ranges that do not overlap.
    apart, overlapping = (
        workshop.cached(f"rocm-{count}-open-ranges", partial(make_ranges, workshop.scale, count))
        for count in (1, 250)
    )
    report, inputs = workshop.tools / "prof-report", sorted(overlapping.iterdir())
    yield Job(
        "rocm overlapping ranges", [report, overlapping], [report, apart], inputs, None, 200, None
    )
