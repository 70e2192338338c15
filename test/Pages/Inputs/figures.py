"""The figures of each view."""

import json
import sys
from pathlib import Path

from page_inputs import OLD, expect, report, write_detailed, write_folded
from tools import run

GMON = b"""function main 0x1000 0x80
function work 0x1080 0x80
histogram 0x1000 0x1100 64 40=7
arc 0x1010 0x1080 3
"""
RECURSIVE = {"f": 3, "f;g;f": 20, "main;f;f": 100, "main;f;g;f;g": 7, "main;g;f;h": 50}
CALLGRIND = """events: Ir
fl=a.c
fn=main
1 10
cfn=f
calls=2 5
2 90
cfn=g
calls=1 9
3 25
fn=f
5 40
cfn=g
calls=3 9
6 50
fn=g
9 75
"""


def select(page, name):
    row = page.names("#functions").index(name)
    page.click(f"#functions tbody tr:nth-child({row + 1})")


def check_table_and_views(page):
    page.open(report(write_folded("old.folded", OLD)))
    expect(page.text("#summary"), "Total samples: 1,000 · 4 functions · read as folded")
    expect(page.texts(".notice, #utilization, select"), [])
    expect(page.rows("#functions")[0], ["alloc", "450", "45.0%", "450", "45.0%"])
    page.click("#functions th:nth-child(4)")
    expect(page.names("#functions"), ["main", "parse", "alloc", "draw"])
    page.click("#functions th")
    expect(page.names("#functions"), ["alloc", "draw", "main", "parse"])
    expect(
        page.frame_at(0.62, 3),
        [
            "alloc",
            "This path: total 50 (5.0%) · self 50 (5.0%)",
            "All paths: total 450 (45.0%) · self 450 (45.0%)",
        ],
    )
    expect(page.frame_at(0.91, 2), [])

    page.click("#views [value=bottom-up]")
    expect(page.name_at(0.46, 1), "draw")
    expect(page.frame_at(0.42, 2)[:2], ["draw", "This path: 50 (5.0%) in alloc itself"])

    select(page, "parse")
    page.press("3")
    expect(page.frame_at(0.6, 1)[:2], ["alloc", "This path: total 400 (40.0%) · self 400 (40.0%)"])
    expect(
        page.frame_at(0.5, 1, "#callers-graph")[:2],
        ["main", "This path: 600 (60.0%) in parse and its callees"],
    )
    page.point_at_frame(0.5, 1, clicks=2)
    expect(page.name_at(0.95, 1, "#callers-graph"), "draw")
    expect(page.rows("#callers"), [["parse", "400", "88.9%"], ["draw", "50", "11.1%"]])


def check_callers_add_up(page):
    page.open(report(write_folded("recursive.folded", RECURSIVE)))
    select(page, "f")
    expect(page.description("#selected"), ["f", "All paths: total 180 (100.0%) · self 123 (68.3%)"])
    callers = [row[:2] for row in page.rows("#callers")]
    expect(callers, [["main", "107"], ["g", "50"], ["(no caller)", "23"], ["f", "0"]])
    callees = [row[:2] for row in page.rows("#callees")]
    expect(callees, [["(self)", "123"], ["f", "100"], ["h", "50"], ["g", "27"]])

    # A call target is a caller with a count, and without a cost.
    Path("targets.prof").write_text("parse:30:0\n 1: 30 alloc:9\nalloc:50:9\n 1: 50\n")
    page.open(report("targets.prof"))
    select(page, "alloc")
    expect(page.rows("#callers"), [["(no caller)", "50", "100.0%", "–"], ["parse", "–", "–", "9"]])


def check_agreement_with_tables(page):
    """The page adds up costs by itself, from stacks and from recorded totals."""
    Path("callgrind.out").write_text(CALLGRIND)
    for path in write_folded("recursive.folded", RECURSIVE), "callgrind.out":
        page.open(report(path))
        rows = json.loads(run("prof-report", "-f", "json", path))
        expect(
            sorted([row[0], int(row[1]), int(row[3])] for row in page.rows("#functions")),
            sorted([row["name"], row["self"], row["total"]] for row in rows),
        )
    select(page, "g")
    expect(page.rows("#callers"), [["f", "50", "66.7%", "3"], ["main", "25", "33.3%", "1"]])
    select(page, "main")
    lines = [row[:3] for row in page.rows("#lines")]
    expect(lines, [["a.c:2", "0", "90"], ["a.c:3", "0", "25"], ["a.c:1", "10", "10"]])


def check_estimates(page):
    run(sys.executable, "-m", "gmon_files", "program", stdin=GMON)
    page.open(report("--exe=program.elf", "program.gmon"))
    assert "estimated" in page.text("#caveats")
    expect(page.rows("#functions")[0], ["work", "70.00 ms", "100.0%", "70.00 ms", "100.0%", "3"])
    expect(page.rows("#functions")[1], ["main", "0 ns", "0.0%", "~70.00 ms", "~100.0%", "0"])
    expect(page.frame_at(0.5, 1)[1], "This path: total ~70.00 ms (100.0%) · self 0 ns (0.0%)")


def check_filters_and_emptiness(page):
    page.open(report("--focus=absent", write_folded("old.folded", OLD)))
    expect(page.text("#caveats"), "Read with --focus=absent.")
    assert "the profile is empty" in page.text("#summary")
    page.press("g", "ArrowDown", "ArrowRight", "Enter", "f", "ArrowDown", "2", "3", "]", "1")
    page.press("/", "x", "Enter")
    expect((page.name_at(0.5, 0), page.text("#matches")), ("all", "No match"))


def check_threads_events_and_lines(page):
    page.open(report(write_detailed("detailed.pprof", Path.cwd()), "--source"))
    assert "added over 2 threads" in page.text("#summary")
    expect([row[:2] for row in page.rows("#modules")], [["app", "600"], ["libm.so", "400"]])
    expect((page.name_at(0.2, 3), page.texts("#tooltip .tag")), ("square", ["inlined", "app"]))
    (red, _, blue, _), (other_red, _, other_blue, _) = page.color_at(0.2, 3), page.color_at(0.7, 3)
    assert red > blue and other_red < other_blue

    select(page, "step")
    lines = [row[:3] for row in page.rows("#lines")]
    expect(lines, [["app.c:3", "0", "500"], ["app.c:4", "100", "500"]])
    expect(
        page.rows(".listing")[:3],
        [
            ["", "", "2", "double step(double x) {"],
            ["0", "500", "3", "\tx = square(x); // </script><b>secret</b>"],
            ["100", "500", "4", "\treturn sqrt(x);"],
        ],
    )

    page.choose("#thread", "Thread 12")
    assert page.text("#summary").startswith("Total cycles: 400 · only Thread 12, 40.0% of all")
    expect(page.names("#functions"), ["sqrt", "main", "step"])
    expect([row[:3] for row in page.rows("#lines")], [["app.c:4", "0", "400"]])
    page.choose("#thread", "All")
    page.choose("#event", "faults")
    expect(
        [row[:2] for row in page.rows("#functions")],
        [["step", "9"], ["square", "1"], ["main", "0"]],
    )
