# Profiles from Go's runtime, and what `pprof -proto` makes of those and of our export, give the
# figures of `pprof -top` for every sample type. Inputs/record.go has written them.
# REQUIRES: pprof
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %pprof %S/Inputs
import json
import re
import sys

from known_profiles import assert_equal
from tools import run

pprof, inputs = [sys.argv[1], "-symbolize=none"], sys.argv[2]
UNITS = {"cpu": "ns", "alloc_space": "B", "inuse_space": "B"}
TYPES = {"cpu": "samples cpu", "heap": "alloc_objects alloc_space inuse_objects inuse_space"}


def theirs(file, event):
    flags = (
        "-top",
        "-nodefraction=0",
        f"-sample_index={event}",
        f"-unit={UNITS.get(event, 'minimum')}",
    )
    row = r"^ *(\d+)[a-zB]* +\S+% +\S+% +(\d+)[a-zB]* +\S+%  (\S+)"
    rows = re.findall(row, run(*pprof, *flags, file).decode(), re.M)
    assert rows
    return sorted((name, int(own), int(total)) for own, total, name in rows)


def ours(file, *flags):
    rows = json.loads(run("prof-report", "-f", "json", *flags, file))
    return sorted((row["name"], row["self"], row["total"]) for row in rows)


for kind, events in TYPES.items():
    original = f"{inputs}/go-{kind}.pprof"
    run("prof-convert", original, "-o", "export.pprof")
    run(*pprof, "-proto", "-output=rewritten.pprof", original)
    run(*pprof, "-proto", "-output=rewritten-export.pprof", "export.pprof")
    for event in events.split():
        expected = theirs(original, event)
        assert_equal(theirs("export.pprof", event), expected, event)
        for file in original, "export.pprof", "rewritten.pprof", "rewritten-export.pprof":
            assert_equal(ours(file, f"--event={event}"), expected, (file, event))
    assert_equal(ours(original), expected, "the default")
