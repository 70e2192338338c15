import os
import random
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from synthetic import iprof

from .job import Command, Job, Workshop

SHARE_OF_FUNCTIONS_RUN = 0.1
DISTINCT_RUNS = 200
REAL_RUNS = 3000

# Its templates give it thousands of functions.
REAL_PROGRAM = """
#include <map>
#include <regex>
template <class Char> size_t count(const char *words) {
  std::basic_string<Char> text(words, words + std::string(words).size());
  const Char pattern[] = {'[', 'a', '-', 'z', ']', '+', 0};
  std::basic_regex<Char> word(pattern);
  std::map<std::basic_string<Char>, int> counts;
  using Matches = std::regex_iterator<decltype(text.cbegin())>;
  for (Matches match(text.cbegin(), text.cend(), word); match != Matches(); ++match)
    counts[match->str()]++;
  return counts.size();
}
int main(int, char **argv) { return count<char>(argv[1]) != count<wchar_t>(argv[1]); }
"""


def write_runs(folder: Path, seed: int, functions: int, flags: int, count: int) -> None:
    """Beyond DISTINCT_RUNS the counts repeat, but each run has its own file and load address."""
    rng = random.Random(seed)
    program = iprof.random_program(rng, functions, flags)
    writer = iprof.RawWriter(program)
    runs: list[iprof.Run] = []
    for number in range(count):
        if number < DISTINCT_RUNS:
            runs.append(program.run(rng, SHARE_OF_FUNCTIONS_RUN))
        data = writer.write(
            runs[number % DISTINCT_RUNS], 0x550000000000 + (rng.getrandbits(28) << 12)
        )
        (folder / f"{seed}-{number:05}.profraw").write_bytes(data)


def make_programs(scale: int, folder: Path) -> None:
    for seed in range(30):
        write_runs(folder, seed, 8000 * scale, 0, 1)


def make_real_runs(clang: str, scale: int, folder: Path) -> None:
    (folder / "words.cpp").write_text(REAL_PROGRAM)
    flags = ["-std=c++20", "-fprofile-instr-generate", "-mllvm", "-system-headers-coverage"]
    subprocess.run([clang, *flags, "words.cpp", "-o", "words"], cwd=folder, check=True)
    for number in range(REAL_RUNS * scale):
        environment = os.environ | {"LLVM_PROFILE_FILE": f"{number:05}.profraw"}
        subprocess.run(
            ["./words", "a1 bb22 " * (number % 9)], cwd=folder, env=environment, check=True
        )


def jobs(workshop: Workshop) -> Iterator[Job]:
    peer, scale = workshop.llvm("llvm-profdata"), workshop.scale

    def merge(name: str, inputs: list[Path], ratio: int | None, megabytes: int) -> Job:
        ours: Command = [workshop.tools / "iprof-merge", "--for=22", *inputs]
        return Job(f"iprof merge {name}", ours, [peer, "merge", *inputs], inputs, ratio, megabytes)

    def files(folder: Path) -> list[Path]:
        return sorted(folder.glob("*.profraw"))

    suite = workshop.cached("iprof-suite", lambda into: write_runs(into, 1, 8000, 0, 3000 * scale))
    yield merge("3,000 runs", files(suite), 50, 35)
    large = workshop.cached(
        "iprof-large", lambda into: write_runs(into, 2, 150_000 * scale, iprof.IR, 40)
    )
    yield merge("40 runs with values", files(large), 15, 150)
    yield merge("one file", files(large)[:1], 2, 85)
    programs = workshop.cached("iprof-programs", partial(make_programs, scale))
    yield merge("30 programs", files(programs), 2, 120)

    pair = files(large)[:2]
    reports: list[tuple[str, list[str], list[Path]]] = [
        ("show", ["--all-functions", "--counts"], pair[:1]),
        ("overlap", [], pair),
    ]
    for tool, flags, inputs in reports:
        ours: Command = [workshop.tools / f"iprof-{tool}", *flags, *inputs]
        yield Job(f"iprof {tool}", ours, [peer, tool, *flags, *inputs], inputs, 2, None)

    real = workshop.cached("iprof-real", partial(make_real_runs, workshop.llvm("clang++"), scale))
    yield merge("3,000 real runs", files(real), 50, 35)
