# In real C, C++ and Fortran programs, call counts are what the program did, the samples add up to
# the file's, and gprof2dot reads the report without a warning.
# REQUIRES: gcc, gfortran, gprof2dot
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %gfortran %gprof2dot
import json
import struct
import sys
from pathlib import Path

from tools import attempt, run

gcc, gfortran, gprof2dot = sys.argv[1:]
C = """
volatile long sink;
__attribute__((noinline)) static void spin(long rounds, int *unused) { while (rounds--) sink++; }
__attribute__((noinline)) void pong(int n);
__attribute__((noinline)) void ping(int n) { spin(2000000, 0); if (n) pong(n - 1); sink++; }
void pong(int n) { ping(n); sink++; }
int main(void) { for (int i = 0; i < 4; i++) ping(9); }
"""
FORTRAN = """
module work
  integer(8), volatile :: sink = 0
contains
  subroutine spin()
    do i = 1, 2000000
      sink = sink + 1
    end do
  end subroutine
  recursive subroutine ping(n)
    call spin()
    if (n > 0) call pong(n - 1)
    sink = sink + 1
  end subroutine
  recursive subroutine pong(n)
    call ping(n)
    sink = sink + 1
  end subroutine
end module
use work
do j = 1, 4
  call ping(9)
end do
end
"""

for compiler, name, source in (gcc, "a.c", C), (gcc, "a.cpp", C), (gfortran, "a.f90", FORTRAN):
    Path(name).write_text(source)
    for level in "-O0", "-O2":
        run(compiler, level, "-g", "-pg", "-fno-inline", name)
        run("./a.out")
        data = Path("gmon.out").read_bytes()
        samples = sum(struct.unpack_from(f"<{struct.unpack_from('<I', data, 37)[0]}H", data, 61))

        rows = json.loads(run("gprof-report", "--format=json", "-p"))
        for function, calls in ("spin", 40), ("ping", 40), ("pong", 36):
            counted = sum(row["calls"] for row in rows if function in row["name"])
            assert counted == calls, (name, level, function, rows)
        for flags in [], ["-l"]:
            rows = json.loads(run("gprof-report", "--format=json", "-p", *flags))
            assert abs(sum(row["self_ns"] for row in rows) - samples * 10**7) <= len(rows), name
        for flags in [], ["-b"]:
            graph = attempt(gprof2dot, "-n0", "-e0", stdin=run("gprof-report", *flags))
            assert graph.returncode == 0 and not graph.stderr and b"spin" in graph.stdout, graph
