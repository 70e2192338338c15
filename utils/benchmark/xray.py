import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import xray_outputs

from . import xray_program
from .job import Command, Job, Workshop


def make_inputs(workshop: Workshop, folder: Path) -> None:
    program = folder / "program"
    xray_program.build(workshop.llvm("clang++"), program)
    for mode in "basic", "fdr":
        xray_program.record(program, mode, 5_000_000, folder / mode)
    xray_program.record(program, "basic", 200_000, folder / "small")
    convert: Command = [workshop.llvm("llvm-xray"), "convert", "-f=yaml", "-y", "-m", program]
    text = subprocess.check_output([*convert, folder / "small"])
    # llvm-xray reads no other version.
    (folder / "yaml").write_bytes(text.replace(b"version:         3", b"version:         1", 1))


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.llvm("llvm-xray")
    folder = workshop.cached("xray", partial(make_inputs, workshop))
    conversions = [
        (log, output_format, target)
        for output_format, target in [("trace_event", 25), ("yaml", 20), ("raw", 10)]
        for log in ["basic", "fdr"]
    ]
    for log, output_format, target in conversions + [("yaml", "trace_event", 3)]:
        arguments: Command = ["-f", output_format, "-y", "-m", folder / "program", folder / log]
        yield Job(
            f"xray {log} to {output_format}",
            [workshop.tools / "xray-convert", *arguments],
            [peer, "convert", *arguments],
            [folder / log],
            target,
            64,
            partial(xray_outputs.agree, output_format),
        )
