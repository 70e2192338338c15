"""perf.data recordings: as a file, a pipe or a directory, in either byte order."""

import struct
from dataclasses import dataclass, field
from typing import Optional

# The bits of sample_type, from the lowest.
FIELDS = (
    "ip tid time addr read chain id cpu period stream raw branches registers stack weight source "
    "identifier"
).split()
KERNEL, USER = 1, 2
MARKERS = {"hypervisor": -32, "kernel": -128, "user": -512, "deferred": -640}
BRANCH_INDEX, BRANCH_COUNTERS = 1 << 17, 1 << 19
GROUP_WITH_IDS = 0xC
ZSTD_FRAME_HEADER = b"\x28\xb5\x2f\xfd\x00\x58"


@dataclass
class Event:
    name: str  # empty if the recording does not name it
    type: int = 1
    config: int = 0
    period: int = 1
    fields: set[str] = field(default_factory=lambda: {"ip", "tid", "time", "period", "chain"})
    branch_filter: int = 0
    registers: int = 0
    max_frames: int = 0
    has_trailers: bool = True
    excludes_kernel: bool = False


@dataclass
class Sample:
    address: int
    weight: int
    event: int = 0
    mode: int = USER
    chain: list[int] = field(default_factory=list)
    counters: list[int] = field(default_factory=list)  # by event
    branches: list[tuple[int, int]] = field(default_factory=list)
    registers: dict[int, int] = field(default_factory=dict)  # by perf's number
    stack: list[int] = field(default_factory=list)


def padded(text: str, multiple: int = 8) -> bytes:
    data = text.encode()
    return data + bytes(multiple - len(data) % multiple)


def event_id(event: int) -> int:
    return 100 + event


@dataclass
class Recording:
    """Each record is of the task and at the time that are set when it is added."""

    big_endian: bool = False
    is_32_bit: bool = False
    attr_size: int = 128
    machine: str = "x86_64"
    release: str = "1.0-synthetic"
    compression: Optional[int] = None  # the type of the records that hold the others
    events: list[Event] = field(default_factory=list)
    build_ids: list[bytes] = field(default_factory=list)
    more_features: dict[int, bytes] = field(default_factory=dict)
    streams: list[bytearray] = field(default_factory=lambda: [bytearray()])
    pid: int = 7
    tid: int = 7
    time: int = 1_000_000_000

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(("<", ">")[self.big_endian] + layout, *values)

    def words(self, *values: int) -> bytes:
        return self.pack(f"{len(values)}Q", *(value % 2**64 for value in values))

    def string(self, text: str) -> bytes:
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def record(self, kind: int, body: bytes, misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def common_fields(self, event: int) -> dict[str, bytes]:
        """In the order of a trailer."""
        return {
            "tid": self.pack("ii", self.pid, self.tid),
            "time": self.words(self.time),
            "id": self.words(event_id(event)),
            "stream": self.words(9),
            "cpu": self.pack("II", 3, 0),
            "identifier": self.words(event_id(event)),
        }

    def add(self, kind: int, body: bytes, misc: int = 0) -> None:
        """Any record but a sample."""
        if kind < 64 and self.events[0].has_trailers:
            trailer = self.common_fields(0).items()
            body += b"".join(data for name, data in trailer if name in self.events[0].fields)
        self.streams[-1] += self.record(kind, body, misc)

    def name_thread(self, name: str, is_exec: bool) -> None:
        self.add(3, self.pack("ii", self.pid, self.tid) + padded(name), is_exec << 13)

    def fork(self, pid: int, tid: int) -> None:
        self.add(7, self.pack("iiiiQ", pid, self.pid, tid, self.tid, self.time))

    def map(
        self, start: int, size: int, offset: int, path: str, build_id: bytes = b"", inode: int = 0
    ) -> None:
        identity = (
            struct.pack("B3x20s", len(build_id), build_id)
            if build_id
            else self.pack("IIQQ", 0, 0, inode, 0)
        )
        place = self.pack("iiQQQ", self.pid, self.tid, start, size, offset)
        misc = USER | bool(build_id) << 14
        self.add(10, place + identity + self.pack("II", 5, 2) + padded(path), misc)

    def map_kernel(self, start: int, size: int, offset: int, path: str) -> None:
        self.add(1, self.pack("iiQQQ", -1, 0, start, size, offset) + padded(path), KERNEL)

    def list_build_id(self, path: str, build_id: bytes, mode: int) -> None:
        body = self.pack("i", -1) + struct.pack("20sB3x", build_id, len(build_id)) + padded(path)
        self.build_ids.append(self.record(67, body, 0x8000 | mode))

    def branch_stack(self, sample: Sample, branch_filter: int) -> bytes:
        words = [len(sample.branches)] + [0] * bool(branch_filter & BRANCH_INDEX)
        words += [word for branch in sample.branches for word in (*branch, 0)]
        return self.words(
            *words, *[1] * len(sample.branches) * bool(branch_filter & BRANCH_COUNTERS)
        )

    def sample(self, sample: Sample) -> None:
        event = self.events[sample.event]
        counters = [(value, event_id(index)) for index, value in enumerate(sample.counters)]
        registers = [sample.registers.get(n, 0) for n in range(64) if event.registers >> n & 1]
        valid = 8 * len(sample.stack)
        parts = self.common_fields(sample.event) | {
            "ip": self.words(sample.address),
            "addr": self.words(0xADD),
            "period": self.words(sample.weight),
            "read": self.words(len(counters), *(word for pair in counters for word in pair)),
            "chain": self.words(len(sample.chain), *sample.chain),
            "raw": self.pack("I", 12) + b"twelve bytes",
            "branches": self.branch_stack(sample, event.branch_filter),
            "registers": self.words(2 - self.is_32_bit, *registers)
            if sample.registers
            else bytes(8),
            # The copy is longer than its valid part.
            "stack": self.words(valid + 16, *sample.stack, 0, 0, valid) if valid else bytes(8),
            "weight": self.words(5),
            "source": self.words(6),
        }
        order = (
            "identifier ip tid time addr id stream cpu period read chain raw branches registers "
            "stack weight source"
        )
        body = b"".join(parts[name] for name in order.split() if name in event.fields)
        self.streams[-1] += self.record(9, body, sample.mode)

    def attr(self, event: Event) -> bytes:
        flags = bytearray(8)
        for bit, is_set in (5, event.excludes_kernel), (18, event.has_trailers):
            flags[bit // 8] |= is_set << (7 - bit % 8 if self.big_endian else bit % 8)
        fields = sum(1 << FIELDS.index(name) for name in event.fields)
        read_format = GROUP_WITH_IDS if "read" in event.fields else 0
        data = self.pack("II", event.type, self.attr_size)
        data += self.words(event.config, event.period, fields, read_format) + flags + bytes(24)
        data += self.pack("QQ20xH", event.branch_filter, event.registers, event.max_frames)
        return data.ljust(self.attr_size, b"\0")[: self.attr_size]

    def features(self) -> dict[int, bytes]:
        names = self.pack("II", len(self.events), self.attr_size)
        for index, event in enumerate(self.events):
            names += self.attr(event) + self.pack("I", 1) + self.string(event.name)
            names += self.words(event_id(index))
        texts = {3: "host", 4: self.release, 6: self.machine}
        features = {number: self.string(text) for number, text in texts.items()} | {12: names}
        if self.compression:
            features[27] = self.pack("5I", 0, 1, 1, 1, 1 << 20)
        return features | self.more_features

    def stream(self, index: int) -> bytes:
        """Compressed records hold stored blocks of a frame that never ends, cut anywhere."""
        data = bytes(self.streams[index])
        if not self.compression:
            return data
        records = b""
        for start in range(0, len(data), 100):
            block = data[start : start + 100]
            block = (
                ZSTD_FRAME_HEADER * (not start) + (len(block) << 3).to_bytes(3, "little") + block
            )
            if self.compression == 83:
                block = self.words(len(block)) + block + bytes(-len(block) % 8)
            records += self.record(self.compression, block) + self.record(68, b"")
        return records

    def as_pipe(self) -> bytes:
        data = self.words(int.from_bytes(b"PERFILE2", "little"), 16)
        for index, event in enumerate(self.events):
            data += self.record(64, self.attr(event) + self.words(event_id(index)))
        for number, content in self.features().items():
            data += self.record(80, self.words(number) + content)
        return data + b"".join(self.build_ids) + self.stream(0)

    def as_file(self, is_killed: bool = False) -> bytes:
        """The other streams of a directory are not part of it."""
        features = self.features() | {2: b"".join(self.build_ids)}
        if len(self.streams) > 1:
            features[24] = self.words(1)
        ids = self.words(*map(event_id, range(len(self.events))))
        attrs = b"".join(
            self.attr(event) + self.words(104 + 8 * index, 8)
            for index, event in enumerate(self.events)
        )
        data, start = self.stream(0), 104 + len(ids) + len(attrs)
        header = self.words(int.from_bytes(b"PERFILE2", "little"), 104, self.attr_size + 16)
        header += self.words(104 + len(ids), len(attrs), start, 0 if is_killed else len(data), 0, 0)
        bits = sum(1 << number for number in features)
        header += self.pack("I28x" if self.is_32_bit else "Q24x", bits)
        if is_killed:
            return header + ids + attrs + data
        table, contents = b"", b""
        for _, content in sorted(features.items()):
            offset = start + len(data) + 16 * len(features) + len(contents)
            table += self.words(offset, len(content))
            contents += content
        return header + ids + attrs + data + table + contents
