# However the files of a job are renamed, moved, packed, copied, joined or piped, each process keeps
# its own kernels and calls. The right figures come from the rows that the test makes.
# RUN: rm -rf %t && mkdir -p %t && cd %t && %python %s
import gzip
import json
import lzma
import random
from pathlib import Path

from tools import run

CALLS = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
KERNELS = "Kind,Agent_Id,Thread_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"


def make_process(rng, number, pid, start):
    """Its kernels are named for it, and start number + 1 microseconds after their calls end."""
    count, calls, kernels = rng.choice([1, 3, 40, 1500]), [], []
    threads = rng.choice([[pid], [pid, pid + 1], [pid + 1]])
    for launch in range(1, count + 1):
        at, thread = start + launch * 50_000 + rng.randrange(1000), rng.choice(threads)
        calls.append(f"HIP_RUNTIME_API,hipLaunchKernel,{pid},{thread},{launch},{at},{at + 100}\n")
        at += 100 + 1000 * (number + 1)
        kernels.append(f"KERNEL_DISPATCH,2,{thread},k{number},{launch},{at},{at + 10}\n")
    ranges = [f"MARKER_CORE_API,step,{pid},0,0,{start},{at}\n"]
    files = [
        (f"{pid}_hip_api_trace.csv", CALLS, calls),
        (f"{pid}_marker_api_trace.csv", CALLS, ranges),
        (f"{pid}_kernel_trace.csv", KERNELS, kernels),
    ]
    return files, (f"k{number}", count, 0, 1000 * (number + 1), 1000 * (number + 1))


def save(rng, path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    suffix, pack = rng.choice([("", bytes)] * 4 + [(".gz", gzip.compress), (".xz", lzma.compress)])
    Path(f"{path}{suffix}").write_bytes(pack((header + "".join(rows)).encode()))


def check(seed):
    rng, folder = random.Random(seed), Path(str(seed))
    has_one_pid = rng.random() < 0.3
    files, want = [], []
    for number in range(rng.randint(1, 4)):
        pid, start = (7, number * 10**10) if has_one_pid else (100 + 10 * number, number * 7)
        own, launches = make_process(rng, number, pid, 10**15 + start)
        files += [(f"run{number}_{name}" if has_one_pid else name, *rest) for name, *rest in own]
        want.append(launches)

    how = rng.choice(["as written", "renamed", "shuffled", "some renamed", "joined", "all joined"])
    names = [name for name, _, _ in files]
    if how == "shuffled":
        rng.shuffle(names)
    for index in range(len(names)):
        if how == "renamed" or (how == "some renamed" and rng.random() < 0.5):
            names[index] = f"{rng.getrandbits(32):x}x.csv"
    piped = b""
    folder.mkdir()
    for name, (_, header, rows) in zip(names, files):
        is_joined = how == "all joined" or (how == "joined" and header == KERNELS)
        if is_joined or (how != "joined" and not piped and rng.random() < 0.1):
            piped += (header + "".join(rows)).encode()
        else:
            save(rng, folder / "node1" / name, header, rows)
        if rng.random() < 0.25:
            copy = rng.choice([f"backup/{name}", f"node1/Copy of {name} (1)"])
            save(rng, folder / copy, header, rng.sample(rows, rng.choice([len(rows), 1])))

    def report(name, keys):
        paths = [folder, "-"] if piped else [folder]
        found = json.loads(run("roc-csv", name, "--format=json", *paths, stdin=piped))
        return sorted(tuple(row[key] for key in keys.split()) for row in found)

    found = report("launches", "name kernels unattributed min_ns max_ns")
    assert found == want, (seed, how, found, want)
    found = report("ranges", "calls kernels")
    assert found == [(len(want), sum(row[1] for row in want))], (seed, how, found)


for seed in range(60):
    check(seed)
