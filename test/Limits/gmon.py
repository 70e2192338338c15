# A file that repeats its records takes the memory of their sum, and gives what many files would.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import random
import struct
from pathlib import Path

from limits import refused, works, write
from synthetic import gmon
from tools import assert_same

program = gmon.Program(random.Random(1), 500)
write("program", program.executable())
arcs = [program.call(number, number + 1, number + 1) for number in range(499)]


def summed(*paths):
    works("gprof-report", "--sum", "program", *paths)
    return Path("gmon.sum").read_bytes()


BINS, COPIES = 50_000, 1500
histogram = gmon.histogram(gmon.TEXT_START, program.end, BINS, dict.fromkeys(range(BINS), 1))
blocks = struct.pack("<BIQQ", 2, 1, gmon.TEXT_START, 3)
records = histogram + gmon.arc_records(arcs) + blocks
write("one.gmon", gmon.HEADER, records)
write("all.gmon", gmon.HEADER, *[records] * COPIES)
assert summed("all.gmon") == summed(*["one.gmon"] * COPIES)
info = works("gprof-report", "-i", "program", "all.gmon")
assert b"%d call-graph records" % (COPIES * len(arcs)) in info, info

with open("all.gmon", "ab") as file:
    file.write(gmon.arc_records(arcs)[:10])
offset = len(gmon.HEADER) + COPIES * len(records)
refused(f"offset {offset}: call arc is cut short", "gprof-report", "program", "all.gmon")

# In the BSD layouts, only arcs can repeat.
bsd_header = struct.pack("<QQIII12x", gmon.TEXT_START, program.end, 40 + 2 * 500, 0x51879, 100)
bsd_arcs = b"".join(struct.pack("<QQQ", *arc) for arc in arcs * 10)
write("one.gmon", bsd_header, bytes(2 * 500), bsd_arcs)
write("all.gmon", bsd_header, bytes(2 * 500), *[bsd_arcs] * 1000)
report = works("gprof-report", "-b", "program", "all.gmon")
assert_same(report, works("gprof-report", "-b", "program", *["one.gmon"] * 1000), "BSD")
assert b" 4990000 " in report
