"""Usage: perf_files.py DESCRIPTION OUTPUT [FORM...]

Writes a perf recording from a description with one record to a line. A FORM is big-endian, 32-bit,
pipe, killed, zstd, zstd2, stat, attr=SIZE, machine=NAME, release=NAME or depth=BRANCHES.

  event NAME [type=N config=N period=N fields=A,B with=A,B branches=N registers=N max-frames=N
              no-trailers user-only]       the name `-` is left out; the default is cpu-clock
  at MILLISECONDS | task PID [TID]         for the records that follow; each takes a millisecond
  comm NAME | exec NAME | fork PID [TID]
  load FILE [base=N as=PATH id=table|map|none inode=N]    maps an ELF file's code; frames may then
                                                          name its symbols, as in `work+4`
  map START SIZE PATH [offset=N id=HEX] | kernel START SIZE PATH [offset=N id=HEX]
  bpf START SIZE NAME | deferred COOKIE FRAME... | lost N | lost-samples N | throttle
  sample WEIGHT FRAME... [event=N counters=N,N calls=FRAME,FRAME stack=WORD,WORD rNUMBER=WORD]
                                           innermost first; `kernel`, `user`, `hypervisor` and
                                           `deferred` are markers, and `FRAME*N` repeats
  auxtrace SIZE | tracing-data SIZE | record TYPE SIZE
  stream                                   starts the next file of a directory
"""

import os
import shlex
import struct
import sys
from pathlib import Path

from synthetic import perf

MILLISECOND = 1_000_000


def read_elf(path):
    """The segments of code as offset, address and size; the symbols; and the build id."""
    data = Path(path).read_bytes()
    is_64_bit, order = data[4] == 2, " <>"[data[5]]
    word = "Q" if is_64_bit else "I"

    def rows(layout, start, size, step):
        return [
            struct.unpack_from(order + layout, data, at) for at in range(start, start + size, step)
        ]

    header = struct.unpack_from(f"{order}{word * 3}I5H", data, 24)
    layout = "4xIQQ8xQ" if is_64_bit else "4xII4xI4xI"
    segments = rows(layout, header[1], header[5] * header[6], header[5])
    segments = segments if is_64_bit else [(row[3], *row[:3]) for row in segments]
    code = [row[1:] for row in segments if row[0] & 1]
    sections = rows(f"4xI{word * 4}II{word * 2}", header[2], header[7] * header[8], header[7])
    symbols, build_id = {}, b""
    for kind, _, _, start, size, link, _, _, step in sections:
        if kind == 2:
            for name, value in rows("I4xQ" if is_64_bit else "II", start, size, step):
                name += sections[link][3]
                symbols[data[name : data.index(0, name)].decode()] = value
        elif kind == 7 and data[start + 8 : start + 12] == struct.pack(order + "I", 3):
            build_id = data[start + 16 : start + size]
    return code, symbols, build_id


def split_options(words):
    options = dict(word.split("=", 1) for word in words if "=" in word)
    return [word for word in words if "=" not in word], options


def number(text):
    return int(text, 0)


class Writer:
    """A method for each kind of line."""

    def __init__(self, recording):
        self.recording, self.symbols = recording, dict(perf.MARKERS)

    def addresses(self, words):
        for word in words:
            term, _, count = word.partition("*")
            parts = [self.symbols[p] if p in self.symbols else number(p) for p in term.split("+")]
            yield from [sum(parts)] * int(count or 1)

    def listed(self, text):
        return list(self.addresses(filter(None, text.split(","))))

    def event(self, name, *flags, fields="ip,tid,time,period,chain", **options):
        fields = f"{fields},{options.pop('with', 'ip')}".split(",")
        names = {"branches": "branch_filter", "max-frames": "max_frames"}
        self.recording.events.append(
            perf.Event(
                "" if name == "-" else name,
                fields=set(fields),
                has_trailers="no-trailers" not in flags,
                excludes_kernel="user-only" in flags,
                **{names.get(key, key): number(value) for key, value in options.items()},
            )
        )

    def at(self, time):
        self.recording.time = int(time) * MILLISECOND

    def task(self, pid, tid=None):
        self.recording.pid, self.recording.tid = int(pid), int(tid or pid)

    def comm(self, name):
        self.recording.name_thread(name, False)

    def exec(self, name):
        self.recording.name_thread(name, True)

    def fork(self, pid, tid=None):
        self.recording.fork(int(pid), int(tid or pid))

    def load(self, file, base="0", id="table", inode="0", **options):
        segments, symbols, build_id = read_elf(file)
        path = options.get("as", os.path.abspath(file))
        self.symbols.update({name: number(base) + value for name, value in symbols.items()})
        for offset, address, size in segments:
            slack = offset % 4096
            place = number(base) + address - slack, size + slack, offset - slack
            self.recording.map(*place, path, build_id if id == "map" else b"", number(inode))
        if id == "table" and build_id:
            self.recording.list_build_id(path, build_id, perf.USER)

    def map(self, start, size, path, offset="0", id=""):
        self.recording.map(
            self.listed(start)[0], number(size), number(offset), path, bytes.fromhex(id)
        )

    def kernel(self, start, size, path, offset="0", id=""):
        self.recording.map_kernel(number(start), number(size), number(offset), path)
        if id:
            self.recording.list_build_id(path.removesuffix("_text"), bytes.fromhex(id), perf.KERNEL)

    def bpf(self, start, size, name):
        body = self.recording.pack("QIHH", number(start), number(size), 1, 0)
        self.recording.add(17, body + perf.padded(name))

    def deferred(self, cookie, *frames):
        chain = list(self.addresses(frames))
        self.recording.add(22, self.recording.words(number(cookie), len(chain), *chain))

    def lost(self, count):
        self.recording.add(2, self.recording.words(0, int(count)))

    def lost_samples(self, count):
        self.recording.add(13, self.recording.words(int(count)))

    def throttle(self):
        self.recording.add(5, bytes(24))

    def sample(self, weight, *frames, event="0", counters="", calls="", stack="", **registers):
        chain = list(self.addresses(frames))
        if frames[0] not in perf.MARKERS:
            chain.insert(0, perf.MARKERS["user"])
        sample = perf.Sample(chain[1], number(weight), int(event), chain=chain)
        sample.mode = {"kernel": perf.KERNEL, "hypervisor": 3}.get(frames[0], perf.USER)
        sample.counters, sample.stack = self.listed(counters), self.listed(stack)
        sample.branches = [(call, 1) for call in self.listed(calls)]
        sample.registers = {int(key[1:]): self.listed(text)[0] for key, text in registers.items()}
        # With a copy of the stack, the chain has only the kernel's part.
        if stack and sample.mode == perf.USER:
            sample.chain = []
        self.recording.sample(sample)

    def auxtrace(self, size):
        self.recording.add(71, self.recording.words(int(size)) + bytes(32))
        self.recording.streams[-1] += b"\xff" * int(size)

    def tracing_data(self, size):
        self.recording.add(66, self.recording.pack("II", int(size), 0))
        self.recording.streams[-1] += b"\xff" * int(size)

    def record(self, kind, size):
        self.recording.streams[-1] += self.recording.record(int(kind), bytes(int(size)))

    def stream(self):
        self.recording.streams.append(bytearray())


def write(description, output, *forms):
    flags, options = split_options(forms)
    recording = perf.Recording(
        big_endian="big-endian" in flags,
        is_32_bit="32-bit" in flags,
        attr_size=int(options.pop("attr", 128)),
        compression=81 if "zstd" in flags else 83 if "zstd2" in flags else None,
    )
    if "stat" in flags:
        recording.more_features[19] = b""
    if depth := options.pop("depth", None):
        pair = recording.string("branches") + recording.string(depth)
        recording.more_features[28] = recording.pack("I", 1) + pair
    vars(recording).update(options)
    writer = Writer(recording)
    for kind, *words in filter(None, (shlex.split(x, True) for x in description.splitlines())):
        if kind != "event" and not recording.events:
            writer.event("cpu-clock")
        operands, options = split_options(words)
        getattr(writer, kind.replace("-", "_"))(*operands, **options)
        recording.time += MILLISECOND * (kind not in ("at", "task", "event"))
    output = Path(output)
    output.parent.mkdir(exist_ok=True)
    if len(recording.streams) > 1:
        output.mkdir(exist_ok=True)
        for index in range(1, len(recording.streams)):
            (output / f"data.{index - 1}").write_bytes(recording.stream(index))
        output /= "data"
    is_killed = "killed" in flags
    output.write_bytes(recording.as_pipe() if "pipe" in flags else recording.as_file(is_killed))


if __name__ == "__main__":
    write(Path(sys.argv[1]).read_text(), *sys.argv[2:])
