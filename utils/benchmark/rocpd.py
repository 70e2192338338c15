"""rocpd databases beside sqlite3, and hardware counters from a database and from CSV."""

import csv
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import rocm, rocpd

from .job import Command, Job, Workshop
from .rocm import same_rows

RANKS = range(1000, 1064)
COUNTER_COLUMNS = (
    "Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Name "
    "Workgroup_Size Counter_Name Counter_Value Start_Timestamp End_Timestamp"
)
CSV_COUNTERS = [f"SQ_C{number}" for number in range(8)]

STORED_COUNTERS = """
SELECT display_name, count(*), sum("end" - start) AS total, {totals}
FROM (SELECT event_id, {sums} FROM rocpd_pmc_event GROUP BY event_id)
JOIN rocpd_kernel_dispatch USING (event_id) JOIN rocpd_info_kernel_symbol S ON S.id = kernel_id
GROUP BY display_name ORDER BY total DESC, display_name
"""

LISTED_COUNTERS = """
SET threads = 2;
SELECT Kernel_Name, count(*) FILTER (Counter_Name = 'SQ_C0'),
       sum(End_Timestamp - Start_Timestamp) FILTER (Counter_Name = 'SQ_C0') AS total, {sums}
FROM read_csv('{path}') GROUP BY Kernel_Name ORDER BY total DESC, Kernel_Name
"""


def make_inputs(scale: int, folder: Path) -> None:
    rocpd.write(folder / "trace.db", [1000], 3_000_000 * scale)
    rocpd.write(folder / "counters.db", [1000], 450_000 * scale, has_counters=True)
    rocpd.write(folder / "merged.db", RANKS, 15_000 * scale)
    rocpd.write(folder / "shared.db", RANKS, 15_000 * scale, shares_tables=True)
    for pid in RANKS:
        rocpd.write(folder / "ranks" / f"{pid}_results.db", [pid], 15_000 * scale)
    rng = random.Random(1)
    names = [rocm.kernel_name(rng, number)[:150] for number in range(400)]
    with (folder / "1_counter_collection.csv").open("w") as file:
        file.write(rocm.header(COUNTER_COLUMNS))
        for row, name, start, end in rocm.spans(rng, names, 300_000 * scale):
            before = f'{row},{row},"Agent 2",1,1,1,65536,"{name}",256'
            for counter in CSV_COUNTERS:
                file.write(f'{before},"{counter}",{rng.getrandbits(24)}.000000,{start},{end}\n')


def same_totals(ours: Path, theirs: Path) -> bool:
    """Our rows start with their kind, and `top` has microseconds."""
    stats, top = [list(csv.reader(path.read_text().splitlines()))[1:] for path in (ours, theirs)]
    return sorted((row[1], row[2], int(row[3])) for row in stats) == sorted(
        (row[0], row[1], round(float(row[2]) * 1000)) for row in top
    )


def stored_counters_query() -> str:
    ids = [rocpd.COUNTERS.index(name) + 1 for name in sorted(rocpd.COUNTERS)]
    return STORED_COUNTERS.format(
        totals=", ".join(f"sum(c{id})" for id in ids),
        sums=", ".join(f"sum(value) FILTER (WHERE pmc_id = {id}) AS c{id}" for id in ids),
    )


def jobs(workshop: Workshop) -> Iterator[Job]:
    sqlite = [workshop.find("sqlite3"), "-readonly", "-csv", "-header"]
    folder = workshop.cached("rocpd-run", partial(make_inputs, workshop.scale))
    stats: Command = [workshop.tools / "roc-csv", "stats", "--format=csv"]
    counters: Command = [workshop.tools / "roc-csv", "counters", "--by=kernel", "--format=csv"]

    path = folder / "trace.db"
    theirs: Command = [*sqlite, path, "SELECT * FROM top"]
    yield Job("rocpd stats", [*stats, path], theirs, [path], 3, 200, same_totals)

    path = folder / "merged.db"
    yield Job("rocpd merged", [*stats, path], [*stats, folder / "ranks"], [path], 1, 200)

    path = folder / "shared.db"
    theirs = [*sqlite, path, "SELECT * FROM top"]
    yield Job("rocpd shared tables", [*stats, path], theirs, [path], 2, 200, same_totals)

    path = folder / "counters.db"
    theirs = [*sqlite, path, stored_counters_query()]
    yield Job("rocpd counters", [*counters, path], theirs, [path], 3, 48, same_rows)

    path = folder / "1_counter_collection.csv"
    sums = ", ".join(f"sum(Counter_Value) FILTER (Counter_Name = '{c}')" for c in CSV_COUNTERS)
    query = LISTED_COUNTERS.format(sums=sums, path=str(path).replace("'", "''"))
    theirs = [workshop.find("duckdb"), "-csv", "-c", query]
    yield Job("rocm counters", [*counters, path], theirs, [path], 2, 48, same_rows)
