"""Takes extbinary sample profiles apart.

python -m extbinary TYPE BIT copies one from standard input, with that flag set on that section.
"""

import struct
import sys
import zlib

METADATA = 5


def read_uleb(data, at):
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
        if data[at - 1] < 0x80:
            return value, at


def sections(data):
    """(type, flags, content), in table order."""
    for index in range(struct.unpack_from("<Q", data, 10)[0]):
        kind, flags, offset, size = struct.unpack_from("<4Q", data, 18 + 32 * index)
        content = data[offset : offset + size]
        if flags & 1 and content:
            content = zlib.decompress(content[read_uleb(content, read_uleb(content, 0)[1])[1] :])
        yield kind, flags, content


def without_metadata_order(data):
    """llvm-profdata writes that section's entries in hash order."""
    return [(t, f, sorted(c) if t == METADATA else c) for t, f, c in sections(data)]


def with_flag(data, section_type, bit):
    data = bytearray(data)
    for index, (kind, flags, _) in enumerate(list(sections(data))):
        if kind == section_type:
            struct.pack_into("<Q", data, 18 + 32 * index + 8, flags | 1 << bit)
    return data


if __name__ == "__main__":
    sys.stdout.buffer.write(with_flag(sys.stdin.buffer.read(), *map(int, sys.argv[1:])))
