# A log that threads take in several stretches gives the durations that it was made from, whatever
# turns up near its end.
# RUN: %python %s %t
import random
import sys
from pathlib import Path

from tools import attempt
from xray_logs import basic_header, basic_record

rng, path = random.Random(1), Path(sys.argv[1])
ENTER, EXIT = 0, 1
records, stacks, durations, time = [], {1: [], 2: [], 3: []}, {}, 0


def leave(thread, frames):
    """Only the outermost of the frames gets its exit."""
    for _ in range(frames):
        function, start = stacks[thread].pop()
        durations.setdefault(function, []).append(time - start)
    records.append(basic_record(EXIT, function, time, thread))


while len(records) < 300_000:
    thread = rng.choice(list(stacks))
    for _ in range(rng.choice([1, 1000])):
        time += rng.getrandbits(rng.choice([0, 4, 12]))
        depth = len(stacks[thread])
        if rng.randrange(30) >= depth:
            stacks[thread].append((depth + 1, time))
            records.append(basic_record(ENTER, depth + 1, time, thread))
        else:
            leave(thread, 2 if depth > 2 and rng.random() < 0.01 else 1)
for thread, stack in stacks.items():
    if stack:
        leave(thread, len(stack))


def account(ending, *flags):
    path.write_bytes(basic_header(3, 0) + b"".join(records) + ending)
    return attempt("xray-account", "-f=csv", "-d", *flags, path)


def check(result):
    rows = result.stdout.decode().splitlines()[1:]
    for row, (function, values) in zip(rows, sorted(durations.items()), strict=True):
        values, n = sorted(values), len(values)
        want = [values[i] for i in (0, n // 2, 9 * n // 10, 99 * n // 100, -1)] + [sum(values)]
        assert row.split(",")[:8] == [str(function), str(n), *(f"{v:e}" for v in want)], row
    warning, _, others = result.stderr.decode().partition("\n")
    assert "durations are in ticks" in warning
    return others


assert check(account(b"", "-j1")) == check(account(b"", "-j3")) == ""

stray = basic_record(EXIT, 99, time, 1)
assert account(stray).returncode == 1
assert check(account(stray, "-k")).count("function-id: 99") == 1

early = basic_record(ENTER, 1, 0, 2) + basic_record(EXIT, 1, 0, 2)
assert check(account(early, "-k")).count("Error processing record") == 2

child = basic_record(EXIT, 1, time, 4, process=78)
assert "skipped 2 records that both sides" in check(account(early + child))

damaged = account(b"\7" * 32)
assert f"offset {32 + 32 * len(records)}: unknown record type" in damaged.stderr.decode()
