"""Instrumentation profiles of imaginary programs: raw ones of any version and target, and text."""

import hashlib
import random
import struct
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

LOOP_ENTRIES, IR, CS, ENTRY_FIRST, CORRELATED, SINGLE_BYTE, ENTRY_ONLY, MEMPROF, TEMPORAL = (
    1 << bit for bit in range(55, 64)
)
CALL_TARGETS, MEMOP_SIZES, VTABLES = range(3)
UNKNOWN = -1  # a call target or a vtable outside the program
FUNCTION_SIZE = VTABLE_SIZE = 64
SECTION_DISTANCE = 1 << 28  # by which counters and bitmaps lie before the records

# A site's values are sizes, or the numbers of functions or vtables, each with its count.
Site = list[tuple[int, int]]


@dataclass
class Function:
    name: str
    hash: int
    counters: int
    bitmap_bytes: int = 0
    sites: tuple[int, int, int] = (0, 0, 0)


@dataclass
class Counts:
    counters: Sequence[int]
    bitmap: bytes = b""
    sites: Sequence[Sequence[Site]] = ()  # by kind; none at all if they are empty
    first_call: int = 0


# By the number of the function; those that did not run are left out.
Run = dict[int, Counts]


def md5(name: str) -> int:
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def uleb(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb(number >> 7)


def name_chunks(names: Sequence[str], packs: bool = True) -> bytes:
    """One chunk for each 200 names, as for each source file."""
    chunks = []
    for first in range(0, len(names), 200):
        text = "\1".join(names[first : first + 200]).encode()
        packed = zlib.compress(text) if packs else b""
        chunks.append(uleb(len(text)) + uleb(len(packed)) + (packed or text))
    return b"".join(chunks)


@dataclass
class Program:
    functions: list[Function]
    flags: int = 0
    vtables: list[str] = field(default_factory=list)
    build_id: bytes = b""

    def run(self, rng: random.Random, share: float = 0.5) -> Run:
        numbers = range(len(self.functions))
        chosen = rng.sample(numbers, max(1, int(share * len(numbers))))
        return {number: self.count(rng, number, order) for order, number in enumerate(chosen, 1)}

    def count(self, rng: random.Random, number: int, first_call: int) -> Counts:
        function = self.functions[number]
        most = 1 if self.flags & SINGLE_BYTE else 1 << rng.randrange(30)
        counters = [
            int(rng.random() * 1.6) * rng.randint(1, most) for _ in range(function.counters)
        ]
        counters[0] = counters[0] or 1

        def site(kind: int) -> Site:
            limit = (len(self.functions), 600, len(self.vtables))[kind]
            picks = rng.sample(range(8), rng.choice([0, 1, 1, 1, 2, 4]))
            values = dict.fromkeys((31 * number + 977 * pick) % limit for pick in picks)
            unknown = [UNKNOWN] * (kind != MEMOP_SIZES and 7 in picks)
            return [(value, rng.randint(1, most)) for value in [*values, *unknown]]

        sites = [[site(kind) for _ in range(count)] for kind, count in enumerate(function.sites)]
        return Counts(counters, rng.randbytes(function.bitmap_bytes), sites, first_call)

    def text(self, run: Run) -> str:
        """Without comments, and without traces."""
        words = {":ir": IR, ":csir": CS, ":entry_first": ENTRY_FIRST}
        words |= {":instrument_loop_entries": LOOP_ENTRIES, ":single_byte_coverage": SINGLE_BYTE}
        lines: list[object] = [word for word, flag in words.items() if self.flags & flag]
        names = [function.name for function in self.functions], range(600), self.vtables
        for number, function in enumerate(self.functions):
            counts = run.get(number) or Counts([0] * function.counters)
            lines += [function.name, function.hash, function.counters, *counts.counters]
            if size := function.bitmap_bytes:
                lines += [f"${size}", *map(hex, counts.bitmap or bytes(size))]
            kinds = [kind for kind, count in enumerate(function.sites) if count]
            lines += [len(kinds)] * bool(kinds)
            for kind in kinds:
                lines += [kind, function.sites[kind]]
                for site in counts.sites[kind] if counts.sites else [[]] * function.sites[kind]:
                    lines.append(len(site))
                    for value, count in site:
                        name = "** External Symbol **" if value == UNKNOWN else names[kind][value]
                        lines.append(f"{name}:{count}")
            lines.append("")
        return "".join(f"{line}\n" for line in lines)


def random_program(rng: random.Random, size: int, flags: int = 0, extras: str = "") -> Program:
    """`extras` may name `bitmaps` and `vtables`. In IR, one name in 50 has several hashes."""
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(4, 12))) for _ in range(300)]
    vtables = [f"_ZTV{len(word)}{word}" for word in sorted(set(words[:9])) if "vtables" in extras]
    has_sites = flags & IR and not flags & SINGLE_BYTE
    functions: list[Function] = []
    for number in range(size):
        parts = [words[number // 200 % 300], *rng.choices(words, k=rng.randint(2, 7))]
        name = "_ZN" + "".join(f"{len(word)}{word}" for word in parts) + f"ILi{number}EEEv"
        if flags & IR and number and rng.random() < 0.02:
            name = functions[-1].name
        shares = (0.15, 0.05, 0.1 * bool(vtables)) if has_sites else (0, 0, 0)
        calls, sizes, tables = (rng.randint(1, 4) * (rng.random() < share) for share in shares)
        functions.append(
            Function(
                name,
                rng.getrandbits(60) | bool(flags & CS) << 60,
                1 if flags & ENTRY_ONLY else min(400, int(1.7 * rng.paretovariate(1.3))),
                rng.randint(1, 4) * ("bitmaps" in extras and rng.random() < 0.2),
                (calls, sizes, tables),
            )
        )
    return Program(functions, flags, vtables, rng.randbytes(20))


class RawWriter:
    """Writes the runs of one program as the runtime of one release would, for one target."""

    def __init__(
        self,
        program: Program,
        version: int = 10,
        pointer: int = 8,
        order: str = "<",
        packs: bool = True,
    ) -> None:
        self.program, self.version, self.pointer, self.order = program, version, pointer, order
        self.counter_size = 1 if program.flags & SINGLE_BYTE else 8
        self.stamp_size = 8 if program.flags & TEMPORAL else 0
        self.names = name_chunks([function.name for function in program.functions], packs)
        self.vtable_names = name_chunks(program.vtables, packs)
        self.counter_offsets, self.bitmap_offsets = [0], [0]
        for function in program.functions:
            size = self.stamp_size + self.counter_size * function.counters
            self.counter_offsets.append(self.counter_offsets[-1] + size)
            self.bitmap_offsets.append(self.bitmap_offsets[-1] + function.bitmap_bytes)
        self.records = b"".join(map(self.record, range(len(program.functions))))
        self.empty_blocks = {
            number: self.value_block(function, (), 0)
            for number, function in enumerate(program.functions)
            if any(function.sites)
        }

    def pack(self, form: str, *values: int) -> bytes:
        """P stands for a pointer."""
        return struct.pack(
            self.order + form.replace("P", "Q" if self.pointer == 8 else "I"), *values
        )

    def record(self, number: int) -> bytes:
        """As for a program that is loaded at 0."""
        function, version = self.program.functions[number], self.version
        pointers = 3 + (version >= 9) + (version >= 11)
        size = (
            -(-(24 + pointers * self.pointer + 4 * (version >= 9) + 4 * (version >= 10)) // 8) * 8
        )
        place = number * size + SECTION_DISTANCE if version >= 8 else 0
        bitmap = self.bitmap_offsets[number] - place if function.bitmap_bytes else 0
        address = FUNCTION_SIZE * (number + 1) if self.program.flags & IR else 0
        words = [self.counter_offsets[number] - place, *[0] * (version >= 11)]
        words += [*[bitmap] * (version >= 9), address, 0]
        count = function.counters + self.stamp_size // self.counter_size
        data = self.pack("QQ", md5(function.name), function.hash)
        data += self.pack("P" * pointers, *(word % (1 << 8 * self.pointer) for word in words))
        data += self.pack("I3H2x", count, *function.sites)[: 12 if version >= 10 else 8]
        return padded(data + self.pack("I", function.bitmap_bytes) * (version >= 9))

    def relocated_records(self, base: int) -> bytes:
        records = array("Q" if self.pointer == 8 else "I", self.records)
        stride = len(records) // max(1, len(self.program.functions))
        first = 16 // self.pointer
        columns = [first] * (self.version < 8)
        columns += [first + 1 + (self.version >= 9) + (self.version >= 11)] * bool(
            self.program.flags & IR
        )
        if self.order == ">":
            records.byteswap()
        for column in columns if stride else []:
            moved = (word + base for word in records[column::stride])
            records[column::stride] = array(records.typecode, moved)
        if self.order == ">":
            records.byteswap()
        return records.tobytes()

    def value_block(self, function: Function, sites: Sequence[Sequence[Site]], base: int) -> bytes:
        kinds = [kind for kind, count in enumerate(function.sites) if count]
        data = b""
        for kind in kinds:
            own = sites[kind] if sites else [[]] * function.sites[kind]
            data += padded(self.pack("II", kind, len(own)) + bytes(map(len, own)))
            for value, count in (pair for site in own for pair in site):
                if kind != MEMOP_SIZES:
                    inside = base + FUNCTION_SIZE * (value + 1) + 16 * (kind == VTABLES)
                    value = base + 8 if value == UNKNOWN else inside
                data += self.pack("QQ", value, count)
        return self.pack("II", 8 + len(data), len(kinds)) + data

    def header(self, ids: bytes, base: int) -> bytes:
        program, version = self.program, self.version
        counter_bytes, bitmap_bytes = self.counter_offsets[-1], self.bitmap_offsets[-1]
        magic = 0xFF6C70726F667281 if self.pointer == 8 else 0xFF6C70726F665281
        words = [magic, version | program.flags, *[len(ids)] * (version >= 7)]
        words += [len(program.functions), 0, counter_bytes // self.counter_size, -counter_bytes % 8]
        words += [bitmap_bytes, -bitmap_bytes % 8] * (version >= 9) + [0, 0, 0] * (version >= 11)
        delta = base if version < 8 else (1 << 8 * self.pointer) - SECTION_DISTANCE
        words += [len(self.names), delta, *[delta] * (version >= 9), base]
        words += [len(program.vtables), len(self.vtable_names)] * (version >= 10)
        words.append(2 if version >= 10 else 1)
        return self.pack("Q" * len(words), *words)

    def write(self, run: Run, base: int = 0x10000, is_continuous: bool = False) -> bytes:
        """`base` is the address at which the program was loaded."""
        program = self.program
        counters = (
            bytearray(b"\xff" if self.counter_size == 1 else b"\0") * self.counter_offsets[-1]
        )
        bitmaps, blocks = bytearray(self.bitmap_offsets[-1]), dict(self.empty_blocks)
        for number, counts in run.items():
            data = self.pack("Q", counts.first_call)[: self.stamp_size]
            if self.counter_size == 1:
                data += bytes(0 if count else 255 for count in counts.counters)
            else:
                data += self.pack(f"{len(counts.counters)}Q", *counts.counters)
            counters[self.counter_offsets[number] : self.counter_offsets[number + 1]] = data
            first = self.bitmap_offsets[number]
            bitmaps[first : first + len(counts.bitmap)] = counts.bitmap
            if number in blocks:
                blocks[number] = self.value_block(program.functions[number], counts.sites, base)
        ids = b""
        if program.build_id and self.version >= 7:
            ids = self.pack("Q", len(program.build_id)) + program.build_id
            ids = ids if self.version == 7 else padded(ids)
        vtables = (
            padded(self.pack("QPI", md5(name), base + VTABLE_SIZE * (number + 1), VTABLE_SIZE))
            for number, name in enumerate(program.vtables)
        )
        parts = [self.header(ids, base), ids, self.relocated_records(base), padded(bytes(counters))]
        parts += [padded(bytes(bitmaps)), padded(self.names), *vtables, padded(self.vtable_names)]
        return b"".join([*parts, *([] if is_continuous else blocks.values())])
