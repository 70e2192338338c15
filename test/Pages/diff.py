# A comparison shows what grew, shrank, is new and is gone.
# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %chromium
import sys

from page_inputs import NEW, OLD, expect, report, write_profile
from report_page import Page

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
        red, _, blue, alpha = page.color_at(across, row)
        expect(((red > blue) - (red < blue), alpha), (sign, 255))

    page.click("#functions td")
    expect(page.rows("#callers"), [["parse", "400", "–", "−400 (gone)"], ["draw", "50", "50", "0"]])
