import random
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from synthetic.sprof import Program

from .job import Command, Job, Workshop, same_bytes

PROFILES = 40
# Chosen for 230 MB of input and a 10 MB result, as text.
SHAPES = {"nested": (6700, False, 0.9), "context": (18000, True, 0.64)}


def multiplied(profile: str, scale: int) -> str:
    """Further copies, as of other programs."""
    return profile + "".join(profile.replace("3app", f"3ap{copy}") for copy in range(1, scale))


def make_inputs(profdata: str, shape: str, scale: int, folder: Path) -> None:
    functions, has_contexts, functions_seen = SHAPES[shape]
    program = Program(random.Random(1), functions, contexts=has_contexts, probes=has_contexts)
    for number in range(PROFILES):
        text = folder / f"{number}.text"
        text.write_text(multiplied(program.profile(functions_seen, 0.84), scale))
        binary = text.with_suffix(".extbinary")
        subprocess.run([profdata, "merge", "--sample", text, "-o", binary], check=True)


def same_profile(profdata: str, ours: Path, theirs: Path) -> bool:
    """llvm-profdata writes function metadata in hash order, so bytes may differ."""
    as_text = [profdata, "merge", "--sample", "--text"]
    if ours.stat().st_size != theirs.stat().st_size:
        return False
    return same_bytes(ours, theirs) or (
        subprocess.check_output([*as_text, ours]) == subprocess.check_output([*as_text, theirs])
    )


def make_large(profdata: str, scale: int, folder: Path) -> None:
    """Two nested profiles of 25 MB as extbinary, and a context-sensitive one."""
    nested = Program(random.Random(2), 83_000)
    contexts = Program(random.Random(3), 150_000, contexts=True, probes=True)
    for name, program in ("base", nested), ("test", nested), ("context", contexts):
        text = multiplied(program.profile(0.95, 0.95), scale)
        command: Command = [profdata, "merge", "--sample", "-", "-o", folder / name]
        subprocess.run(command, input=text.encode(), check=True)
        (folder / f"{name}.function").write_text(text.partition(":")[0])


def large_jobs(workshop: Workshop, peer: str) -> Iterator[Job]:
    folder = workshop.cached("sprof-large", partial(make_large, peer, workshop.scale))
    base, test, context = folder / "base", folder / "test", folder / "context"
    function = (folder / "base.function").read_text()
    table: list[tuple[str, str, list[str], list[Path], int, int | None]] = [
        ("show one function", "show", [f"--function={function}"], [base], 30, None),
        ("overlap", "overlap", [], [base, test], 10, 200),
        ("flatten", "merge", ["--convert-sample-profile-layout=flat"], [base], 10, 160),
        ("nest", "merge", ["--convert-sample-profile-layout=nest"], [context], 8, None),
    ]
    for name, tool, flags, inputs, target, megabytes in table:
        ours: Command = [workshop.tools / f"sprof-{tool}", *flags, *inputs]
        theirs: Command = [peer, tool, "--sample", *flags, *inputs]
        agree = partial(same_profile, peer) if tool == "merge" else partial(same_bytes)
        yield Job(f"sprof {name}", ours, theirs, inputs, target, megabytes, agree)


def make_medium(profdata: str, scale: int, folder: Path) -> None:
    """A nested profile of 11 MB as extbinary."""
    text = multiplied(Program(random.Random(4), 37_000).profile(0.95, 0.95), scale)
    command: Command = [profdata, "merge", "--sample", "-", "-o", folder / "profile"]
    subprocess.run(command, input=text.encode(), check=True)


def fills_limit(profdata: str, limit: int, ours: Path, theirs: Path) -> bool:
    """llvm-profdata cuts more than it must, so its functions are only the first of ours."""
    kept, fewer = (
        subprocess.check_output([profdata, "merge", "--sample", "--text", path])
        for path in (ours, theirs)
    )
    return 0.999 * limit < ours.stat().st_size <= limit and kept.startswith(fewer)


def medium_jobs(workshop: Workshop, peer: str) -> Iterator[Job]:
    profile = (
        workshop.cached("sprof-medium", partial(make_medium, peer, workshop.scale)) / "profile"
    )
    limit = 3_000_000 * workshop.scale  # About half of the compressed size.
    compress, cut = "--compress-all-sections", f"--output-size-limit={limit}"
    table: list[tuple[str, str, list[str], int, Callable[[Path, Path], bool]]] = [
        ("show as JSON", "show", ["--json"], 5, same_bytes),
        ("compress", "merge", [compress], 3, same_bytes),
        (
            "compress to a size limit",
            "merge",
            [compress, cut],
            2,
            partial(fills_limit, peer, limit),
        ),
    ]
    for name, tool, flags, target, agree in table:
        ours: Command = [workshop.tools / f"sprof-{tool}", *flags, profile]
        theirs: Command = [peer, tool, "--sample", *flags, profile]
        yield Job(f"sprof {name}", ours, theirs, [profile], target, None, agree)


def fleet_job(workshop: Workshop, folder: Path) -> Job:
    """The peer would need 70 GB for 2,000 inputs, so it gets the 40 with a weight of 50."""
    inputs = sorted(folder.glob("*.extbinary"))
    weighted = [f"--weighted-input=50,{path}" for path in inputs]
    peer: Command = [workshop.llvm("llvm-profdata"), "merge", "--sample", *weighted]
    ours: Command = [workshop.tools / "sprof-merge", *50 * inputs]
    return Job("sprof merge 2,000 inputs (peer: 40)", ours, peer, 50 * inputs, None, 100)


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer = workshop.llvm("llvm-profdata")
    for shape in SHAPES:
        folder = workshop.cached(
            f"sprof-{shape}", partial(make_inputs, peer, shape, workshop.scale)
        )
        for form in "text", "extbinary":
            inputs = sorted(folder.glob(f"*.{form}"))
            yield Job(
                f"sprof merge {shape} {form}",
                [workshop.tools / "sprof-merge", f"--{form}", *inputs],
                [peer, "merge", "--sample", f"--{form}", *inputs],
                inputs,
                30 if form == "text" else 20,
                100,
                partial(same_profile, peer),
            )
    yield fleet_job(workshop, workshop.data / "sprof-nested")
    yield from large_jobs(workshop, peer)
    yield from medium_jobs(workshop, peer)
