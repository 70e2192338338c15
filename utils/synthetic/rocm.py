"""rocprofv3 CSV traces."""

import random
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from .names import WORDS

API_COLUMNS = "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp"
KERNEL_COLUMNS = (
    "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id "
    "Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count "
    "SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y "
    "Grid_Size_Z"
)
BOOT_TIME = 1_286_306_000_000_000


def header(columns: str) -> str:
    return ",".join(f'"{column}"' for column in columns.split()) + "\n"


def kernel_name(rng: random.Random, number: int) -> str:
    arguments = ", ".join(
        f"ops::{rng.choice(WORDS)}_{rng.choice(WORDS)}<float, {rng.randint(1, 64)}>"
        for _ in range(rng.choice([1, 2, 4, 6, 8, 20]))
    )
    return f"void ops::elementwise_kernel_{number}<{arguments}>(int, std::array<char*, 3ul>)"


def spans(rng: random.Random, names: list[str], rows: int) -> Iterator[tuple[int, str, int, int]]:
    """Row number, name, start and end. A few names are far more frequent than the rest."""
    time = BOOT_TIME
    for row in range(1, rows + 1):
        time += int(rng.random() * 5000)
        name = names[int(rng.random() ** 2 * len(names))]
        yield row, name, time, time + 200 + int(rng.random() ** 4 * 400_000)


def run(rng: random.Random, calls: int) -> Iterator[tuple[str, str]]:
    """Lines of an API trace, each with those of the kernels that it launches on four devices."""
    yield header(API_COLUMNS), header(KERNEL_COLUMNS)
    functions = [f"hip{a.title()}{b.title()}" for a in WORDS[:10] for b in WORDS[10:18]]
    names = [kernel_name(rng, n) for n in range(400)]
    dispatch = 0
    for row, function, start, end in spans(rng, functions, calls):
        thread, kernels = 41884 + row % 3, []
        # One call in three launches a kernel, and a few launch a graph.
        for _ in range(0 if row % 3 else 27 if row % 3000 == 0 else 1):
            dispatch += 1
            name = names[int(rng.random() ** 2 * len(names))]
            begin = end + int(rng.random() ** 2 * 90_000) - 1000
            finish = begin + 200 + int(rng.random() ** 4 * 100_000)
            kernels.append(
                f'"KERNEL_DISPATCH","Agent {2 + dispatch % 4}",{1 + dispatch % 3},0,{thread},'
                f'{dispatch},{len(name)},"{name}",{row},{begin},'
                f"{finish},0,0,24,0,32,256,1,1,1048576,1,1\n"
            )
        call = f'"HIP_RUNTIME_API_EXT","{function}",41884,{thread},{row},{start},{end}\n'
        yield call, "".join(kernels)


def overlapping_ranges(count: int, open_ranges: int = 50) -> Iterator[tuple[str, str]]:
    """Lines with the kinds of their files. No name repeats."""
    yield from [("marker_api", header(API_COLUMNS)), ("hip_api", header(API_COLUMNS))]
    yield "kernel", header(KERNEL_COLUMNS)
    for row in range(1, count + 1):
        time = BOOT_TIME + 10_000 * row
        span = f"7,7,{2 * row},{time},{time + 10_000 * open_ranges}"
        yield "marker_api", f'"MARKER_CORE_RANGE_API","request {row}",{span}\n'
        span = f"7,7,{2 * row + 1},{time + 100},{time + 900}"
        yield "hip_api", f'"HIP_RUNTIME_API","hipLaunchKernel",{span}\n'
        yield "kernel", (
            f'"KERNEL_DISPATCH","Agent 2",{1 + row % 64},0,7,{row},{row},"fused_{row}(float*)",'
            f"{2 * row + 1},{time + 2000},{time + 3000 + row % 977},0,0,24,0,32,256,1,1,{row},1,1\n"
        )


def counters_and_samples(dispatches: int) -> Iterator[tuple[str, str]]:
    """Lines with the kinds of their files. Each dispatch also allocates memory and frees it."""
    times = "Correlation_Id Start_Timestamp End_Timestamp"
    kernel = "Agent_Id Queue_Id Dispatch_Id Kernel_Name"
    yield "counter", header(f"{kernel} Counter_Name Counter_Value {times}")
    yield "allocation", header(f"Kind Operation Agent_Id Allocation_Size Address {times}")
    instruction = "Instruction Instruction_Comment"
    yield "sample", header(f"Sample_Timestamp Dispatch_Id {instruction} Correlation_Id")
    names = [f"fused_{number}(float*)" for number in range(400)]
    for row, name, start, end in spans(random.Random(1), names, dispatches):
        span = f"{row},{start},{end}\n"
        for counter in "TCC_HIT_sum", "TCC_MISS_sum", "SQ_WAVES":
            yield "counter", f'"Agent 2",1,{row},"{name}","{counter}",{end % 9973}.000000,{span}'
        for operation, time in ("ALLOCATE", start), ("FREE", start + 1):
            block = f'"MEMORY_ALLOCATION_{operation}","Agent 2",4096,"{4096 * row:#x}"'
            yield "allocation", f'"MEMORY_ALLOCATION",{block},{row},{time},{time}\n'
        yield "sample", f'{start},{row},"v_add_f32 v{end % 97}","k.hip:{end % 97}",{row}\n'


def allocations(rng: random.Random, count: int) -> Iterator[str]:
    """Lines of an allocation trace. No address comes twice, and about a thousand are in use."""
    yield header("Kind Operation Agent_Id Allocation_Size Address Start_Timestamp End_Timestamp")
    before = '"MEMORY_ALLOCATION","MEMORY_ALLOCATION_'
    live: list[int] = []
    for n in range(count):
        time, size = BOOT_TIME + n * 1000, rng.randrange(256, 1 << 20)
        live.append(0x7F00_0000_0000 + (n << 20))
        yield f'{before}ALLOCATE","Agent {2 + n % 4}",{size},{live[-1]:#x},{time},{time + 300}\n'
        if len(live) > 1000:
            address = live.pop(rng.randrange(len(live)))
            yield f'{before}FREE","",0,{address:#x},{time + 500},{time + 800}\n'


def write_files(folder: Path, pid: int, lines: Iterable[tuple[str, str]]) -> None:
    """Each line comes with the kind of its file."""
    with ExitStack() as stack:
        files = {}
        for kind, line in lines:
            if kind not in files:
                files[kind] = stack.enter_context((folder / f"{pid}_{kind}_trace.csv").open("w"))
            files[kind].write(line)
