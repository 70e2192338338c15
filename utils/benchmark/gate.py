"""Holds the instructions of profkit's own main jobs to those of an earlier build."""

import subprocess
from pathlib import Path

from .job import Job, Workshop

MAIN_JOBS = {
    "xray basic to trace_event",
    "xray account",
    "sprof merge nested text",
    "gprof 50k functions",
    "rocm stats kernel",
    "perf flat, no inlining",
    "pprof top",
}


def check(workshop: Workshop, job: Job, baselines: Path, updates: bool) -> bool:
    """One thread makes the counts repeat exactly."""
    baselines.mkdir(parents=True, exist_ok=True)
    baseline = baselines / f"{job.name.replace(',', '').replace(' ', '-')}.pprof"
    gate = [workshop.tools / "prof-check", "--run", f"--baseline={baseline}"]
    flags = ["--update"] if updates else []
    print(f"## {job.name}", flush=True)
    command = [*gate, *flags, "--", job.ours[0], "-j1", *job.ours[1:]]
    done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, check=False)
    return done.returncode == 0
