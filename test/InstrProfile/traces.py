# Beyond the reservoir's size, temporal traces are a fair sample of all runs, also in a tree.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import re
from pathlib import Path

from synthetic import iprof
from tools import run

program = iprof.Program([iprof.Function("f", 1, 1)], iprof.IR | iprof.TEMPORAL)
Path("raw").write_bytes(iprof.RawWriter(program).write({0: iprof.Counts([1], first_call=1)}))


def merge(output, runs):
    """A run's weight is its number."""
    Path("list").write_text("".join(f"{number},raw\n" for number in runs))
    run("iprof-merge", "-f", "list", "-o", output)
    return output


def check_sample(name):
    text = run("iprof-show", "--temporal-profile-traces", name).decode()
    assert "(samples=100 seen=1000)" in text, text[:500]
    numbers = {int(number) for number in re.findall(r"weight=(\d+)", text)}
    quarters = [sum((number - 1) // 250 == quarter for number in numbers) for quarter in range(4)]
    assert len(numbers) == 100 and all(12 <= count <= 38 for count in quarters), quarters


check_sample(merge("flat", range(1, 1001)))
parts = merge("few", range(1, 51)), merge("some", range(51, 251)), merge("most", range(251, 1001))
run("iprof-merge", *parts, "-o", "tree")
check_sample("tree")
