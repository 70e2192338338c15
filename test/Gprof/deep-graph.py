# A chain of 500,000 calls, and the same closed into one cycle: nothing recurses or is quadratic.
# RUN: %python %s %t
import sys
from pathlib import Path

from synthetic import elf, gmon
from tools import run

DEPTH, LOW = 500_000, 0x10000
HIGH = LOW + 16 * DEPTH
program, profile = Path(sys.argv[1] + ".elf"), Path(sys.argv[1] + ".gmon")
symbols = [elf.Symbol(f"f{n}", LOW + 16 * n, 16) for n in range(DEPTH)]
program.write_bytes(elf.executable(symbols, LOW, HIGH))
chain = gmon.HEADER + gmon.histogram(LOW, HIGH, DEPTH, {DEPTH - 1: 300})
chain += gmon.arc_records([(at, at + 20, 1) for at in range(LOW, HIGH - 16, 16)])

profile.write_bytes(chain)
text = run("gprof-report", "-bq", program, profile)
assert b"\n[500000] 100.0    0.00    3.00                 f0 [500000]\n" in text

profile.write_bytes(chain + gmon.arc_records([(HIGH - 16, LOW + 4, 1)]))
text = run("gprof-report", "-bq", program, profile)
assert b"[1]    100.0    3.00    0.00       0+500000  <cycle 1 as a whole> [1]\n" in text
program.unlink()
profile.unlink()
