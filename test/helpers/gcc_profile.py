"""Writes a small profile in any version of GCC's format, laid out as create_gcov does.

Usage: python -m gcc_profile VERSION [OPTION...], with the arguments of `profile` as options.
"""

import argparse
import struct
import sys

CUTOFFS = [10000, *range(100000, 1000000, 100000), 950000, 990000, 999000, 999900, 999990, 999999]
NO_FILE = 0xFFFFFFFF


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def counts(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def string(text, version):
    data = text.encode() + b"\0"
    if version in (2, 3):
        return words(len(data)) + data
    data += bytes(-len(data) % 4)
    return words(len(data) // 4) + data


def summary():
    blocks = [60, 30, 20, 10]
    data = words(0xA8000000) + counts(sum(blocks), 60, 20, len(blocks), 2, len(CUTOFFS))
    for cutoff in CUTOFFS:
        wanted = sum(blocks) * cutoff // 10**6
        taken = next(n for n in range(1, 5) if sum(blocks[:n]) >= wanted)
        data += words(cutoff) + counts(blocks[taken - 1], taken)
    return data


def profile(version, timestamps=True, has_summary=True, file="util.c", start=1000, empty=False):
    """`fast` is in `file`; `main`, with `inner` inlined, is in app.c and starts at `start`."""
    names = {"": NO_FILE} if empty else {"": NO_FILE, "fast": 1, "inner": 0, "main": 0}
    data = b"adcg" + words(version, 0) + (summary() if version == 3 and has_summary else b"")
    data += words(0xAA000000, 1 + sum(len(name) // 4 + 2 for name in names))
    if version == 3:
        data += words(2) + string("app.c", 3) + string(file, 3)
    data += words(len(names))
    for name, index in names.items():
        data += string(name, version) + (words(index) if version == 3 else b"")

    def head(count, time):
        return counts(count, time) if version == 3 and timestamps else counts(count)

    functions = words(0 if empty else 2)
    if not empty:
        functions += head(20, start + 1000) + words(1, 1, 0, 1 << 16, 0) + counts(20)
        functions += head(1, start) + words(3, 2, 1, 1 << 16, 0) + counts(10)
        functions += words(4 << 16 | 2, 1) + counts(30) + words(7) + counts(1, 20)
        functions += words(7 << 16, 2, 1, 0, 1 << 16, 0) + counts(60)
    data += words(0xAC000000, len(functions) // 4) + functions
    return data + words(0xAE000000, 0, 0, 0xAF000000, 384) + bytes(4 * 384)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
    parser.add_argument("version", type=lambda text: int(text, 0))
    parser.add_argument("--no-timestamps", dest="timestamps", action="store_false")
    parser.add_argument("--no-summary", dest="has_summary", action="store_false")
    parser.add_argument("--file")
    parser.add_argument("--start", type=int)
    parser.add_argument("--empty", action="store_true")
    sys.stdout.buffer.write(profile(**vars(parser.parse_args())))
