# Seeded random logs convert as they do with llvm-xray.
# REQUIRES: ref-xray
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-xray
import random
import sys
from pathlib import Path

import xray_random
from synthetic.xray_outputs import Trace, traces_agree
from tools import assert_same, run

log, ours, theirs = Path("log"), Path("ours"), Path("theirs")
for seed in range(30):
    rng = random.Random(seed)
    is_fdr, has_arguments = seed % 2, seed % 3
    calls = xray_random.threads(rng, 400, has_arguments)
    log.write_bytes(
        xray_random.fdr_log(rng, calls, True) if is_fdr else xray_random.basic_log(rng, calls)
    )
    flag_sets = [["-f=yaml"], ["-f=yaml", "-y"]]
    if not is_fdr:
        flag_sets.append(["-f=yaml" if has_arguments else "-f=raw", "--sort=false"])
    for flags in flag_sets:
        want = run(sys.argv[1], "convert", *flags, log)
        assert_same(run("xray-convert", *flags, log), want, (seed, flags))
    run("xray-convert", "-f=trace_event", log, "-o", ours)
    run(sys.argv[1], "convert", "-f=trace_event", log, "-o", theirs)
    assert Trace(ours).events and traces_agree(Trace(ours), Trace(theirs), 0.0011), seed
