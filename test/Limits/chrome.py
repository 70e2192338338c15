# The limits on Chrome traces, from both sides.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
import json

from limits import MB, refused, works, write


def trace(*events):
    return write("trace.json", json.dumps(events).encode())


def staircase(count):
    return trace(*({"ph": "X", "name": "a", "ts": n, "dur": count} for n in range(count)))


def with_argument(value):
    text = f'[{{"ph":"X","name":"a","ts":0,"dur":1,"args":{{"a":{value}}}}}]'
    return write("trace.json", text.encode())


def starting_at(microseconds):
    return trace({"ph": "X", "name": "a", "ts": microseconds, "dur": 1})


works("prof-report", staircase(257))
refused("more than 256 slices of one thread", "prof-report", staircase(258))
works("prof-convert", "-f=perfetto", staircase(10_000))
refused("more than 10000 slices of one track", "prof-convert", "-f=perfetto", staircase(10_001))
works("prof-convert", "-f=chrome", with_argument("[" * 997 + "]" * 997))
refused("more than 1000 levels", "prof-report", with_argument("[" * 998 + "]" * 998))
works("prof-report", with_argument('"' + "a" * 60 * MB + '"'))
refused("more than 64 MB", "prof-report", with_argument("[" + "0," * 2_000_000 + "0]"))
assert works("prof-convert", "-f=folded", starting_at(2**62 // 1000)) == b"a 1000\n"
refused("below 146 years", "prof-report", starting_at(2**62 // 1000 + 1))
