"""Whether two outputs of `convert` agree, leaving aside what llvm-xray takes from hash order: how
records of different threads with one tsc are ordered, and with that the numbers of stack frames."""

import array
import filecmp
import hashlib
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

FRAME = re.compile(rb'    "(\d+)" : \{ "name" : "(.*?)"(?:, "parent": "(\d+)")? \},?\n')
# llvm-xray's double holds microseconds since 1970 to a quarter of one.
TIME_TOLERANCE = 0.5


def digest_by_thread(records: Iterator[tuple[bytes, bytes, bytes]]) -> dict[bytes, bytes]:
    """Takes (thread, tsc, record), and keeps the order within threads and the order of times."""
    digests: dict[bytes, "hashlib._Hash"] = defaultdict(hashlib.sha1)
    for thread, tsc, record in records:
        digests[thread].update(record)
        digests[b"times"].update(tsc)
    return {thread: digest.digest() for thread, digest in digests.items()}


def yaml_records(path: Path) -> Iterator[tuple[bytes, bytes, bytes]]:
    with path.open("rb") as lines:
        for line in lines:
            thread = line.partition(b", thread: ")[2].partition(b", kind: ")[0]
            yield thread, line.partition(b", tsc: ")[2].partition(b",")[0], line


def raw_records(path: Path) -> Iterator[tuple[bytes, bytes, bytes]]:
    for (record,) in struct.iter_unpack("32s", memoryview(path.read_bytes())[32:]):
        yield record[16:24], record[8:16], record


class Trace:
    """By thread: each event's name, phase and call path as one number, and its time."""

    def __init__(self, path: Path) -> None:
        self.events: dict[bytes, array.array[int]] = defaultdict(lambda: array.array("q"))
        self.times: dict[bytes, array.array[float]] = defaultdict(lambda: array.array("d"))
        with path.open("rb") as lines:
            found = [FRAME.fullmatch(line) for line in lines if line.startswith(b'    "')]
        paths: dict[bytes | None, int] = {None: 0}
        for match in sorted(filter(None, found), key=lambda match: int(match[1])):
            paths[match[1]] = hash((paths[match[3]], match[2]))
        self.paths = sorted(paths.values())
        with path.open("rb") as lines:
            for line in lines:
                if line.startswith(b'    { "name"'):
                    fields = line.rsplit(b'"', 20)
                    thread = fields[7] + b"/" + fields[11]
                    self.events[thread].append(hash((fields[0], fields[3], paths[fields[19]])))
                    self.times[thread].append(float(fields[15]))


def traces_agree(ours: Trace, theirs: Trace, tolerance: float = TIME_TOLERANCE) -> bool:
    return (
        ours.paths == theirs.paths
        and ours.events == theirs.events
        and all(
            abs(a - b) <= tolerance
            for thread, times in ours.times.items()
            for a, b in zip(times, theirs.times[thread])
        )
    )


def agree(output_format: str, ours: Path, theirs: Path) -> bool:
    if filecmp.cmp(ours, theirs, shallow=False):
        return True
    if output_format == "trace_event":
        return traces_agree(Trace(ours), Trace(theirs))
    records = yaml_records if output_format == "yaml" else raw_records
    return digest_by_thread(records(ours)) == digest_by_thread(records(theirs))
