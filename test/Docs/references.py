# What the manual names exists: the targets of its links, and the flags of the tools on each page.
# RUN: %python %s %root %drop-ins/../..
import re
import sys
from pathlib import Path

from tools import run

# The tools that a page is about, and the flags that it names of other programs.
PAGES = {
    "any-profile.md": ("prof-*", ""),
    "budgets.md": ("prof-check", ""),
    "gprof.md": ("gprof-report", ""),
    "inputs.md": ("prof-*", "--separate-threads --separate-recs"),
    "instrumentation-profiles.md": (
        "iprof-*",
        "--sample --debug-info --binary-file --supplement-instr-with-sample --floor",
    ),
    "perf.md": ("prof-*", "--threads --buildid-mmap --itrace --jit"),
    "recording.md": ("prof-*", "--cap-add"),
    "rocm.md": ("roc-csv", "--clock --input-format"),
    "rocprofiler-plugin.md": ("roc-csv", "--basenames --hip-api --hip-trace --kernel-trace"),
    "sample-pgo.md": ("sprof-gen", ""),
    "sample-profiles.md": ("sprof-*", "--sshloginfile --workdir --transferfile --return"),
    "xray.md": ("xray-*", ""),
}
FLAG = re.compile(r"(?<![\w-])--\w[\w-]*")

root, build = map(Path, sys.argv[1:])


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


for page in [*root.glob("*.md"), *root.glob("docs/**/*.md")]:
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page, path, anchor)

for name, (pattern, foreign) in PAGES.items():
    helps = "".join(run(tool, "--help").decode() for tool in (build / "bin").glob(pattern))
    unknown = set(FLAG.findall(prose(root / "docs" / name))) - set(FLAG.findall(helps))
    assert unknown == set(foreign.split()), (name, unknown)
