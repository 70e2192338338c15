"""Uses a page in a browser as a reader would, and reads what it shows."""

import json
import time

ROW_HEIGHT = 19
PATIENCE = 60  # seconds; only a failing test waits that long


def eventually(read, expected):
    """Waits until `read` gives the value."""
    deadline = time.monotonic() + PATIENCE
    while (actual := read()) != expected:
        assert time.monotonic() < deadline, f"expected {expected!r}, got {actual!r}"
        time.sleep(0.02)


class Page:
    def __init__(self, browser):
        self.browser, self.size = browser, None
        self.evaluate = browser.evaluate

    def open(self, path, fragment="", width=1300, height=900):
        if self.size != (width, height):
            self.size = width, height
            self.browser.resize(width, height)
        self.browser.open(path, fragment)
        self.settle()
        self.wait_for_input()

    def wait_for_input(self):
        """A browser may drop input until it has shown a new page."""
        self.evaluate("void (window.moves = 0, addEventListener('pointermove', () => moves++))")

        def is_moved():
            self.browser.point(1, 1)
            self.browser.point(2, 1)
            return self.evaluate("moves > 0")

        eventually(is_moved, True)

    def settle(self):
        """Waits until the graphs are whole."""
        self.evaluate(
            """new Promise(done => requestAnimationFrame(function check() {
              document.querySelector('[aria-busy=true]:not([hidden])') ?
                  requestAnimationFrame(check) : done();
            }))"""
        )
        assert not self.browser.problems, self.browser.problems

    def each(self, selector, expression):
        """The value of an expression of `e` for each element that is shown."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.filter(e => e.checkVisibility()).map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return "".join(self.texts(selector))

    def rows(self, table):
        cells = "[...e.cells].filter(c => c.checkVisibility())"
        text = "(c.querySelector('.name') ?? c).textContent"
        return self.each(f"{table} tbody tr", f"{cells}.map(c => {text})")

    def names(self, table):
        return [row[0] for row in self.rows(table)]

    def is_in_sight(self, selector):
        """Whether the element's middle is on the screen, with nothing over it."""
        hit = "document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)"
        return self.each(selector, f"(r => e.contains({hit}))(e.getBoundingClientRect())") == [True]

    def bounds(self, selector):
        place = "(e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect().toJSON())"
        return self.each(
            selector, f"e === document.querySelector({json.dumps(selector)}) && {place}"
        )[0]

    def click(self, selector):
        box = self.bounds(selector)
        self.browser.point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, clicks=1)
        self.settle()

    def press(self, *keys):
        self.browser.press(*keys)
        self.settle()

    def choose(self, selector, start):
        """Chooses the option of a list whose text starts so."""
        option = f"[...e.options].find(o => o.text.startsWith({json.dumps(start)}))"
        self.each(selector, f"(e.value = {option}.value, e.dispatchEvent(new Event('change')))")
        self.settle()

    def back(self):
        self.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")
        self.settle()

    def point_at_frame(self, across, row, clicks=0, graph="#graph"):
        """Rows count from the root, which for the callers is at the bottom."""
        box, distance = self.bounds(f"{graph} canvas"), (row + 0.5) * ROW_HEIGHT
        y = box["y"] + distance if graph == "#graph" else box["bottom"] - distance
        self.browser.point(box["x"] + across * box["width"], y, clicks)
        self.settle()

    def description(self, holder):
        """The name and the lines of figures in the tooltip or below the graph."""
        lines = self.each(
            f"{holder} .figures", "[...e.children].map(c => c.textContent).join(': ')"
        )
        return self.texts(f"{holder} .name") + lines

    def frame_at(self, across, row, graph="#graph"):
        self.point_at_frame(across, row, graph=graph)
        return self.description("#tooltip")

    def name_at(self, across, row, graph="#graph"):
        return "".join(self.frame_at(across, row, graph)[:1])

    def color_at(self, across, row):
        """Red, green, blue and alpha, from below the label."""
        place = f"{across} * e.width, {(row + 1) * ROW_HEIGHT - 4}"
        pixel = f"[...e.getContext('2d').getImageData({place}, 1, 1).data]"
        return self.each("#graph canvas", pixel)[0]
