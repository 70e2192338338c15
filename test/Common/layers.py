# The includes follow the table of layers in docs/architecture.md, only the bridge is C++, and every
# function that a header declares is used outside its own file.
# RUN: %python %s %root
import re
import sys
from collections import defaultdict
from pathlib import Path

root = Path(sys.argv[1])
table = (root / "docs" / "architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
rank = {name: level for level, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
assert set(rank) == {path.name for path in root.glob("lib/*") if path.is_dir()}, rank

sources = {
    path: path.read_text()
    for pattern in ("lib/*/**/*.[ch]*", "include/profkit/*/**/*.h", "tools/*/*.[ch]")
    for path in root.glob(pattern)
    if path.suffix in (".c", ".cpp", ".h")
}
assert len(sources) > 200
for path, text in sources.items():
    parts = path.relative_to(root).parts
    top, folder = parts[0], parts[2 if parts[0] == "include" else 1]
    assert path.suffix != ".cpp" or folder == "llvm", path
    for included in re.findall(r'#include "(.*)"', text):
        if used := re.fullmatch(r"profkit/(\w+)/[\w/]+\.h", included):
            is_allowed = top == "tools" or used[1] == folder or rank[used[1]] < rank[folder]
        elif included == "profkit/profkit.h":
            is_allowed = folder == "api"
        elif included.startswith(("llvm/", "llvm-c/")):
            is_allowed = path.parent.name in ("llvm", "amdgpu")
        else:
            is_allowed = (
                top != "include"
                and root / top / folder in (path.parent / included).resolve().parents
            )
        assert is_allowed, f"{path} includes {included}"

mentions = defaultdict(list)
for path, text in sources.items():
    for name in re.findall(r"\bpk_\w+", re.sub(r"//.*", "", text)):
        mentions[name].append(path)
    for name in re.findall(r"PK_AUTO\((pk_\w+)\)", text):
        mentions[name + "_cleanup"].append(path)
unused = []
for path, text in sources.items():
    for start, name in re.findall(r"^(\w[^(\n]*?)\b(pk_\w+)\(", text, re.MULTILINE):
        files = [file for file in mentions[name] if file.suffix != ".h"]
        in_headers = len(mentions[name]) - len(files)
        is_defined_elsewhere = not start.startswith(("static", "typedef"))
        if path.suffix == ".h" and len(set(files)) + in_headers < 2 + is_defined_elsewhere:
            unused.append(name)
assert not unused, unused
