# However the rows lie in tables that processes share, the events are those of their own tables.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import shutil
import sqlite3
from pathlib import Path

from synthetic import rocpd
from tools import run

# The processes differ in their ids, one has no kernels, and some rows overflow their page.
with sqlite3.connect("own.db") as database:
    suffixes = [rocpd.add_process(database, pid, 90 * pid, True) for pid in (7, 8, 9)]
    for pid, suffix in enumerate(suffixes, 7):
        database.executescript(
            f"UPDATE rocpd_event{suffix} SET stack_id = stack_id + {1000 * pid};"
            f"UPDATE rocpd_region{suffix} SET nid = zeroblob(5000) WHERE id % 100 = 0;"
            f"UPDATE rocpd_region{suffix} SET event_id = -id WHERE id < 3;"
            f"UPDATE rocpd_region{suffix} SET event_id = {120 * pid + 1} WHERE id = 3"
        )
    database.execute(f"DELETE FROM rocpd_kernel_dispatch{suffixes[1]}")

LAYOUTS = {
    "stacked": "CREATE TABLE {name} AS {rows}",
    "interleaved": "CREATE TABLE {name} AS {rows} ORDER BY id",
    "backward": "CREATE TABLE {name} AS {rows} ORDER BY guid, id DESC",
    "view": "CREATE TABLE all_{name} AS {rows}; CREATE VIEW {name} AS SELECT * FROM all_{name}",
}


def share(path: Path, layout_of_events: str, layout: str) -> None:
    shutil.copy("own.db", path)
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA synchronous = OFF")
        for table in rocpd.TABLES:
            parts = [f"rocpd_{table}{suffix}" for suffix in suffixes]
            rows = " UNION ALL ".join(f"SELECT * FROM {part}" for part in parts)
            statement = LAYOUTS[layout_of_events if table == "event" else layout]
            database.executescript(statement.format(name=f"rocpd_{table}", rows=rows))
            database.executescript("".join(f"DROP TABLE {part};" for part in parts))


want = sorted(run("roc-csv", "export", "own.db").splitlines())
assert len(want) > 4000, len(want)
mixed = [("stacked", "interleaved"), ("interleaved", "stacked")]
for layouts in [(layout, layout) for layout in LAYOUTS] + mixed:
    path = Path("-".join(layouts) + ".db")
    share(path, *layouts)
    assert sorted(run("roc-csv", "export", "-j2", path).splitlines()) == want, layouts
