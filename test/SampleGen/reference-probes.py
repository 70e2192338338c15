# Probe-based profiles of seeded programs equal llvm-profgen's, with and without contexts.
# REQUIRES: clang, lld, qemu, ref-profgen, x86-64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profgen %record-branches %clang %lld
import sys

from profgen_reference import CONTEXTS, compare
from seeded_programs import Build

reference, recorder, clang, lld = sys.argv[1:]
PROBES = f"-fpseudo-probe-for-profiling --ld-path={lld}"
BUILDS = [
    Build(clang, f"-O1 {PROBES}", has_library=True),
    Build(clang, f"-O2 {PROBES}", has_exceptions=True),
    Build(clang, f"-O3 {PROBES} -ffunction-sections -funique-internal-linkage-names"),
    Build(clang, f"-O2 {PROBES}", is_aarch64=True),
]
compare(reference, recorder, BUILDS, [], ["", "--use-dwarf-correlation"], first_seed=200)
FLAG_SETS = ["--skip-symbolization", CONTEXTS, f"{CONTEXTS} --infer-missing-frames=0"]
compare(reference, recorder, BUILDS, ["-g"], FLAG_SETS, first_seed=300)
