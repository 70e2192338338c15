"""rocpd databases, with rows as wide as rocprofv3's."""

import random
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from .names import WORDS
from .rocm import kernel_name, spans

OWNER = "nid pid tid"
SIZES = " ".join(f"{of}_size_{axis}" for of in ("workgroup", "grid") for axis in "xyz")
TABLES = {
    "metadata": "tag value",
    "string": "string",
    "info_node": "hostname",
    "info_process": "nid pid",
    "info_thread": OWNER,
    "info_agent": "type absolute_index logical_index name product_name",
    "info_kernel_symbol": "display_name",
    "info_pmc": "name",
    "event": "category_id stack_id parent_stack_id correlation_id call_stack line_info",
    "region": f"{OWNER} start end name_id event_id",
    "kernel_dispatch": f"{OWNER} agent_id kernel_id dispatch_id queue_id stream_id start end "
    f"private_segment_size group_segment_size {SIZES} region_name_id event_id",
    "memory_copy": f"{OWNER} start end name_id",
    "pmc_event": "event_id pmc_id value",
}
NODE = 1_966_562_287
EMPTY, CALL, DISPATCH, FIRST_FUNCTION = range(1, 5)
COUNTERS = ["SQ_WAVES", "SQ_INSTS_VALU", "TCC_HIT", "TCC_MISS"]
INSTANCES = 8

# The database's own summary: microseconds per name, and their share of all.
TOP = """
CREATE VIEW top AS
SELECT name, count(*) AS total_calls, sum(duration) / 1000.0 AS total_duration,
       sum(duration) / count(*) / 1000.0 AS average, sum(duration) * 100.0 / whole AS percentage
FROM ({named}), (SELECT sum("end" - start) AS whole FROM ({timed}))
GROUP BY name ORDER BY total_duration DESC
"""
NAMED_BY = {
    "kernel_dispatch": ("info_kernel_symbol", "display_name", "kernel_id"),
    "memory_copy": ("string", "string", "name_id"),
    "region": ("string", "string", "name_id"),
}


def add_process(database: sqlite3.Connection, pid: int, calls: int, has_counters: bool) -> str:
    """One call in three launches a kernel. Returns the suffix of the process's tables."""
    guid = f"0000aaaa-0000-7000-8000-{pid:012}"
    suffix = "_" + guid.replace("-", "_")
    for name, columns in TABLES.items():
        titles = ", ".join(f'"{column}"' for column in columns.split())
        database.execute(
            f"CREATE TABLE rocpd_{name}{suffix} (id INTEGER PRIMARY KEY, "
            f"guid TEXT DEFAULT '{guid}', {titles}, extdata DEFAULT '{{}}')"
        )

    def insert(name: str, rows: Iterable[tuple[object, ...]]) -> None:
        columns = [f'"{column}"' for column in TABLES[name].split()]
        marks = ", ".join("?" * len(columns))
        database.executemany(
            f"INSERT INTO rocpd_{name}{suffix} ({', '.join(columns)}) VALUES ({marks})", rows
        )

    functions = [f"hip{a.title()}{b.title()}" for a in WORDS[:10] for b in WORDS[10:18]]
    function_ids = {name: id for id, name in enumerate(functions, FIRST_FUNCTION)}
    insert("metadata", [("schema_version", "3")])
    insert("string", zip(["", "HIP_RUNTIME_API_EXT", "KERNEL_DISPATCH", *functions]))
    insert("info_node", [("node1",)])
    insert("info_process", [(NODE, pid)])
    insert("info_thread", [(NODE, pid, pid)])
    insert("info_agent", [("GPU", 2 + pid % 8, 2, "gfx942", "AMD Instinct MI300X")])
    insert("info_kernel_symbol", [(kernel_name(random.Random(n), n),) for n in range(400)])
    insert("info_pmc", zip(COUNTERS))

    rng, launches = random.Random(pid), range(1, calls // 3 + 1)
    insert("event", ((CALL, call, 0, 0, "{}", "{}") for call in range(1, calls + 1)))
    insert("event", ((DISPATCH, 3 * n, 3 * n, 0, "{}", "{}") for n in launches))
    insert(
        "region",
        (
            (NODE, pid, 1, start, end, function_ids[name], call)
            for call, name, start, end in spans(rng, functions, calls)
        ),
    )
    sizes = 0, 0, 256, 1, 1, 65536, 1, 1
    insert(
        "kernel_dispatch",
        (
            (NODE, pid, 1, 1, int(symbol), n, 1, 0, start, end, *sizes, EMPTY, calls + n)
            for n, symbol, start, end in spans(rng, [str(n) for n in range(1, 401)], len(launches))
        ),
    )
    values = range(len(COUNTERS) * INSTANCES if has_counters else 0)
    insert(
        "pmc_event",
        ((calls + n, 1 + i // INSTANCES, rng.getrandbits(20)) for n in launches for i in values),
    )
    return suffix


def write(
    path: Path,
    pids: Iterable[int],
    calls: int,
    has_counters: bool = False,
    shares_tables: bool = False,
) -> None:
    """With several processes, this is as `rocpd merge` writes it, unless they share tables."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    suffixes = [add_process(database, pid, calls, has_counters) for pid in pids]
    for name in TABLES:
        parts = " UNION ALL ".join(f"SELECT * FROM rocpd_{name}{suffix}" for suffix in suffixes)
        database.execute(f"CREATE {'TABLE' if shares_tables else 'VIEW'} rocpd_{name} AS {parts}")
        for suffix in suffixes if shares_tables else []:
            database.execute(f"DROP TABLE rocpd_{name}{suffix}")
    named = " UNION ALL ".join(
        f'SELECT N.{column} AS name, "end" - start AS duration FROM rocpd_{table} X '
        f"JOIN rocpd_{names} N ON N.id = X.{key} AND N.guid = X.guid"
        for table, (names, column, key) in NAMED_BY.items()
    )
    timed = " UNION ALL ".join(f'SELECT start, "end" FROM rocpd_{table}' for table in NAMED_BY)
    database.execute(TOP.format(named=named, timed=timed))
    database.commit()
    database.close()
