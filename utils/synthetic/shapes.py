"""Call stacks of extreme shapes, and the same stacks in the formats of several profilers."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from . import gmon, perf
from .names import WORDS
from .xray import Event
from .stacks import sample_stacks

# A thread, and functions from the root. Both are numbered from 1.
Sample = tuple[int, list[int]]
KERNEL_TEXT = 0x100000


def server(count: int) -> Iterator[Sample]:
    """Nearly every stack is new."""
    for stack in sample_stacks(random.Random(1), count // 10 + 9, count):
        yield 1, [function + 1 for function, _ in stack]


def long(count: int) -> Iterator[Sample]:
    """The same 300 stacks, over and over, on four threads."""
    rng, stacks = random.Random(1), [stack for _, stack in server(300)]
    for number in range(count):
        yield 1 + number // 50 % 4, rng.choice(stacks)


def wide(count: int) -> Iterator[Sample]:
    """One function calls all the others."""
    return ((1, [1, 2 + number]) for number in range(count))


def deep(count: int) -> Iterator[Sample]:
    """Ten recursions through 50 functions, each `count` frames deep."""
    rng = random.Random(1)
    return ((1, rng.choices(range(1, 51), k=count)) for _ in range(10))


def threads(count: int) -> Iterator[Sample]:
    """Each thread ends after three stacks."""
    return ((1 + number // 3, [1, 2, 3 + number % 3]) for number in range(count))


def name(function: int) -> str:
    owner, verb = WORDS[function % 23].title(), f"{WORDS[function % 19]}_{function}"
    return f"_ZN3app{len(owner)}{owner}{len(verb)}{verb}EPKcm"


def functions(samples: list[Sample]) -> range:
    return range(1, max(max(stack) for _, stack in samples) + 1)


def weight(number: int) -> int:
    return 1 + number * 7919 % 997


def folded(samples: list[Sample]) -> Iterator[str]:
    names = ["", *map(name, functions(samples))]
    for number, (_, stack) in enumerate(samples):
        yield f"{';'.join(names[function] for function in stack)} {weight(number)}\n"


def perf_script(samples: list[Sample]) -> Iterator[str]:
    frames = ["", *(f"\t{16 * f:16x} {name(f)}+0x4 (/srv/app)\n" for f in functions(samples))]
    for number, (thread, stack) in enumerate(samples):
        yield f"app {thread} {1 + number / 1000:.6f}: {weight(number)} cpu-clock:\n"
        yield "".join(frames[function] for function in reversed(stack)) + "\n"


def kallsyms(samples: list[Sample]) -> Iterator[str]:
    yield f"{KERNEL_TEXT:x} T _text\n"
    yield from (f"{KERNEL_TEXT + 16 * f:x} T {name(f)}\n" for f in functions(samples))


def perf_data(samples: list[Sample]) -> bytes:
    """Of kernel code, so that `kallsyms` names it."""
    recording = perf.Recording(events=[perf.Event("cpu-clock")])
    recording.map_kernel(KERNEL_TEXT, 1 << 28, KERNEL_TEXT, "[kernel.kallsyms]_text")
    for number, (thread, stack) in enumerate(samples):
        frames = [perf.MARKERS["kernel"], *(KERNEL_TEXT + 16 * f + 4 for f in reversed(stack))]
        recording.tid, recording.time = thread, recording.time + 1000
        recording.sample(perf.Sample(frames[1], weight(number), mode=perf.KERNEL, chain=frames))
    return recording.as_file()


def calls(samples: Iterable[Sample]) -> Iterator[Event]:
    """The entries and exits that pass through each stack."""
    last_thread, last = 0, list[int]()
    for thread, stack in chain(samples, [(0, list[int]())]):
        shared = 0
        if thread == last_thread:
            pairs = enumerate(zip(last, stack))
            shared = next((at for at, (a, b) in pairs if a != b), min(len(last), len(stack)))
        yield from ((last_thread, function, True) for function in reversed(last[shared:]))
        yield from ((thread, function, False) for function in islice(stack, shared, None))
        last_thread, last = thread, stack


def gprof_files(samples: list[Sample]) -> tuple[bytes, bytes]:
    """The program and its gmon.out."""
    program = gmon.Program(random.Random(1), len(functions(samples)))
    pairs = sorted({pair for _, stack in samples for pair in zip(stack, stack[1:])})
    arcs = [program.call(a - 1, b - 1, weight(a + b)) for a, b in pairs]
    return program.executable(), program.profile(arcs, 2 * len(program.functions), bin_width=16)


def sample_profile(samples: list[Sample]) -> Iterator[str]:
    """Each stack is a context."""
    for number, (_, stack) in enumerate(samples):
        yield f"[{':1 @ '.join(map(name, stack))}]:{weight(number)}:1\n 1: {weight(number)}\n"


def c_program(count: int) -> Iterator[str]:
    """Each function calls one of two earlier ones, as the bits of its argument say."""
    rng = random.Random(1)
    yield "static unsigned mix(unsigned x) { return x & 4 ? x * 69069 + 1 : x / 3 + 7; }\n"
    yield "unsigned f0(unsigned x) { return mix(x); }\n"
    for number in range(1, count):
        left, right = (rng.randrange(number // 2, number) for _ in range(2))
        yield f"__attribute__((noinline)) unsigned f{number}(unsigned x) {{\n"
        yield f"  return x & 1 ? f{left}(mix(x >> 1)) + 1 : mix(f{right}(x >> 1));\n}}\n"
    yield "volatile unsigned sink;\n"
    yield f"int main(void) {{ for (int i = 0; i < 99999; i++) sink = f{count - 1}(i); }}\n"
