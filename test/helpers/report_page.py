"""Uses an HTML report in headless Chromium with real keys and clicks, over DevTools' pipe."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path

from page_inputs import expect

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe""".split()
ROW_HEIGHT = 19
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27}
KEY_CODES.update(ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40)


class Page:
    """A context that fails if a page throws, logs an error or asks for anything but itself."""

    def __init__(self, chromium):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = [chromium, *FLAGS, f"--user-data-dir={self.folder.name}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread, self.last_id, self.session, self.url = b"", 0, {}, None
        self.is_loaded, self.problems = False, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(timeout=60)
        self.folder.cleanup()
        expect(self.problems, [])

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium has gone"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        self.is_loaded |= event == "Page.loadEventFired"
        if (
            event == "Runtime.exceptionThrown"
            or (event == "Log.entryAdded" and details["entry"]["level"] == "error")
            or (event == "Network.requestWillBeSent" and self.is_elsewhere(details["request"]))
        ):
            self.problems.append(details)
        return message

    def is_elsewhere(self, request):
        return request["url"] != self.url and not request["url"].startswith("data:")

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path, scheme="light", width=1200, height=900):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.url, self.is_loaded = Path(path).resolve().as_uri(), False
        self.call("Page.navigate", url=self.url)
        while not self.is_loaded:
            self.receive()
        self.evaluate("new Promise(requestAnimationFrame)")
        expect(self.problems, [])

    def evaluate(self, code):
        reply = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The value of an expression of `e` for each element."""
        elements = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({elements}, e => {expression})")

    def texts(self, selector):
        """Of the elements that are shown."""
        texts = self.each(selector, "e.getClientRects().length ? e.textContent : null")
        return [text for text in texts if text is not None]

    def rows(self, table):
        return self.each(f"{table} tbody tr", "Array.from(e.cells, cell => cell.textContent)")

    def names(self, table):
        return [row[0] for row in self.rows(table)]

    def bounds(self, selector):
        place = "(e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect().toJSON())"
        return self.each(selector, place)[0]

    def point(self, x, y, click):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ["mousePressed", "mouseReleased"] if click else []:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, selector):
        box = self.bounds(selector)
        self.point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, click=True)

    def frame_at(self, across, row, click=False):
        """The lines of the tooltip at a fraction of the graph's width."""
        box = self.bounds("#flames")
        self.point(box["x"] + across * box["width"], box["y"] + (row + 0.5) * ROW_HEIGHT, click)
        return self.texts("#tooltip > *")

    def color_at(self, across, row):
        """Red, green, blue and alpha, from below the label."""
        place = f"{across} * e.width, {(row + 1) * ROW_HEIGHT - 2}"
        return self.each("#flames", f"[...e.getContext('2d').getImageData({place}, 1, 1).data]")[0]

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def save_screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
