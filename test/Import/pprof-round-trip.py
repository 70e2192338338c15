# A pprof export is the whole profile: every view of it equals that of its source, and exporting it
# again gives the same bytes. Folded stacks read back to the same costs.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs
import json
import sys
from pathlib import Path

from known_profiles import assert_equal, every_family
from tools import attempt, run

VIEWS = "top", "tree", "callers", "lines", "threads"


def view(name, arguments):
    """A view that the profile has no data for is refused."""
    result = attempt("prof-report", f"--view={name}", "-f", "json", *arguments)
    assert result.returncode in (0, 1), result
    return result.stdout


Path("marks.folded").write_bytes(
    b"a_[i];read;read_[k];b_[i] 3\na;\xff 0\n" + b"c_[i];" * 99 + b" 1\n"
)
Path("cycle.callgrind").write_text(
    "events: Ir Dr\nob=app\nfl=a.c\nfn=main\n3 5 1\ncfn=even\ncalls=2 7\n4 90 6\n"
    "fn=even\n7 40 6\nfi=a.h\n2 10\ncfi=b.c\ncfn=odd\ncalls=9 1\n2 70 4\n"
    "fl=b.c\nfn=odd\n1 40\ncfi=a.c\ncfn=even\ncalls=8 7\n2 30 4\n"
)
sources = [["cycle.callgrind"], ["cycle.callgrind", "--event=Dr"]]
sources += [profile.arguments for profile in every_family(Path())]
sources += [["marks.folded"], [f"{sys.argv[1]}/go-cpu.pprof"], [f"{sys.argv[1]}/go-heap.pprof"]]
sources += [[*source, "--hide=^main"] for source in sources[:6]]
for source in sources:
    run("prof-convert", *source, "-o", "saved.pprof")
    for name in VIEWS:
        assert_equal(view(name, ["saved.pprof"]), view(name, source), (name, source))
    if "--event=Dr" in source:
        assert_equal(
            view("top", ["saved.pprof", "--event=Ir"]), view("top", [*source, "--event=Ir"]), source
        )
    assert json.loads(view("top", source)), source
    assert (
        run("prof-convert", "-f=pprof", "saved.pprof") == Path("saved.pprof").read_bytes()
    ), source

    folded = run("prof-convert", "-f=folded", *source)
    again = run("prof-convert", "-f=folded", "-", stdin=folded)
    assert_equal(sorted(again.splitlines()), sorted(folded.splitlines()), source)
