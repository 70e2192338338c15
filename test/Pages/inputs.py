# Reports of odd names, of no, many and deep stacks, and of each family.
# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %chromium %examples
import sys
from pathlib import Path

from page_inputs import ODD, ODD_TEXTS, OLD, expect, report, write_profile
from report_page import Page
from tools import run

GMON = b"""function main 0x1000 0x80
function work 0x1080 0x80
histogram 0x1000 0x1100 64 40=7
arc 0x1010 0x1080 3
"""
examples = sys.argv[2]

with Page(sys.argv[1]) as page:
    page.open(report(write_profile("<b>&lt;.prof", ODD)))
    expect(sorted(page.names("#functions")), sorted(ODD_TEXTS))
    shown = []
    for i in range(len(ODD)):
        page.frame_at(0.5, 0, click=True)
        shown.append(page.frame_at((i + 0.5) / len(ODD), 1)[0])
        page.frame_at((i + 0.5) / len(ODD), 1, click=True)
        expect(page.texts("#selected .name, #frame .name"), [shown[-1]] * 2)
    expect(sorted(shown), sorted(ODD_TEXTS))
    expect(page.each("script, img, b", "e.tagName"), ["SCRIPT", "SCRIPT"])
    assert "<b>&lt;.prof" in page.evaluate("document.title")

    page.open(report("--focus=absent", write_profile("old.prof", OLD)))
    expect(page.texts("#summary"), ["The profile is empty."])
    page.press("g", "ArrowDown", "ArrowRight", "Enter", "f", "/", "x", "Enter")
    expect(page.frame_at(0.5, 0)[0], "all")

    page.open(report(write_profile("wide.prof", {f"main;f{i}": 1 for i in range(5000)})))
    expect(page.evaluate("document.querySelectorAll('#functions tbody tr').length"), 100)
    page.click("#functions .more")
    expect(page.texts("#functions .more"), ["Show more (4,801 left)"])
    page.press("/", *"f4321", "Enter")
    expect(page.frame_at(0.5, 2)[0], "f4321")

    page.open(report(write_profile("deep.prof", {"f;" * 600 + "leaf": 5})))
    page.press("/", *"leaf", "Enter")
    bottom = page.bounds("#flames")["bottom"]
    page.point(300, bottom - 5, click=False)
    expect(page.texts("#tooltip .name"), ["leaf"])

    run(sys.executable, "-m", "gmon_files", "program", stdin=GMON)
    page.open(report("--exe=program.elf", "program.gmon"))
    assert "estimated" in page.texts("#caveat")[0]
    expect(page.rows("#functions")[0], ["work", "70.00 ms", "100.0%", "70.00 ms", "100.0%", "3"])
    expect(page.rows("#functions")[1], ["main", "0 ns", "0.0%", "~70.00 ms", "~100.0%", "0"])
    expect(page.frame_at(0.5, 1), ["main", "total ~70.00 ms (100.0%) · self 0 ns (0.0%)"])

    # A call target is a caller with a count, and without a cost.
    Path("targets.prof").write_text("parse:30:0\n 1: 30 alloc:9\nalloc:50:9\n 1: 50\n")
    page.open(report("targets.prof"))
    page.click("#functions td")
    expect(page.rows("#callers"), [["parse", "–", "–", "9"]])
    page.open(report("targets.prof", "targets.prof", tool="prof-diff"))
    page.click("#functions td")
    expect(page.rows("#callers"), [["parse", "–", "–", "–", "9", "9", "0"]])

    page.open(report(f"--exe={examples}/demo.map.yaml", f"{examples}/demo.xray"))
    assert "sort" in " ".join(page.names("#functions"))
    expect(page.texts("#caveat, #utilization"), [])

    page.open(report(f"{examples}/kernel_trace.csv"))
    strip = page.bounds(".device svg")
    page.point(strip["x"] + 2, strip["y"] + 5, click=False)
    assert page.texts("#tooltip")[0].startswith("100.0% busy at")
