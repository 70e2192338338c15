# Context-sensitive profiles of seeded programs equal llvm-profgen's.
# REQUIRES: clang, gcc, lld, qemu, ref-profgen, x86-64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profgen %record-branches %clang %gcc %lld
import sys

from profgen_reference import CONTEXTS, compare
from seeded_programs import Build

reference, recorder, clang, gcc, lld = sys.argv[1:]
BUILDS = [
    Build(clang, "-O1 -fdebug-info-for-profiling", has_library=True),
    Build(clang, "-O2 -fdebug-info-for-profiling", has_exceptions=True),
    Build(clang, f"-O2 -fdebug-info-for-profiling --ld-path={lld}", is_aarch64=True),
    Build(gcc, "-O2", drops_discriminators=True),
]
FLAG_SETS = [
    "--skip-symbolization",
    CONTEXTS,
    f"{CONTEXTS} --compress-recursion=1 --csprof-max-context-depth=3",
    "--csspgo-preinliner=0",
]
compare(reference, recorder, BUILDS, ["-g"], FLAG_SETS, first_seed=100)
