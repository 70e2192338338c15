# A layer includes only the layers below it, and only the bridge is C++.
# RUN: %python %s %root
import re
import sys
from pathlib import Path

LAYERS = ["llvm", "support", "object model", "amdgpu", "xray sprof gmon rocm export"]
LAYERS += ["profile rocplugin", "rochost api"]
rank = {folder: level for level, row in enumerate(LAYERS) for folder in row.split()}
root = Path(sys.argv[1])
paths = [*root.glob("lib/*/*.[ch]*"), *root.glob("include/profkit/*/*.h")]
assert len(paths) > 50
for path in paths:
    folder = path.parent.name
    assert path.suffix != ".cpp" or folder == "llvm", path
    for used in re.findall(r'#include "profkit/(\w+)/', path.read_text()):
        assert used == folder or rank[used] < rank[folder], f"{path} includes {used}"
