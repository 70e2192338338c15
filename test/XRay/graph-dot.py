# dot accepts every graph without a warning, whatever the names hold, and shows them as they are.
# REQUIRES: dot
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %dot
import json
import random
import sys
from pathlib import Path
from xml.etree import ElementTree

from tools import attempt, run
from xray_logs import basic_header, basic_record

rng = random.Random(1)
PIECES = [*'"\\{}|<>&;:[]é', "\\N", "\\n", "&amp;", "operator", "x"]
names = sorted({"".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(150)})
odd_names = names + ["a\nb", "é" * 30, "x" + "é" * 30, "y" * 40_000]
entry = "- {id: %d, address: 1, function: 1, kind: tail-exit, always-instrument: no, %s: %s}\n"
ids = range(-2, len(odd_names) - 2)
Path("map").write_text(
    "".join(entry % (id, "function-name", json.dumps(name)) for id, name in zip(ids, odd_names))
)
calls = [basic_record(kind, id, 9 + id, 1) for id in ids for kind in (0, 1)]
Path("log").write_bytes(basic_header(3) + b"".join(calls))

for command in ["xray-graph", "log"], ["xray-graph-diff", "log", "log"]:
    for flags in [], ["-v=count"]:
        drawn = attempt(sys.argv[1], "-Tsvg", stdin=run(*command, "-m=map", *flags))
        assert drawn.returncode == 0 and not drawn.stderr, (command, flags, drawn.stderr)
        texts = {node.text for node in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")}
        assert not set(names) - texts, (command, flags, set(names) - texts)
