# Line-based profiles of seeded programs equal llvm-profgen's.
# REQUIRES: clang, gcc, lld, qemu, ref-profgen, x86-64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profgen %record-branches %clang %gcc %lld
import sys

from profgen_reference import compare
from seeded_programs import Build

reference, recorder, clang, gcc, lld = sys.argv[1:]
PROFILING = "-fdebug-info-for-profiling -funique-internal-linkage-names"
BUILDS = [
    Build(clang, f"-O1 {PROFILING} -no-pie"),
    Build(clang, f"-O2 {PROFILING} --ld-path={lld}", has_library=True),
    Build(clang, f"-O3 {PROFILING}", has_exceptions=True),
    Build(clang, f"-O2 {PROFILING} -mllvm -enable-fs-discriminator"),
    Build(clang, f"-Os {PROFILING} -flto --ld-path={lld}"),
    Build(clang, f"-O2 {PROFILING} --ld-path={lld}", is_aarch64=True),
    Build(gcc, "-O1 -gdwarf-4", has_library=True, drops_discriminators=True),
    Build(gcc, "-O2", has_exceptions=True, drops_discriminators=True),
    Build(gcc, "-O3 -fcf-protection", drops_discriminators=True),
]
FLAG_SETS = ["", "--skip-symbolization", "--update-total-samples --fill-zero-for-all-funcs"]
compare(reference, recorder, BUILDS, [], FLAG_SETS)
