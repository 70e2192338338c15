# On seeded random profiles, formats, transforms, dumps and overlaps are llvm-profdata's.
# REQUIRES: ref-profdata
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profdata
import random
import sys
from pathlib import Path

from extbinary import without_metadata_order
from synthetic.sprof import Program
from tools import assert_same, run


def compare(tool, *arguments, form=bytes):
    theirs = form(run(sys.argv[1], tool, "--sample", *arguments))
    assert_same(form(run(f"sprof-{tool}", *arguments)), theirs, (seed, tool, arguments))


def compare_files(*arguments, form=without_metadata_order):
    run(sys.argv[1], "merge", "--sample", *arguments, "-o", "theirs")
    run("sprof-merge", *arguments, "-o", "ours")
    assert form(Path("ours").read_bytes()) == form(Path("theirs").read_bytes()), (seed, arguments)
    compare("show", "ours", "--detailed-summary")


def any_order(text):
    return b"\n".join(sorted(text.splitlines()))


for seed in range(12):
    rng = random.Random(seed)
    has_contexts, has_probes = seed % 2 == 1, seed % 4 > 1
    program = Program(rng, rng.choice([10, 90]), has_contexts, has_probes)
    for name in "a", "b":
        Path(name).write_text(program.profile(0.8, 0.8))
    Path("symbols").write_text("\n".join(rng.sample(program.names, 3)))
    Path("rules").write_text("".join(f"{n} merged\n" for n in rng.sample(program.names, 3)))

    compare_files("a", "b", "--gen-partial-profile", "--prof-sym-list=symbols")
    compare("show", "ours", "--show-sec-info-only")
    compare("show", "ours", "--show-prof-sym-list")
    compare_files("a", "--use-md5", "--profile-isfs", "--fs-discriminator-pass=Base")
    compare_files("a", "--profile-summary-contextless=false", "--extbinary-write-vtable-type-prof")
    compare("merge", "--text", "a", "b", "--convert-sample-profile-layout=flat")
    compare("merge", "--text", "a", "--function=cache|column", "--no-function=1E", "--split-layout")
    compare("show", "a", "--detailed-summary", "--hot-func-list", form=any_order)
    compare("overlap", "a", "b", "--similarity-cutoff=500000", "--function=cache", form=any_order)
    compare("overlap", "ours", "b", "--value-cutoff=50000", form=any_order)
    if has_contexts:
        for flags in [], ["--generate-merged-base-profiles"]:
            compare("merge", "--text", "a", "b", "--convert-sample-profile-layout=nest", *flags)
        for flags in ["merge"], ["trim"], ["merge", "trim"]:
            flags = [f"--sample-{flag}-cold-context" for flag in flags]
            flags.append(f"--sample-frame-depth-for-cold-context={rng.randint(1, 3)}")
            compare("merge", "--text", "a", "b", *flags, "--profile-summary-cutoff-cold=200000")
    else:
        compare_files("a", "b", "--split-layout")
        compare("show", "ours", "--show-sec-info-only")
        compare("show", "ours", "--function=" + Path("a").read_text().partition(":")[0])
    if not has_contexts and not has_probes:
        compare_files("a", "b", "--binary", form=bytes)
        compare("merge", "--text", "a", "-r", "rules")
        compare("show", "a", "--json")
        run("sprof-merge", "--gcc", "a", "-o", "gcc")
        compare("merge", "--text", "gcc")
