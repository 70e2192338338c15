"""The benchmark's results as rows of Markdown."""

from .job import Job
from .measure import Cost, Result

COMPARISON = [
    *"Job|Input|Faster by|Target|Seconds|Peer's seconds|CPU seconds|Peer's CPU seconds".split("|"),
    *"Peak MB|Peer's peak MB|Target MB|Seconds to read|Result".split("|"),
]
GROWTH = "Job|Tenfold input|Tenfold seconds|Time grows by|Usual peak MB|Tenfold peak MB".split("|")
VERDICTS = {True: "agrees", False: "DIFFERS", None: "not compared"}


def row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def heading(columns: list[str]) -> str:
    return row(columns) + "\n" + "|---" * len(columns) + "|"


def input_size(job: Job) -> str:
    size = sum(path.stat().st_size for path in job.inputs)
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def comparison_row(result: Result) -> str:
    job, ours, peer = result.job, result.ours, result.peer
    rate, target_rate = job.records / ours.wall, job.target_records_per_second
    is_fast = result.ratio >= (job.target_ratio or 0) and rate >= target_rate
    speeds = [f"{result.ratio:.1f}x", f"{job.target_ratio:.3g}x"] if job.target_ratio else ["", ""]
    if job.records:
        speeds = [
            f"{rate / 1e6:.1f}M records/s",
            f"{target_rate / 1e6:g}M/s" if target_rate else "",
        ]
    meets_targets = is_fast and ours.megabytes <= (job.target_megabytes or ours.megabytes)
    cells = [
        job.name,
        input_size(job),
        *speeds,
        *(f"{seconds:.3g}" for seconds in (ours.wall, peer.wall, ours.cpu, peer.cpu)),
        f"{ours.megabytes:.0f}",
        f"{peer.megabytes:.0f}",
        str(job.target_megabytes or ""),
        f"{result.floor:.3f}",
        VERDICTS[result.agrees] + ("" if meets_targets else ", BELOW TARGET"),
    ]
    return row(cells)


def growth_row(large_job: Job, usual: Cost, large: Cost) -> str:
    cells = [
        large_job.name,
        input_size(large_job),
        f"{large.wall:.3g}",
        f"{large.wall / usual.wall:.1f}x",
        f"{usual.megabytes:.0f}",
        f"{large.megabytes:.0f}",
    ]
    return row(cells)
