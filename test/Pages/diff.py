# A comparison shows what grew, shrank, is new and is gone.
# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %chromium
import sys
from pathlib import Path

from page_inputs import NEW, OLD, expect, report, write_profile
from report_page import Page
from tools import run


def write_log(path, durations, end):
    """Function 1 lasts until `end`, and calls function 2 once for each duration."""
    calls = (f"enter 2 {100 * i} 5\nexit 2 {100 * i + d} 5\n" for i, d in enumerate(durations, 1))
    text = f"basic 3\nenter 1 0 5\n{''.join(calls)}exit 1 {end} 5\n"
    Path(path).write_bytes(run(sys.executable, "-m", "xray_logs", stdin=text.encode()))
    return path


def redness(across, row):
    red, _, blue, alpha = page.color_at(across, row)
    expect(alpha, 255)
    return (red > blue) - (red < blue)


with Page(sys.argv[1]) as page:
    old, new = write_profile("old.prof", OLD), write_profile("new.prof", NEW)
    page.open(report(old, new, tool="prof-diff"))
    expect(page.texts("h1"), ["old.prof → new.prof"])
    expect(
        [row[:4] for row in page.rows("#functions")],
        [
            ["alloc", "450", "50", "−400 (−88.9%)"],
            ["draw", "250", "500", "+250 (+100.0%)"],
            ["save", "–", "150", "+150 (new)"],
            ["main", "100", "100", "0"],
            ["parse", "200", "200", "0"],
        ],
    )
    expect(
        page.frame_at(0.1, 3), ["alloc", "gone · total 400 → 0 (−100.0%) · self 400 → 0 (−100.0%)"]
    )
    expect(page.frame_at(0.85, 2), ["save", "new · total 0 → 150 · self 0 → 150"])
    for across, row, sign in (0.1, 3, -1), (0.1, 2, -1), (0.5, 1, 0), (0.6, 2, 1), (0.85, 2, 1):
        expect(redness(across, row), sign)

    page.click("#functions td")
    expect(page.rows("#callers"), [["parse", "400", "–", "−400 (gone)"], ["draw", "50", "50", "0"]])

    # The metric leads the table, sorts it and colours the frames.
    logs = write_log("old.xray", [90], 500), write_log("new.xray", [60, 60, 60], 520)
    for metric, first_row, colors in [
        ("self", ["#2", "90 ns", "180 ns", "+90 ns (+100.0%)"], [-1, 1]),
        ("total", ["#2", "90 ns", "180 ns", "+90 ns (+100.0%)"], [1, 1]),
        ("calls", ["#2", "1", "3", "+2 (+200.0%)"], [0, 1]),
        ("mean", ["#2", "90 ns", "60 ns", "−30 ns (−33.3%)"], [1, -1]),
    ]:
        page.open(report(*logs, f"--metric={metric}", tool="prof-diff"))
        expect(page.texts("#functions th")[1:3], [f"Old {metric}", f"New {metric}"])
        expect(page.texts("#metric"), [metric])
        expect(page.rows("#functions")[0][:4], first_row)
        expect([redness(0.2, 1), redness(0.2, 2)], colors)
