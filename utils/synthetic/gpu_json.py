"""A seeded training run on one GPU, and its JSON as PyTorch's profiler and rocprofv3 write it."""

import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from . import training

TIME_BASE = 1_751_410_836_000_000_000
FIRST_TIME = 7_516_230_579_000_000
WORKGROUP = 256
LAUNCHERS = "hipLaunchKernel", "hipModuleLaunchKernel", "hipExtModuleLaunchKernel"


@dataclass
class Slice:
    """Times are nanoseconds. `category` is PyTorch's name for it."""

    category: str
    name: str
    thread: int
    start: int
    end: int
    correlation: int = 0
    workgroups: int = 0  # of a kernel and its call
    size: int = 0  # the bytes of a copy and its call
    launcher: str = ""  # of a kernel
    stream: int = 0


def pid_of(rank: int) -> int:
    return 41000 + 10 * rank


def run(seed: int, rank: int, steps: int, launches: int = 1000) -> Iterator[Slice]:
    """The second half of each step is launched by a backward thread. Outer slices come first."""
    rng, names, ids = random.Random(seed + rank), training.kernel_names(), count(1)
    pid, slot_ns = pid_of(rank), 20_000
    for step in range(steps):
        begin = FIRST_TIME + step * launches * slot_ns
        end = begin + launches * slot_ns - 1
        yield Slice("user_annotation", f"ProfilerStep#{step}", pid, begin, end, next(ids))
        for slot in range(launches):
            thread, time = pid + (slot >= launches // 2), begin + slot * slot_ns
            number, start = int(rng.random() ** 2 * len(names)), time + rng.randint(10, 3000)
            if thread == pid:
                frame = f"model.py({number}): forward"
                yield Slice("python_function", frame, thread, time + 1, time + 9000)
            else:
                outer = f"autograd::engine::evaluate_function: Op{number % 40}Backward0"
                yield Slice("cpu_op", outer, thread, time + 1, time + 9000)
            yield Slice("cpu_op", f"aten::op{number % 40}", thread, time + 5, time + 8000)
            call = Slice("cuda_runtime", "", thread, start, start + rng.randint(1, 4000), next(ids))
            start = call.end + rng.randint(1, 6000)
            work = Slice("kernel", names[number], thread, start, 0, call.correlation)
            work.end = start + 200 + int(rng.random() ** 2 * 30_000)
            if slot % 25 == 12:
                call.name, work.category, work.name = "hipMemcpyAsync", "gpu_memcpy", "Memcpy DtoD"
                call.size = work.size = rng.randint(1, 1 << 20)
            else:
                call.name = work.launcher = LAUNCHERS[number % 3]
                call.workgroups = work.workgroups = rng.randint(1, 4) ** 3
            if slot % 20 == 19:
                work.name, work.stream = training.COLLECTIVE, 4
            yield call
            yield work


def microseconds(time: int) -> str:
    return f"{time // 1000}.{time % 1000:03}"


def pytorch_arguments(item: Slice, number: int, device: int) -> str:
    if item.category == "python_function":
        return f'"Python parent id": {number - 1}, "Python id": {number}, "Ev Idx": {number}'
    text = f'"External id": {number}'
    if item.category in ("cpu_op", "user_annotation"):
        return (
            f'{text},"Record function id": 0, "Concrete Inputs": ["", "", "1"], "Input type": '
            f'["float", "float", "Scalar"], "Input Strides": [[64, 1], [1, 64], []], '
            f'"Input Dims": [[{8 << number % 4}, 64], [64, 64], []], "Ev Idx": {number}'
        )
    text += f', "correlation": {item.correlation}'
    if item.category != "cuda_runtime":
        text += f', "device": {device}, "stream": {item.stream}'
    elif item.size:
        text += f', "size": "{item.size}"'
    if item.workgroups:
        unit = WORKGROUP if LAUNCHERS[2] in (item.name, item.launcher) else 1
        text += f', "grid": [{item.workgroups * unit}, 1, 1], "block": [{WORKGROUP}, 1, 1]'
    return text


def pytorch_events(slices: Iterable[Slice], rank: int) -> Iterator[str]:
    """With the flows that join a call to its work."""
    device = 2 + rank
    for number, item in enumerate(slices, 1):
        is_work = item.category in ("kernel", "gpu_memcpy")
        pid, tid = (device, item.stream) if is_work else (pid_of(rank), item.thread)
        time = microseconds(item.start)
        yield (
            f'\n  {{\n    "ph": "X", "cat": "{item.category}", "name": "{item.name}", '
            f'"pid": {pid}, "tid": {tid},\n    "ts": {time}, '
            f'"dur": {microseconds(item.end - item.start)},\n    "args": {{\n      '
            f"{pytorch_arguments(item, number, device)}\n    }}\n  }}"
        )
        if is_work or item.category == "cuda_runtime":
            yield (
                f'\n  {{\n    "ph": "{"f" if is_work else "s"}", "id": {item.correlation}, '
                f'"pid": {pid}, "tid": {tid}, "ts": {time},\n'
                '    "cat": "ac2g", "name": "ac2g"\n  }'
            )


def pytorch(slices: Iterable[Slice], rank: int, base: int = TIME_BASE) -> Iterator[str]:
    yield (
        '{\n  "schemaVersion": 1,\n  "deviceProperties": [{"id": 0, "name": "MI300X"}],\n'
        f'  "distributedInfo": {{"backend": "nccl", "rank": {rank}}},\n  "traceEvents": ['
    )
    for number, event in enumerate(pytorch_events(slices, rank)):
        yield "," + event if number else event
    yield f'\n  ],\n  "baseTimeNanoseconds": {base}\n}}\n'


def handle(number: int) -> dict[str, int]:
    return {"handle": number}


def rocprofv3_process(slices: list[Slice], rank: int) -> dict[str, Any]:
    """Without operators and frames, which only PyTorch records."""
    operations: dict[str, list[str]] = {
        "NONE": [],
        "HIP_RUNTIME_API": [*LAUNCHERS, "hipMemcpyAsync"],
        "MARKER_CORE_RANGE_API": ["roctxMarkA", "roctxThreadRangeA"],
        "MEMORY_COPY": ["MEMORY_COPY_NONE", "MEMORY_COPY_DEVICE_TO_DEVICE"],
    }
    names = sorted({item.name for item in slices if item.category == "kernel"})
    kernel_ids = {name: number for number, name in enumerate(names, 1)}
    records: dict[str, list[dict[str, Any]]] = {
        key: [] for key in ("kernel_dispatch", "hip_api", "marker_api", "memory_copy")
    }
    messages, agent = [], handle(37946)
    for item in slices:
        record: dict[str, Any] = {
            "thread_id": item.thread,
            "correlation_id": {"internal": item.correlation, "external": 0},
            "start_timestamp": item.start,
            "end_timestamp": item.end,
        }
        if item.category == "user_annotation":
            records["marker_api"].append({"kind": 2, "operation": 1, **record})
            messages.append({"key": item.correlation, "value": item.name})
        elif item.category == "cuda_runtime":
            operation = operations["HIP_RUNTIME_API"].index(item.name)
            records["hip_api"].append({"kind": 1, "operation": operation, **record})
        elif item.category == "gpu_memcpy":
            record |= {"src_agent_id": agent, "dst_agent_id": agent, "bytes": item.size}
            records["memory_copy"].append({"kind": 3, "operation": 1, **record})
        elif item.category == "kernel":
            record["dispatch_info"] = {
                "agent_id": agent,
                "queue_id": handle(1 + item.stream),
                "kernel_id": kernel_ids[item.name],
                "dispatch_id": len(records["kernel_dispatch"]) + 1,
                "workgroup_size": {"x": WORKGROUP, "y": 1, "z": 1},
                "grid_size": {"x": item.workgroups * WORKGROUP, "y": 1, "z": 1},
            }
            records["kernel_dispatch"].append({**record, "stream_id": handle(item.stream)})
    node = {"node_id": 2 + rank, "logical_node_id": 2 + rank}
    return {
        "metadata": {"node": {"hostname": "node1"}, "pid": pid_of(rank)},
        "agents": [{"id": agent, "type": 2, **node, "name": "gfx942"}],
        "strings": {
            "buffer_records": [{"kind": k, "operations": v} for k, v in operations.items()],
            "marker_api": messages,
        },
        "kernel_symbols": [
            {"kernel_id": number, "formatted_kernel_name": name}
            for name, number in kernel_ids.items()
        ],
        "buffer_records": records,
    }


def rocprofv3(*processes: dict[str, Any]) -> str:
    return json.dumps({"rocprofiler-sdk-tool": processes}, separators=(",", ":"))
