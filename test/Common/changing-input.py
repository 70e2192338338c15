# Once opened, an input changes after each read in turn. The tool then says so and keeps its old
# output, or gives the result for the file as it was. A file that only grows is no error.
# REQUIRES: gcc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %drop-ins
import gzip
import itertools
import os
import sys
from pathlib import Path

from every_tool import Use, prepare, reader_of
from pausing import build_library, run_pausing
from tools import assert_same

compiler, drop_ins = sys.argv[1:]
uses = [use for use in prepare(compiler, drop_ins, events=100) if use.is_first_format]
build_library(compiler, "pause")
Path("kernels.gz").write_bytes(gzip.compress(Path("kernels.csv").read_bytes()))
uses.append(Use("roc-csv stats --recover kernels.gz".split()))
OTHER_BYTES = bytes.maketrans(b"12345678\1\2", b"23456789\2\1")


def shrink(path, content):
    os.truncate(path, len(content) // 8)


def rewrite(path, content):
    path.write_bytes(content.translate(OTHER_BYTES))


def rewrite_longer(path, content):
    path.write_bytes(content.translate(OTHER_BYTES) * 2)


def replace(path, content):
    Path("replacement").write_bytes(content.translate(OTHER_BYTES))
    os.rename("replacement", path)


def grow(path, content):
    with path.open("ab") as file:
        file.write(content)


def check_change(use, name, change):
    """Gives the number of times that the change was noticed."""
    path, want, noticed = Path(name), use.result(), 0
    content = path.read_bytes()
    for number in itertools.count(1):
        os.utime(path, (0, 0))  # so that a coarse clock cannot hide the change
        Path("result").write_text("old")
        words, inode = [*use.words, "-j1", "-o", "result"], path.stat().st_ino
        done = run_pausing(words, "pread", number, lambda _: change(path, content), inode)
        path.write_bytes(content)
        if not done:
            assert number > 1, "the tool was never paused"
            return noticed
        if done.returncode == 0 or change is grow:
            assert_same(Path("result").read_bytes(), want, (done, name, change, number))
        else:
            use.assert_fails(done, "the file (shrank|changed) while it was being read")
            assert Path("result").read_text() == "old"
            noticed += 1


# Reports that share a reader differ only in the number of passes, which `summary` has most of.
uses = [use for use in uses if use.tool != "roc-csv" or use.words[1] in ("summary", "stats")]
for use in uses:
    for name in use.inputs:
        # The maps of a comparison are opened for each side, as if they had been named twice.
        if use.tool in ("xray-graph-diff", "prof-diff", "prof-check") and not reader_of(name):
            continue
        for change in shrink, rewrite, rewrite_longer:
            assert check_change(use, name, change), (use, name, change)
        check_change(use, name, replace)
        check_change(use, name, grow)
