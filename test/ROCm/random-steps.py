# On random traces of several ranks, steps, --skip-steps, categories, idle, gaps, ranks, busy and
# shapes agree with plain SQL. Times are small, so that SQL can judge every nanosecond by itself.
# RUN: rm -rf %t && %python %s %t
import csv
import json
import random
import sqlite3
import sys
from pathlib import Path

from synthetic import rocm
from tools import run

CATEGORIES = {"Cijk_A": "gemm", "attn_fwd": "attention", "rms_norm": "normalization", "k": "other"}
KERNEL_COLUMNS = (
    "Kind Agent_Id Thread_Id Kernel_Name Correlation_Id Start_Timestamp End_Timestamp "
    "Grid_Size_X Workgroup_Size_X VGPR_Count"
)
COPY_COLUMNS = (
    "Kind Direction Source_Agent_Id Destination_Agent_Id Correlation_Id Start_Timestamp "
    "End_Timestamp"
)
SCHEMA = """
CREATE TABLE kernel (device, pid, name, id, start, stop, grid, workgroup, vgprs, category);
CREATE TABLE call (name, pid, tid, id, start, stop);
CREATE TABLE step (name, pid, tid, id, start, stop);
CREATE TABLE copy (device, id, start, stop);
CREATE TABLE tick (t PRIMARY KEY);
CREATE INDEX by_start ON kernel (device, start);
CREATE VIEW launch AS SELECT k.*, c.tid, c.start AS called, c.stop AS returned
  FROM kernel k LEFT JOIN call c USING (pid, id);
CREATE VIEW in_step AS SELECT s.name AS step, l.* FROM launch l
  JOIN step s ON s.pid = l.pid AND s.start <= called AND called < s.stop;
CREATE VIEW running AS SELECT * FROM kernel CROSS JOIN tick ON start <= t AND t < stop;
CREATE VIEW idle AS SELECT device, t,
  (SELECT min(start) FROM kernel k WHERE k.device = i.device AND start > t) AS next
  FROM (SELECT device, t
    FROM (SELECT device, min(start) AS a, max(stop) AS b FROM kernel GROUP BY 1)
    JOIN tick ON a <= t AND t < b EXCEPT SELECT device, t FROM running) i;
CREATE VIEW collective AS SELECT *, row_number() OVER (PARTITION BY pid ORDER BY start) AS i
  FROM kernel WHERE category = 'communication';
"""
QUERIES = {
    (
        "steps",
        "process name duration_ns kernels gpu_ns busy_ns",
    ): """
        SELECT CAST(s.pid AS TEXT), s.name, s.stop - s.start, coalesce(n, 0), coalesce(gpu, 0),
          coalesce(busy, 0) FROM step s
        LEFT JOIN (SELECT pid, step AS name, count(*) AS n, sum(stop - start) AS gpu
          FROM in_step GROUP BY 1, 2) USING (pid, name)
        LEFT JOIN (SELECT pid, step AS name, count(DISTINCT t) AS busy
          FROM in_step CROSS JOIN tick ON start <= t AND t < stop
          GROUP BY 1, 2) USING (pid, name)""",
    (
        "stats --kind=kernel --skip-steps=2",
        "name calls total_ns",
    ): """
        SELECT l.name, count(*), sum(l.stop - l.start) FROM launch l
        JOIN step s ON s.pid = l.pid AND s.name = 'ProfilerStep#1'
        WHERE coalesce(called, l.start) >= s.stop GROUP BY 1""",
    (
        "categories",
        "name kernels total_ns",
    ): """
        SELECT category, count(*), sum(stop - start) FROM kernel GROUP BY 1""",
    (
        "shapes",
        "name grid_size workgroup_size vgprs calls total_ns min_ns max_ns",
    ): """
        SELECT name, grid, workgroup, vgprs, count(*), sum(stop - start), min(stop - start),
          max(stop - start) FROM kernel GROUP BY 1, 2, 3, 4""",
    (
        "idle",
        "device cause call total_ns",
    ): """
        SELECT device, cause, CASE WHEN cause = 'host' THEN (SELECT name FROM call c
          WHERE c.tid = x.tid AND c.start <= t AND t < c.stop ORDER BY c.start LIMIT 1) END,
          count(*)
        FROM (SELECT i.device, t, tid, CASE
          WHEN EXISTS (SELECT 1 FROM copy c
            WHERE c.device = i.device AND c.start <= t AND t < c.stop)
          THEN 'copy' WHEN returned IS NULL THEN 'unknown'
          WHEN t < returned THEN 'host' ELSE 'queued' END AS cause
          FROM idle i JOIN launch l ON l.device = i.device AND l.start = next) x
        GROUP BY 1, 2, 3""",
    (
        "gaps --top=0",
        "device end_ns duration_ns host_call_ns",
    ): """
        SELECT device, b, b - a, (SELECT max(d) FROM (SELECT sum(min(b, stop) - max(a, start)) AS d
          FROM call WHERE call.pid = g.pid AND start < b AND stop > a GROUP BY name, tid)
          WHERE 2 * d > b - a)
        FROM (SELECT i.device, pid, min(t) AS a, next AS b FROM idle i
          JOIN kernel k ON k.device = i.device AND k.start = next GROUP BY 1, 4) g""",
    (
        "busy",
        "device exposed_communication_ns",
    ): """
        SELECT device, sum(is_exposed) FROM (SELECT device, min(category = 'communication')
          AS is_exposed FROM running GROUP BY device, t) GROUP BY 1""",
    (
        "ranks",
        "pid last_arrivals wait_ns",
    ): """
        SELECT pid, sum(start = last), sum(last - start)
        FROM (SELECT *, max(start) OVER (PARTITION BY i) AS last FROM collective) GROUP BY 1""",
}
BEGIN, END = 1000, 5000


def write(path, columns, rows):
    with path.open("w") as file:
        file.write(rocm.header(columns))
        csv.writer(file, lineterminator="\n").writerows(rows)


def make_calls(rng, pid):
    """On each thread, calls follow one another, and some have an inner one."""
    calls = []
    for thread in pid, pid + 100:
        edges = sorted(rng.sample(range(BEGIN, END), 80))
        for start, stop in zip(edges[::2], edges[1::2]):
            calls.append((f"hip{rng.randrange(4)}", pid, thread, len(calls) + 1, start, stop))
            if stop - start > 2 and rng.random() < 0.2:
                calls.append(("hipInner", pid, thread, len(calls) + 1, start + 1, stop - 1))
    return calls


def make_rank(rng, database, folder, pid, place):
    calls, devices = make_calls(rng, pid), [f"Agent {2 * place + n}" for n in (2, 3)]
    edges = sorted(rng.sample(range(BEGIN, END), 10))
    steps = [(f"ProfilerStep#{n}", pid, pid, 900 + n, *edges[2 * n : 2 * n + 2]) for n in range(5)]
    # No two kernels start together: those of collectives start at even times, and differ by rank.
    work = [
        (rng.choice(list(CATEGORIES)), start, start + rng.randint(1, 90))
        for start in rng.sample(range(BEGIN + 1, END, 2), 60)
    ]
    for meeting in range(BEGIN + 200, END, 500):
        start = meeting - 10 * rng.randint(1, 9) - 2 * place
        work.append(("ncclDevKernel", start, meeting + rng.randrange(9)))
    kernels = [
        (rng.choice(devices), pid, name, rng.randint(1, 110), start, stop)
        + (rng.choice([512, 1024]), rng.choice([64, 256]), len(name))
        + (CATEGORIES.get(name, "communication"),)
        for name, start, stop in work
    ]
    copies = [
        (rng.choice(devices), 500 + n, start, start + rng.randint(1, 120))
        for n, start in enumerate(rng.sample(range(BEGIN, END), 15))
    ]
    for table, rows in [("call", calls), ("step", steps), ("kernel", kernels), ("copy", copies)]:
        database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    files = [
        ("kernel", KERNEL_COLUMNS, [("KERNEL_DISPATCH", *row[:-1]) for row in kernels]),
        ("hip_api", rocm.API_COLUMNS, [("HIP_RUNTIME_API", *row) for row in calls]),
        ("marker_api", rocm.API_COLUMNS, [("MARKER_API", *row) for row in steps]),
        (
            "memory_copy",
            COPY_COLUMNS,
            [("MEMORY_COPY", "MEMORY_COPY_HOST_TO_DEVICE", "Agent 0", *row) for row in copies],
        ),
    ]
    for kind, columns, rows in files:
        write(folder / f"{pid}_{kind}_trace.csv", columns, rows)


def report(words, folder):
    return json.loads(run("roc-csv", *words.split(), "--format=json", folder))


for seed in range(4):
    rng, database = random.Random(seed), sqlite3.connect(":memory:")
    folder = Path(sys.argv[1]) / str(seed)
    folder.mkdir(parents=True)
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO tick VALUES (?)", [(t,) for t in range(BEGIN, END + 200)])
    for place in range(2 + seed % 2):
        make_rank(rng, database, folder, 10 + place, place)
    for (words, keys), query in QUERIES.items():
        rows = {tuple(row[key] for key in keys.split()) for row in report(words, folder)}
        expected = set(database.execute(query))
        assert rows and rows == expected, (seed, words, rows - expected, expected - rows)

    causes = report("idle", folder)
    for device in report("busy", folder):
        idle = sum(row["total_ns"] for row in causes if row["device"] == device["device"])
        assert idle == device["span_ns"] - device["busy_ns"], (seed, device)
    for row in report("summary", folder):
        if row["section"] == "idle":
            assert row["total_ns"] == sum(
                c["total_ns"] for c in causes if c["cause"] == row["name"]
            )
