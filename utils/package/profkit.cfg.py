"""For lit_config.load_config: puts profkit's tools and drop-in names first on PATH."""

import os
from pathlib import Path

config = globals()["config"]
prefix = Path(__file__).resolve().parents[3]

folders = [str(prefix / "libexec" / "profkit"), str(prefix / "bin")]
config.environment["PATH"] = os.pathsep.join([*folders, config.environment.get("PATH", os.defpath)])
config.available_features.add("profkit")
