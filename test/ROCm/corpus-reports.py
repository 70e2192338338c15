# The right results that the corpus lists for its traces.
# REQUIRES: corpus
# RUN: cd %corpus/rocm && %python %s
import csv
import io
import json

from pathlib import Path

from tools import run


def rows(report, path, keys, *options):
    found = json.loads(run("roc-csv", report, "--format=json", path, *options))
    return [tuple(row[key] for key in keys.split()) for row in found]


def total(report, path, keys, *options):
    return tuple(sum(filter(None, column)) for column in zip(*rows(report, path, keys, *options)))


def events(path, kind):
    table = csv.DictReader(io.StringIO(run("roc-csv", "export", path).decode()))
    return [row for row in table if row["kind"] == kind]


def expect(found, want):
    assert found == want, (found, want)


TORCH = "not-permissive/v3-torch-runtime"
for folder in ["v3-mqa", "v3-flash-attn/before", "v3-flash-attn/after", TORCH]:
    (oracle,) = Path(folder).glob("*_domain_stats.csv")
    expect(run("roc-csv", "stats", "--kind=domain", "--format=csv", folder), oracle.read_bytes())

BUSY = "kernels sum_ns busy_ns span_ns gaps longest_gap_ns"
expect(rows("busy", "v3-mqa", BUSY), [(532, 96412501, 96404697, 5115744687, 277, 2067811508)])
expect(rows("gaps", "v3-mqa", "duration_ns", "--top=1"), [(2067811508,)])
expect(len(rows("stats", "v3-mqa", "name")), 74)
expect(len(rows("stats", "v3-mqa", "name", "--truncate-kernels")), 19)
for folder, time in [("before", 843764), ("after", 839765)]:
    found = rows("stats", f"v3-flash-attn/{folder}", "calls total_ns", "--name=func_kernel_0")
    expect(found, [(9, time)])

LLAMA = "v3-llama-graph"
expect(rows("busy", LLAMA, "kernels busy_ns span_ns"), [(1128, 66066571, 69879339)])
expect(total("launches", LLAMA, "kernels unattributed"), (1128, 4))
expect(total("counters", LLAMA, "Wavefronts FETCH_SIZE"), (888328, 1253229.6875))
expect(len(events(f"{LLAMA}/prefill_stall_counter_collection.csv", "counter")), 540)
expect(len(rows("counters", LLAMA, "name")), 54)

expect(
    rows("busy", "v3-training-rccl", "sum_ns busy_ns span_ns rccl_ns compute_ns rccl_overlap_ns"),
    [(4441741378, 4233112334, 15122023494, 4158756678, 281681933, 207326277)],
)
expect(rows("busy", "v3-rocm6-kernels", "kernels busy_ns"), [(70, 100263874)])
top = rows("stats", "v3-rocm6-kernels", "name calls total_ns", "--truncate-kernels", "--top=1")
expect(top, [("micro_tk", 12, 43129931)])
table = json.loads(run("roc-csv", "counters", "--format=json", "v3-counters"))
expect([sum(row[key] for row in table) for key in table[0] if key.isupper()], [1, 1])
expect(len(table), 71)

for path in Path("v3-doc-samples").rglob("*.csv"):
    if "stats" not in path.name:
        lines = run("roc-csv", "export", path).splitlines()[1:]
        kinds = [line.split(b",")[0] for line in lines]
        expect(kinds.count(kinds[-1]), len(path.read_text().strip().splitlines()) - 1)
expect([row["duration_ns"] for row in events("v2-vcopy", "kernel")], ["16879", "14280", "45159"])

V1 = [("laplacian", "kernel", "")] + [("sys-trace", "kernel", "")]
for folder, kind, prefix in V1 + [("sys-trace", k, f"{k}_") for k in ("hip", "hsa", "copy")]:
    oracle = list(csv.reader(Path(f"v1-{folder}/results.{prefix}stats.csv").open()))[1:]
    found = rows("stats", f"v1-{folder}", "name calls total_ns", f"--kind={kind}")
    expect(sorted(found), sorted((row[0], int(row[1]), int(row[2])) for row in oracle))

delays = rows("launches", TORCH, "min_ns max_ns")
expect((min(delays)[0], max(high for _, high in delays)), (4308, 4520502))
expect(total("launches", TORCH, "kernels unattributed"), (135, 0))
expect(rows("busy", TORCH, "copy_ns copy_overlap_ns"), [(49460509, 0)])
expect(len({row["correlation"] for row in events(TORCH, "copy")}), 30)
# With one name for all kernels, the median is that of the whole run.
trace = list(csv.reader(Path(f"{TORCH}/rocprofv3_kernel_trace.csv").open()))
column, text = trace[0].index("Kernel_Name"), io.StringIO()
csv.writer(text).writerows([trace[0]] + [r[:column] + ["k"] + r[column + 1 :] for r in trace[1:]])
script = f"roc-csv launches -f json <(cat) <(cat {TORCH}/rocprofv3_hip_api_trace.csv)"
found = run("bash", "-c", script, stdin=text.getvalue().encode())
expect(json.loads(found)[0]["median_ns"], 1710012)

for name, kernels, regions in [
    ("ck_gemm", (151, 2604546, 2603977), (629, 426748865)),
    ("bmm", (301, 2132026, 2131787), (624, 395826987)),
]:
    path = f"not-permissive/rocpd/{name}_results.db"
    expect(rows("busy", path, "kernels sum_ns busy_ns"), [kernels])
    expect(total("stats", path, "calls total_ns", "--kind=hip"), regions)
    expect(total("launches", path, "kernels unattributed"), (kernels[0], 0))
EDITED = "not-permissive/rocpd/ck_gemm_edited_results.db"
own = rows("ranges", "handmade/ranges", "name gpu_ns", "--own-thread")
expect(own, [("step", 1500), ("fwd", 1000)])
ranges = rows("ranges", EDITED, "name kernels gpu_ns")
expect(ranges, [("steady", 100, 1706850), ('warm "up", 1', 50, 873521)])
expect([(r["bytes"], r["duration_ns"]) for r in events(EDITED, "copy")], [("1000000", "100000")])

for case, report, keys, want in [
    ("agent-forms", "busy", "device model sum_ns", [("Agent 2", "gfx942", 600)]),
    ("counter-pivot", "counters", "SQ_WAVES VALUBusy", [(16, 0.25), (32, 0), (48, None)]),
    ("counter-pivot", "stats", "total_ns", [(1500,)]),
    ("queue-overlap", "busy", BUSY, [(4, 3330, 3000, 6000, 1, 3000)]),
    ("queue-overlap", "busy", "copy_overlap_ns busy_with_copies_ns", [(500, 4000)]),
    ("graph-launch", "launches", "kernels min_ns", [(2, 500), (1, 1000), (1, -100)]),
    ("ranges", "ranges", "name gpu_ns self_gpu_ns", [("step", 1570, 500), ("fwd", 1070, 1070)]),
    ("two-ranks", "ranks", "total_ns compute_ns imbalance", [(3100, 3000, 1.5), (3100, 1000, 0.5)]),
    (
        "raw-quotes",
        "stats",
        "name",
        [("plain",), ('{"op":"gemm","m":128}',), ('load "a.bin", part 1',)],
    ),
    ("rocpd-columns", "ranks", "total_ns", [(300,), (100,)]),
    ("v2-trace", "stats", "total_ns", [(1000,), (900,), (200,), (400,), (600,)]),
    ("v2-short-rows", "stats", "total_ns", [(600,)]),
]:
    expect(rows(report, f"handmade/{case}", keys), want)
expect([row["workgroups"] for row in events("handmade/rocpd-columns", "kernel")], ["8", "8"])
