import csv
import math
import random
from collections.abc import Iterator
from pathlib import Path

from synthetic import rocm

from .job import Job, Workshop

STATS = """
SET threads = 2;
SELECT name, count(*), sum(d) AS total, avg(d), 100 * sum(d) / sum(sum(d)) OVER (), min(d), max(d),
       coalesce(stddev_samp(d), 0)
FROM (SELECT {name} AS name, End_Timestamp - Start_Timestamp AS d FROM read_csv('{path}'))
GROUP BY name ORDER BY total DESC, name
"""


def make_inputs(folder: Path) -> None:
    with (folder / "kernel.csv").open("w") as file:
        file.writelines(rocm.kernel_trace(random.Random(1), 1_300_000))
    with (folder / "api.csv").open("w") as file:
        file.writelines(rocm.api_trace(random.Random(2), 3_650_000))


def same_rows(ours: Path, theirs: Path) -> bool:
    tables = [list(csv.reader(path.read_text().splitlines()))[1:] for path in (ours, theirs)]
    return len(tables[0]) == len(tables[1]) and all(
        a == b or math.isclose(float(a), float(b), rel_tol=1e-13, abs_tol=0.006)
        for rows in zip(*tables)
        for a, b in zip(*rows)
    )


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.find("duckdb")
    folder = workshop.cached("rocm", make_inputs)
    for kind, name in [("kernel", "Kernel_Name"), ("api", "Function")]:
        path = folder / f"{kind}.csv"
        yield Job(
            f"rocm stats {kind}",
            [workshop.tools / "roc-csv", "stats", "--format=csv", path],
            [peer, "-csv", "-c", STATS.format(name=name, path=str(path).replace("'", "''"))],
            [path],
            3,
            32,
            same_rows,
        )
