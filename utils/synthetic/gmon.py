"""gmon.out files for a 64-bit little-endian program."""

import array
import random
import struct

from . import elf
from .names import mangled_name

Arc = tuple[int, int, int]
HEADER = b"gmon" + struct.pack("<I", 1) + bytes(12)
TEXT_START = 0x10000


def histogram(low: int, high: int, bins: int, hits: dict[int, int], rate: int = 100) -> bytes:
    counts = array.array("H", bytes(2 * bins))
    for index, samples in hits.items():
        counts[index] = samples
    return struct.pack("<BQQII15sc", 0, low, high, bins, rate, b"seconds", b"s") + counts.tobytes()


def arc_records(arcs: list[Arc]) -> bytes:
    return b"".join(struct.pack("<BQQI", 1, *arc) for arc in arcs)


class Program:
    """Functions that follow each other without gaps: the kind that gprof gets right."""

    def __init__(self, rng: random.Random, count: int, plain_names: bool = False) -> None:
        self.rng = rng
        self.functions: list[elf.Symbol] = []
        self.end = TEXT_START
        for number in range(count):
            name = mangled_name(rng, number)
            if plain_names and rng.random() < 0.7:
                name = rng.choice(["f", "_g", "helper_", "Zone"]) + str(number)
            size = 16 * rng.randint(2, 12)
            binding = rng.choice([elf.GLOBAL, elf.GLOBAL, elf.WEAK, elf.LOCAL])
            self.functions.append(elf.Symbol(name, self.end, size, binding))
            self.end += size

    def executable(self) -> bytes:
        etext = elf.Symbol("etext", self.end, 0, type=elf.LABEL)
        return elf.executable(self.functions + [etext], TEXT_START, self.end)

    def call(self, caller: int, callee: int, count: int) -> Arc:
        source = self.functions[caller]
        site = source.address + 16 * self.rng.randrange(1, source.size // 16)
        return site, self.functions[callee].address + 8, count

    def profile(self, arcs: list[Arc], hit_count: int, bin_width: int = 4, top: int = 50) -> bytes:
        bins = (self.end - TEXT_START) // bin_width
        hits = {self.rng.randrange(bins): self.rng.randint(1, top) for _ in range(hit_count)}
        return HEADER + histogram(TEXT_START, self.end, bins, hits) + arc_records(arcs)
