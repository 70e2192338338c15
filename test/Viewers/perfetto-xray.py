# Perfetto finds every call of an XRay log with its thread, time, depth and arguments.
# REQUIRES: perfetto
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %perfetto
import sys
from pathlib import Path

from known_profiles import MARKUP, SEPARATORS, TEMPLATE, UNICODE, assert_equal, write_map
from tools import run
from trace_processor import query
from xray_logs import from_description

folder, engine = Path(sys.argv[1]), sys.argv[2]
# The later thread comes first, and the counter is far too large for a double to hold nanoseconds.
LOG = """fdr 5
    buffer 12 1 1700000000000000501
    enter 4 0
    enter 9 250
    exit 9 0
    exit 4 2000
    buffer 11 1 1700000000000000001
    enter 1 0
    enter-arg 2 0 42 4611686018427387905
    enter 3 125
    custom checkpoint 125
    tail 3 250
    enter 3 0
    exit 3 1500
    exit 2 0
    exit 1 1000
"""
CALLS = [
    (11, 0, 0, 3000, TEMPLATE),
    (11, 0, 1, 2000, MARKUP),
    (11, 125, 2, 375, SEPARATORS),
    (11, 500, 2, 1500, SEPARATORS),
    (12, 500, 0, 2250, UNICODE),
    (12, 750, 1, 0, "#9"),
]
ON_THREADS = "slice s join thread_track t on s.track_id = t.id join thread using (utid)"
(folder / "log").write_bytes(from_description(LOG))
write_map(folder / "map.yaml", [TEMPLATE, MARKUP, SEPARATORS, UNICODE])

for output_format in "perfetto", "chrome":
    trace = folder / output_format
    run(
        "prof-convert", folder / "log", f"--exe={folder}/map.yaml", "-f", output_format, "-o", trace
    )
    count, calls, events, arguments, threads = query(
        engine,
        trace,
        "select count(*) from slice",
        f"select tid, ts, depth, dur, s.name from {ON_THREADS} where ts != 250",
        f"""select tid, dur, s.name, string_value from {ON_THREADS}
            join args on args.arg_set_id = s.arg_set_id where ts = 250 and string_value not null""",
        """select name, substr(key, -4), display_value from slice join args using (arg_set_id)
           where key glob '*.arg[0-9]'""",
        "select pid, tid, t.name from thread t join process using (upid) where tid in (11, 12)",
    )
    assert_equal(count, [(len(CALLS) + 1,)], output_format)
    assert_equal(calls, CALLS, output_format)
    assert_equal(events, [(11, 0, "custom event", "checkpoint")], output_format)
    expected = [(MARKUP, "arg0", "42"), (MARKUP, "arg1", str(2**62 + 1))]
    assert_equal(arguments, expected, output_format)
    assert_equal(threads, [(77, 11, "thread 11"), (77, 12, "thread 12")], output_format)
