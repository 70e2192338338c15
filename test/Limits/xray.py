# Large YAML values and payloads, and logs with deep stacks, many threads or huge ids.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import struct

from limits import MB, refused, works, write
from xray_logs import Fdr, basic_header, basic_record

SLED = b"- {id: 1, address: 1, function: 1, kind: function-enter, always-instrument: no%b}\n"


def named(size):
    return write("map.yaml", SLED % (b", function-name: " + b"n" * size))


assert b"n" * 79 * MB in works("xray-extract", "-s", named(79 * MB))
refused("map.yaml:1: a value is longer than 80 MB", "xray-extract", named(81 * MB))


def tagged(count):
    tags = (b"%%TAG !t%d! address\n" % number for number in range(count))
    return write("map.yaml", *tags, b"---\n", SLED % b"")


assert b"id: 1," in works("xray-extract", tagged(100))
for count in 101, 1_000_000:
    refused("more than 100 %TAG directives", "xray-extract", tagged(count))
refused(
    "aliases are not read", "xray-extract", write("map.yaml", b"- &a", SLED[1:] % b"", b"- *a\n")
)
for opening in b"[", b"- ":
    path = write("map.yaml", b"# address\n", opening * 5_000_000, b"\n")
    refused("expected keys and values", "xray-extract", path)


def with_payload(size):
    log = Fdr(5)
    log.buffer(1, 1, 0)
    log.custom(b"\1" * size, 0)
    return write("a.xray", log.encode())


# Every byte of this payload takes four in YAML.
path = write("log.yaml", works("xray-convert", "-f=yaml", with_payload(16 * MB)))
assert works("xray-convert", "-f=yaml", path).count(rb"\x01") == 16 * MB
refused("more than 16 MB of payload", "xray-convert", with_payload(16 * MB + 1))

claim = Fdr(5).encode() + struct.pack("<BQ7x", 15, 1 << 60)
refused("buffer is cut short", "xray-convert", write("a.xray", claim))

COUNT = 50_000
deep = [basic_record(kind, 1, kind * COUNT + n, 1) for kind in (0, 1) for n in range(COUNT)]
wide = [
    basic_record(kind, 2**31 - 1, (kind + 1) * COUNT - n, 2**32 - 1 - 80_021 * n)
    for n in range(COUNT)
    for kind in (0, 1)
]
for records in deep, wide:
    path = write("a.xray", basic_header(3), *records)
    assert works("xray-account", "-f=csv", path).splitlines()[1].split(b",")[1] == b"%d" % COUNT
    assert works("xray-convert", "-f=trace_event", path).count(b'"B"') == COUNT
    assert b",%d," % COUNT in works("prof-report", "-f=csv", path).replace(b"\n", b",")
