# One seeded run of two ranks gives the same answers in every format, alone and all together.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import gzip
import json
import random
import re
import sqlite3
from collections import Counter
from pathlib import Path

import rocpd_files
import rpd_files
from synthetic import gpu_json, rocm
from synthetic.gpu_json import WORKGROUP, pid_of
from tools import run

RUNS = [list(gpu_json.run(7, rank, steps=3, launches=60)) for rank in range(2)]
COPY = "MEMORY_COPY_DEVICE_TO_DEVICE"


def of(slices, category):
    return [item for item in slices if item.category == category]


def write_csv(folder, slices, rank):
    pid, agent = pid_of(rank), f'"Agent {2 + rank}"'

    def write(kind, columns, rows):
        text = rocm.header(columns) + "".join(row + "\n" for row in rows)
        (folder / f"{pid}_{kind}_trace.csv").write_text(text)

    def times(s):
        return f"{s.correlation},{s.start},{s.end}"

    for kind, category, domain in (
        ("hip_api", "cuda_runtime", "HIP_RUNTIME_API"),
        ("marker_api", "user_annotation", "MARKER_CORE_RANGE_API"),
    ):
        rows = (f'"{domain}","{s.name}",{pid},{s.thread},{times(s)}' for s in of(slices, category))
        write(kind, rocm.API_COLUMNS, rows)
    ends = "Correlation_Id Start_Timestamp End_Timestamp"
    write(
        "kernel",
        f"Agent_Id Thread_Id Kernel_Name Grid_Size_X Workgroup_Size_X {ends}",
        (
            f'{agent},{s.thread},"{s.name}",{s.workgroups * WORKGROUP},{WORKGROUP},{times(s)}'
            for s in of(slices, "kernel")
        ),
    )
    write(
        "memory_copy",
        f"Direction Source_Agent_Id Destination_Agent_Id {ends}",
        (f'"{COPY}",{agent},{agent},{times(s)}' for s in of(slices, "gpu_memcpy")),
    )


def write_rocpd(folder, slices, rank):
    pid, kernels = pid_of(rank), of(slices, "kernel")
    strings = ["HIP_RUNTIME_API", "MARKER_CORE_RANGE_API", "roctxThreadRangeA", COPY]
    strings += sorted({s.name for s in of(slices, "cuda_runtime")})
    symbols, events = sorted({s.name for s in kernels}), []

    def event(s):
        is_range = s.category == "user_annotation"
        events.append((1 + is_range, s.correlation, json.dumps({"message": s.name})))
        return 1 + s.thread - pid, s.start, s.end, len(events)

    tables = {
        "string string": [(text,) for text in strings],
        "metadata tag value": [("schema_version", "3")],
        "info_node hostname": [("node1",)],
        "info_process pid": [(pid,)],
        "info_thread tid": [(pid,), (pid + 1,)],
        "info_agent type absolute_index logical_index name product_name": [
            ("GPU", 2 + rank, 2 + rank, "gfx942", "")
        ],
        "info_kernel_symbol display_name": [(name,) for name in symbols],
        f"region {rocpd_files.EVENT} name_id": [
            *((*event(s), 3) for s in of(slices, "user_annotation")),
            *((*event(s), 1 + strings.index(s.name)) for s in of(slices, "cuda_runtime")),
        ],
        f"kernel_dispatch {rocpd_files.EVENT} agent_id kernel_id dispatch_id queue_id stream_id "
        f"{rocpd_files.SIZES}": [
            (*event(s), 1, 1 + symbols.index(s.name), number, 1, s.stream)
            + (s.workgroups * WORKGROUP, 1, 1, WORKGROUP, 1, 1)
            for number, s in enumerate(kernels, 1)
        ],
        f"memory_copy {rocpd_files.EVENT} name_id dst_agent_id src_agent_id size stream_id": [
            (*event(s), 4, 1, 1, s.size, 0) for s in of(slices, "gpu_memcpy")
        ],
        "event category_id stack_id extdata": events,
    }
    database = sqlite3.connect(folder / f"{pid}_results.db")
    database.execute("PRAGMA synchronous = OFF")
    rocpd_files.add_tables(database, f"g-{pid}", tables)
    database.close()


def write_rpd(folder, slices, rank):
    writer = rpd_files.Writer()
    for s in slices:
        ids = {"pid": pid_of(rank), "tid": s.thread, "id": s.correlation}
        if s.category == "user_annotation":
            writer.range(s.name, s.start, s.end, **ids)
        elif s.category == "cuda_runtime":
            writer.call(s.name, s.start, s.end, **ids)
        elif s.category == "gpu_memcpy":
            writer.copy("CopyDeviceToDevice", s.start, s.end, s.correlation, s.size, gpu=2 + rank)
        elif s.category == "kernel":
            grid = s.workgroups * (WORKGROUP if "Ext" in s.launcher else 1)
            sizes = {"grid": (grid, 1, 1), "workgroup": (WORKGROUP, 1, 1)}
            writer.kernel(s.name, s.start, s.end, s.correlation, gpu=2 + rank, **sizes)
    writer.write(folder / f"{rank}.rpd")


def write_rocprofv3(folder, slices, rank):
    text = gpu_json.rocprofv3(gpu_json.rocprofv3_process(slices, rank))
    (folder / f"{pid_of(rank)}_results.json").write_text(text)


def write_pytorch(folder, slices, rank):
    """Each rank has another base."""
    shifted = [gpu_json.Slice(**vars(s)) for s in slices]
    for item in shifted:
        item.start, item.end = item.start - 999 * rank, item.end - 999 * rank
    text = "".join(gpu_json.pytorch(shifted, rank, gpu_json.TIME_BASE + 999 * rank))
    (folder / f"rank{rank}.json.gz").write_bytes(gzip.compress(text.encode(), 1))


def write_fused(folder, slices, rank):
    """As TraceLens does, but in no order. The last rank writes them all."""
    events = []
    for each, events_of_rank in enumerate(RUNS):
        for text in gpu_json.pytorch_events(events_of_rank, each):
            # Times stay text, since a float would round them.
            event = json.loads(re.sub(r'"(ts|dur)": ([\d.]+)', r'"\1": "@\2@"', text))
            arguments = event.setdefault("args", {})
            arguments |= {"rank": each, "pid_raw": event["pid"]}
            event["pid"] += each * 10**6
            if "correlation" in arguments:
                arguments["correlation_raw"] = arguments["correlation"]
                arguments["correlation"] += each * 10**6
            events.append(event)
    random.Random(rank).shuffle(events)
    text = json.dumps({"traceEvents": events}, indent=1, sort_keys=True)
    (folder / "merged.json").write_text(re.sub('"@|@"', "", text))


QUESTIONS = {
    "stats --kind=kernel": "name calls total_ns min_ns max_ns",
    "stats --kind=hip": "name calls total_ns",
    "stats --kind=copy": "calls total_ns",
    "stats --kind=kernel --range=ProfilerStep#1": "name calls total_ns",
    "busy": "kernels sum_ns busy_ns span_ns copy_ns rccl_ns rccl_overlap_ns",
    "launches": "name kernels unattributed min_ns max_ns",
    "ranges --name=Step": "name calls cpu_ns kernels gpu_ns other_threads_ns",
    "steps": "name duration_ns kernels gpu_ns busy_ns",
    "idle": "cause total_ns",
    "gaps": "duration_ns before after host_call host_call_ns",
    "categories": "name kernels total_ns",
    "shapes": "name calls total_ns grid_size workgroup_size",
    "ranks": "pid kernels total_ns last_arrivals wait_ns",
}


def answers(name, *writers):
    folder = Path(name, "node1")
    folder.mkdir(parents=True)
    for write in writers:
        for rank, slices in enumerate(RUNS):
            write(folder, slices, rank)
    result = {}
    for question, keys in QUESTIONS.items():
        rows = json.loads(run("roc-csv", *question.split(), "-f=json", folder))
        result[question] = Counter(tuple(row[key] for key in keys.split()) for row in rows)
    summary = json.loads(run("roc-csv", "summary", "-f=json", folder))
    result["summary"] = Counter(
        (row["section"], row["count"], row["total_ns"])
        for row in summary
        if row["section"] not in ("records", "elapsed")
    )
    # Only PyTorch has operators and frames between a step and a call.
    folded = run("prof-convert", "-f=folded", "--hide=^(aten::|autograd::|model.py)", folder)
    result["stacks"] = sorted(folded.splitlines())
    if name != "csv":
        run("prof-check", "--baseline=csv", "--max-increase=0%", folder)
    return result


expected = answers("csv", write_csv)
assert all(expected.values())
durations = [s.end - s.start for slices in RUNS for s in of(slices, "kernel")]
assert sum(row[2] for row in expected["stats --kind=kernel"]) == sum(durations)
for number, writers in enumerate(
    [
        [write_rocpd],
        [write_rpd],
        [write_rocprofv3],
        [write_pytorch],
        [write_fused],
        [write_rocprofv3, write_csv],
        [write_rocprofv3, write_rocpd],
        [write_rocprofv3, write_rocpd, write_csv],
        [write_pytorch, write_fused],
    ]
):
    for question, answer in answers(str(number), *writers).items():
        assert answer == expected[question], (writers, question, answer, expected[question])
