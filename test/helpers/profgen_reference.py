"""Compares sprof-gen with llvm-profgen on seeded programs."""

import re

from seeded_programs import Program
from tools import assert_same, run

# Every context as it was sampled. The choices of llvm-profgen's pre-inliner follow hash order.
CONTEXTS = "--csspgo-preinliner=0 --gen-cs-nested-profile=0 --csprof-merge-cold-context=0"


def comparable(profile, flags):
    """When llvm-profgen nests contexts, it takes attributes from a copy chosen by hash order."""
    text = profile.decode()
    return text if CONTEXTS in flags else re.sub(r" +!Attributes: \d+\n", "", text)


def compare(reference, recorder, builds, record_flags, flag_sets, first_seed=0):
    """Both of our readers must give what the reference makes of the text."""
    for seed, build in enumerate(builds, first_seed):
        program = Program(seed, build)
        program.record(recorder, *record_flags)
        script, data = f"--perfscript={program.text}", f"--perfdata={program.data}"
        for binary in program.binaries:
            for flags in flag_sets:
                common = [f"--binary={binary}", "--format=text", *flags.split(), "-o", "-"]
                theirs = comparable(run(reference, script, *common), flags)
                assert theirs.count("\n") > 20, (binary, flags, theirs)
                for recording in script, data:
                    ours = comparable(run("sprof-gen", recording, *common), flags)
                    assert_same(ours, theirs, " ".join([recording, *common]))
