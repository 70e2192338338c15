# A window of a trace, and each piece of a split one, loads on its own. No time is lost or doubled.
# REQUIRES: perfetto
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %perfetto
import random
import sys
from collections import Counter
from pathlib import Path

from known_profiles import assert_equal, write_map, write_rocm
from tools import run
from trace_processor import query
from xray_logs import basic_header, basic_record

folder, engine = Path(sys.argv[1]), sys.argv[2]
rng = random.Random(1)
# Perfetto reads eighths of a microsecond from JSON without rounding.
TICK, START = 125, 10**12
FROM, TO = 40_000, 90_000


def xray():
    """The arguments that name the input, and the name, start and end of each slice."""
    names = [f"function{number}" for number in range(1, 9)]
    log, time, stacks, slices = [basic_header(3)], 0, {1: [], 2: []}, []
    for step in range(2000):
        thread = rng.choice([1, 2])
        stack, is_ending = stacks[thread], step > 1900
        if not is_ending and (len(stack) < 2 or len(stack) < 8 and rng.random() < 0.5):
            stack.append((rng.randrange(len(names)), time))
            log.append(basic_record(0, stack[-1][0] + 1, START + time, thread))
        elif stack:
            function, start = stack.pop()
            slices.append((names[function], start, time))
            log.append(basic_record(1, function + 1, START + time, thread))
        time += TICK * rng.randint(1, 3)
    (folder / "log").write_bytes(b"".join(log))
    write_map(folder / "map.yaml", names)
    return [folder / "log", f"--exe={folder}/map.yaml"], slices


def rocm():
    calls, kernels = [], []
    for number in range(2, 402):
        start = START + 4 * TICK * number
        calls.append((7, "hipLaunchKernel", number, start, start + 2 * TICK))
        start += TICK * rng.randint(1, 20)
        end = start + TICK * rng.randint(1, 12)
        kernels.append((7, "Agent 2", 1, f"kernel{number % 5}", number, start, end))
    ranges = [(7, "everything", 1, START, START + 2000 * TICK)]
    write_rocm(folder / "run", ranges, calls, kernels)
    rows = ranges + calls + kernels
    return [folder / "run"], [(row[-4], row[-2] - START, row[-1] - START) for row in rows]


def load(trace):
    [slices] = query(engine, trace, "select name, ts, ts + dur from slice")
    assert slices and all(start <= end for _, start, end in slices), f"{trace} has open slices"
    return slices


def durations(slices):
    sums = Counter()
    for name, start, end in slices:
        sums[name] += end - start
    return sums


for make in xray, rocm:
    arguments, slices = make()
    for output_format, extension in ("perfetto", "pftrace"), ("chrome", "json"):
        convert = ["prof-convert", *arguments, "-f", output_format]
        stem = f"{make.__name__}-{output_format}"
        whole, window = folder / f"{stem}-whole", folder / f"{stem}-window"

        run(*convert, f"--from={FROM}ns", f"--to={TO}ns", "-o", window)
        clipped = [(name, max(start, FROM), min(end, TO)) for name, start, end in slices]
        shown, expected = [[s for s in side if s[1] < s[2]] for side in (load(window), clipped)]
        assert_equal(shown, sorted(expected), window)

        run(*convert, "-o", whole)
        size = whole.stat().st_size * 2 // 5
        run(*convert, f"--split={size}", "-o", folder / f"{stem}.{extension}")
        pieces = list(folder.glob(f"{stem}.*.{extension}"))
        assert len(pieces) > 1, pieces
        shown = [found for piece in pieces for found in load(piece)]
        assert_equal(durations(shown), durations(slices), stem)
