# On random call trees: inlining and renaming alone always pass, and where no function comes or
# goes, the gate passes exactly if nothing is past its limit.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import random
from collections import Counter
from pathlib import Path

from tools import attempt


def make_stacks(rng):
    stacks = {("main",): rng.randrange(1000, 9000)}
    for _ in range(rng.randrange(3, 25)):
        parent = rng.choice(list(stacks))
        name = f"f{rng.randrange(12)}"
        if name not in parent:
            stacks[(*parent, name)] = rng.randrange(1000, 90000)
    return stacks


def check(old_runs, new_runs):
    for side, runs in ("old", old_runs), ("new", new_runs):
        for number, stacks in enumerate(runs):
            lines = (f"{';'.join(stack)} {cost}\n" for stack, cost in stacks.items())
            Path(f"{side}{number}").write_text("".join(lines))
    baselines = [f"--baseline=old{number}" for number in range(len(old_runs))]
    return attempt("prof-check", *baselines, *(f"new{number}" for number in range(len(new_runs))))


def inline(stacks, name):
    moved = Counter()
    for stack, cost in stacks.items():
        moved[tuple(frame for frame in stack if frame != name)] += cost
    return moved


def average_self_costs(runs):
    costs = Counter()
    for stacks in runs:
        for stack, cost in stacks.items():
            costs[stack[-1]] += cost / len(runs)
            costs["(whole)"] += cost / len(runs)
    return costs


def disturb(rng, stacks, spread):
    return {
        stack: round(cost * rng.uniform(1 - spread, 1 + spread)) for stack, cost in stacks.items()
    }


statuses = Counter()
for seed in range(40):
    rng = random.Random(seed)
    old = make_stacks(rng)
    name = rng.choice(list(old)[1:])[-1]
    renamed = {tuple(frame.replace(name, "g") for frame in stack): n for stack, n in old.items()}
    for before, after in (old, inline(old, name)), (inline(old, name), old), (old, renamed):
        done = check([before], [after])
        assert done.returncode == 0, (seed, done.stdout.decode())

    spread = rng.choice([0.02, 0.1, 0.6])
    sides = [[disturb(rng, old, spread) for _ in range(rng.randrange(1, 4))] for _ in range(2)]
    was, now = map(average_self_costs, sides)
    floor = was["(whole)"] / 100
    is_past = any(now[name] > was[name] + max(floor, was[name] * 0.05) for name in now)
    done = check(*sides)
    assert done.returncode in ((1, 3) if is_past else (0,)), (seed, done.stdout.decode())
    statuses[done.returncode] += 1
assert statuses[0] > 5 and statuses[3] > 5, statuses
