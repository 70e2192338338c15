"""Chromium, over the pipe of its DevTools protocol."""

import base64
import json
import os
import select
import subprocess

from .browser import SILENT_SECONDS, Browser, Message

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe""".split()
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}
KEY_CODES.update(ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40)


class Chromium(Browser):
    def __init__(self, program: str) -> None:
        super().__init__()
        command = [program, *FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND"]
        command.append(f"--user-data-dir={self.folder.name}")
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.unread = b""
        self.finished_loads: set[str] = set()
        self.session: Message = {}

    def connect(self) -> None:
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)

    def write(self, message: Message) -> None:
        self.requests.write(json.dumps(message | self.session).encode() + b"\0")
        self.requests.flush()

    def read(self) -> bytes:
        while b"\0" not in self.unread:
            if not select.select([self.replies], [], [], SILENT_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (chunk := os.read(self.replies.fileno(), 1 << 20)):
                raise RuntimeError("Chromium has gone")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        return text

    def take_event(self, name: str, details: Message) -> None:
        if name == "Page.lifecycleEvent" and details["name"] == "load":
            self.finished_loads.add(details["loaderId"])
        elif name == "Page.javascriptDialogOpening":
            answer = {"accept": True, "promptText": self.prompt_answer}
            self.send("Page.handleJavaScriptDialog", answer)
        elif name == "Network.requestWillBeSent":
            self.note_request(details["request"]["url"])
        elif name == "Runtime.exceptionThrown" or (
            name == "Log.entryAdded" and details["entry"]["level"] == "error"
        ):
            self.problems.append(details)

    def quit(self) -> None:
        self.requests.close()

    def run(self, code: str) -> str:
        reply = self.call("Runtime.evaluate", expression=code, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return str(reply["result"]["value"])

    def navigate(self, url: str) -> None:
        load = self.call("Page.navigate", url=url)["loaderId"]
        while load not in self.finished_loads:
            self.receive()

    def resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)

    def point(self, x: float, y: float, clicks: int = 0) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for count in range(1, clicks + 1):
            for kind in "mousePressed", "mouseReleased":
                self.call(
                    "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count
                )

    def press(self, *keys: str) -> None:
        for key in keys:
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
