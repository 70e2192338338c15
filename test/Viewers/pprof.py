# pprof shows the self and total cost of each function, under its exact name.
# REQUIRES: pprof
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %pprof
import re
import sys
from pathlib import Path

from known_profiles import assert_equal, every_family
from tools import attempt

folder, pprof = Path(sys.argv[1]), sys.argv[2]
for profile in every_family(folder):
    unit = "ns" if profile.is_time else ""
    flags = ["-symbolize=none", "-top", "-nodefraction=0", f"-unit={unit or 'minimum'}"]
    result = attempt(pprof, *flags, profile.convert("pprof", folder))
    assert (result.returncode, result.stderr) == (0, b""), result
    # Splitting at the figures keeps a name with a line break whole.
    row = rf"\n *(\d+)(?:{unit})? +\S+% +\S+% +(\d+)(?:{unit})? +\S+%  "
    head, *cells = re.split(row, result.stdout.decode().rstrip("\n"))
    assert f"100% of {profile.total}{unit} total" in head, head
    names = [re.sub(r" \((partial-)?inline\)$", "", name) for name in cells[2::3]]
    shown = [(n, (int(s), int(t))) for s, t, n in zip(cells[::3], cells[1::3], names)]
    assert_equal(sorted(shown), sorted(profile.functions().items()), profile.family)
