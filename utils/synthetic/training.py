"""One rank of a data-parallel training run, as rocprofv3's CSV files."""

import random
from collections.abc import Iterator
from itertools import count

from . import rocm

FAMILIES = {
    "gemm": "gemm",
    "attention": "attention",
    "layer_norm": "normalization",
    "elementwise": "elementwise",
    "reduce": "reduction",
}
COLLECTIVE = "ncclDevKernel_Generic(ncclDevComm*, channelMasks, ncclWork*)"
KERNELS_PER_STEP, STEP_NS = 1000, 20_000_000


def kernel_names() -> list[str]:
    rng = random.Random(1)
    families = list(FAMILIES)
    return [
        rocm.kernel_name(rng, n).replace("elementwise", families[n % len(families)], 1)
        for n in range(400)
    ]


def rank_lines(rank: int, steps: int) -> Iterator[tuple[str, str]]:
    """Each line with the kind of its file. Every hundredth kernel is a collective."""
    yield "kernel", rocm.header(rocm.KERNEL_COLUMNS)
    yield "hip_api", rocm.header(rocm.API_COLUMNS)
    yield "marker_api", rocm.header(rocm.API_COLUMNS)
    rng, names, ids, pid = random.Random(rank), kernel_names(), count(1), 41000 + 10 * rank
    slot_ns = STEP_NS // KERNELS_PER_STEP
    for step in range(steps):
        begin = rocm.BOOT_TIME + step * STEP_NS
        marker = f'"ProfilerStep#{step}",{pid},{pid},{next(ids)},{begin},{begin + STEP_NS}'
        yield "marker_api", f'"MARKER_CORE_RANGE_API",{marker}\n'
        for slot in range(KERNELS_PER_STEP):
            thread, time = pid + (slot > KERNELS_PER_STEP // 3), begin + slot * slot_ns
            for function in "hipGetDevice", "hipGetLastError", "hipLaunchKernel":
                start, correlation = time + rng.randint(1, 900), next(ids)
                time = start + rng.randint(100, 2000)
                call = f'"{function}",{pid},{thread},{correlation},{start},{time}'
                yield "hip_api", f'"HIP_RUNTIME_API",{call}\n'
            number = int(rng.random() ** 2 * len(names))
            name, start = names[number], time + rng.randint(1, 3000)
            end = start + 200 + int(rng.random() ** 2 * 30_000)
            if slot % 100 == 99:
                name, end = COLLECTIVE, begin + (slot + 2) * slot_ns
            yield "kernel", (
                f'"KERNEL_DISPATCH","Agent {2 + rank}",1,0,{thread},'
                f'{step * KERNELS_PER_STEP + slot + 1},{number},"{name}",{correlation},{start},'
                f"{end},0,0,24,0,32,256,1,1,{1024 << slot % 4},1,1\n"
            )
