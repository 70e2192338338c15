"""Firefox, over WebDriver BiDi."""

import base64
import json
import os
import re
import subprocess
import threading
from pathlib import Path

from .browser import SILENT_SECONDS, Browser, Message
from .websocket import WebSocket

# Remote control itself turns off updates, telemetry and the like. These keep the rest off the
# network, and save starting processes that no page needs.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "media.gmp-manager.updateEnabled": False,
    "extensions.systemAddon.update.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.file": 1,
    "fission.autostart": False,
    "accessibility.typeaheadfind.manual": False,
}
KEYS = {"Backspace": 3, "Tab": 4, "Enter": 6, "Escape": 12, "End": 16, "Home": 17}
KEYS.update(ArrowLeft=18, ArrowUp=19, ArrowRight=20, ArrowDown=21)
EVENTS = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]


class Firefox(Browser):
    def __init__(self, program: str) -> None:
        super().__init__()
        lines = (f'user_pref("{name}", {json.dumps(v)});\n' for name, v in PREFERENCES.items())
        Path(self.folder.name, "user.js").write_text("".join(lines))
        flags = ["--headless", "--no-remote", "--remote-debugging-port=0"]
        settings = {"HOME": self.folder.name, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        self.process = subprocess.Popen(
            [program, *flags, "--profile", self.folder.name, "about:blank"],
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )

    def connect(self) -> None:
        self.socket = WebSocket(self.wait_for_port(), "/session")
        self.call(
            "session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "ignore"}}
        )
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.call("session.subscribe", events=EVENTS, contexts=[self.context])

    def wait_for_port(self) -> int:
        assert self.process.stderr
        watchdog = threading.Timer(SILENT_SECONDS, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        for line in self.process.stderr:
            if found := re.search(rb"BiDi listening on ws://127.0.0.1:(\d+)", line):
                watchdog.cancel()
                threading.Thread(target=self.process.stderr.read, daemon=True).start()
                return int(found[1])
        raise RuntimeError("Firefox did not start")

    def write(self, message: Message) -> None:
        self.socket.send(json.dumps(message).encode())

    def read(self) -> bytes:
        return self.socket.receive()

    def take_event(self, name: str, details: Message) -> None:
        if name == "browsingContext.userPromptOpened":
            answer = {"context": self.context, "accept": True, "userText": self.prompt_answer}
            self.send("browsingContext.handleUserPrompt", answer)
        elif name == "network.beforeRequestSent":
            self.note_request(details["request"]["url"])
        elif name == "log.entryAdded" and details["level"] == "error":
            self.problems.append(details)

    def quit(self) -> None:
        self.process.terminate()

    def run(self, code: str) -> str:
        target = {"context": self.context}
        reply = self.call("script.evaluate", expression=code, target=target, awaitPromise=True)
        if reply["type"] != "success":
            raise RuntimeError(reply["exceptionDetails"]["text"])
        return str(reply["result"]["value"])

    def navigate(self, url: str) -> None:
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, width: int, height: int) -> None:
        viewport = {"width": width, "height": height}
        self.call("browsingContext.setViewport", context=self.context, viewport=viewport)

    def act(self, device: str, actions: list[Message]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.context, actions=[source])

    def point(self, x: float, y: float, clicks: int = 0) -> None:
        click: list[Message] = [{"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")]
        # Releasing ends the count of clicks, so that two in one place are no double click.
        if clicks:
            self.call("input.releaseActions", context=self.context)
        # A move to where the pointer is already would be no event.
        moves = [{"type": "pointerMove", "x": int(x), "y": int(y) + step} for step in (1, 0)]
        self.act("pointer", [*moves, *click * clicks])

    def press(self, *keys: str) -> None:
        values = [chr(0xE000 + KEYS[key]) if key in KEYS else key for key in keys]
        self.act("key", [{"type": t, "value": v} for v in values for t in ("keyDown", "keyUp")])

    def screenshot(self) -> bytes:
        reply = self.call("browsingContext.captureScreenshot", context=self.context)
        return base64.b64decode(reply["data"])
