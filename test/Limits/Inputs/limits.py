"""What the tests of limits share. They run under a memory cap, with many threads."""

from pathlib import Path

from tools import attempt, run

MB = 1 << 20


def write(name, *parts):
    Path(name).write_bytes(b"".join(parts))
    return name


def works(tool, *arguments):
    return run(tool, *arguments, "-j64")


def refused(message, tool, *arguments):
    result = attempt(tool, *arguments, "-j64")
    assert result.returncode == 1 and message.encode() in result.stderr, result.stderr[-500:]
