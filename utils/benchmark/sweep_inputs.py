"""The inputs of the sweep: each family in several shapes, at any size."""

import random
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from synthetic import iprof, pprof, rocm, rocpd, shapes, sprof, training, xray

from . import xray_program
from .gpu_json import make_rocprofv3, make_trace
from .job import Command, Workshop

Shape = Callable[[int], Iterator[shapes.Sample]]
# Fills a folder with `input`, which may be a folder too, and with the files of SIDE_FILES.
Maker = Callable[[Workshop, int, Path], None]
SIDE_FILES = {"program": "--exe", "kallsyms": "--kallsyms"}


@dataclass
class Input:
    family: str
    shape: str
    make: Maker
    # What `make` is given for the large input, which has a few MB.
    count: int
    # Whether a greater count only makes it longer, with no new names or stacks.
    is_trace: bool = False
    # Whether it only has another encoding than the family's first input, so that few jobs differ.
    is_recoded: bool = False


def write(path: Path, parts: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(parts)


def as_text(form: Callable[[list[shapes.Sample]], Iterable[str]], shape: Shape) -> Maker:
    return lambda _, count, folder: write(folder / "input", form(list(shape(count))))


def converted(make: Maker, tool: str, *flags: str) -> Maker:
    def convert(workshop: Workshop, count: int, folder: Path) -> None:
        make(workshop, count, folder)
        command: Command = [workshop.tools / tool, *flags, "input", "-o", "converted"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        (folder / "converted").replace(folder / "input")

    return convert


def xray_log(shape: Shape) -> Maker:
    def make(_: Workshop, count: int, folder: Path) -> None:
        xray.write_log(folder / "input", shapes.calls(shape(count)))

    return make


def fdr_log(workshop: Workshop, count: int, folder: Path) -> None:
    def build(into: Path) -> None:
        xray_program.build(workshop.llvm("clang++"), into / "program")

    program = workshop.cached("xray-program", build) / "program"
    xray_program.record(program, "fdr", count, folder / "input")
    shutil.copy(program, folder)


def perf_data(shape: Shape) -> Maker:
    def make(_: Workshop, count: int, folder: Path) -> None:
        samples = list(shape(count))
        (folder / "input").write_bytes(shapes.perf_data(samples))
        write(folder / "kallsyms", shapes.kallsyms(samples))

    return make


def gmon(shape: Shape) -> Maker:
    def make(_: Workshop, count: int, folder: Path) -> None:
        for name, data in zip(["program", "input"], shapes.gprof_files(list(shape(count)))):
            (folder / name).write_bytes(data)

    return make


def go_profile(_: Workshop, count: int, folder: Path) -> None:
    (folder / "input").write_bytes(pprof.cpu_profile(random.Random(1), count // 15 + 9, count))


def nested_profile(_: Workshop, count: int, folder: Path) -> None:
    (folder / "input").write_text(sprof.Program(random.Random(1), count).profile())


def raw_profile(_: Workshop, count: int, folder: Path) -> None:
    rng = random.Random(1)
    program = iprof.random_program(rng, count, iprof.IR)
    (folder / "input").write_bytes(iprof.RawWriter(program).write(program.run(rng)))


def branches(workshop: Workshop, count: int, folder: Path) -> None:
    """The same 500 samples, over and over."""

    def record(into: Path) -> None:
        write(into / "program.c", shapes.c_program(300))
        build = [workshop.llvm("clang"), "-O1", "-g", "-fno-omit-frame-pointer", "program.c"]
        recorder = workshop.tools.parent / "test" / "record-branches"
        flags = ["-g", "-p", "1009", "-n", "500", "-t", "script", workshop.find("qemu-x86_64")]
        commands: list[Command] = [[*build, "-o", "program"], [recorder, *flags, "./program"]]
        for command in commands:
            subprocess.run(command, cwd=into, check=True)

    recorded = workshop.cached("branches", record)
    shutil.copy(recorded / "program", folder)
    write(folder / "input", max(count // 500, 1) * [(recorded / "script").read_text()])


def csv_files(lines: Callable[[int], Iterable[tuple[str, str]]]) -> Maker:
    def make(_: Workshop, count: int, folder: Path) -> None:
        (folder / "input").mkdir()
        rocm.write_files(folder / "input", 41000, lines(count))

    return make


def training_lines(kernels: int) -> Iterator[tuple[str, str]]:
    return training.rank_lines(0, max(kernels // training.KERNELS_PER_STEP, 1))


def in_folder(make: Callable[[int, Path], None]) -> Maker:
    def make_folder(_: Workshop, count: int, folder: Path) -> None:
        (folder / "input").mkdir()
        make(max(count, 1), folder / "input")

    return make_folder


def database(count: int, folder: Path) -> None:
    rocpd.write(folder / "results.db", [1000], count, has_counters=True)


def by_shape(family: str, maker: Callable[[Shape], Maker], **counts: int) -> Iterator[Input]:
    for shape, count in counts.items():
        yield Input(family, shape, maker(getattr(shapes, shape)), count, shape == "long")


def folded(shape: Shape) -> Maker:
    return as_text(shapes.folded, shape)


def exported(form: str, source: Callable[[Shape], Maker] = folded) -> Callable[[Shape], Maker]:
    return lambda shape: converted(source(shape), "prof-convert", f"--format={form}")


INPUTS = [
    *by_shape("xray", xray_log, long=4000, server=2000, wide=10_000, deep=2000, threads=20_000),
    Input("xray", "FDR", fdr_log, 100_000, True, is_recoded=True),
    Input(
        "xray",
        "YAML",
        converted(xray_log(shapes.long), "xray-convert", "-f=yaml"),
        1000,
        True,
        True,
    ),
    Input("sprof", "nested", nested_profile, 2000),
    Input("sprof", "binary", converted(nested_profile, "sprof-merge"), 2000, is_recoded=True),
    *by_shape(
        "sprof", partial(as_text, shapes.sample_profile), server=3000, wide=10_000, deep=1000
    ),
    Input("iprof", "raw", raw_profile, 10_000),
    Input("iprof", "indexed", converted(raw_profile, "iprof-merge"), 10_000, is_recoded=True),
    Input(
        "iprof", "text", converted(raw_profile, "iprof-merge", "--text"), 10_000, is_recoded=True
    ),
    Input("profgen", "branches", branches, 2000, True),
    *by_shape("gprof", gmon, server=20_000, wide=10_000),
    *by_shape("perf", perf_data, long=10_000, server=5000, wide=10_000, threads=10_000),
    *by_shape("perf-script", partial(as_text, shapes.perf_script), long=4000, server=2000),
    *by_shape("callgrind", exported("callgrind"), server=10_000, wide=10_000),
    Input("pprof", "server", go_profile, 8000),
    *by_shape("pprof", exported("pprof"), wide=10_000, deep=2000),
    *by_shape("folded", folded, server=4000, long=8000, deep=2000),
    *by_shape(
        "chrome", exported("chrome", xray_log), long=2000, wide=10_000, deep=2000, threads=10_000
    ),
    Input("rocm", "training", csv_files(training_lines), 4000, True),
    Input("rocm", "unique ranges", csv_files(rocm.overlapping_ranges), 4000),
    Input("rocm", "counters", csv_files(rocm.counters_and_samples), 4000, True),
    Input("rocpd", "counters", in_folder(database), 3000, True),
    Input("gpu-json", "PyTorch", in_folder(make_trace), 1, True),
    Input("gpu-json", "rocprofv3", in_folder(make_rocprofv3), 1, True),
]
