"""Basic-mode XRay logs of extreme shapes, which no program at hand writes."""

import random
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

# The thread, the function, and whether it is an exit.
Event = tuple[int, int, bool]


def many_names(count: int) -> Iterator[Event]:
    """One function calls each of the others once."""
    yield 1, 1, False
    for function in range(2, count + 2):
        yield 1, function, False
        yield 1, function, True
    yield 1, 1, True


def many_stacks(calls: int) -> Iterator[Event]:
    """Any of 5,000 functions calls any other, about 20 deep, so that hardly a path repeats."""
    rng = random.Random(1)
    stack: list[int] = []
    while calls or stack:
        if calls and 40 * rng.random() >= len(stack):
            calls -= 1
            stack.append(rng.randint(1, 5_000))
            yield 1, stack[-1], False
        else:
            yield 1, stack.pop(), True


def short_threads(count: int) -> Iterator[Event]:
    """Each thread makes five calls, and ends before the next starts."""
    for thread in range(1, count + 1):
        for step in 1, 2, 3, -3, -2, 4, -4, 5, -5, -1:
            yield thread, abs(step), step < 0


def write_log(path: Path, events: Iterable[Event]) -> None:
    rng, time, record = random.Random(2), 10**15, struct.Struct("<3x?iQII8x")
    with path.open("wb") as log:
        log.write(struct.pack("<HHIQ16x", 3, 0, 3, 10**9))
        for thread, function, is_exit in events:
            time += 1 + rng.getrandbits(7)
            log.write(record.pack(is_exit, function, time, thread, 1))
