"""The commands in a page of the manual: those of its `sh` and `console` blocks.

In a `console` block a command follows `$ `, and its output follows it. A comment on the line before
a block may say `not run: REASON`, `figures vary` or `starts every page`.
"""

import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from tools import attempt

BLOCK = re.compile(r"^(?:<!-- (.*) -->\n)?( *)```(\w*)\n((?:.*\n)*?) *```$", re.MULTILINE)
OTHER_LANGUAGES = {"", "c", "cmake", "python"}
KILLED_BY_CLOSED_PIPE = 141


@dataclass
class Command:
    place: str
    text: str
    mark: str
    output: Optional[str]  # None where the page does not show it


def read_blocks(page):
    """A list of commands for each block."""
    text, blocks = page.read_text(encoding="utf-8"), []
    for block in BLOCK.finditer(text):
        mark, indent, language, body = block.groups("")
        line = text.count("\n", 0, block.start(4)) + 1
        place = f"{page.name}:{line}"
        if language in OTHER_LANGUAGES:
            continue
        assert language in ("sh", "console"), f"{place}: is a block of {language} to be run?"
        commands = []
        for row in re.sub(f"(?m)^{indent}", "", body).replace("\\\n", "").splitlines():
            if language == "sh":
                commands.append(Command(place, row, mark, None))
            elif row.startswith("$ "):
                commands.append(Command(place, row[2:], mark, ""))
            else:
                commands[-1].output += row + "\n"
        blocks.append(commands)
    return blocks


def comparable(output, mark):
    if mark == "figures vary":
        return re.sub(r"[\d.]+|\w+/call", "N", output).split()
    return output.rstrip("\n")


def run_commands(commands, folder, environment):
    """Types them into one shell, and returns what went wrong. `echo $?` may follow a failure."""
    with tempfile.TemporaryDirectory() as log:
        script = "set -o pipefail; status=0\n"
        for number, command in enumerate(commands):
            script += f"(exit $status); {{ {command.text}\n}} > {log}/{number}.out 2>&1\n"
            script += f"status=$?; echo $status > {log}/{number}.status\n"
        subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            check=True,
        )
        faults = []
        for number, command in enumerate(commands):
            output = Path(log, f"{number}.out").read_text(encoding="utf-8", errors="replace")
            status = int(Path(log, f"{number}.status").read_text())
            may_fail = [after.text for after in commands[number + 1 : number + 2]] == ["echo $?"]
            is_cut_off = status == KILLED_BY_CLOSED_PIPE and "| head" in command.text
            if status and not may_fail and not is_cut_off:
                faults.append(f"{command.place}: {command.text}\nexits with {status}:\n{output}")
            elif command.output is not None:
                if comparable(output, command.mark) != comparable(command.output, command.mark):
                    faults.append(f"{command.place}: {command.text}\nprints instead:\n{output}")
        return faults


def check_without_input(place, text):
    """For a call of one of our tools on files that are not there: nothing else may be wrong."""
    words = shlex.split(text.split(" | ")[0], comments=True)
    result = attempt(*words, stdin=b"")
    if b"No such file or directory" in result.stderr:
        return []
    return [f"{place}: {text}\ngives:\n{result.stderr.decode()}"]
