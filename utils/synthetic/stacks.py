"""Sampled stacks with the shape of a large C++ server's: a few hot paths, and a long tail."""

import random
from collections.abc import Iterator

from .names import WORDS

Stack = list[tuple[int, int]]  # from the root: a function, and which of its call sites
CALL_SITES = 6


def function_name(number: int) -> str:
    rng = random.Random(number)
    owner = rng.choice(WORDS).title() + rng.choice(WORDS).title()
    return f"app::{rng.choice(WORDS[:4])}::{owner}::{rng.choice(WORDS)}_{number}"


def sample_stacks(rng: random.Random, functions: int, count: int) -> Iterator[Stack]:
    """Each one leaves an earlier stack near its leaf, and goes on through the same call graph."""
    callees = [rng.choices(range(functions), k=CALL_SITES) for _ in range(functions)]
    known: list[Stack] = [[(0, 0)]]
    for _ in range(count):
        earlier = rng.choice(known)
        stack = earlier[: max(1, min(len(earlier) - rng.randrange(4), 40))]
        for _ in range(rng.randint(1, 6)):
            function, site = stack[-1]
            stack.append((callees[function][site], rng.randrange(CALL_SITES)))
        known.append(stack)
        yield stack
