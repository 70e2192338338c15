# On files that valgrind writes, the costs are those of callgrind_annotate and cg_annotate, whatever
# the options of the recording, and the calls are those that the program makes.
# REQUIRES: gcc, valgrind, callgrind-annotate, cg-annotate
# RUN: rm -rf %t && mkdir -p %t/src && cd %t
# RUN: %python %s %gcc %valgrind %callgrind-annotate %cg-annotate
import re
import sys
from collections import Counter
from pathlib import Path

from report_rows import add_up, assert_same_sums, rows, totals_in_tree
from tools import run

gcc, valgrind, callgrind_annotate, cg_annotate = sys.argv[1:]
# What `main` costs depends on whether it has to wait for the thread.
CALLS = Counter(even=11, odd=10, fib=177 + 465, leaf=11 + 89 + 233, work=1)

Path("src/twice.h").write_text(
    "long leaf(long);\n"
    "static inline __attribute__((always_inline)) long twice(long x) { return 2 * leaf(x); }\n"
)
Path("src/main.c").write_text(
    """#include "twice.h"
#include <pthread.h>
volatile long sink;
long odd(long n);
long leaf(long x) { for (int i = 0; i < 10; i++) sink += x; return x; }
long even(long n) { sink += twice(n); return n ? odd(n - 1) : 0; }
long odd(long n) { return even(n - 1); }
long fib(long n) { return n < 2 ? leaf(n) : fib(n - 1) + fib(n - 2); }
void *work(void *unused) { fib(10); return unused; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, 0);
  even(20);
  return !fib(12);
}
"""
)
run(gcc, "-g", "-pthread", "src/main.c", "-o", "app")


def record(name, *flags, tool="callgrind"):
    run(valgrind, f"--tool={tool}", f"--{tool}-out-file={name}", *flags, "./app", "hunter2")
    return sorted(Path().glob(f"{name}*"))


def annotated(*command):
    """The costs by the name of a function, with any suffix."""
    sums = Counter()
    text = run(*command, "--auto=no", "--show-percs=no").decode()
    for cost, name in re.findall(r"^ *([\d,]+) +[^\s:]+:(.+?)(?: \[.*\])?$", text, re.M):
        sums[name] += int(cost.replace(",", ""))
    return +sums


def without_suffixes(sums):
    return sum((Counter({name.split("'")[0]: cost}) for name, cost in sums.items()), Counter())


def ours(column, *arguments):
    """By name, without what tells namesakes apart."""
    table = [row | {"name": re.sub(r" \(.*\)$", "", row["name"])} for row in rows(*arguments)]
    return add_up(table, column, "name")


def own(sums):
    return Counter({name: sums[name] for name in CALLS})


[plain] = record("plain.out")
annotate = [callgrind_annotate, "--threshold=100"]
selves, totals = ours("self", plain), ours("total", plain)
assert_same_sums(selves, without_suffixes(annotated(*annotate, plain)), "self")
assert_same_sums(own(totals_in_tree(rows("--view=tree", plain))), own(totals), "tree")
for output_format in "callgrind", "speedscope", "dot":
    assert b"hunter2" not in run("prof-convert", plain, "-f", output_format)

# Run above the source, the peer counts a function under two spellings of its path. It also has a
# row for the part of `even` that is in the header.
Path("away").mkdir()
inclusive = annotated("env", "--chdir=away", *annotate, "--inclusive=yes", plain.resolve())
for name in "odd", "fib", "leaf", "work", "main":
    assert totals[name] == inclusive[name], name

lines = rows("--view=lines", "--function=^even$", plain)
assert {(Path(row["file"]).name, row["line"]) for row in lines} == {("main.c", 6), ("twice.h", 2)}

SIMULATIONS = ["--cache-sim=yes", "--branch-sim=yes"]
RECORDINGS = {
    "plain": [],
    "jumps": ["--dump-instr=yes", "--collect-jumps=yes", *SIMULATIONS],
    "verbose": ["--compress-strings=no", "--compress-pos=no", "--dump-instr=yes", "--dump-line=no"],
    "callers": ["--separate-callers=3", "--separate-recs=4"],
    "threads": ["--separate-threads=yes"],
    "files": ["--dump-before=odd", "--dump-after=work"],
    "parts": ["--dump-before=odd", "--combine-dumps=yes", "--separate-threads=yes"],
}
for name, flags in RECORDINGS.items():
    files = record(f"{name}.out", *flags) if flags else [plain]
    for column, expected in ("self", selves), ("total", totals), ("calls", CALLS):
        assert_same_sums(own(ours(column, *files)), own(expected), (name, column))
    assert not re.search(rb"estimated|add up", run("prof-report", *files)), name

misses = annotated(*annotate, "--show=D1mr", "--sort=D1mr", "jumps.out")
assert_same_sums(ours("self", "--event=D1mr", "jumps.out"), without_suffixes(misses), "D1mr")
assert ours("calls", "--thread=2", "parts.out")["fib"] == 177

# Without the suffixes, recursion inflates the recorded totals.
unmarked = ours("total", *record("unmarked.out", "--separate-recs=1"))
assert all(unmarked[name] == totals[name] for name in ["fib", "even", "work"]), unmarked
assert unmarked["odd"] < unmarked["even"]

[cachegrind] = record("cachegrind.out", *SIMULATIONS, tool="cachegrind")
for event in "Ir", "D1mr", "Bcm":
    expected = annotated(
        cg_annotate, "--threshold=0", f"--show={event}", f"--sort={event}", cachegrind
    )
    assert_same_sums(ours("self", f"--event={event}", cachegrind), expected, event)

# An export reads back to the same rows.
run("prof-convert", "jumps.out", "-o", "export.callgrind")
for flags in ["--view=top"], ["--view=callers"], ["--event=Dw"]:
    before, after = (
        sorted(map(str, rows(*flags, file))) for file in ["jumps.out", "export.callgrind"]
    )
    assert before == after, (flags, sorted(set(before) ^ set(after))[:6])
