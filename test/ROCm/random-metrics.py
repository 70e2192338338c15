# `metrics` and `counters` agree with plain SQL on random counters, in each form that they come in.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import csv
import json
import math
import random
import sqlite3
from pathlib import Path

import rocpd_files
from tools import run

PASSES = [
    "TCC_HIT_sum TCC_MISS_sum TCC_REQ_sum GRBM_GUI_ACTIVE".split(),
    "TCC_BUBBLE_sum TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum SQ_ACTIVE_INST_VALU".split(),
    "TCC_EA0_WRREQ_sum TCC_EA0_WRREQ_64B_sum SQ_LEVEL_WAVES_ACCUM".split(),
]
COUNTERS = sum(PASSES, [])
METRICS = """
SELECT name, count(*) AS dispatches, sum(t) AS total_ns,
  avg(100 * TCC_HIT_sum / (TCC_HIT_sum + TCC_MISS_sum)) AS l2_hit_percentage,
  avg(128 * TCC_REQ_sum / t) AS l2_gb_per_s,
  avg((128 * TCC_BUBBLE_sum + 64 * (TCC_EA0_RDREQ_sum - TCC_BUBBLE_sum - TCC_EA0_RDREQ_32B_sum)
       + 32 * TCC_EA0_RDREQ_32B_sum) / t) AS fabric_read_gb_per_s,
  avg((64 * TCC_EA0_WRREQ_64B_sum + 32 * (TCC_EA0_WRREQ_sum - TCC_EA0_WRREQ_64B_sum)) / t)
    AS fabric_write_gb_per_s,
  avg(100 * SQ_ACTIVE_INST_VALU / (GRBM_GUI_ACTIVE / 6 * 228)) AS valu_percentage,
  avg(SQ_LEVEL_WAVES_ACCUM / (GRBM_GUI_ACTIVE / 6)) AS resident_waves,
  avg(100 * SQ_LEVEL_WAVES_ACCUM / (GRBM_GUI_ACTIVE / 6) / (228 * 32)) AS occupancy_percentage
FROM dispatch GROUP BY name ORDER BY total_ns DESC, name
"""
SUMS = f"""
SELECT name, count(*) AS dispatches, sum(t) AS total_ns,
  {", ".join(f"sum({name}) AS {name}" for name in COUNTERS)}
FROM dispatch GROUP BY name ORDER BY total_ns DESC, name
"""


def make_dispatches(rng, count):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute(f"CREATE TABLE dispatch (id, name, start, t, {' REAL, '.join(COUNTERS)} REAL)")
    for id in range(1, count + 1):
        values = [rng.choice([0, rng.getrandbits(8), rng.getrandbits(40)]) for _ in COUNTERS]
        row = (
            id,
            f"k{rng.randrange(6)}",
            10**12 + 10**5 * id,
            rng.choice([0, id, 77777]),
            *values,
        )
        database.execute(f"INSERT INTO dispatch VALUES (?{', ?' * (len(row) - 1)})", row)
    return database


def write(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        csv.writer(file).writerows([header.split(), *rows])


def write_passes(folder, dispatches):
    for pid, counters in enumerate(PASSES, 1):
        header = "Node_Id Logical_Node_Id Agent_Type Num_Xcc Cu_Count Max_Waves_Per_Cu Name"
        write(
            folder / f"pmc_{pid}/{pid}_agent_info.csv",
            header,
            [(1, 1, "GPU", 6, 228, 32, "gfx942")],
        )
        later = 10**10 * (pid - 1)
        write(
            folder / f"pmc_{pid}/{pid}_counter_collection.csv",
            "Correlation_Id Dispatch_Id Agent_Id Process_Id Kernel_Name Counter_Name Counter_Value "
            "Start_Timestamp End_Timestamp",
            [
                (
                    id,
                    id,
                    "Agent 1",
                    pid,
                    name,
                    counter,
                    f"{row[counter]:f}",
                    start + later,
                    start + later + t * pid,
                )
                for row in dispatches
                for id, name, start, t in [row[:4]]
                for counter in counters
            ],
        )


def write_workload(folder, dispatches):
    header = "gpu_arch cu_per_gpu max_waves_per_cu num_xcd"
    write(folder / "sysinfo.csv", header, [("gfx942", 228, 32, 6)])
    header = "Dispatch_ID Kernel_Name GPU_ID Start_Timestamp End_Timestamp "
    facts = [(id, name, 1, start, start + t) for id, name, start, t, *_ in dispatches]
    rows = [(*fact, *row[4:-1]) for fact, row in zip(facts, dispatches)]
    write(folder / "pmc_perf.csv", header + " ".join(COUNTERS[:-1]), rows)
    rows = [(*fact, 1, row[-1]) for fact, row in zip(facts, dispatches)]
    write(folder / "SQ_LEVEL_WAVES.csv", header + "GRBM_GUI_ACTIVE SQ_ACCUM_PREV_HIRES", rows)


def write_database(folder, dispatches):
    """Each counter has two instances."""
    path = folder / "1_results.db"
    rocpd_files.write(path, {"kernels": len(dispatches)})
    with sqlite3.connect(path) as database:

        def change(statement, rows=((),)):
            database.executemany(statement.replace("~", "_g_0_100"), rows)

        change("ALTER TABLE rocpd_info_agent~ ADD COLUMN extdata")
        size = json.dumps({"cu_count": 228, "num_xcc": 6, "max_waves_per_cu": 32})
        change("UPDATE rocpd_info_agent~ SET name = 'gfx942', extdata = ? WHERE id = 2", [[size]])
        change("REPLACE INTO rocpd_info_kernel_symbol~ VALUES (?1, '', 'k' || ?1)", zip(range(6)))
        change("REPLACE INTO rocpd_info_pmc~ VALUES (?, '', ?)", enumerate(COUNTERS))
        change(
            'UPDATE rocpd_kernel_dispatch~ SET kernel_id = ?, start = ?, "end" = ? WHERE id = ?',
            [(int(name[1:]), start, start + t, id) for id, name, start, t, *_ in dispatches],
        )
        change(
            "INSERT INTO rocpd_pmc_event~ VALUES (NULL, '', ?, ?, ?)",
            [
                (row[0], *pair)
                for row in dispatches
                for id, value in enumerate(row[4:])
                for pair in [(id, value - 1), (id, 1)]
            ],
        )


def agree(ours, theirs):
    if isinstance(theirs, float) and ours is not None:
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-6)
    return ours == theirs


for seed, count in enumerate([1, 8, 40, 900]):
    truth = make_dispatches(random.Random(seed), count)
    for writer in write_passes, write_workload, write_database:
        folder = Path(f"{seed}-{writer.__name__}")
        writer(folder, truth.execute("SELECT * FROM dispatch").fetchall())
        for report, query in (["metrics"], METRICS), (["counters", "--by=kernel"], SUMS):
            got = json.loads(run("roc-csv", *report, "--format=json", folder))
            want = [dict(row) for row in truth.execute(query)]
            assert len(got) == len(want), (folder, report)
            for ours, theirs in zip(got, want):
                assert ours.keys() == theirs.keys(), (folder, ours)
                assert all(agree(ours[key], theirs[key]) for key in ours), (folder, ours, theirs)
