# On random traces of several processes, stats, busy, launches and ranges agree with plain SQL.
# Ranges also agree with --range and with folded stacks, with an API trace and without one.
# RUN: rm -rf %t && %python %s %t
import json
import random
import sqlite3
import sys
from itertools import count
from pathlib import Path

from synthetic import rocm
from tools import run

KERNEL_COLUMNS = "Kind Agent_Id Thread_Id Kernel_Name Correlation_Id Start_Timestamp End_Timestamp"
SCHEMA = """
CREATE TABLE kernel (pid, device, tid, name, id, start, stop);
CREATE TABLE call (pid, tid, name, id, start, stop);
CREATE TABLE range (pid, tid, name, id, start, stop);
CREATE VIEW launch AS SELECT k.rowid AS kernel, k.name, k.stop - k.start AS gpu,
  k.start - c.stop AS delay, c.pid, c.tid, c.start, c.stop
  FROM kernel k LEFT JOIN call c ON c.pid = k.pid AND c.id = k.id AND k.id != 0;
CREATE VIEW helped AS SELECT l.kernel, min(r.tid) AS tid
  FROM launch l JOIN range r ON r.pid = l.pid AND r.tid != 0
  AND r.start <= l.start AND l.start < r.stop
  WHERE (l.pid, l.tid) NOT IN (SELECT pid, tid FROM range)
  GROUP BY l.kernel HAVING count(DISTINCT r.tid) = 1;
CREATE VIEW inside AS SELECT l.kernel, l.gpu, r.name, r.tid IN (0, l.tid) AS own,
  row_number() OVER (PARTITION BY l.kernel ORDER BY r.start DESC, r.stop) AS depth
  FROM launch l LEFT JOIN helped h USING (kernel)
  JOIN range r ON r.pid = l.pid AND r.tid IN (0, l.tid, h.tid)
  AND r.start <= l.start AND l.stop <= r.stop;
"""
QUERIES = {
    (
        "stats --kind=kernel --percentiles",
        "name calls total_ns min_ns max_ns median_ns p90_ns",
    ): """
        SELECT name, count(*), sum(d), min(d), max(d), max(CASE WHEN i = n / 2 THEN d END),
          max(CASE WHEN i = n * 9 / 10 THEN d END)
        FROM (SELECT name, stop - start AS d, count(*) OVER (PARTITION BY name) AS n,
          row_number() OVER (PARTITION BY name ORDER BY stop - start) - 1 AS i FROM kernel)
        GROUP BY name""",
    (
        "busy",
        "device kernels sum_ns busy_ns span_ns gaps longest_gap_ns",
    ): """
        SELECT device, count(*), sum(stop - start), max(stop) - min(start) - sum(gap),
          max(stop) - min(start), sum(gap > 0), max(gap)
        FROM (SELECT *, max(0, coalesce(start - max(stop) OVER (PARTITION BY device ORDER BY start
          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)) AS gap FROM kernel)
        GROUP BY device""",
    (
        "launches",
        "name kernels unattributed min_ns median_ns max_ns",
    ): """
        SELECT name, count(*), count(*) - count(delay), min(delay),
          max(CASE WHEN i = n / 2 THEN delay END), max(delay)
        FROM (SELECT *, count(delay) OVER (PARTITION BY name) AS n, row_number() OVER (
          PARTITION BY name ORDER BY delay NULLS LAST) - 1 AS i FROM launch)
        GROUP BY name""",
    (
        "ranges",
        "name calls cpu_ns kernels gpu_ns self_gpu_ns other_threads_ns",
    ): """
        SELECT name, calls, cpu, count(kernel), coalesce(sum(gpu), 0), coalesce(sum(gpu * self), 0),
          coalesce(sum(gpu * (1 - own)), 0)
        FROM (SELECT name, count(*) AS calls, sum(stop - start) AS cpu FROM range GROUP BY name)
        LEFT JOIN (SELECT name, kernel, gpu, min(depth) = 1 AS self, max(own) AS own
          FROM inside GROUP BY 1, 2)
        USING (name) GROUP BY name""",
    (
        "stats --kind=kernel --range=r0",
        "name calls",
    ): """
        SELECT name, count(*) FROM launch
        WHERE kernel IN (SELECT kernel FROM inside WHERE name = 'r0') GROUP BY name""",
    (
        "stats --kind=kernel --range=r0 --own-thread",
        "name calls",
    ): """
        SELECT name, count(*) FROM launch
        WHERE kernel IN (SELECT kernel FROM inside WHERE name = 'r0' AND own) GROUP BY name""",
    (
        "ranges --own-thread",
        "name gpu_ns other_threads_ns",
    ): """
        SELECT name, coalesce(sum(gpu), 0), 0 FROM (SELECT DISTINCT name FROM range)
        LEFT JOIN (SELECT DISTINCT name, kernel, gpu FROM inside WHERE own) USING (name)
        GROUP BY name""",
}


def write(path, columns, rows):
    cells = ((f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in row) for row in rows)
    path.write_text(rocm.header(columns) + "".join(",".join(row) + "\n" for row in cells))


def make_process(rng, database, folder, pid, unit):
    def span(longest):
        start = rocm.BOOT_TIME + rng.randrange(100_000) * unit
        return start, start + rng.randint(1, longest) * unit

    threads = [pid + 100 * n for n in range(rng.randint(1, 3))]
    launchers = [*threads, pid + 1000, pid + 1100]
    calls = [(pid, rng.choice(launchers), "hipLaunch", n, *span(300)) for n in range(300)]
    ranges = [
        (pid, rng.choice([0, *threads * 3]), f"r{n % 6}", 1000 + n, *span(rng.choice([900, 30000])))
        for n in range(40)
    ]
    kernels = [
        (
            pid,
            f"Agent {rng.randint(2, 3)}",
            pid,
            f"k{rng.randrange(9)}",
            rng.randrange(330),
            *span(400),
        )
        for _ in range(500)
    ]
    for table, rows in [("call", calls), ("range", ranges), ("kernel", kernels)]:
        database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    write(
        folder / f"{pid}_kernel_trace.csv",
        KERNEL_COLUMNS,
        [("KERNEL_DISPATCH", *k[1:]) for k in kernels],
    )
    for kind, rows in [("hip", calls), ("marker", ranges)]:
        rows = [(f"{kind.upper()}_API", name, p, t, *rest) for p, t, name, *rest in rows]
        write(folder / f"{pid}_{kind}_api_trace.csv", rocm.API_COLUMNS, rows)


def check_stacks(folder):
    """A range's time is that of the stacks that hold it, and that of the kernels that it keeps."""
    lines = run("prof-convert", "-f", "folded", folder).decode().splitlines()
    stacks = [(stack.split(";"), int(time)) for stack, time in map(str.split, lines)]
    for row in json.loads(run("roc-csv", "ranges", "--format=json", folder)):
        name = row["name"]
        kept = run("roc-csv", "stats", "--kind=kernel", f"--range={name}", "--format=json", folder)
        assert row["gpu_ns"] == sum(time for stack, time in stacks if name in stack), (folder, name)
        assert row["gpu_ns"] == sum(kernel["total_ns"] for kernel in json.loads(kept)), name


def record_program(rng, folder):
    """Plays a program under a profiler without API tracing, and gives each kernel's true ranges."""
    now, ids, stack, ranges, kernels, truth = rocm.BOOT_TIME, count(1), [], [], [], {}
    for step in count():
        now += rng.randint(1, 50)
        action = rng.choice(["push", "pop", "launch", "help"]) if step < 600 else "pop"
        if action == "push":
            stack.append((f"r{rng.randrange(6)}", 10, 10, next(ids), now))
        elif action == "pop" and stack:
            ranges.append(("MARKER_API", *stack.pop(), now))
        elif step >= 600:
            break
        elif action != "pop":
            name, start = f"{action}{step}", now + rng.choice([1, 500])
            thread = 10 if action == "launch" else 11
            correlation = stack[-1][3] if stack and thread == 10 else next(ids)
            kernels.append(
                ("KERNEL_DISPATCH", "Agent 2", thread, name, correlation, start, start + 7)
            )
            truth[name] = [opened[0] for opened in stack]
    write(folder / "10_kernel_trace.csv", KERNEL_COLUMNS, kernels)
    write(folder / "10_marker_api_trace.csv", rocm.API_COLUMNS, ranges)
    return truth


for seed in range(6):
    rng, database = random.Random(seed), sqlite3.connect(":memory:")
    folder = Path(sys.argv[1]) / str(seed)
    folder.mkdir(parents=True)
    database.executescript(SCHEMA)
    for pid in range(10, 11 + seed % 3):
        make_process(rng, database, folder, pid, unit=10**6 if seed % 2 else 1)
    for (report, keys), query in QUERIES.items():
        found = json.loads(run("roc-csv", *report.split(), "--format=json", folder))
        rows = sorted(tuple(row[key] for key in keys.split()) for row in found)
        assert rows and rows == sorted(database.execute(query)), (seed, report)
    check_stacks(folder)

# A helper's launch is then known only roughly: it may lack inner ranges, but never has a wrong one.
for seed in range(3):
    folder = Path(sys.argv[1]) / f"no-calls-{seed}"
    folder.mkdir()
    truth, helped = record_program(random.Random(seed), folder), 0
    for line in run("prof-convert", "-f", "folded", folder).decode().splitlines():
        *ranges, kernel = line.split()[0].split(";")
        expected = truth.pop(kernel)
        assert ranges == (expected[: len(ranges)] if "help" in kernel else expected), line
        helped += "help" in kernel and bool(ranges)
    assert not truth and helped > 50, (seed, helped)
    check_stacks(folder)
