# Every tool shows on a terminal that it is at work, and leaves nothing of that behind. Each is held
# up by an output that nobody reads until the line has appeared.
# REQUIRES: gcc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %drop-ins
import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

from every_tool import prepare
from tools import run

ERASE = b"\r\x1b[K"
started = []


def give_up(*_):
    for process in started:
        process.kill()
    raise AssertionError("a tool is stuck")


signal.signal(signal.SIGALRM, give_up)
signal.alarm(600)
signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the tools would inherit it if it were ignored


class Terminal:
    def __init__(self, words, shows_output=False):
        self.screen, device = pty.openpty()
        self.text = b""
        output = device if shows_output else subprocess.DEVNULL
        environment = os.environ | {"TERM": "xterm"}
        self.process = subprocess.Popen(words, stdout=output, stderr=device, env=environment)
        self.device_name = os.ttyname(device)
        os.close(device)
        started.append(self.process)

    def read(self):
        self.text += os.read(self.screen, 4096)

    def wait_for(self, text):
        while text not in self.text:
            self.read()

    def finish(self, status=0):
        with suppress(OSError):
            while True:
                self.read()
        assert self.process.wait() == status, (self.process.args, self.text)
        return self.text


uses = {use.tool: use for use in prepare(*sys.argv[1:])}
terminals = {}
for tool, use in uses.items():
    os.mkfifo(f"{tool}.pipe")
    terminals[tool] = Terminal([*use.words, "-o", f"{tool}.pipe"])
for tool, terminal in terminals.items():
    terminal.wait_for(b" s\r")
    assert Path(f"{tool}.pipe").read_bytes(), tool
    text = terminal.finish()
    assert ERASE + tool.encode() + b": " in text, text
    assert text.rpartition(b" s\r")[2].startswith(ERASE), text

# The line goes before results appear on the same terminal, and does not come back.
os.mkfifo("input.pipe")
terminal = Terminal(["prof-report", "input.pipe"], shows_output=True)
terminal.wait_for(b"prof-report: working, ")
Path("input.pipe").write_text("main;leaf 7\n")
report = terminal.finish().rpartition(ERASE)[2]
assert b"Self" in report and b"leaf" in report and b" s\r" not in report, report

# A signal that ends the tool takes the line away too.
terminal = Terminal(["prof-report", "input.pipe"])
terminal.wait_for(b" s\r")
terminal.process.terminate()
assert terminal.finish(-signal.SIGTERM).endswith(ERASE), terminal.text

# It also ends a tool whose terminal is stopped, as by Ctrl-S.
terminal = Terminal(["prof-report", "input.pipe"])
terminal.wait_for(b" s\r")
termios.tcflow(os.open(terminal.device_name, os.O_RDWR | os.O_NOCTTY), termios.TCOOFF)
terminal.process.terminate()
assert terminal.process.wait() == -signal.SIGTERM

# A recorded program has the terminal to itself.
Path("slow.c").write_text(
    """#include <unistd.h>
    void show(const char *text) { write(2, text, 5); }
    int main(void) { show("begun"), sleep(2), show("ended"); }"""
)
run(sys.argv[1], "-pg", "slow.c", "-o", "slow")
commands = (
    "prof-record -o loud.pprof",
    "prof-record -q -o quiet.pprof",
    "prof-check --run --with=gprof --runs=1 --update --baseline=baseline.pprof",
)
for terminal in [Terminal([*words.split(), "--", "./slow"], True) for words in commands]:
    assert b"begunended" in terminal.finish(), terminal.text
assert b"prof-check: running 100%" in terminal.text, terminal.text
