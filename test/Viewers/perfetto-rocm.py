# Perfetto finds every range, call, kernel and copy of a ROCm run, and an arrow for each launch.
# Kernels that overlap on one queue keep their durations.
# REQUIRES: perfetto
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %perfetto
import sys
from pathlib import Path

from known_profiles import MARKUP, TEMPLATE, UNICODE, assert_equal, write_rocm
from tools import run
from trace_processor import query

folder, engine = Path(sys.argv[1]), sys.argv[2]
START = 1_286_306_000_000_001


def from_start(*rows):
    """Times are eighths of a microsecond, which Perfetto reads from JSON without rounding."""
    return [(*row, START + 125 * start, START + 125 * end) for *row, start, end in rows]


ranges = from_start((7, MARKUP, 1, 0, 80), (7, UNICODE, 2, 10, 18))
calls = from_start(
    (7, "hipGraphLaunch", 3, 10, 17),
    (8, "hipLaunchKernel", 4, 14, 15),
    (8, "hipMemcpyAsync", 5, 15, 19),
    (7, "hipMalloc", 6, 40, 70),
    (7, "hipModuleLaunchKernel", 7, 70, 72),
)
kernels = from_start(
    (7, "Agent 2", 2, "last", 7, 82, 90),
    (7, "Agent 2", 1, TEMPLATE, 3, 16, 26),
    (7, "Agent 2", 1, "overlapping", 3, 23, 31),
    (7, "Agent 2", 1, "inside", 3, 24, 25),
    (7, "Agent 2", 1, "touching", 3, 26, 40),
    (8, "Agent 3", 1, "elsewhere", 4, 27, 37),
    (7, "Agent 3", 1, "orphan", 0, 90, 91),
)
copies = from_start(("MEMORY_COPY_HOST_TO_DEVICE", "Agent 0", "Agent 2", 5, 17, 33))
write_rocm(folder / "run", ranges, calls, kernels, copies)

# The name, correlation id, start and end.
host, device = [r[1:] for r in ranges + calls], [k[3:] for k in kernels]
device += [(copy[0], *copy[3:]) for copy in copies]
SLICES = sorted((name, start - START, end - start) for name, _, start, end in host + device)
FLOWS = sorted((call[0], work[0]) for call in host for work in device if call[1] == work[1])
assert len(FLOWS) == 7

for output_format in "perfetto", "chrome":
    trace = folder / output_format
    run("prof-convert", folder / "run", "-f", output_format, "-o", trace)
    slices, flows, places = query(
        engine,
        trace,
        "select name, ts, dur from slice",
        """select a.name, b.name from flow
           join slice a on a.id = slice_out join slice b on b.id = slice_in""",
        """select s.name, depth, tid, coalesce(thread.name, track.name) from slice s
           join track on track.id = s.track_id left join thread_track t on t.id = s.track_id
           left join thread using (utid)""",
    )
    assert_equal(slices, SLICES, output_format)
    assert_equal(flows, FLOWS, output_format)
    place = {name: rest for name, *rest in places}
    for thread, name, *_ in ranges + calls:
        assert_equal(place[name][1], thread, (output_format, name))
    assert_equal([place[n][0] for n in (MARKUP, UNICODE, "hipGraphLaunch")], [0, 1, 2], trace)
    for _, agent, queue, name, *_ in kernels:
        depth, _, track = place[name]
        assert depth == 0 and track.startswith(f"{agent} queue {queue}"), (trace, name, place[name])
