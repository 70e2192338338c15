# Whatever is cut off or overwritten, a tool gives a result or a clear error, and never crashes.
# RUN: rm -rf %t && mkdir %t && cd %t && %make-gmon chain < %S/../Gprof/Inputs/chain.txt
# RUN: %python %s %examples
import random
import sys
from pathlib import Path

import xray_random
from tools import attempt, run

examples, rng = Path(sys.argv[1]), random.Random(1)
demo, monday = examples / "demo.xray", examples / "monday.prof"
contexts = b"[a:1 @ b]:9:1\n 1: 4 c:4\n 2: vtables d:1\n !CFGChecksum: 7\n[a]:3:1\n 1: 3\n"
calls = xray_random.threads(rng, 20, True)
CASES = [
    (demo.read_bytes(), ["xray-convert", "-f=trace_event"]),
    (xray_random.fdr_log(rng, calls, True), ["xray-convert", "-f=yaml"]),
    (run("xray-convert", "-f=yaml", demo), ["xray-convert"]),
    (monday.read_bytes(), ["sprof-merge"]),
    (run("sprof-merge", monday), ["sprof-merge", "--text"]),
    (run("sprof-merge", "-", stdin=contexts), ["sprof-merge"]),
    (run("sprof-merge", "--compress-all-sections", monday), ["sprof-merge"]),
    (run("sprof-merge", "--gcc", monday), ["sprof-merge"]),
    (run("sprof-merge", "-", stdin=contexts), ["sprof-show", "--function=b"]),
    (xray_random.fdr_log(rng, calls, True), ["xray-fdr-dump"]),
    (demo.read_bytes(), ["xray-account", "-k"]),
    (Path("chain.gmon").read_bytes(), ["gprof-report", "chain.elf"]),
    (Path("chain.elf").read_bytes(), ["gprof-report", "damaged", "chain.gmon", "-o"]),
    ((examples / "kernel_trace.csv").read_bytes(), ["roc-csv", "stats"]),
]

for original, command in CASES:
    for trial in range(60):
        data = bytearray(original)
        if trial % 3 == 0:
            del data[rng.randrange(len(data)) :]
        for _ in range(trial % 3 * 2):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 10, 34, 255, rng.randrange(256)])
        Path("damaged").write_bytes(data)
        result = attempt(command[0], "--recover", *command[1:], "damaged")
        explained = result.returncode == 1 and b": error: " in result.stderr
        assert result.returncode == 0 or explained, (command, trial, result)
