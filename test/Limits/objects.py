# Parts of an object file that share their bytes or unpack, and counts that gmon.out claims.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import lzma
import struct
import zlib

from limits import MB, refused, works, write
from synthetic import elf, gmon

PROGRAM = elf.executable([elf.Symbol("f", 0x1000, 16)], 0x1000, 0x1010)
SYMBOLS, STRINGS, TITLES = 2, 3, 4
COMPRESSED = 0x800
write("a.gmon", gmon.HEADER, gmon.histogram(0x1000, 0x1010, 4, {0: 9}))


def program(*added, replaced={}):
    """Adds sections, each a title, flags and content. Those with the same content share it."""
    body = bytearray(PROGRAM[: -5 * 64])
    headers = [list(fields) for fields in struct.iter_unpack("<IIQQQQIIQQ", PROGRAM[-5 * 64 :])]
    titles, places = PROGRAM[headers[TITLES][4] :][: headers[TITLES][5]], {}

    def place(content):
        if content not in places:
            places[content] = [len(body), len(content)]
            body.extend(content + bytes(-len(content) % 8))
        return places[content]

    for title, flags, content in added:
        headers.append([len(titles), 1, flags, 0, *place(content), 0, 0, 1, 0])
        titles += title + b"\0"
    for index, content in {**replaced, TITLES: titles}.items():
        headers[index][4:6] = place(content)
    struct.pack_into("<Q", body, 40, len(body))
    struct.pack_into("<H", body, 60, len(headers))
    return write("a.elf", body, *(struct.pack("<IIQQQQIIQQ", *fields) for fields in headers))


def symbols(names):
    return bytes(24) + b"".join(struct.pack("<IBBHQQ", at, 18, 0, 1, 0x1000, 16) for at in names)


def standard(size):
    header = struct.pack("<QQQ", 1, size, 1)
    return b".debug_line", COMPRESSED, header + zlib.compress(bytes(size))


def zstd(size):
    """A frame of blocks that each repeat one byte."""
    block = 1 << 17
    blocks = [(block << 3 | 2).to_bytes(3, "little") + b"\0"] * (size // block)
    frame = b"\x28\xb5\x2f\xfd\x00\x50" + b"".join(blocks) + b"\1\0\0"
    padding = b"\x50\x2a\x4d\x18" + struct.pack("<I", 38_000) + bytes(38_000)
    return b".debug_line", COMPRESSED, struct.pack("<QQQ", 2, size, 1) + frame + padding


def gnu(size):
    return b".zdebug_line", 0, b"ZLIB" + struct.pack(">Q", size) + zlib.compress(bytes(size))


for section in standard, gnu, zstd:
    assert b" f" in works(
        "gprof-report", "-bp", "--inline-file-names", program(section(39 * MB)), "a.gmon"
    )
    message = "more than 32 MB plus 200 times the file's size"
    refused(message, "gprof-report", program(section(41 * MB)), "a.gmon")


def embedded(size):
    """A stripped program with a packed symbol table, which has zeros after it."""
    packed = lzma.compress(PROGRAM + bytes(size), preset=0)
    path = program(
        (b".gnu_debugdata", 0, packed),
        (b"xray_instr_map", 2, struct.pack("<QQ16x", 0x1000, 0x1000)),
    )
    content = bytearray(open(path, "rb").read())
    (headers,) = struct.unpack_from("<Q", content, 40)
    struct.pack_into("<I", content, headers + 64 * SYMBOLS + 4, 0)
    return write(path, content)


assert b"function-name: f " in works("xray-extract", "-s", embedded(32 * MB))
assert b"function-name: f " not in works("xray-extract", "-s", embedded(35 * MB))


def tails(count):
    """Symbols whose names are the ends of one long string."""
    return program(
        replaced={SYMBOLS: symbols(range(1, count + 1)), STRINGS: b"\0%b\0" % (b"n" * MB)}
    )


assert b"n" * (MB - 100) in works("gprof-report", "-bp", tails(100), "a.gmon")
refused("add up to more than 100 times the file's size", "gprof-report", tails(101), "a.gmon")


def sleds(*functions):
    return b"xray_instr_map", 2, b"".join(struct.pack("<QQ16x", at, at) for at in functions)


assert works("xray-extract", program(*map(sleds, range(64)))).count(b"id:") == 64
refused("more than 64 sections hold", "xray-extract", program(*map(sleds, range(65))))
refused("its sections overlap", "xray-extract", program(*[sleds(*range(1000))] * 2))

# Many functions, each of which has the same many names.
aliases = {SYMBOLS: symbols([1] * 200_000)}
path = program(sleds(*[0x1000, 0x1004] * 100_000), replaced=aliases)
assert works("xray-extract", "-s", path).count(b"function-name: f ") == 200_000


def macho(sections):
    start, content = 32 + 72 + 80 * sections, sleds(*range(100))[2]
    section = struct.pack("<16s16xQQI28x", b"xray_instr_map", 0, len(content), start)
    header = struct.pack("<I16xI8x", 0xFEEDFACF, start - 32)
    return write(
        "a.o", header, struct.pack("<II64x", 0x19, start - 32), section * sections, content
    )


assert works("xray-extract", macho(1)).count(b"id:") == 100
refused("the Mach-O file is damaged", "xray-extract", macho(2))

write("a.elf", PROGRAM)
claims = struct.pack("<BQQII16x", 0, 0, 1 << 40, 2**32 - 1, 100), struct.pack(
    "<BI", 2, 2**32 - 1
)
for record in claims:
    refused("is cut short", "gprof-report", "a.elf", write("b.gmon", gmon.HEADER, record))


def histograms(count):
    ranges = (gmon.histogram(0x1000 + 4 * n, 0x1004 + 4 * n, 1, {0: 1}) for n in range(count))
    return write("b.gmon", gmon.HEADER, *ranges)


assert b"300000 histogram records" in works("gprof-report", "-i", "a.elf", histograms(300_000))

# Many histograms, each at its own rate and with one bin over many functions.
functions = [elf.Symbol(f"f{n}", 0x1000 + 16 * n, 16) for n in range(50_000)]
write("many.elf", elf.executable(functions, 0x1000, 0x1000 + 16 * 50_000))
ranges = (gmon.histogram(0x1000, 0x1000 + 8 * n, 1, {0: 1}, n) for n in range(1, 100_000))
write("b.gmon", gmon.HEADER, *ranges)
assert b"| ... | f49999>" in works("gprof-report", "-sbp", "many.elf", "b.gmon")


def wide_counts(repeats):
    """Two arcs in the BSD layout, whose counts GNU's must spread over several records."""
    arc = struct.pack("<3Q", 0x1004, 0x1008, repeats // 2 * (2**32 - 1))
    return write("b.gmon", struct.pack("<QQI2x", 0x1000, 0x1010, 22), arc, arc)


SUM = "gprof-report", "-s", "-o", "sum", "a.elf"
works(*SUM, wide_counts(2**20))
assert b"1048576 call-graph records" in works("gprof-report", "-i", "a.elf", "sum")
refused("more than 1048576 further records", *SUM, wide_counts(2**20 + 2))
