"""Writes binary XRay logs. As a program, turns a description on stdin into a log on stdout:

    basic VERSION [big-endian]              fdr VERSION
    KIND FUNCTION TSC THREAD [ARGUMENT...]  buffer THREAD WALL_SECONDS TSC
                                            KIND FUNCTION DELTA [ARGUMENT...]
                                            cpu CPU TSC | wrap TSC | lose BYTES
                                            custom TEXT TIME [CPU] | typed TYPE TEXT DELTA
"""

import struct
import sys

KINDS = {"enter": 0, "exit": 1, "tail": 2, "enter-arg": 3}
PROCESS = 77
V1_BUFFER_SIZE = 1 << 14


def basic_header(version, frequency=10**9, order="<"):
    return struct.pack(order + "HHIQ", version, 0, 3, frequency) + b"\xaa" * 16


def basic_record(kind, function, tsc, thread, arguments=(), cpu=0, process=PROCESS, order="<"):
    record = struct.pack(order + "HBBiQII", 0, cpu, kind, function, tsc, thread, process)
    extra = [struct.pack(order + "HHiIIQ", 1, 0, function, thread, process, a) for a in arguments]
    return b"".join(part + b"\xaa" * 8 for part in [record, *extra])


def metadata(kind, layout="", *fields):
    return (bytes([kind * 2 + 1]) + struct.pack("<" + layout, *fields)).ljust(16, b"\xaa")


class Fdr:
    def __init__(self, version, frequency=10**9):
        self.version, self.frequency, self.buffers = version, frequency, []

    def buffer(self, thread, wall, tsc):
        self.buffers.append(bytearray(metadata(0, "i", thread) + metadata(4, "QI", wall, 0)))
        if self.version >= 3:
            self.buffers[-1] += metadata(9, "i", PROCESS)
        self.cpu(0, tsc)

    def cpu(self, cpu, tsc):
        self.buffers[-1] += metadata(2, "HQ", cpu, tsc)

    def wrap(self, tsc):
        self.buffers[-1] += metadata(3, "Q", tsc)

    def call(self, kind, function, delta, *arguments):
        self.buffers[-1] += struct.pack("<II", function << 4 | kind << 1, delta)
        self.buffers[-1] += b"".join(metadata(6, "Q", argument) for argument in arguments)

    def custom(self, payload, time, cpu=0):
        fields = (
            ("ii", len(payload), time) if self.version == 5 else ("iQH", len(payload), time, cpu)
        )
        self.buffers[-1] += metadata(5, *fields) + payload

    def typed(self, event_type, payload, delta):
        self.buffers[-1] += metadata(8, "iiH", len(payload), delta, event_type) + payload

    def lose(self, count):
        del self.buffers[-1][-count:]

    def encode(self):
        parts = [struct.pack("<HHIQQQ", self.version, 1, 3, self.frequency, V1_BUFFER_SIZE, 0)]
        for body in self.buffers:
            if self.version == 1:
                parts.append((body + metadata(1)).ljust(V1_BUFFER_SIZE, b"\0"))
            else:
                parts.append(metadata(7, "Q", len(body)) + body)
        return b"".join(parts)


def parse_word(word):
    return int(word) if word.isdigit() else word.encode().decode("unicode_escape").encode("latin-1")


def from_description(text):
    (mode, version, *flags), *rows = [line.split() for line in text.splitlines() if line.strip()]
    rows = [(word, [parse_word(value) for value in values]) for word, *values in rows]
    if mode == "basic":
        order = ">" if flags else "<"
        records = [basic_record(KINDS[w], *v[:3], v[3:], order=order) for w, v in rows]
        return basic_header(int(version), order=order) + b"".join(records)
    log = Fdr(int(version))
    for word, values in rows:
        log.call(KINDS[word], *values) if word in KINDS else getattr(log, word)(*values)
    return log.encode()


if __name__ == "__main__":
    sys.stdout.buffer.write(from_description(sys.stdin.read()))
