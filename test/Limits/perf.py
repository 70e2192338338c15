# Both sides of the limits on perf recordings, and shapes that must not cost more than their size.
# REQUIRES: clang, lld
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %clang --target=x86_64-linux-gnu -nostdlib -static -fuse-ld=lld -Wl,--build-id \
# RUN:   %S/../Perf/Inputs/frames-x86-64.s -o app
# RUN: %cap-memory && ulimit -Sn 256
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import os

import perf_files
from limits import refused, works, write
from synthetic import perf


def recording(*lines):
    perf_files.write("\n".join(lines), "perf.data")
    return "prof-convert", "-f=folded", "perf.data"


def with_events(count):
    events = [perf.Event(f"event{number}") for number in range(count)]
    data = perf.Recording(events=events)
    data.sample(perf.Sample(1, 5))
    return "prof-convert", "-f=folded", write("perf.data", data.as_file())


assert works(*with_events(1000)) == b"[unknown] 5\n"
refused("more than 1000 events", *with_events(1001))


def with_generations(count):
    forks = [f"fork {pid}\ntask {pid}\nmap 0x10 1 /lib.so" for pid in range(8, 8 + count)]
    return recording("load app", *forks, "sample 5 leaf")


assert works(*with_generations(1000)) == b"leaf 5\n"
refused("more than 1000 generations of processes", *with_generations(1001))

# Each of these signal frames leads to the other.
looping = recording(
    "event cpu-clock with=registers,stack registers=0xff0fff",
    "load app",
    "sample 5 restore r8=restore r7=0x100 stack=0x110,restore,0x100,restore",
)
assert works(*looping) == b"[truncated]" + b";restore" * 8192 + b" 5\n"

# Maps that all overlap.
maps = [f"map {4096 + n} {50_000 - n} /lib.so\nsample 1 {4096 + n}" for n in range(5000)]
assert works(*recording(*maps)) == b"[lib.so] 5000\n"

# More programs than may be open at once.
for number in range(400):
    os.link("app", f"app{number}")
stacks = works(*recording(*(f"load app{number}\nsample 1 leaf" for number in range(400))))
assert stacks.count(b"leaf") == 400, stacks


def with_zeros(blocks):
    """Each block of four bytes unpacks to 128 kB of one byte, which is no record."""
    data = perf.Recording(events=[perf.Event("cpu-clock")])
    data.add(
        81, perf.ZSTD_FRAME_HEADER + ((131072 << 3 | 2).to_bytes(3, "little") + b"\0") * blocks
    )
    return "prof-report", write("perf.data", data.as_file())


refused("this is no record", *with_zeros(8))
refused("compressed records expand to more than 2000 times", *with_zeros(10_000))
