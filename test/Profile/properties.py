# Nothing is lost or counted twice: not in stacks estimated from random call graphs with cycles,
# and not in the windows and pieces of random timelines.
# RUN: rm -rf %t && mkdir -p %t && cd %t && %python %s
import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from synthetic import rocm
from tools import run


def check_estimates(rng):
    count = 60
    lines = [f"text 0x1000 {0x1000 + 64 * count}"]
    lines += [f"function f{n} {0x1000 + 64 * n} 64" for n in range(count)]
    samples = {n: rng.randint(1, 3000) for n in range(count) if rng.random() < 0.7}
    bins = " ".join(f"{16 * n + 2}={hits}" for n, hits in samples.items())
    lines.append(f"histogram 0x1000 {0x1000 + 64 * count} {16 * count} {bins}")
    for _ in range(250):
        caller, callee = sorted(rng.sample(range(count), 2), reverse=rng.random() < 0.02)
        lines.append(f"arc {0x1010 + 64 * caller} {0x1008 + 64 * callee} {rng.randint(1, 999)}")
    run(sys.executable, "-m", "gmon_files", "p", stdin="\n".join(lines).encode())
    selves = Counter()
    for line in run("prof-convert", "-f", "folded", "--exe=p.elf", "p.gmon").decode().splitlines():
        stack, cost = line.split()
        selves[stack.split(";")[-1]] += int(cost)
    assert selves == {f"f{n}": hits * 10**7 for n, hits in samples.items()}


def durations(paths):
    totals = Counter()
    for path in paths:
        stacks, flows = defaultdict(list), set()
        for event in json.loads(path.read_text())["traceEvents"]:
            stack, time = stacks[event["tid"]], round(event.get("ts", 0) * 1000)
            if event["ph"] == "B":
                stack.append((event["name"], time))
            elif event["ph"] == "E":
                name, start = stack.pop()
                assert name == event["name"] and time >= start
                totals[name] += time - start
            elif event["ph"] == "s":
                flows.add(event["id"])
            elif event["ph"] == "f":
                flows.remove(event["id"])
        assert not any(stacks.values())
    return +totals


def check_cuts(rng, folder):
    spans = [("first", 0, 1)]
    for _ in range(600):
        start = rng.randrange(2000) * 50
        spans.append((f"n{rng.randrange(12)}", start, start + rng.randrange(60) * 50))
    folder.mkdir()
    calls, kernels = list(enumerate(spans[:300])), list(enumerate(spans[300:]))
    (folder / "1_hip_api_trace.csv").write_text(
        rocm.header(rocm.API_COLUMNS)
        + "".join(f"HIP_API,{name},1,{1 + n % 2},{n},{a},{b}\n" for n, (name, a, b) in calls)
    )
    (folder / "1_kernel_trace.csv").write_text(
        "Agent_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        + "".join(f"2,{name},{n // 2},{a},{b}\n" for n, (name, a, b) in kernels)
    )
    for low, high in [(0, 10**9), (20_000, 70_000)]:
        want = Counter()
        for name, start, end in spans:
            want[name] += max(0, min(end, high) - max(start, low))
        output = Path(f"{folder}-{low}.json")
        command = ["prof-convert", folder, f"--from={low}ns", f"--to={high}ns", "-o", output]
        run(*command)
        assert durations([output]) == +want
        run(*command, "--split=20k")
        pieces = list(Path().glob(f"{output.stem}.*.json"))
        assert len(pieces) > 2 and all(piece.stat().st_size <= 20_000 for piece in pieces)
        assert durations(pieces) == +want


for seed in range(4):
    check_estimates(random.Random(seed))
    check_cuts(random.Random(seed), Path(f"run{seed}"))
