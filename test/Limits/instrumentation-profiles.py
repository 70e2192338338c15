# Expansion, shared counters and claimed counts in instrumentation profiles.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import struct
import zlib

from limits import MB, refused, works, write
from synthetic import iprof

writer = iprof.RawWriter(iprof.Program([iprof.Function("f", 1, 1)]))
for size in 30 * MB, 60 * MB:
    text = b"f\1" + b"x" * size
    packed = zlib.compress(text, 9)
    writer.names = iprof.uleb(len(text)) + iprof.uleb(len(packed)) + packed
    write(f"{size // MB}.profraw", writer.write({}))
works("iprof-show", "30.profraw")
refused("compressed sections expand to more than 32 MB", "iprof-show", "60.profraw")

# Each record claims all counters of the file.
writer = iprof.RawWriter(iprof.Program([iprof.Function(f"f{n}", 1, 1) for n in range(30000)]))
records = bytearray(writer.records)
for place in range(0, len(records), 64):
    struct.pack_into("<q", records, place + 16, -iprof.SECTION_DISTANCE - place)
    struct.pack_into("<I", records, place + 48, 30000)
writer.records = bytes(records)
refused("the records claim over 16 times", "iprof-merge", write("shared", writer.write({})))

# In continuous mode, sites take no room.
writer = iprof.RawWriter(iprof.Program([iprof.Function("f", 1, 1, sites=(65535, 65535, 0))] * 9))
refused("the records claim", "iprof-merge", write("sites", writer.write({}, is_continuous=True)))

huge = b"%d\n" % 2**60
for claim in b"f\n1\n", b"f\n1\n1\n1\n$", b"f\n1\n1\n1\n1\n0\n", b"f\n1\n1\n1\n1\n0\n1\n":
    refused("cut short", "iprof-merge", write("claim", claim, huge))
refused("cut short", "iprof-merge", write("claim", b":temporal_prof_traces\n", huge, huge))

# Many hashes of one name, and many values of one site, take time in proportion.
write("hashes", *(b"f\n%d\n1\n1\n" % hash for hash in range(100000)))
assert len(works("iprof-merge", "hashes", "hashes")) > 3 * MB
write("values", b"f\n1\n1\n1\n1\n1\n1\n100000\n", *(b"%d:%d\n" % (n, n) for n in range(100000)))
assert b"\n99999:99999\n" in works("iprof-merge", "--text", "values")
