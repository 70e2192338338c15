# A rocpd database with a row or two in every table that is read, also those that the real samples
# leave empty. It is never written to, and its stored environment is never shown.
# RUN: rm -rf %t && mkdir -p %t && %python %s %t
import gzip
import json
import sqlite3

import sys
from pathlib import Path

from tools import attempt, run

folder = Path(sys.argv[1])
EVENT = "nid pid tid start end event_id"
TABLES = {
    "string string": [("HIP_RUNTIME_API",), ("MARKER_CORE_RANGE_API",), ("hipLaunchKernel",)]
    + [("roctxThreadRangeA",), ("MEMORY_COPY_HOST_TO_DEVICE",), ("mark",)],
    "info_node hostname": [("HOST",)],
    "info_process pid environment": [(77, '{"TOKEN": "hush-hush"}')],
    "info_thread tid": [(78,)],
    "info_agent nid type logical_index name product_name": [
        (1, "CPU", 0, "cpu", ""),
        (1, "GPU", 4, "gfx942", "MI300X"),
    ],
    "info_kernel_symbol display_name arch_vgpr_count accum_vgpr_count sgpr_count": [
        ("k(int)", 8, 4, 16)
    ],
    "info_pmc name": [("Waves",)],
    "event category_id stack_id correlation_id extdata": [
        (1, 5, 0, "{}"),
        (2, 4, 0, b'{"message": "say \\"a\\""}'),
        (1, 5, 0, "not JSON"),
        (2, 6, 0, "{}"),
    ],
    f"region {EVENT} name_id": [(1, 1, 1, 100, 200, 1, 3), (1, 1, 1, 50, 250, 2, 4)],
    "track nid pid tid name_id": [(1, 1, 1, 6)],
    "sample track_id timestamp event_id": [(1, 260, 4)],
    f"kernel_dispatch {EVENT} agent_id kernel_id dispatch_id queue_id stream_id grid_size_x "
    "grid_size_y grid_size_z workgroup_size_x workgroup_size_y workgroup_size_z "
    "group_segment_size private_segment_size": [
        (1, 1, 1, 500, 900, 3, 2, 1, 1, 1, 0, 512, 1, 1, 256, 1, 1, 2048, 12)
    ],
    "pmc_event event_id pmc_id value": [(3, 1, 3.0), (3, 1, 4.5)],
    f"memory_copy {EVENT} name_id dst_agent_id src_agent_id size stream_id": [
        (1, 1, None, 400, 600, 3, 5, 2, 1, 4096, None)
    ],
    f"memory_allocate {EVENT} agent_id type level address size": [
        (1, 1, 1, 10, 20, 3, 2, "ALLOC", "REAL", 4096, 100),
        (1, 1, 1, 21, 22, 3, 2, "ALLOC", "VIRTUAL", 8192, 30),
        (1, 1, 1, 30, 40, 3, None, "FREE", "REAL", 4096, 0),
        (1, 1, 1, 41, 42, 3, 2, "ALLOC", "SCRATCH", 0, 999),
    ],
}


def make(path, guid, host):
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    for layout, rows in TABLES.items():
        name, *columns = layout.split()
        titles = ", ".join(f'"{column}"' for column in ["id", "guid", *columns])
        database.execute(f"CREATE TABLE rocpd_{name}_1 ({titles})")
        database.execute(f"CREATE VIEW rocpd_{name} AS SELECT * FROM rocpd_{name}_1")
        for number, row in enumerate(rows, 1):
            values = [number, guid, *(host if value == "HOST" else value for value in row)]
            marks = ", ".join("?" * len(values))
            database.execute(f"INSERT INTO rocpd_{name}_1 VALUES ({marks})", values)
    database.commit()
    database.close()


def rows(report, keys, *arguments):
    found = json.loads(run("roc-csv", report, "--format=json", *arguments))
    return [tuple(row[key] for key in keys.split()) for row in found]


def failure(path):
    done = attempt("roc-csv", "stats", path)
    assert done.returncode == 1
    return done.stderr.decode()


path = folder / "what?#%_results.db"
make(path, "g-1", "left")
before = path.read_bytes()
assert rows("launches", "name min_ns", path) == [("k(int)", 300)]
assert rows("ranges", "name gpu_ns", path) == [('say "a"', 400)]
assert rows("busy", "device copy_overlap_ns model", path) == [("Agent 4", 100, "gfx942")]
assert rows("counters", "Waves workgroups", path) == [(7.5, 2)]
RESOURCES = "vgprs accum_vgprs sgprs lds_bytes scratch_bytes"
assert rows("shapes", RESOURCES, path) == [(8, 4, 16, 2048, 12)]
assert rows("memory", "peak_bytes unfreed_bytes", path) == [(130, 30)]
assert rows("stats", "name", "--kind=scratch", path) == [("SCRATCH_MEMORY_ALLOC",)]
assert rows("stats", "name total_ns", "--kind=marker", path) == [('say "a"', 200), ("mark", 0)]
assert b"hush" not in run("roc-csv", "export", path) + run("roc-csv", path)
assert list(folder.iterdir()) == [path] and path.read_bytes() == before

want = run("roc-csv", "stats", path)
assert run("roc-csv", "stats", "-", stdin=gzip.compress(before)) == want

(folder / f"{path.name}.gz").write_bytes(gzip.compress(before))

# CSV files that were written with the database, or converted from it, repeat it.
header = "Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
row = "KERNEL_DISPATCH,4,k(int),500,900\n"
(folder / "what?#%_kernel_trace.csv").write_text(header + row)
(folder / "converted").mkdir()
(folder / "converted" / "out_kernel_trace.csv").write_text(f"Guid,{header}g-1,{row}")
assert run("roc-csv", "stats", folder) == want

make(folder / "other_results.db", "g-2", "right")
assert rows("ranks", "process total_ns", folder) == [("left/77", 400), ("right/77", 400)]

with sqlite3.connect(path) as database:
    database.execute('UPDATE rocpd_kernel_dispatch_1 SET "end" = 1')
done = attempt("roc-csv", "stats", path)
assert b"end before they start, such as 1 in table rocpd_kernel_dispatch" in done.stderr
assert b"hipLaunchKernel" in done.stdout and b"k(int)" not in done.stdout
with sqlite3.connect(path) as database:
    database.execute('UPDATE rocpd_kernel_dispatch_1 SET "end" = 0.5')
assert "table rocpd_kernel_dispatch, row 1: the end is not a whole number" in failure(path)
(folder / "cut.db").write_bytes(before[: 8 * 4096])
assert "malformed" in failure(folder / "cut.db")
sqlite3.connect(folder / "foreign.db").execute("CREATE TABLE books (title)")
assert "none of the tables of rocprofv3" in failure(folder / "foreign.db")
