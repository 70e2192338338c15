# Depth, expansion and claimed counts in sample profiles.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import struct
import zlib

from limits import MB, refused, works, write

SUMMARY, NAMES, METADATA, CONTEXTS, FRAMES = 1, 2, 5, 6, 32
COMPRESSED, FULL_CONTEXT, CHECKSUMS = 1, 2 << 32, 1 << 32


def uleb(*numbers):
    data = bytearray()
    for number in numbers:
        while number > 127:
            data.append(number & 127 | 128)
            number >>= 7
        data.append(number)
    return bytes(data)


def extbinary(*sections):
    """Each section is a type, flags and content."""
    head = uleb(int.from_bytes(b"SPROF42\4", "big"), 103) + struct.pack("<Q", len(sections))
    offset = len(head) + 32 * len(sections)
    for kind, flags, content in sections:
        head += struct.pack("<4Q", kind, flags, offset, len(content))
        offset += len(content)
    return write("a.afdo", head, *(content for _, _, content in sections))


F = NAMES, 0, b"\1f\0"
ONE_FUNCTION = FRAMES, 0, uleb(1, 0, 7, 0, 0)


def inlined(depth):
    return extbinary(F, (FRAMES, 0, uleb(1, 0) + uleb(1, 0, 1, 1, 0, 0) * depth + uleb(1, 0, 0)))


def inlined_for_gcc(depth):
    names = struct.pack("<4I2s", 0xAA000000, 0, 1, 2, b"f")
    frames = struct.pack("<3IQ", 0xAC000000, 0, 1, 1) + struct.pack("<4I", 0, 0, 1, 0) * depth
    return write("a.gcov", b"adcg\2", bytes(7), names, frames, bytes(12))


for make in inlined, inlined_for_gcc:
    assert works("sprof-show", make(10_000)).count(b"inlined callee") == 10_000
    refused("inlining is more than 10000 levels deep", "sprof-show", make(10_001))
assert works("sprof-show", "--json", inlined(10_000)).count(b'"name"') == 10_001


def text_context(depth):
    return write("a.prof", b"[", b"f:1 @ " * (depth - 1), b"f]:1000000:1000000\n")


def binary_context(depth):
    """The one context is listed a million times."""
    context = CONTEXTS, 0, uleb(1, depth) + uleb(0, 1, 0) * depth
    frames = FRAMES, 0, uleb(1, 0, 1, 0, 0) * 1_000_000
    return extbinary((SUMMARY, FULL_CONTEXT, bytes(6)), F, context, frames)


for make in text_context, binary_context:
    assert works("sprof-merge", "--text", make(10_000)).endswith(b"@ f]:1000000:1000000\n")
    refused("a context is more than 10000 levels deep", "sprof-merge", make(10_001))


def with_zeros(*sizes):
    """Sections of an unknown type, which are unpacked and passed over."""
    packed = [(size, zlib.compress(bytes(size))) for size in sizes]
    sections = [(99, COMPRESSED, uleb(size, len(data)) + data) for size, data in packed]
    return extbinary(F, ONE_FUNCTION, *sections)


assert works("sprof-merge", "--text", with_zeros(39 * MB)) == b"f:7:1\n"
for sizes in [41 * MB], [21 * MB, 21 * MB]:
    refused("more than 32 MB plus 200 times the file's size", "sprof-merge", with_zeros(*sizes))

assert works("sprof-merge", "--text", with_zeros(*[1] * 62)) == b"f:7:1\n"
refused("more than 64 sections", "sprof-merge", with_zeros(*[1] * 63))

# No memory is set aside for a count or a size that the file only claims.
refused("the name table is damaged", "sprof-merge", extbinary((NAMES, 0, uleb(1 << 60) + b"f\0")))
refused("does not unpack", "sprof-merge", extbinary((NAMES, COMPRESSED, uleb(1 << 60, 1, 0))))

# Metadata in the opposite order to the inlinees still finds each of them.
count = 200_000
frames = uleb(1, 0, 1, 0, count) + b"".join(uleb(1, n, 0, 1, 0, 0) for n in range(count))
checksums = b"".join(uleb(1, n, 0, n + 1, 0) for n in reversed(range(count)))
path = extbinary(F, (FRAMES, 0, frames), (METADATA, CHECKSUMS, uleb(0, 9, count) + checksums))
lines = works("sprof-merge", "--text", path).splitlines()
assert [int(line.split()[1]) for line in lines[2::2]] == list(range(1, count + 1))

name = b"f" * (16 * MB - len(":1:1\n"))
assert works("sprof-merge", "--text", write("a.prof", name, b":1:1\n")) == name + b":1:1\n"
refused("line is longer than 16 MB", "sprof-merge", write("a.prof", name, b"f:1:1\n"))

path = write("a.prof", *(b"f%d:1:1\n 1: 1\n" % number for number in range(10_000)))
assert works("sprof-merge", "--text", *[path] * 100).count(b":100:100\n") == 10_000
