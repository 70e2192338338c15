# flamegraph.pl draws one frame for each path of the folded stacks, with that path's total.
# REQUIRES: flamegraph
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %flamegraph
import html
import re
import sys
from pathlib import Path

from known_profiles import assert_equal, every_family, letters
from tools import attempt

folder, script = Path(sys.argv[1]), sys.argv[2]
for profile in every_family(folder):
    result = attempt("perl", script, "--minwidth=0", profile.convert("folded", folder))
    assert (result.returncode, result.stderr) == (0, b""), result
    frames = re.findall(r"<title>(.*?) \(([\d,]+) samples, [^)]*\)</title>", result.stdout.decode())
    shown = [(letters(html.unescape(name)), int(cost.replace(",", ""))) for name, cost in frames]
    expected = [(letters(path[-1]), cost) for path, cost in profile.paths().items()]
    assert_equal(sorted(shown), sorted([("all", profile.total), *expected]), profile.family)
