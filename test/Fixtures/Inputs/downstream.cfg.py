# The lit configuration of a project that knows nothing of profkit.
import sys

import lit.formats

config = globals()["config"]
config.name = "downstream"
config.suffixes = [".txt"]
config.test_format = lit.formats.ShTest()
config.substitutions.append(("%python", sys.executable))
