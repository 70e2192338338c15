# The HTML report, used with the pointer and then with keys alone.
# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %chromium
import sys

from page_inputs import OLD, expect, report, write_profile
from report_page import Page


def check_table(page):
    expect(page.texts("#summary"), ["Total samples: 1,000 · 4 functions"])
    expect(page.texts("#caveat, #legend, #utilization"), [])
    expect(page.rows("#functions")[0], ["alloc", "450", "45.0%", "450", "45.0%"])
    expect(page.names("#functions"), ["alloc", "draw", "parse", "main"])
    page.click("#functions th:nth-child(4)")
    expect(page.names("#functions"), ["main", "parse", "alloc", "draw"])
    page.click("#functions th:nth-child(4)")
    expect(page.names("#functions"), ["draw", "alloc", "parse", "main"])
    page.click("#functions th")
    expect(page.names("#functions"), ["alloc", "draw", "main", "parse"])

    page.click("#functions td")
    expect(page.rows("#callers"), [["parse", "400", "40.0%"], ["draw", "50", "5.0%"]])
    expect(page.rows("#callees"), [])
    page.click("#callers td")
    expect((page.names("#callers"), page.names("#callees")), (["main"], ["alloc"]))


def check_zoom(page):
    expect(page.frame_at(0.59, 2), ["parse", "total 600 (60.0%) · self 200 (20.0%)"])
    expect(page.frame_at(0.61, 2)[0], "draw")
    expect(page.frame_at(0.91, 2), [])
    page.frame_at(0.7, 2, click=True)
    expect(page.texts("#selected .name"), ["draw"])
    expect(page.frame_at(0.01, 2)[0], "draw")
    expect(page.frame_at(0.16, 3), ["alloc", "total 50 (5.0%) · self 50 (5.0%)"])
    expect(page.frame_at(0.17, 3), [])
    page.click("#reset")
    expect(page.frame_at(0.01, 2)[0], "parse")


def check_search(page):
    plain = page.color_at(0.2, 3)
    page.press("/", *"ALL")
    expect(page.texts("#matches"), ["1 function, 45.0% of the total"])
    expect(page.names("#functions"), ["alloc"])
    assert plain != page.color_at(0.2, 3) == page.color_at(0.62, 3) != page.color_at(0.2, 2)
    page.press("Enter")
    expect(page.texts("#frame .muted"), ["total 400 (40.0%) · self 400 (40.0%)"])
    page.press("n")
    expect(page.texts("#frame .muted"), ["total 50 (5.0%) · self 50 (5.0%)"])
    # The alloc inside parse counts once.
    page.press("/", *"^(parse|alloc)$")
    expect(page.texts("#matches"), ["2 functions, 65.0% of the total"])
    page.press("/", "(")
    expect(page.texts("#matches"), ["0 functions, 0.0% of the total"])
    page.press("Escape")
    expect((len(page.rows("#functions")), page.color_at(0.2, 3)), (4, plain))


def check_keys(page):
    page.press("g", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter")
    expect(page.texts("#frame .name"), ["draw"])
    expect(page.frame_at(0.01, 2)[0], "draw")
    page.press("Backspace", "ArrowDown", "ArrowRight", "ArrowLeft")
    expect(page.texts("#frame .name"), ["parse"])
    expect(page.frame_at(0.01, 2)[0], "parse")
    page.press("ArrowUp")
    expect(page.texts("#frame .name"), ["main"])
    page.press("f", "ArrowDown", "Enter")
    expect(page.texts("#selected .name"), ["draw"])


def colors(page):
    return page.each("body", "getComputedStyle(e).backgroundColor"), page.color_at(0.5, 1)


path = report(write_profile("old.prof", OLD))
with Page(sys.argv[1]) as page:
    for check in check_table, check_zoom, check_search, check_keys:
        page.open(path)
        check(page)

    page.open(path, scheme="dark")
    dark = colors(page)
    page.open(path, scheme="light")
    light = colors(page)
    assert light[0] != dark[0] and light[1] != dark[1]
    page.press("t")
    expect(colors(page), dark)
    page.click("#theme")
    expect(colors(page), light)
