# The host's costs within a period take no more reading than those of the whole trace.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
from pathlib import Path

from tools import run

HEADER = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
trace = Path("7_hip_api_trace.csv")
rows = (f"HIP_RUNTIME_API,hipFree,7,7,{i},{100 * i},{100 * i + 60}\n" for i in range(1, 50_001))
trace.write_text(HEADER + "".join(rows))


def bytes_read():
    """By this process and the children that it has waited for."""
    return int(Path("/proc/self/io").read_text().split()[1])


def convert(*flags):
    before = bytes_read()
    stacks = run("prof-convert", "-f", "folded", "--clock=cpu", trace, *flags)
    return stacks, round((bytes_read() - before) / trace.stat().st_size)


whole, scans = convert()
assert whole == b"hipFree 3000000\n" and scans >= 1, (whole, scans)
part = convert("--from=130ns", "--to=1us")
assert part == (b"hipFree 510\n", scans), (part, scans)
