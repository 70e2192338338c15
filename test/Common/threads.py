# On inputs that make several jobs for every pipeline, results and errors do not depend on the
# number of threads. CI also runs this under ThreadSanitizer.
# REQUIRES: gcc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %drop-ins
import sys
from pathlib import Path

from every_tool import Use, make_xray_logs, prepare, reader_of
from tools import assert_same, attempt

uses = prepare(*sys.argv[1:], events=30000, functions=1200)
FAMILIES = "xray-convert", "prof-convert", "gprof-report"  # whose formats differ in their threads
uses = [use for use in uses if use.is_first_format or use.tool in FAMILIES]
Path("long.xray").write_bytes(make_xray_logs(70000)[1])
uses += [
    Use(line.split())
    for line in [
        "sprof-merge --text --normalize --on-mismatch=hottest" + " text.prof binary.prof" * 4,
        "iprof-merge" + " run.profraw" * 9 + " counts.profdata run.profraw",
        "xray-account long.xray",
        "prof-check --max=*:p99=1s long.xray",
        "gprof-report program" + " one.gmon two.gmon" * 4,
        "prof-convert -f=chrome --from=1ms --focus=main --exe map.yaml basic.xray fdr.xray",
    ]
]


def outcome(use, threads, *flags):
    Path("result").write_text("old")
    done = attempt(*use.words, "-o", "result", f"-j{threads}", *flags)
    assert done.returncode in (0, use.failure_status), done
    return done.returncode, done.stderr + Path("result").read_bytes()


def compare(use, *flags):
    """Gives the exit status."""
    one, several = outcome(use, 1, *flags), outcome(use, 4, *flags)
    assert_same(several[1], one[1], use)
    assert several[0] == one[0], use
    return one[0]


damaged = set()
for use in uses:
    assert compare(use) == 0, use
    if use.is_first_format:
        assert compare(use, "-o", "/dev/full") != 0, use
    # Two jobs fail, and the earlier must be the one that is reported.
    for name in filter(reader_of, use.inputs):
        if (use.tool, name) in damaged or name in ("results.db", "app.gmon"):
            continue
        damaged.add((use.tool, name))
        content = Path(name).read_bytes()
        parts = [content[len(content) * n // 5 : len(content) * (n + 1) // 5] for n in range(5)]
        parts[1], parts[4] = (part[:9] + b'\xff",\n' * 25 + part[109:] for part in parts[1::3])
        Path(name).write_bytes(b"".join(parts))
        assert compare(use) != 0 or "--show-sec-info-only" in use.words, (use, name)
        Path(name).write_bytes(content)
