"""What a benchmark job is, and where it finds its programs and keeps its inputs."""

import filecmp
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


def same_bytes(ours: Path, theirs: Path) -> bool:
    return filecmp.cmp(ours, theirs, shallow=False)


@dataclass
class Job:
    name: str
    ours: Command
    peer: Command
    inputs: list[Path]
    target_ratio: float | None
    target_megabytes: int | None
    # Given the standard output of both; None if they do different work.
    agree: Callable[[Path, Path], bool] | None = same_bytes
    # For a job whose target is a rate rather than a ratio to its peer.
    records: int = 0
    target_records_per_second: float = 0
    # Removes the files that a run of ours leaves; not timed.
    clean_up: Callable[[], None] = lambda: None
    # For a job so short that it is timed many times in a row.
    repeats: int = 0
    # The part of the input that the peer is given, where the whole would take too long.
    peer_share: float = 1


class MissingProgram(Exception):
    pass


@dataclass
class Workshop:
    tools: Path
    data: Path
    search_path: str
    # How many times their usual size the inputs have.
    scale: int = 1

    def find(self, *names: str) -> str:
        for name in names:
            if found := shutil.which(name, path=self.search_path):
                return found
        raise MissingProgram(names[-1])

    def llvm(self, name: str) -> str:
        return self.find(f"{name}-22", name)

    def cached(self, name: str, make: Callable[[Path], None]) -> Path:
        """A folder of inputs, which `make` fills the first time."""
        name += f"-x{self.scale}" if self.scale > 1 else ""
        folder = self.data / name
        if not folder.exists():
            draft = self.data / f"{name}.draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            make(draft)
            draft.rename(folder)
        return folder
