# The limits on Chrome traces, from both sides.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import json
from pathlib import Path

from tools import attempt, run


def write(text):
    Path("trace.json").write_text(text)
    return "trace.json"


def staircase(count):
    return write(
        json.dumps([{"ph": "X", "name": "a", "ts": n, "dur": count} for n in range(count)])
    )


def with_argument(value):
    return write(f'[{{"ph":"X","name":"a","ts":0,"dur":1,"args":{{"a":{value}}}}}]')


def refused(message, *command):
    done = attempt(*command)
    assert done.returncode == 1 and message in done.stderr.decode(), done


run("prof-report", staircase(257))
refused("more than 256 slices of one thread", "prof-report", staircase(258))
run("prof-convert", "-f=perfetto", staircase(10_000))
refused("more than 10000 slices of one track", "prof-convert", "-f=perfetto", staircase(10_001))
run("prof-convert", "-f=chrome", with_argument("[" * 997 + "]" * 997))
refused("more than 1000 levels", "prof-report", with_argument("[" * 998 + "]" * 998))
run("prof-report", with_argument('"' + "a" * (2 << 20) + '"'))
refused("more than 64 MB", "prof-report", with_argument("[" + "0," * 2_000_000 + "0]"))
