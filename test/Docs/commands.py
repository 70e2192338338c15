# The manual's commands work as typed, and print what it shows. Each page starts in a new checkout
# that has only the examples and the build.
# REQUIRES: valgrind, clang, xray-runtime, lld, gcc, dot, parallel, linux-perf
# RUN: rm -rf %t && mkdir -p %t/bin && cd %t
# RUN: ln -s %clang bin/clang && ln -s %clang bin/clang++ && ln -s %lld bin/ld.lld
# RUN: %python %s %root %drop-ins/../.. %if !perf-record %{ sample-pgo.md %}
import os
import shutil
import sys
from pathlib import Path

from manual import check_without_input, read_blocks, run_commands

NOT_RUN = [
    ("README.md", "installs packages"),
    ("budgets.md", "needs two builds"),
    ("downstream.md", "slow; utils/check-install runs it"),
    ("gpu-counters.md", "needs a GPU"),
    ("gpu-inputs.md", "needs PyTorch and a GPU"),
    ("instrumentation-profiles.md", "needs cargo-llvm-cov"),
    *[("perf.md", "needs the permission to record")] * 2,
    ("rocm.md", "needs a GPU"),
    ("rocprofiler-plugin.md", "needs a GPU"),
    ("rocprofiler-plugin.md", "needs samples from a GPU"),
    ("sample-pgo.md", "needs branch hardware"),
]

root, build = (Path(os.path.normpath(path)) for path in sys.argv[1:3])
pages_that_may_not_record = sys.argv[3:]
tools = {tool.name for tool in (build / "bin").iterdir()}
pages = [root / "README.md", *sorted(root.glob("docs/**/*.md"))]
(start,) = (block for block in read_blocks(pages[0]) if block[0].mark == "starts every page")

# lit puts our tools and LLVM's first. A user has neither until a page says so.
folders = [os.path.abspath("bin"), *os.environ["PATH"].split(os.pathsep)[2:]]
environment = {**os.environ, "PATH": os.pathsep.join(folders), "HOME": os.getcwd()}


def make_checkout(folder):
    shutil.copytree(root / "docs" / "examples", folder / "docs" / "examples")
    (folder / "build").mkdir()
    for name in "bin", "lib", "libexec", "cmake_install.cmake":
        (folder / "build" / name).symlink_to(build / name)
    return folder


faults, not_run = [], []
for page in pages:
    commands = list(start)
    for block in read_blocks(page):
        if block[0].mark.startswith("not run: "):
            not_run.append((page.name, block[0].mark.removeprefix("not run: ")))
            for command in block:
                if command.text.split()[0] in tools:
                    faults += check_without_input(command.place, command.text)
        elif block != start:
            commands += block
    if page.name not in pages_that_may_not_record:
        faults += run_commands(commands, make_checkout(Path(page.stem)), environment)
assert not faults, "\n" + "\n".join(faults)
assert not_run == NOT_RUN, not_run
