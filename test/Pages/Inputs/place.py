"""Zoom, search and selection, and that the page keeps them."""

from page_inputs import OLD, expect, report, write_folded
from report_page import ROW_HEIGHT, eventually

SELECTED_ROW = "#functions tr[aria-selected=true]"


def address(page):
    return page.evaluate("location.hash")


def selection(page):
    """The function in the table, and the figures of the frame in the graph."""
    return page.text(f"{SELECTED_ROW} .name"), page.description("#frame")[1].split(" (")[0]


def check_address_and_back(page):
    path = report(write_folded("old.folded", OLD))
    page.open(path)
    page.point_at_frame(0.7, 2, clicks=1)
    expect((page.name_at(0.99, 2), page.name_at(0.16, 3)), ("draw", "alloc"))
    page.press("/", *"ra")
    eventually(lambda: "search=ra&" in address(page), True)
    zoomed = address(page)
    page.click("#views [value=bottom-up]")
    bottom_up = address(page)
    page.back()
    expect((address(page), page.name_at(0.99, 2)), (zoomed, "draw"))
    page.back()
    expect((page.each("#search", "e.value"), page.name_at(0.01, 2)), ([""], "draw"))
    page.back()
    expect((page.name_at(0.01, 2), page.texts(SELECTED_ROW)), ("parse", []))

    page.open(path, zoomed)
    expect((page.names("#functions"), page.name_at(0.01, 2)), (["draw"], "draw"))
    # A link still holds for a report with other functions.
    page.open(report(write_folded("more.folded", {**OLD, "aaa": 1})), bottom_up)
    expect(selection(page), ("draw", "This path: 250"))
    page.open(path, "#view=x&zoom=_.9-3.zz&frame=1-99&function=0&thread=1&sort=-&color=toString")
    expect(page.name_at(0.01, 2), "parse")
    assert 'no thread "1"' in page.text("#absence")
    page.open(path, "#view=callers&around=0")
    expect(page.name_at(0.5, 1, "#callers-graph"), "parse")


def check_views_keep_their_zoom(page):
    page.open(report(write_folded("old.folded", OLD)))
    page.point_at_frame(0.7, 2, clicks=1)
    page.press("2", "1")
    expect(page.name_at(0.01, 2), "draw")
    page.press("3")
    before = address(page)
    page.point_at_frame(0.1, 1, clicks=2)
    expect(page.name_at(0.5, 0), "alloc")
    page.back()
    expect(address(page), before)


def check_theme(page):
    def colors():
        return page.each("body", "getComputedStyle(e).backgroundColor"), page.color_at(0.5, 1)

    path = report(write_folded("old.folded", OLD))
    page.open(path)
    light = colors()
    page.press("t")
    dark = colors()
    assert light[0] != dark[0] and light[1] != dark[1]
    page.open(path)
    expect(colors(), dark)
    page.click("#theme")
    expect(colors(), light)


def check_keys(page):
    page.open(report(write_folded("old.folded", OLD)))
    page.press("g", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter")
    expect((selection(page), page.name_at(0.01, 2)), (("draw", "This path: total 300"), "draw"))
    page.press("Backspace", "ArrowDown", "ArrowDown")
    expect((selection(page), page.name_at(0.01, 2)), (("alloc", "This path: total 400"), "parse"))
    page.press("]")
    expect(selection(page), ("alloc", "This path: total 50"))
    page.press("f", "ArrowDown")
    expect(selection(page), ("draw", "This path: total 300"))


def check_search(page):
    stacks = {"main;A::operator()": 10, "main;B::operator()": 60, "main;operator+": 25}
    page.open(report(write_folded("operators.folded", {**stacks, "main;" + "a" * 60 + "!": 5})))
    page.point_at_frame(0.5, 1, clicks=1)
    plain = page.color_at(0.5, 2)
    page.press("/", *"R()")
    expect(page.text("#matches"), "2 functions · 70.0%")
    assert plain != page.color_at(0.5, 2) == page.color_at(0.94, 2) != page.color_at(0.8, 2)
    page.press("Enter")
    expect((page.text("#matches"), selection(page)[0]), ("1 of 2 · 70.0%", "B::operator()"))
    page.press("Tab", "n")
    expect((page.text("#matches"), selection(page)[0]), ("2 of 2 · 70.0%", "A::operator()"))
    page.press("p", "/", "Escape")
    expect((selection(page)[0], len(page.names("#functions"))), ("B::operator()", 5))
    assert "zoom=" in address(page)

    page.press(*"R()")
    page.click("#regex")
    eventually(lambda: page.text("#matches"), "1 of 3 · 95.0%")
    page.press("/", "(")
    expect(page.text("#matches"), "Not a valid expression")
    # This would run for years. The page goes on answering, and takes the next search.
    page.press("Escape", *"^(a+)+$")
    assert page.text("#matches") in ("Searching…", "The expression is too slow")
    expect(page.name_at(0.5, 2), "B::operator()")
    page.press("Backspace", "!")
    eventually(lambda: page.text("#matches"), "1 function · 5.0%")


def check_wide_and_deep(page):
    stacks = {f"main;f{i:04}": 1 for i in range(5000)} | {"deep;" * 600 + "leaf": 500}
    page.open(report(write_folded("wide.folded", stacks)))
    assert page.name_at(0.4, 2).endswith(" narrow frames")
    page.point_at_frame(0.4, 2, clicks=1)
    name = page.name_at(0.5, 2)
    assert "f1900" < name < "f2500", name
    page.point_at_frame(0.5, 2, clicks=1)
    expect((selection(page)[0], page.is_in_sight(SELECTED_ROW)), (name, True))

    page.press("f", "End", "ArrowUp", "ArrowUp")
    expect((selection(page)[0], page.is_in_sight(SELECTED_ROW)), ("f4999", True))
    expect(page.name_at(0.5, 2), "f4999")
    page.press("Home")
    expect(selection(page), ("leaf", "This path: total 500"))
    top, height = page.each("#graph .view", "[e.scrollTop, e.clientHeight]")[0]
    assert top <= 601 * ROW_HEIGHT <= top + height - ROW_HEIGHT


def check_narrow_screen(page):
    page.open(report(write_folded("old.folded", OLD)), width=400, height=700)
    expect(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), True)
    page.click("#functions td")
    expect(page.texts("#full-name, #frame .name"), ["alloc", "alloc"])
    for selector in "#full-name", "#frame .name", "#callers tbody tr:first-child", "#search":
        assert page.is_in_sight(selector), selector
    page.click("#panes [value=functions]")
    assert page.is_in_sight(SELECTED_ROW)
