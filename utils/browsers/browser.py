"""What every browser can do, whichever protocol it speaks."""

import json
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

Message = dict[str, Any]
# A browser that is silent for this long has frozen.
SILENT_SECONDS = 180


class Browser(ABC):
    """A context. `problems` gathers what pages throw, log as errors, or ask of the network."""

    process: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.problems: list[object] = []
        self.prompt_answer = ""
        self.last_id = 0

    def __enter__(self) -> "Browser":
        try:
            self.connect()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.quit()
            self.process.wait(timeout=60)
        finally:
            self.process.kill()
            self.folder.cleanup()

    def send(self, method: str, params: Message) -> int:
        self.last_id += 1
        self.write({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def call(self, method: str, **params: object) -> Any:
        number = self.send(method, params)
        while (message := self.receive()).get("id") != number:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message}")
        return message["result"]

    def receive(self) -> Message:
        message: Message = json.loads(self.read())
        if "method" in message:
            self.take_event(message["method"], message["params"])
        return message

    def note_request(self, url: str) -> None:
        if not url.startswith(("file:", "data:", "blob:", "about:")):
            self.problems.append(url)

    def open(self, path: Path | str, fragment: str = "") -> None:
        """Loads the file anew, even if only the fragment differs from the page that is open."""
        self.arrive_at("about:blank")
        self.arrive_at(Path(path).resolve().as_uri() + fragment)

    def arrive_at(self, url: str) -> None:
        """On a busy machine, Firefox can report a page as loaded while it shows the blank one."""
        for _ in range(3):
            self.navigate(url)
            if url.startswith(self.evaluate("location.protocol")):
                return
        raise RuntimeError(f"the browser does not go to {url}")

    def evaluate(self, code: str) -> Any:
        """The value of an expression or of its promise, as JSON gives it."""
        return json.loads(self.run(f"(async () => JSON.stringify(await ({code}) ?? null))()"))

    @abstractmethod
    def connect(self) -> None:
        ...

    @abstractmethod
    def write(self, message: Message) -> None:
        ...

    @abstractmethod
    def read(self) -> bytes:
        ...

    @abstractmethod
    def take_event(self, name: str, details: Message) -> None:
        ...

    @abstractmethod
    def quit(self) -> None:
        ...

    @abstractmethod
    def run(self, code: str) -> str:
        """For code that gives the promise of a string."""

    @abstractmethod
    def navigate(self, url: str) -> None:
        """Returns when the page has loaded."""

    @abstractmethod
    def resize(self, width: int, height: int) -> None:
        ...

    @abstractmethod
    def point(self, x: float, y: float, clicks: int = 0) -> None:
        ...

    @abstractmethod
    def press(self, *keys: str) -> None:
        """Each is a character, or a name such as `Enter`."""

    @abstractmethod
    def screenshot(self) -> bytes:
        """As PNG."""
