"""Builds and records a C++ program: 500 functions, 4 threads, about 100,000 distinct stacks."""

import os
import random
import subprocess
from pathlib import Path

from synthetic.names import WORDS

FUNCTIONS = 500
THREADS = 4
EVENTS_PER_REQUEST = 8

# A request starts in one of 90 functions, and goes on to one of ten at each of three levels.
PROLOGUE = """
#include <cstdlib>
#include <thread>
#include <vector>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>
using Path = const std::vector<int> &;
extern long (*const functions[])(Path, unsigned, int);
"""
FUNCTION = """
namespace app::{space} {{
[[clang::xray_always_instrument, gnu::noinline]] long {name}(Path path, unsigned pick, int depth) {{
  const unsigned callee = ({number} * 31 + pick % 10 * 7 + 1) % 500;
  return depth ? functions[callee](path, pick / 10, depth - 1) + 1 : {number};
}}
}}
"""
MAIN = """
int main(int, char **argv) {{
  __xray_log_select_mode(argv[1]);
  __xray_log_init_mode(argv[1], argv[2]);
  __xray_patch();
  std::vector<std::thread> threads;
  for (unsigned long seed = 1; seed <= {threads}; seed++)
    threads.emplace_back([=]() mutable {{
      std::vector<int> path;
      for (long left = atol(argv[3]); left; left--) {{
        seed = seed * 6364136223846793005 + 1442695040888963407;
        functions[(seed >> 48) % 90](path, (seed >> 24) % 1000, 3);
      }}
    }});
  for (auto &thread : threads)
    thread.join();
  __xray_log_finalize();
  __xray_log_flushLog();
}}
"""


def build(compiler: str, program: Path) -> None:
    rng = random.Random(1)
    functions = [(rng.choice(WORDS), f"{rng.choice(WORDS)}_{n}") for n in range(FUNCTIONS)]
    source = PROLOGUE + "".join(
        FUNCTION.format(space=space, name=name, number=number)
        for number, (space, name) in enumerate(functions)
    )
    table = ",".join(f"app::{space}::{name}" for space, name in functions)
    source += f"long (*const functions[])(Path, unsigned, int) = {{{table}}};\n"
    source += MAIN.format(threads=THREADS)
    flags = ["-O1", "-g", "-fxray-instrument", "-fxray-instruction-threshold=100000"]
    flags += ["-Xclang", "-fxray-ignore-loops", "-pthread", "-xc++", "-"]
    subprocess.run([compiler, *flags, "-o", program], input=source.encode(), check=True)


def record(program: Path, mode: str, events: int, log: Path) -> None:
    options = "func_duration_threshold_us=0"
    if mode == "fdr":
        options += f":buffer_size=16384:buffer_max={events // 1500 + 2 * THREADS}"
    requests = events // THREADS // EVENTS_PER_REQUEST
    environment = {**os.environ, "XRAY_OPTIONS": f"xray_logfile_base={log}."}
    command = [str(program), f"xray-{mode}", options, str(requests)]
    subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)
    (written,) = log.parent.glob(f"{log.name}.*")
    written.rename(log)
