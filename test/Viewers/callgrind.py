# callgrind_annotate shows the self and total cost of each function, and warns of nothing.
# REQUIRES: callgrind-annotate
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %callgrind-annotate
import re
import sys
from pathlib import Path

from known_profiles import assert_equal, every_family, letters
from tools import attempt

folder, annotate = Path(sys.argv[1]), sys.argv[2]


def costs(file, inclusive):
    """The first event of the whole program, and of each function that has any."""
    event = re.search(rb"^events: (\S+)", file.read_bytes(), re.M)[1].decode()
    flags = ["--auto=no", "--threshold=100", "--show-percs=no", f"--show={event}"]
    result = attempt(annotate, *flags, f"--inclusive={inclusive}", file)
    assert (result.returncode, result.stderr) == (0, b""), result
    assert b"WARNING" not in result.stdout, result.stdout
    rows = re.findall(r"^ *([\d,]+) +(\S.*)$", result.stdout.decode(), re.M)
    (title, total), *functions = [(name, int(cost.replace(",", ""))) for cost, name in rows]
    assert title.startswith("PROGRAM TOTALS"), rows
    return total, sorted((letters(name.split(":", 1)[1]), cost) for name, cost in functions if cost)


for profile in every_family(folder):
    file = profile.convert("callgrind", folder)
    for column, inclusive in enumerate(["no", "yes"]):
        functions = profile.functions().items()
        expected = sorted((letters(name), cost[column]) for name, cost in functions if cost[column])
        callees = {name for path in profile.stacks for name in path[1:]}
        if inclusive == "yes" and any(path[0] in callees for path in profile.stacks):
            expected = sorted([*expected, ("root", profile.total)])
        assert_equal(costs(file, inclusive), (profile.total, expected), (profile.family, inclusive))
