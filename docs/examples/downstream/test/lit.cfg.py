import os
import sys

import lit.formats

config, lit_config = globals()["config"], globals()["lit_config"]
params = lit_config.params

config.name = "search"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test", ".txt"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(params["build"], "test")
config.substitutions += [("%python", sys.executable), ("%build", params["build"])]
config.environment["PATH"] = os.pathsep.join(
    [os.path.dirname(params["filecheck"]), config.environment["PATH"]]
)

lit_config.load_config(config, params["profkit"])
