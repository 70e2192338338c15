# Stacks that are estimated from random call graphs keep every self cost and every call, use only
# real arcs, and give one total per function, which outside cycles is gprof's.
# RUN: rm -rf %t && mkdir -p %t && cd %t && %python %s
import random
from collections import Counter
from functools import cache
from pathlib import Path

from report_rows import add_up, assert_same_sums, rows, totals_in_tree
from synthetic import elf, gmon
from tools import run

SAMPLE = 10**7
INPUT = ["--exe=p.elf", "--force", "p.gmon"]


def write(count, samples, arcs):
    end = 0x1000 + 64 * count
    symbols = [elf.Symbol(f"f{n}", 0x1000 + 64 * n, 64) for n in range(count)]
    Path("p.elf").write_bytes(elf.executable(symbols, 0x1000, end))
    bins = {16 * n + 2: hits for n, hits in samples.items()}
    records = [(0x1010 + 64 * a, 0x1008 + 64 * b, calls) for (a, b), calls in arcs.items()]
    histogram = gmon.histogram(0x1000, end, 16 * count, bins)
    Path("p.gmon").write_bytes(gmon.HEADER + histogram + gmon.arc_records(records))


def gprof_totals(count, samples, arcs):
    """Of the functions that are in no cycle."""
    reach = [{n} | {b for a, b in arcs if a == n} for n in range(count)]
    for via in range(count):
        for reached in reach:
            reached |= reach[via] if via in reached else set()
    units = [frozenset(m for m in reach[n] if n in reach[m]) for n in range(count)]

    @cache
    def calls_into(unit):
        return sum(calls for (a, b), calls in arcs.items() if b in unit and a not in unit)

    @cache
    def total(unit):
        leaving = [
            (units[b], calls) for (a, b), calls in arcs.items() if a in unit and b not in unit
        ]
        children = sum(total(callee) * calls / calls_into(callee) for callee, calls in leaving)
        return children + sum(samples.get(n, 0) * SAMPLE for n in unit)

    return {f"f{n}": total(unit) for n, unit in enumerate(units) if len(unit) == 1}


def check_random(seed):
    rng = random.Random(seed)
    count, backward = rng.randint(4, 50), rng.choice([0, 0.03, 0.5])
    samples = {n: rng.choice([1, 30, 60000]) for n in range(count) if not n or rng.random() < 0.6}
    arcs = Counter()
    for _ in range(rng.randint(count, 4 * count)):
        ends = sorted(rng.choices(range(count), k=2), reverse=rng.random() < backward)
        arcs[tuple(ends)] += rng.choice([1, 7, 100000])
    write(count, samples, arcs)
    top, tree, callers = (rows(f"--view={view}", *INPUT) for view in ["top", "tree", "callers"])

    selves = Counter({f"f{n}": hits * SAMPLE for n, hits in samples.items()})
    calls = Counter({(f"f{a}", f"f{b}"): calls for (a, b), calls in arcs.items()})
    for table in tree, callers:
        assert_same_sums(add_up(table, "self", "name"), selves, seed)
        assert_same_sums(add_up(table, "calls", "caller", "name"), calls, seed)
        assert {(row["caller"], row["name"]) for row in table if row["caller"]} == set(calls), seed
    totals = add_up(top, "total", "name")
    assert_same_sums(totals_in_tree(tree), totals, seed)
    assert max(totals.values()) <= sum(selves.values()), seed
    by_caller = add_up([row for row in callers if row["caller"] != row["name"]], "total", "name")
    for name, total in gprof_totals(count, samples, arcs).items():
        assert abs(totals[name] - total) < 200 and by_caller[name] == totals[name], (seed, name)


def check_too_many_stacks():
    """Each of the callers would need a copy of the whole chain."""
    callers = length = 1600
    count = callers + length
    arcs = {(n, callers): 1 for n in range(callers)}
    arcs |= {(n, n + 1): 1 for n in range(callers, count - 1)}
    write(count, {count - 1: callers}, arcs)
    expected = Counter({f"f{n}": SAMPLE * (1 if n < callers else callers) for n in range(count)})
    assert_same_sums(add_up(rows(*INPUT), "total", "name"), expected, "chain")
    assert b"some were merged" in run("prof-report", *INPUT)


for seed in range(40):
    check_random(seed)
check_too_many_stacks()
