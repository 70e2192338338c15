# Costs from `uftrace dump --chrome` agree with `uftrace report`.
# REQUIRES: gcc, uftrace
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %uftrace
import json
import sys
from pathlib import Path

from tools import run

PROGRAM = """
#include <pthread.h>
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
void *work(void *unused) { fib(7); return unused; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  work(0);
  return pthread_join(thread, 0);
}
"""
UNITS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}

gcc, uftrace = sys.argv[1:]
Path("app.c").write_text(PROGRAM)
run(gcc, "-pg", "-pthread", "app.c", "-o", "app")
run(uftrace, "record", "--no-event", "./app")
Path("app.json").write_bytes(run(uftrace, "dump", "--chrome"))
ours = {row["name"]: row for row in json.loads(run("prof-report", "-f=json", "app.json"))}
theirs = [line.split() for line in run(uftrace, "report").decode().splitlines()[2:]]
assert set(ours) == {row[-1] for row in theirs} and ours["fib"]["calls"] == 82
for total, total_unit, own, own_unit, calls, name in theirs:
    assert ours[name]["calls"] == int(calls), name
    for key, time, unit in ("total", total, total_unit), ("self", own, own_unit):
        assert abs(ours[name][key] - float(time) * UNITS[unit]) <= UNITS[unit] / 999, (name, key)
