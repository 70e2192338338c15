# Wide rows, many counters, and databases whose views are costly.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import sqlite3
from pathlib import Path

from limits import MB, refused, works, write
from synthetic.rocm import overlapping_ranges, write_files

HEADER = b"Kernel_Name,Start_Timestamp,End_Timestamp\n"


def with_empty_cells(count):
    return write("a.csv", HEADER, b"k,1,8", b"," * (count - 3), b"\n")


assert b'"k",1,7,' in works("roc-csv", "stats", "-f=csv", with_empty_cells(65536))
for count in 65537, 16 * MB - 10:
    refused("a.csv:2: the row has more than 65536 cells", "roc-csv", with_empty_cells(count))

name = b"k" * (16 * MB - len(",1,8\n"))
path = write("a.csv", HEADER, *[name, b",1,8\n"] * 2)
assert name + b'",2,14,' in works("roc-csv", "stats", "-f=csv", path)
refused("line is longer than 16 MB", "roc-csv", write("a.csv", HEADER, name, b"k,1,8\n"))


def counters(count):
    """Each dispatch has a counter of its own."""
    rows = (b"%d,k,c%d,%d\n" % (number, number, number) for number in range(count))
    return write("a.csv", b"Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n", *rows)


row = works("roc-csv", "counters", "--by=kernel", "-f=csv", counters(20_000)).splitlines()[1]
assert [float(cell) for cell in row.split(b",")[3:]] == list(range(20_000))
refused("more than 20000 different counters", "roc-csv", "counters", counters(20_001))


def view(name, rows):
    Path("a.db").unlink(missing_ok=True)
    database = sqlite3.connect("a.db")
    database.execute(
        f"CREATE VIEW A AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n {rows})"
        f" SELECT {name} AS KernelName, 0 AS BeginNs, 1 AS EndNs FROM n"
    )
    database.close()
    return "a.db"


assert b'"k",100000,' in works("roc-csv", "stats", "-f=csv", view("'k'", "LIMIT 100000"))
refused("more than 1000 steps for each byte of the file", "roc-csv", view("'k'", ""))
path = view(f"hex(zeroblob({8 * MB - 100}))", "LIMIT 1")
assert b"00" * (8 * MB - 100) in works("roc-csv", "stats", "-f=csv", path)
refused("a value is longer than 16 MB", "roc-csv", view(f"hex(zeroblob({8 * MB + 1}))", "LIMIT 1"))


def overlapping(count):
    rows = (b"MARKER_CORE_RANGE_API,r,1,%d,%d\n" % (n, n + 99_999) for n in range(count))
    return write("a.csv", b"Domain,Function,Thread_Id,Start_Timestamp,End_Timestamp\n", *rows)


assert works("prof-convert", "-f=chrome", overlapping(10_000)).count(b'"r"') >= 10_000
message = "more than 10000 events of one thread or queue overlap"
refused(message, "prof-convert", "-f=chrome", overlapping(10_001))


def open_ranges(count):
    """Around the launch of a kernel."""
    kernel = b"Kernel_Name,Thread_Id,Correlation_Id,BeginNs,EndNs\nk,1,7,20000,20009\n"
    call = b"Domain,Function,Thread_Id,Correlation_Id,BeginNs,EndNs\nHIP_API,f,1,7,15000,15001\n"
    return overlapping(count), write("b.csv", kernel), write("c.csv", call)


assert b'"r",10000,' in works("roc-csv", "ranges", "-f=csv", *open_ranges(10_000))
refused("more than 10000 ranges of one thread", "roc-csv", "ranges", *open_ranges(10_001))


def devices(count):
    return write("a.csv", b"Agent_Id,", HEADER, *(b"%d,k,1,8\n" % n for n in range(count)))


assert len(works("roc-csv", "busy", "-f=csv", devices(1000)).splitlines()) == 1 + 1000
refused("a host has more than 1000 devices", "roc-csv", "busy", devices(1001))


def with_lines(size):
    return write("a.csv", HEADER, b'"', b"k\n" * (size // 2), b'k",1,8\n')


assert b'k",1,7,' in works("roc-csv", "stats", "-f=csv", with_lines(MB - 8))
refused("a.csv:2: the row does not split", "roc-csv", "stats", with_lines(MB))


def with_header_of(size):
    start = b"Dispatch_ID,GPU_ID,Kernel_Name,Start_Timestamp,End_Timestamp,"
    return write("a.csv", start, b"C" * (size - len(start) - 1), b"\n0,2,k,1,8,5\n")


assert b'"k",0,7,5,' in works("roc-csv", "counters", "-f=csv", with_header_of(MB))
refused("a.csv: the header is longer than 1 MB", "roc-csv", with_header_of(MB + 1))


def requests(count):
    """Each is a range that launches one kernel, and is open while the next 49 begin."""
    folder = Path(f"requests-{count}")
    folder.mkdir()
    write_files(folder, 7, overlapping_ranges(count))
    return folder


# Past 262,144 distinct frames, stacks lose the ranges that cross. Kernels keep their time.
for count, is_thinned in (5000, False), (6000, True):
    folder = requests(count)
    assert (b"stacks keep only those that nest" in works("prof-report", folder)) == is_thinned
    stacks = works("prof-convert", "-f=folded", folder).splitlines()
    total = sum(1000 + row % 977 for row in range(1, count + 1))
    assert sum(int(stack.split()[-1]) for stack in stacks) == total
