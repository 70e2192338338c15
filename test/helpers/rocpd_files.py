"""Writes a small rocpd database: python -m rocpd_files FILE PROCESS...

A process is a list such as pid=100,node=4, whose keys are those of DEFAULTS. It allocates 1 MiB,
launches `kernels` kernels of 10 us, and has tables of its own, as in a merged database.
"""

import shutil
import sqlite3
import sys
from pathlib import Path

DEFAULTS = {
    "pid": 100,
    "run": 0,  # tells the GUIDs of equal pids apart
    "host": "node1",
    "node": 1,  # of its one GPU, whose logical node is 1
    "start": 1_000_000_000_000,
    "kernels": 1,
    "counter": "",  # is 4 for each kernel
    "rename": "",  # as by --kernel-rename
    "domain": "HIP_RUNTIME_API_EXT",
    "range": "",  # the operation of a range "epoch" around all calls, on another thread
    "schema": "3",
    "unfinished": "",  # "journal" for an open transaction, or "wal" for a commit in the log
}
EVENT = "tid start end event_id"
SIZES = " ".join(f"{of}_size_{axis}" for of in ("grid", "workgroup") for axis in "xyz")


def tables_of(p):
    start, launches = p["start"], range(1, p["kernels"] + 1)
    strings = [p["domain"], "hipLaunchKernel", p["rename"], "MARKER_CORE_RANGE_API", p["range"]]
    calls = [(1, start + 20_000 * (n - 1), start + 20_000 * (n - 1) + 100, n, 2) for n in launches]
    other = len(launches) + 1
    return {
        "string string": [(text,) for text in strings],
        "metadata tag value": [("schema_version", p["schema"])],
        "info_node hostname": [(p["host"],)],
        "info_process pid": [(p["pid"],)],
        "info_thread tid": [(p["pid"],), (p["pid"] + 7,)],
        "info_agent type absolute_index logical_index name product_name": [
            ("CPU", 0, 0, "cpu", ""),
            ("GPU", p["node"], 1, "gfx90a", "MI250X"),
        ],
        "info_kernel_symbol display_name": [("k",)],
        "info_pmc name": [(p["counter"],)],
        "event category_id stack_id extdata": [(1, n, "{}") for n in launches]
        + [(4, other, '{"message": "epoch"}')],
        f"region {EVENT} name_id": calls
        + [(2, start - 10, calls[-1][2] + 10, other, 5)] * bool(p["range"]),
        f"kernel_dispatch {EVENT} agent_id kernel_id dispatch_id queue_id stream_id "
        f"region_name_id {SIZES}": [
            (1, call[1] + 200, call[1] + 10_200, n, 2, 1, n, 1, 0, 3, 256, 1, 1, 64, 1, 1)
            for n, call in enumerate(calls, 1)
        ],
        "pmc_event event_id pmc_id value": [(n, 1, 4) for n in launches if p["counter"]],
        f"memory_allocate {EVENT} agent_id type level address size": [
            (1, start - 100, start - 50, None, 2, "ALLOC", "REAL", 4096, 1 << 20)
        ],
    }


def add_tables(database, guid, tables):
    suffix = guid.replace("-", "_")
    for layout, rows in tables.items():
        name, *columns = layout.split()
        titles = ", ".join(f'"{column}"' for column in columns)
        table = f"rocpd_{name}_{suffix}"
        database.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, guid, {titles})")
        marks = ", ".join("?" * len(columns))
        database.executemany(f"INSERT INTO {table} VALUES (NULL, '{guid}', {marks})", rows)
    database.commit()
    return f"rocpd_kernel_dispatch_{suffix}"


def add_process(database, process):
    return add_tables(database, f"g-{process['run']}-{process['pid']}", tables_of(process))


def leave_unfinished(database, kernels, how):
    if how == "wal":
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(f'UPDATE {kernels} SET "end" = "end" + 10000')
        database.commit()
        return
    # A small cache spills the open transaction into the file.
    database.execute("PRAGMA cache_size = 2")
    columns = [row[1] for row in database.execute(f"PRAGMA table_info({kernels})")]
    copied = ", ".join(f'"{column}"' for column in columns[1:])
    for _ in range(12):
        database.execute(f"INSERT INTO {kernels} SELECT NULL, {copied} FROM {kernels}")


def write(path, *processes):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    draft = f"{path}.draft"
    database = sqlite3.connect(draft)
    database.execute("PRAGMA synchronous = OFF")
    database.execute("PRAGMA page_size = 512")
    for process in processes:
        kernels = add_process(database, {**DEFAULTS, **process})
    if how := processes[-1].get("unfinished"):
        leave_unfinished(database, kernels, how)
        shutil.copy(f"{draft}-{how}", f"{path}-{how}")
    shutil.copy(draft, path)
    database.close()
    Path(draft).unlink()


def parse(text):
    pairs = (pair.split("=") for pair in text.split(","))
    return {key: type(DEFAULTS[key])(value) for key, value in pairs}


if __name__ == "__main__":
    write(sys.argv[1], *map(parse, sys.argv[2:]))
