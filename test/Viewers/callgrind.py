# callgrind_annotate shows the self and total cost of each function, and warns of nothing. It shows
# source, gprof2dot gets through cycles, and every export reads back to the same costs.
# REQUIRES: callgrind-annotate, gprof2dot
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %callgrind-annotate %gprof2dot
import random
import re
import sys
from pathlib import Path

import xray_logs
from known_profiles import Profile, assert_equal, every_family, letters, on_one_line
from report_rows import rows
from tools import attempt, run

folder, annotate, gprof2dot = Path(sys.argv[1]), *sys.argv[2:]

# The functions of an interpreter, by number, and those that each calls.
INTERPRETER = {
    1: [2, 7],
    2: [3, 4, 6, 9],
    3: [2],
    4: [2, 5, 7],
    5: [2, 7],
    6: [2, 7],
    7: [8],
    8: [2, 6, 7],
}


def costs(file, inclusive):
    """The first event of the whole program, and of each function that has any."""
    event = re.search(rb"^events: (\S+)", file.read_bytes(), re.M)[1].decode()
    flags = ["--auto=no", "--threshold=100", "--show-percs=no", f"--show={event}"]
    result = attempt(annotate, *flags, f"--inclusive={inclusive}", file)
    assert (result.returncode, result.stderr) == (0, b""), result
    assert b"WARNING" not in result.stdout, result.stdout
    rows = re.findall(r"^ *([\d,]+) +(\S.*?)(?: \[.*\])?$", result.stdout.decode(), re.M)
    (title, total), *functions = [(name, int(cost.replace(",", ""))) for cost, name in rows]
    assert title.startswith("PROGRAM TOTALS"), rows
    return total, sorted((letters(name.split(":", 1)[1]), cost) for name, cost in functions if cost)


def check_read_back(profile, file):
    def figures(*arguments):
        keys = ["self", "total", "calls", "unit"]
        return {on_one_line(row["name"]): [row[key] for key in keys] for row in rows(*arguments)}

    assert_equal(figures(file), figures(*profile.arguments), profile.family)


def interpret(rng, function, depth):
    """The entries and exits of one call."""
    yield "enter", function
    for _ in range(rng.randint(1, 2) if depth < 9 and function in INTERPRETER else 0):
        yield from interpret(rng, rng.choice(INTERPRETER[function]), depth + 1)
    yield "exit", function


for seed in range(12):
    rng = random.Random(seed)
    events = [f"{kind} {n} {9 * time} 1" for time, (kind, n) in enumerate(interpret(rng, 1, 0))]
    (folder / "run.xray").write_bytes(xray_logs.from_description("\n".join(["basic 3", *events])))
    profile = Profile("interpreter", [folder / "run.xray"], {})
    file = profile.convert("callgrind", folder)
    result = attempt(gprof2dot, "-f", "callgrind", file)
    assert (result.returncode, result.stderr) == (0, b""), (seed, result)
    check_read_back(profile, file)

(folder / "main.c").write_text("int main() {\n  hot();\n}\n")
(folder / "lines.out").write_text(f"events: Ir Dr\nfl={folder}/main.c\nfn=main\n1 5\n2 70 9\n")
file = Profile("lines", [folder / "lines.out"], {}).convert("callgrind", folder)
source = run(annotate, "--show-percs=no", file).decode()
assert re.search(r"^ *70 +9 +hot\(\);$", source, re.M), source

for profile in every_family(folder):
    file = profile.convert("callgrind", folder)
    check_read_back(profile, file)
    for column, inclusive in enumerate(["no", "yes"]):
        functions = profile.functions().items()
        expected = sorted((letters(name), cost[column]) for name, cost in functions if cost[column])
        callees = {name for path in profile.stacks for name in path[1:]}
        if inclusive == "yes" and any(path[0] in callees for path in profile.stacks):
            expected = sorted([*expected, ("root", profile.total)])
        assert_equal(costs(file, inclusive), (profile.total, expected), (profile.family, inclusive))
