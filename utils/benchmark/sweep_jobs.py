"""The commands of the sweep. The tools are asked for their views, formats and reports."""

import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .job import Command, Workshop
from .sweep_inputs import SIDE_FILES, Input

# `*` stands for each value that the option takes, and REPORT for each report of roc-csv. IN is the
# input, SIDE the flags for its side files, and PROGRAM its program.
ANY_PROFILE = """
    prof-report --view=* SIDE IN
    prof-report --format=html SIDE IN
    prof-report --top=20 --short-names --focus=1 --hide=2 SIDE IN
    prof-convert --format=* SIDE IN
    prof-diff SIDE IN IN
    prof-diff --format=svg SIDE IN IN
    prof-check --max-increase=900% SIDE --baseline IN IN
    api-client SIDE IN - -
"""
# These vary little with the shape, so only a family's first input gets them.
ONCE_FOR_A_FAMILY = """
    prof-report --format=* SIDE IN
    prof-diff --format=* SIDE IN IN
    api-client SIDE IN - - /dev/stdout EXPORT
"""
GPU = """
    roc-csv REPORT IN
    roc-csv stats --percentiles IN
    roc-csv counters --by=kernel IN
    roc-csv shapes --by=operator IN
"""
OWN_TOOLS = {
    "xray": """
        xray-convert --output-format=raw IN
        xray-convert --output-format=yaml IN
        xray-convert --output-format=trace_event IN
        xray-account IN
        xray-stack IN
        xray-stack --all-stacks --stack-format=flame IN
        xray-graph IN
        xray-graph-diff IN IN
        xray-fdr-dump IN
        xray-extract --symbolize PROGRAM
    """,
    "sprof": """
        sprof-merge IN IN
        sprof-merge --text IN IN
        sprof-merge --gcc IN
        sprof-merge --compress-all-sections IN
        sprof-merge --convert-sample-profile-layout=* IN
        sprof-show IN
        sprof-show --json IN
        sprof-show --summary IN
        sprof-overlap IN IN
    """,
    "iprof": """
        iprof-merge IN IN
        iprof-merge --text IN
        iprof-merge --sparse IN
        iprof-show --all-functions --counts --ic-targets IN
        iprof-show --detailed-summary --topn=20 IN
        iprof-overlap IN IN
    """,
    "profgen": """
        sprof-gen --binary PROGRAM --perfscript IN --output=-
        sprof-gen --binary PROGRAM --perfscript IN --output=- --ignore-stack-samples
        sprof-gen --binary PROGRAM --perfscript IN --output=- --skip-symbolization
    """,
    "gprof": """
        gprof-report --format=* PROGRAM IN
        gprof-report --function-ordering PROGRAM IN
    """,
    "rocm": GPU,
    "rocpd": GPU,
    "gpu-json": GPU,
}


@cache
def choices(tool: Path, option: str) -> list[str]:
    refusal = subprocess.run([tool, option], capture_output=True, text=True, check=False).stderr
    return re.split(", | or ", refusal.partition("'*' is not ")[2].strip())


@cache
def reports(tool: Path) -> list[str]:
    """Without `replay`, which needs a plugin, and has jobs of its own in the benchmark."""
    text = subprocess.check_output([tool, "--help"], text=True)
    return re.findall(r"(?m)^  (?!replay )(\w+) ", text.partition("Options:")[0])


def expand(workshop: Workshop, line: str) -> list[str]:
    tool, *words = line.split()
    for word in words:
        if word.endswith("=*"):
            return [line.replace("*", value) for value in choices(workshop.tools / tool, word)]
        if word == "REPORT":
            return [line.replace(word, report) for report in reports(workshop.tools / tool)]
        if word == "EXPORT":
            formats = choices(workshop.tools / "prof-convert", "--format=*")
            return [line.replace(word, value) for value in formats]
    return [line]


def jobs(workshop: Workshop, source: Input, is_first_input: bool) -> Iterator[str]:
    text = OWN_TOOLS.get(source.family, "")
    text += "prof-report SIDE IN" if source.is_recoded else ANY_PROFILE
    text += ONCE_FOR_A_FAMILY * is_first_input
    lines = filter(None, map(str.strip, text.splitlines()))
    yield from dict.fromkeys(job for line in lines for job in expand(workshop, line))


def has_growing_result(source: Input, job: str) -> bool:
    """Each step of a GPU trace has stacks of its own, and each dispatch a row of counters."""
    has_stacks = job.startswith("prof-") and not re.search("=(chrome|perfetto)", job)
    return OWN_TOOLS.get(source.family) == GPU and (has_stacks or job == "roc-csv counters IN")


def title(job: str) -> str:
    return re.sub(r" (IN|SIDE|PROGRAM|-|/dev/stdout)(?= |$)", "", job)


def command(workshop: Workshop, job: str, folder: Path) -> Command:
    tool, *words = job.split()
    side = [
        f"{flag}={folder / name}" for name, flag in SIDE_FILES.items() if (folder / name).exists()
    ]
    meanings = {"IN": [str(folder / "input")], "PROGRAM": [str(folder / "program")], "SIDE": side}
    tools = workshop.tools.parent / "test" if tool == "api-client" else workshop.tools
    return [tools / tool, *(part for word in words for part in meanings.get(word, [word]))]
