"""Writes pprof's profile.proto."""

import random
from collections.abc import Iterable

from .stacks import CALL_SITES, function_name, sample_stacks


def varint(value: int) -> bytes:
    value %= 1 << 64
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number * 8) + varint(value)
    return varint(number * 8 + 2) + varint(len(value)) + value


def message(number: int, *values: int | bytes) -> bytes:
    """One whose fields are numbered from 1."""
    return field(number, b"".join(field(*item) for item in enumerate(values, 1)))


def packed(values: Iterable[int]) -> bytes:
    return b"".join(map(varint, values))


def cpu_profile(rng: random.Random, functions: int, samples: int) -> bytes:
    """In the order of Go's writer, with the strings last."""
    strings = ["", "samples", "count", "cpu", "nanoseconds", "/srv/app"]
    parts = [message(1, 1, 2), message(1, 3, 4), message(3, 1, 0x400000, 0x8000000, 0, 5, 0, 1)]
    ids = [varint(location + 1) for location in range(functions * CALL_SITES)]
    for stack in sample_stacks(rng, functions, samples):
        locations = b"".join(ids[function * CALL_SITES + site] for function, site in stack[::-1])
        hits = rng.randint(1, 9)
        parts.append(message(2, locations, packed([hits, hits * 10_000_000])))
    for function in range(functions):
        name = len(strings)
        strings += [function_name(function), f"src/part{function // 40}.cc"]
        parts.append(message(5, function + 1, name, 0, name + 1, 10))
        for site in range(CALL_SITES):
            location = function * CALL_SITES + site + 1
            line = field(1, function + 1) + field(2, 11 + site)
            parts.append(message(4, location, 1, 0x400000 + 16 * location, line))
    return b"".join(parts + [field(6, text.encode()) for text in strings])
