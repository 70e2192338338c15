"""Usage: python -m instrumented_programs INPUTS clang-N|rustc. Checks that a real program gets
the same coverage and the same optimised object from iprof-merge as from its own llvm-profdata."""

import os
import re
import shutil
import sys
from pathlib import Path

from tools import attempt, run

inputs = Path(sys.argv[1])


def merge_runs(release):
    """Runs ./app, and gives the results of our merger and of LLVM's."""
    shutil.rmtree("runs", ignore_errors=True)
    for count in 30, 500, 77:
        run("./app", count, env=os.environ | {"LLVM_PROFILE_FILE": f"runs/{count}.profraw"})
    runs = sorted(Path("runs").iterdir())
    ours = attempt("iprof-merge", *runs, "-o", "ours")
    assert ours.returncode == 0 and not ours.stderr, ours
    run(f"llvm-profdata-{release}", "merge", "-j=1", *runs, "-o", "theirs")
    return "ours", "theirs"


def check_coverage(release, build):
    run(*build, "-o", "app")
    export = [f"llvm-cov-{release}", "export", "app"]
    ours, theirs = (run(*export, f"-instr-profile={name}") for name in merge_runs(release))
    assert ours == theirs and b",607," in ours, build


def check_object(release, build, generate, use):
    run(*build, generate, "-o", "app")
    objects = []
    for name in merge_runs(release):
        shutil.copy(name, "used.profdata")
        run(*build, *use, "-o", "object")
        objects.append(Path("object").read_bytes())
    run(*build, use[0], "-o", "object")
    assert objects[0] == objects[1] != Path("object").read_bytes(), (build, generate)


def check_clang(release):
    build = [f"clang-{release}", inputs / "words.c"]
    mcdc = ["-fcoverage-mcdc"] * (release >= 18)
    check_coverage(release, [*build, "-fprofile-instr-generate", "-fcoverage-mapping", *mcdc])
    for kind in "profile", "profile-instr":
        use = ["-c", f"-f{kind}-use=used.profdata", "-Werror", "-Wprofile-instr-missing"]
        check_object(release, [*build, "-O2"], f"-f{kind}-generate", use)


def check_rustc(release):
    build = ["rustc", inputs / "words.rs"]
    check_coverage(release, [*build, "-Cinstrument-coverage"])
    use = ["--emit=obj", f"-Cprofile-use={Path('used.profdata').resolve()}"]
    check_object(release, [*build, "-O", "-Ccodegen-units=1"], "-Cprofile-generate", use)


if sys.argv[2] != "rustc":
    check_clang(int(sys.argv[2].removeprefix("clang-")))
else:
    check_rustc(int(re.search(rb"LLVM version: (\d+)", run("rustc", "-vV"))[1]))
