"""The reports on a training run, beside the same questions put to DuckDB."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import rocm, training

from .job import Command, Job, Workshop

RANKS = 4
VIEWS = """
SET threads = 2;
CREATE VIEW kernel AS SELECT *, Thread_Id // 10 * 10 AS pid, Start_Timestamp AS s,
  End_Timestamp AS e FROM read_csv('{folder}/*_kernel_trace.csv');
"""
CALLS = """
CREATE VIEW call AS SELECT *, Process_Id AS pid, Start_Timestamp AS cs, End_Timestamp AS ce
  FROM read_csv('{folder}/*_hip_api_trace.csv');
"""
BEFORE = "ORDER BY s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
STEPS = f"""{CALLS}
SELECT pid AS process, name, duration_ns, count(*) AS kernels, sum(e - s) AS gpu_ns,
  sum(greatest(0, e - greatest(s, before))) AS busy_ns
FROM (SELECT pid, m.name, m.duration_ns, s, e,
    max(e) OVER (PARTITION BY pid, m.name {BEFORE}) AS before
  FROM (SELECT pid, cs, s, e FROM kernel JOIN call USING (pid, Correlation_Id))
  ASOF JOIN (SELECT Process_Id AS pid, Function AS name, Start_Timestamp AS cs,
    End_Timestamp - Start_Timestamp AS duration_ns
    FROM read_csv('{{folder}}/*_marker_api_trace.csv')) m USING (pid, cs))
GROUP BY ALL
"""
CASES = " ".join(
    f"WHEN starts_with(Kernel_Name, 'void ops::{family}') THEN '{category}'"
    for family, category in training.FAMILIES.items()
)
CATEGORIES = f"""
SELECT CASE {CASES} ELSE 'communication' END AS name, count(*) AS kernels, sum(e - s) AS total_ns
FROM kernel GROUP BY ALL
"""
SHAPES = """
SELECT Kernel_Name AS name, Grid_Size_X * Grid_Size_Y * Grid_Size_Z AS grid_size,
  Workgroup_Size_X * Workgroup_Size_Y * Workgroup_Size_Z AS workgroup_size, VGPR_Count AS vgprs,
  Accum_VGPR_Count AS accum_vgprs, SGPR_Count AS sgprs, LDS_Block_Size AS lds_bytes,
  Scratch_Size AS scratch_bytes, count(*) AS calls, sum(e - s) AS total_ns
FROM kernel GROUP BY ALL
"""
# The peer is spared finding which call the host was in.
IDLE = f"""{CALLS}
UNPIVOT (SELECT device, sum(least(greatest(ce, before), s) - before) AS host,
    sum(s - least(greatest(ce, before), s)) AS queued
  FROM (SELECT Agent_Id AS device, pid, Correlation_Id, s,
    max(e) OVER (PARTITION BY device {BEFORE}) AS before FROM kernel)
  JOIN call USING (pid, Correlation_Id) WHERE s > before GROUP BY device)
ON host, queued INTO NAME cause VALUE total_ns
"""
ARRIVALS = """
SELECT pid, count(*) FILTER (s = latest) AS last_arrivals, sum(latest - s) AS wait_ns
FROM (SELECT pid, s, max(s) OVER (PARTITION BY i) AS latest
  FROM (SELECT pid, s, row_number() OVER (PARTITION BY pid ORDER BY s) AS i
    FROM kernel WHERE starts_with(Kernel_Name, 'nccl')))
GROUP BY pid
"""


def make_inputs(steps: int, folder: Path) -> None:
    for rank in range(RANKS):
        rocm.write_files(folder, 41000 + 10 * rank, training.rank_lines(rank, steps))


def same_sums(ours: Path, theirs: Path) -> bool:
    """Whether the peer's last column is the sum of ours, over the rows that match its others."""
    (*keys, last), *rows = csv.reader(theirs.read_text().splitlines())
    sums: dict[tuple[str, ...], int] = {}
    for row in csv.DictReader(ours.read_text().splitlines()):
        key = tuple(row[name] for name in keys)
        sums[key] = sums.get(key, 0) + int(row[last])
    return sums == {tuple(row[:-1]): int(row[-1]) for row in rows}


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.find("duckdb")
    folder = workshop.cached("rocm-training", partial(make_inputs, 350 * workshop.scale))
    everything, kernels = sorted(folder.iterdir()), sorted(folder.glob("*_kernel_trace.csv"))
    table = [
        ("steps", STEPS, everything),
        ("categories", CATEGORIES, kernels),
        ("shapes", SHAPES, kernels),
        ("idle", IDLE, everything),
        ("ranks", ARRIVALS, kernels),
    ]
    for report, query, inputs in table:
        ours: Command = [workshop.tools / "roc-csv", report, "--format=csv", *inputs]
        sql = (VIEWS + query).format(folder=str(folder).replace("'", "''"))
        yield Job(f"rocm {report}", ours, [peer, "-csv", "-c", sql], inputs, 2, 200, same_sums)
