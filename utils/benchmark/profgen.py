"""Branch samples of HotSpot, a large optimised C++ program, taken under qemu."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .job import Command, Job, MissingProgram, Workshop
from .perf import JAVA_FLAGS, SOURCE

SAMPLES = 160_000
PERIOD = 101
TOP_LEVEL = re.compile(r"(?m)^(\S+):(\d+):(\d+)$")


def join_debug_information(workshop: Workshop, library: Path, joined: Path) -> None:
    """llvm-profgen wants code and DWARF in one file, and should not be timed unpacking that."""
    notes = subprocess.check_output([workshop.find("readelf"), "-n", library], text=True)
    build_id = notes.partition("Build ID: ")[2].split()[0]
    packed = Path("/usr/lib/debug/.build-id", build_id[:2], f"{build_id[2:]}.debug")
    if not packed.exists():
        raise MissingProgram(f"the debug file of {library}")
    unpacked = joined.with_suffix(".debug")
    unpack: Command = [workshop.llvm("llvm-objcopy"), "--decompress-debug-sections"]
    subprocess.run([*unpack, packed, unpacked], check=True)
    subprocess.run([workshop.find("eu-unstrip"), library, unpacked, "-o", joined], check=True)
    unpacked.unlink()


def make_inputs(workshop: Workshop, folder: Path) -> None:
    java = Path(workshop.find("java")).resolve()
    library = java.parent.parent / "lib" / "server" / "libjvm.so"
    join_debug_information(workshop, library, folder / library.name)
    (folder / "Words.java").write_text(SOURCE)
    recorder = workshop.tools.parent / "test" / "record-branches"
    record: Command = [recorder, "-g", "-p", str(PERIOD), "-n", str(SAMPLES), "-t", "stacks.script"]
    program: Command = [workshop.find("qemu-x86_64"), java, *JAVA_FLAGS, "-Xmx256m", "Words.java"]
    subprocess.run([*record, *program], cwd=folder, check=True)
    with (folder / "stacks.script").open() as lines, (folder / "flat.script").open("w") as flat:
        # Without its stack, a sample starts with the address at which it stopped.
        for line in lines:
            if line.startswith(" 0x"):
                flat.write(line.split("/", 2)[1].removeprefix("0x").rjust(17))
            if not line.startswith("\t"):
                flat.write(line)


def same_totals(ours: Path, theirs: Path) -> bool:
    """Lines differ, because llvm-profgen takes GCC's discriminators for LLVM's."""
    our_totals, their_totals = (set(TOP_LEVEL.findall(path.read_text())) for path in (ours, theirs))
    return bool(our_totals) and our_totals == their_totals


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.llvm("llvm-profgen")
    folder = replace(workshop, scale=1).cached("profgen-hotspot", partial(make_inputs, workshop))
    table = [("lines", "flat.script", 8, 750), ("contexts", "stacks.script", 10, 1300)]
    for name, script, target, megabytes in table:
        binary, scripts = folder / "libjvm.so", workshop.scale * [folder / script]
        flags = [f"--binary={binary}", "--format=text", "-o", "-"]
        flags += [f"--perfscript={path}" for path in scripts]
        # The pre-inliner's choices depend on discriminators, and in llvm-profgen on hash order.
        agree = same_totals if name == "lines" else None
        ours: Command = [workshop.tools / "sprof-gen", *flags]
        inputs = [binary, *scripts]
        yield Job(f"profgen {name}", ours, [peer, *flags], inputs, target, megabytes, agree)
