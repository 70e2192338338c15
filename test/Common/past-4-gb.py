# Offsets do not wrap at 4 GB. The inputs are sparse, with a gap that their readers skip.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import os
import struct
from pathlib import Path

import perf_files
import xray_logs
from tools import assert_same, attempt, run

GAP = 5 << 30


def write_with_gap(path, before, after):
    with open(path, "wb") as file:
        file.write(before)
        file.seek(GAP, os.SEEK_CUR)
        file.write(after)


# In version 1, every buffer has the size that the header gives, however little it holds.
log = xray_logs.Fdr(1)
for thread in 1, 2:
    log.buffer(thread, thread, 100 * thread)
    log.call(0, thread, 5)
    log.call(1, thread, 7)
small = log.encode()
Path("small.xray").write_bytes(small)
size = xray_logs.V1_BUFFER_SIZE
header = small[:16] + struct.pack("<Q", size + GAP) + small[24:32]
first, second = small[32 : 32 + size], small[32 + size :]
write_with_gap("large.xray", header + first, second)
try:
    os.truncate("large.xray", 32 + 2 * (size + GAP))
    for command in "xray-account", "xray-convert -f=trace_event", "prof-report -f=csv":
        want = run(*command.split(), "small.xray")
        assert_same(run(*command.split(), "large.xray"), want, command)
    last_record = 32 + size + GAP + 3 * 16 + 8
    os.truncate("large.xray", last_record + 3)
    message = attempt("xray-account", "large.xray").stderr
    assert b"offset %d: record is cut short" % last_record in message, message
finally:
    os.remove("large.xray")

# A hardware trace lies between two samples of perf.
perf_files.write("sample 3 0x10\nauxtrace 8\nsample 4 0x10", "small.data", "pipe")
before, _, after = Path("small.data").read_bytes().partition(bytes(32) + b"\xff" * 8)
write_with_gap("large.data", before[:-8] + struct.pack("<Q32x", GAP), after)
try:
    assert run("prof-convert", "-f=folded", "large.data") == b"[unknown] 7\n"
finally:
    os.remove("large.data")
