# However SQLite has laid out a rocpd database, its events are those that plain SQL finds in it.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import csv
import gzip
import random
import sqlite3
from pathlib import Path

from tools import run

SIZES = [f"{of}_size_{axis}" for of in ("grid", "workgroup") for axis in "xyz"]
TABLES = {
    "string": "string",
    "info_node": "hostname",
    "info_process": "pid",
    "info_thread": "tid",
    "info_agent": "type logical_index name product_name",
    "info_kernel_symbol": "display_name",
    "info_pmc": "name",
    "event": "filler category_id stack_id extdata",
    "region": "tid start filler end name_id event_id",
    "kernel_dispatch": "tid start end filler event_id agent_id kernel_id dispatch_id queue_id "
    + " ".join(SIZES),
    "pmc_event": "event_id pmc_id value",
}
ORIGIN = "LEFT JOIN rocpd_event E ON E.id = event_id LEFT JOIN rocpd_info_thread T ON T.id = X.tid"
DISPATCHES = f"rocpd_kernel_dispatch X {ORIGIN} JOIN rocpd_info_kernel_symbol K ON K.id = kernel_id"
KEYS = "name start_ns end_ns thread correlation stream counter value".split()
TRUTH = f"""
SELECT coalesce(CASE category_id WHEN 2 THEN json_extract(extdata, '$.message') END, string),
       start, "end", T.tid, nullif(stack_id, 0), NULL, NULL, NULL
FROM rocpd_region X {ORIGIN} JOIN rocpd_string S ON S.id = name_id
UNION ALL
SELECT display_name, start, "end", T.tid, nullif(stack_id, 0), stream_id, NULL, NULL
FROM {DISPATCHES}
UNION ALL
SELECT display_name, start, "end", T.tid, nullif(stack_id, 0), stream_id, P.name, total
FROM {DISPATCHES} JOIN rocpd_info_pmc P ON P.id = pmc_id
JOIN (SELECT event_id AS owner, pmc_id, CAST(sum(value) AS INTEGER) AS total
      FROM rocpd_pmc_event GROUP BY 1, 2) ON owner = event_id
"""


def fill(insert, rng, count):
    def number():
        """Of any of the sizes that a record has for integers."""
        return rng.getrandbits(rng.choice([1, 7, 15, 23, 31, 47, 61]))

    def filler():
        return rng.choice(
            [None, 0.5, "", "x" * 70, b"y" * rng.randrange(9000)][: rng.randint(4, 5)]
        )

    insert("string", enumerate([["HIP_RUNTIME_API"], ["MARKER_CORE_API"], ["f"], ["g"]], 1))
    insert("info_node", [(1, ["host"])])
    insert("info_process", [(1, [7])])
    insert("info_thread", [(0, [7]), (300, [8])])
    insert("info_agent", [(1, ["GPU", 1, "gfx942", "MI300X"])])
    insert("info_kernel_symbol", [(id, [f"k{id}"]) for id in (1, 2, 3)])
    insert("info_pmc", [(1, ["A"]), (2, ["B"])])
    ids = sorted({number() for _ in range(count // 3)} | set(range(1000, 1000 + count)))
    extras = ["{}", "{}", '{"message": "m"}', '{"message": "%s"}' % ("long" * 300)]
    kept = [id for id in ids if rng.random() < 0.95]
    insert(
        "event", [(id, [filler(), rng.randint(1, 2), number(), rng.choice(extras)]) for id in kept]
    )
    events = ids + [None]
    if rng.random() < 0.5:
        rng.shuffle(events)
    calls, kernels, values = [], [], []
    for event in events:
        thread, start = rng.choice([0, 300, 5]), number()
        end = start + number()
        if rng.random() < 0.5:
            calls.append([thread, start, filler(), end, rng.randint(3, 4), event])
            continue
        kernel = [1, rng.randint(1, 3), len(kernels), 1, 64, 1, 1, 64, 1, 1]
        kernels.append([thread, start, end, filler(), event, *kernel])
        values += [[event, rng.randint(1, 2), float(rng.getrandbits(18))] for _ in range(3)]
    if rng.random() < 0.5:
        rng.shuffle(values)
    for table, rows in ("region", calls), ("kernel_dispatch", kernels), ("pmc_event", values):
        insert(table, zip(rng.sample(range(-50, 5 * len(rows)), len(rows)), rows))


def make(path, rng, page_size, key, encoding, count):
    database = sqlite3.connect(path)
    database.executescript(
        f"PRAGMA page_size = {page_size}; PRAGMA encoding = '{encoding}'; PRAGMA synchronous = OFF;"
        f"PRAGMA auto_vacuum = {rng.randint(0, 1)}; BEGIN"
    )
    for name, columns in TABLES.items():
        titles = ", ".join(f'"{title}"' + " REAL" * (title == "value") for title in columns.split())
        ending = "WITHOUT ROWID" if "NOT NULL" in key else ""
        database.execute(f"CREATE TABLE rocpd_{name} (id {key}, guid, {titles}) {ending}")

    def insert(table, rows):
        marks = ", ?" * len(TABLES[table].split())
        statement = f"INSERT INTO rocpd_{table} VALUES (?, 'g'{marks})"
        database.executemany(statement, [(id, *row) for id, row in rows])

    fill(insert, rng, count)
    # Most records are older than this column, and so lack it.
    database.executescript(
        "ALTER TABLE rocpd_kernel_dispatch ADD COLUMN stream_id DEFAULT 9;"
        "UPDATE rocpd_kernel_dispatch SET stream_id = 1 WHERE id % 3;"
        "DELETE FROM rocpd_region WHERE id % 7 = 0"
    )
    return database


ROWID = "INTEGER PRIMARY KEY"
LAYOUTS = [
    (512, ROWID, "UTF-8", 3000),
    (4096, ROWID, "UTF-8", 3000),
    (4096, ROWID, "UTF-16le", 300),
    (65536, ROWID, "UTF-8", 1500),
    (1024, "", "UTF-8", 200),
    (1024, "INTEGER PRIMARY KEY DESC", "UTF-8", 200),
    (1024, "INTEGER NOT NULL PRIMARY KEY", "UTF-8", 200),
]
for seed, layout in enumerate(LAYOUTS):
    path = Path(f"{seed}.db")
    with make(path, random.Random(seed), *layout) as database:
        rows = database.execute(TRUTH)
        want = sorted(["" if cell is None else str(cell) for cell in row] for row in rows)
    output = run("roc-csv", "export", "-j3", path)
    got = sorted([row[key] for key in KEYS] for row in csv.DictReader(output.decode().splitlines()))
    assert len(got) == len(want) > layout[-1], (seed, len(got), len(want))
    assert got == want, (seed, next(pair for pair in zip(got, want) if pair[0] != pair[1]))
    packed = gzip.compress(path.read_bytes(), 1)
    assert run("roc-csv", "export", "-j1", "-", stdin=packed) == output, seed
