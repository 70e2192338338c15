"""Usage: gmon_files PREFIX [PROGRAM]. Writes PREFIX.gmon from a description on stdin, and without a
PROGRAM also PREFIX.elf:

    text LOW HIGH
    function|local|label NAME ADDRESS SIZE
    layout gnu|bsd|mingw
    rate SAMPLES_PER_SECOND
    move OFFSET
    histogram LOW HIGH BINS [BIN=SAMPLES...]
    samples LOW HIGH BIN_WIDTH [ADDRESS=SAMPLES...]
    arc FROM TO COUNT

`samples` rounds the range outwards to whole bins, as profilers do. An address may be a sum of
numbers and PROGRAM's symbols, such as main+8.
"""

import struct
import sys
from pathlib import Path

from synthetic import elf, gmon
from tools import run

KINDS = {
    "function": (elf.GLOBAL, elf.FUNCTION),
    "local": (elf.LOCAL, elf.FUNCTION),
    "label": (elf.LOCAL, elf.LABEL),
}
JUNK = 0xDEADBEEF


class Profile:
    def __init__(self, program):
        lines = run("llvm-nm", "--defined-only", program).decode().splitlines() if program else []
        self.addresses = {line.split()[2]: int(line.split()[0], 16) for line in lines}
        self.word = "I" if lines and len(lines[0].split()[0]) == 8 else "Q"
        self.layout, self.rate, self.move, self.records = "gnu", 100, 0, b""

    def number(self, text):
        terms = text.replace("-", "+-").split("+")
        return sum(self.addresses.get(term) or int(term or "0", 0) for term in terms)

    def pair(self, first, second):
        return struct.pack(f"<2{self.word}", first + self.move, second + self.move)

    def add_histogram(self, low, high, count, hits):
        bins = struct.pack(f"<{count}H", *(hits.get(index, 0) for index in range(count)))
        header = self.pair(low, high)
        if self.layout == "gnu":
            header = b"\0" + header + struct.pack("<II15sc", count, self.rate, b"seconds", b"s")
        else:
            size = len(header) + 24 + len(bins)
            header += struct.pack("<6I", size, 0x51879, self.rate, JUNK, JUNK, JUNK)
        self.records += header + bins

    def add_samples(self, low, high, width, hits):
        low, high = low // width * width, -(-high // width) * width
        bins = {(address - low) // width: samples for address, samples in hits.items()}
        self.add_histogram(low, high, (high - low) // width, bins)

    def add_arc(self, caller, callee, count):
        if self.layout == "gnu":
            self.records += b"\1" + self.pair(caller, callee) + struct.pack("<I", count)
            return
        padding = JUNK << 32 if (self.layout, self.word) == ("mingw", "Q") else 0
        self.records += self.pair(caller, callee) + struct.pack(f"<{self.word}", count + padding)


def main(prefix, program=None):
    symbols, profile, text = [], Profile(program), (0x1000, 0x1100)
    for word, *values in filter(None, map(str.split, sys.stdin)):
        if word in KINDS:
            symbols.append(elf.Symbol(values[0], *map(profile.number, values[1:]), *KINDS[word]))
        elif word == "layout":
            profile.layout = values[0]
        elif word in ("rate", "move"):
            setattr(profile, word, profile.number(values[0]))
        elif word == "text":
            text = list(map(profile.number, values))
        elif word == "arc":
            profile.add_arc(*map(profile.number, values))
        else:
            add = {"histogram": profile.add_histogram, "samples": profile.add_samples}[word]
            hits = dict(map(profile.number, value.split("=")) for value in values[3:])
            add(*map(profile.number, values[:3]), hits)
    if not program:
        Path(prefix + ".elf").write_bytes(elf.executable(symbols, *text))
    Path(prefix + ".gmon").write_bytes(gmon.HEADER * (profile.layout == "gnu") + profile.records)


main(*sys.argv[1:])
