# Results do not depend on where windows, buckets and the scanners' short paths end.
# REQUIRES: ref-profdata
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ref-profdata
import random
import sys
from pathlib import Path

from synthetic.sprof import Program
from tools import assert_same, run

reference = [sys.argv[1], "merge", "--sample"]
rng = random.Random(1)


def number(most_digits):
    return rng.randrange(10 ** rng.randint(1, most_digits))


def location():
    return f"{number(5) % 65536}" + rng.choice(["", f".{number(9)}"])


def function(name, has_context):
    key = f"[{name}:{location()} @ {name}]" if has_context else name
    yield f"{key}:{number(17)}:{number(17)}\n"
    for _ in range(5):
        yield f" {location()}: {number(17)}{rng.choice(['', f' g:{number(17)}'])}\n"
    if not has_context:
        yield f" {location()}: {name}:{number(17)}\n  {location()}: {number(17)}\n"


# Numbers of every length, in contexts and in inlined calls too.
for has_context in True, False:
    names = [rng.choice(["f", "function_with_a_long_name"]) + str(n) for n in range(400)]
    Path("lengths").write_text(
        "".join(line for name in names for line in function(name, has_context))
    )
    want = run(*reference, "--text", "lengths")
    assert_same(run("sprof-merge", "--text", "lengths"), want, has_context)

# Many windows and buckets, and one function that is larger than either.
wide = "".join(f" {line}: {number(9)} callee:{line}\n" for line in range(25000))
Path("large").write_text(Program(rng, 1500).profile() + "wide:500000:1\n" + wide)
run(*reference, "large", "-o", "large.afdo")
for flags in ["--text"], ["--text", "--convert-sample-profile-layout=flat"]:
    want = run(*reference, *flags, "large.afdo")
    for path in "large", "large.afdo":
        assert_same(run("sprof-merge", "-j", 3, *flags, path), want, (flags, path))

# What a size limit keeps is a prefix that fits, and one more function does not.
Path("small").write_text(Program(rng, 300).profile())
for form in "--text", "--extbinary", "--compress-all-sections":
    whole = run("sprof-merge", form, "small")
    assert run("sprof-merge", form, f"--output-size-limit={len(whole)}", "small") == whole
    for limit in len(whole) // 9, len(whole) // 2, len(whole) - 1:
        kept = run("sprof-merge", form, f"--output-size-limit={limit}", "small")
        count = run("sprof-show", "-", stdin=kept).count(b"Function: ")
        assert len(kept) <= limit and kept == run("sprof-merge", form, f"--top={count}", "small")
        assert len(run("sprof-merge", form, f"--top={count + 1}", "small")) > limit
