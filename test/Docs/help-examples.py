# Each tool accepts the flags and operands of the examples that end its help.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %drop-ins/../..
import sys
from pathlib import Path

from manual import check_without_input
from tools import run

faults = []
for tool in Path(sys.argv[1], "bin").iterdir():
    examples = run(tool, "--help").decode().split("\nExamples:\n")[1].splitlines()
    assert examples and all(line.split()[0] == tool.name for line in examples), examples
    for line in examples:
        faults += check_without_input(f"{tool.name} --help", line)
assert not faults, "\n" + "\n".join(faults)
