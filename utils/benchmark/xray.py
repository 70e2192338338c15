import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from synthetic import xray, xray_outputs, xray_reports

from . import xray_program
from .job import Command, Job, Workshop


def make_inputs(workshop: Workshop, folder: Path) -> None:
    program = folder / "program"
    xray_program.build(workshop.llvm("clang++"), program)
    for mode in "basic", "fdr":
        xray_program.record(program, mode, 5_000_000 * workshop.scale, folder / mode)
    xray_program.record(program, "basic", 200_000 * workshop.scale, folder / "small")
    convert: Command = [workshop.llvm("llvm-xray"), "convert", "-f=yaml", "-y", "-m", program]
    text = subprocess.check_output([*convert, folder / "small"])
    # llvm-xray reads no other version.
    (folder / "yaml").write_bytes(text.replace(b"version:         3", b"version:         1", 1))


def start_with_earliest(log: Path, copy: Path) -> None:
    """llvm-xray's account refuses a log whose first record is not the earliest. Threads write 32 KB
    at a time, so the piece that starts first is moved to the front."""
    data, size = log.read_bytes(), 32 * 1024
    first = min(range(32, len(data) - size, size), key=lambda at: data[at + 15 : at + 7 : -1])
    copy.write_bytes(data[:32] + data[first : first + size] + data[32:first] + data[first + size :])


def same_form(form: Callable[[bytes], list[bytes]], ours: Path, theirs: Path) -> bool:
    return form(ours.read_bytes()) == form(theirs.read_bytes())


def report_jobs(workshop: Workshop, folder: Path) -> Iterator[Job]:
    log = folder / "ordered"
    if not log.exists():
        start_with_earliest(folder / "basic", log)
    reports: list[tuple[str, Command, int, Callable[[bytes], list[bytes]]]] = [
        ("account", [], 10, bytes.splitlines),
        ("stack", [], 5, xray_reports.stack_figures),
        ("graph", ["-e=med", "-v=99p", "-c=sum"], 10, xray_reports.graph),
    ]
    for name, flags, target, form in reports:
        arguments: Command = [*flags, "-m", folder / "program", log]
        ours: Command = [workshop.tools / f"xray-{name}", *arguments]
        peer: Command = [workshop.llvm("llvm-xray"), name, *arguments]
        yield Job(f"xray {name}", ours, peer, [log], target, 64, partial(same_form, form))
    ours = [workshop.tools / "prof-report", "--exe", folder / "program", log]
    peer = [workshop.tools / "xray-stack", "-m", folder / "program", log]
    yield Job("xray prof-report (peer: xray-stack)", ours, peer, [log], 1 / 1.5, 64, None)


def make_shapes(scale: int, folder: Path) -> None:
    xray.write_log(folder / "names", xray.many_names(2_000_000 * scale))
    xray.write_log(folder / "stacks", xray.many_stacks(2_000_000 * scale))
    xray.write_log(folder / "threads", xray.short_threads(200_000 * scale))


def shape_jobs(workshop: Workshop) -> Iterator[Job]:
    folder = workshop.cached("xray-shapes", partial(make_shapes, workshop.scale))
    table: list[tuple[str, Command, float | None, int | None]] = [
        ("names", ["--top=20"], 1 / 2.5, None),
        ("stacks", ["--top=20", "--view=callers"], 1 / 2.5, None),
        ("threads", [], None, 64),
    ]
    for shape, flags, target, megabytes in table:
        log = folder / shape
        ours: Command = [workshop.tools / "prof-report", *flags, log]
        peer: Command = [workshop.tools / "xray-stack", log]
        name = f"xray prof-report, many {shape} (peer: xray-stack)"
        yield Job(name, ours, peer, [log], target, megabytes, None)


def is_a_fifth(ours: Path, theirs: Path) -> bool:
    return 0 < 5 * ours.stat().st_size <= theirs.stat().st_size


def perfetto_job(workshop: Workshop, folder: Path) -> Job:
    """The formats differ, so only the sizes are compared; test/Viewers checks the content."""
    program, log = folder / "program", folder / "basic"
    ours: Command = [workshop.tools / "prof-convert", "-f", "perfetto", "--exe", program, log]
    flags: Command = ["-f", "trace_event", "-y", "-m", program]
    peer: Command = [workshop.llvm("llvm-xray"), "convert", *flags, log]
    return Job("xray basic to perfetto", [*ours, "-o", "-"], peer, [log], 20, 64, is_a_fifth)


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.llvm("llvm-xray")
    folder = workshop.cached("xray", partial(make_inputs, workshop))
    conversions = [
        (log, output_format, target)
        for output_format, target in [("trace_event", 70), ("yaml", 20), ("raw", 10)]
        for log in ["basic", "fdr"]
    ]
    for log, output_format, target in conversions + [("yaml", "trace_event", 30)]:
        names: Command = [] if output_format == "raw" else ["-y", "-m", folder / "program"]
        arguments: Command = ["-f", output_format, *names, folder / log]
        yield Job(
            f"xray {log} to {output_format}",
            [workshop.tools / "xray-convert", *arguments],
            [peer, "convert", *arguments],
            [folder / log],
            target,
            64,
            partial(xray_outputs.agree, output_format),
        )
    yield perfetto_job(workshop, folder)
    yield from report_jobs(workshop, folder)
    yield from shape_jobs(workshop)
