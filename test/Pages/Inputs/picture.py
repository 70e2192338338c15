"""The SVG zooms and searches."""

from page_inputs import OLD, expect, write_folded
from report_page import eventually
from tools import run

MARKUP = "<b>]]></script>"


def widths(page):
    """Of the boxes that are shown, in hundredths of the graph."""
    width = "Math.round(e.children[1].getAttribute('width') / 11.8)"
    return page.each("#frames > g:not([display=none])", f"[e.lastChild.textContent, {width}]")


def check_picture(page):
    stacks = {name.replace("draw", MARKUP): cost for name, cost in OLD.items()}
    run("prof-convert", write_folded("old.folded", stacks), "-o", "picture.svg")
    page.open("picture.svg")
    whole = widths(page)
    page.click("#frames > g:nth-child(5)")
    zoomed = [["all", 100], ["main", 100], [MARKUP, 100], ["alloc", 17]]
    expect(widths(page), zoomed)
    expect(page.text("#details"), f"{MARKUP} (300 samples, 30.00%)")

    page.browser.prompt_answer = "^(PARSE|alloc)$"
    page.click("#search")
    eventually(lambda: page.text("#matched"), "Matched: 45.0%")
    page.click("#ignorecase")
    eventually(lambda: page.text("#matched"), "Matched: 65.0%")

    page.open("picture.svg", page.evaluate("location.hash"))
    eventually(lambda: page.text("#matched"), "Matched: 65.0%")
    expect(widths(page), zoomed)
    page.click("#unzoom")
    expect(widths(page), whole)
    expect(len(page.each("rect[fill='#d696fa']", "1")), 3)
