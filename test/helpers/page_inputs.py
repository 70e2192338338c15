"""Profiles with known stacks for the tests of pages. They go in the current directory."""

from pathlib import Path

from tools import run

OLD = {"main": 100, "main;parse": 200, "main;parse;alloc": 400, "main;draw": 250}
OLD["main;draw;alloc"] = 50
NEW = {"main": 100, "main;parse": 200, "main;draw": 500, "main;draw;alloc": 50, "main;save": 150}

# Each name with the text that a page shows for it.
ODD_NAMES = {
    b"</script><script>document.title='ran'</script>": None,
    b"<!--<script>": None,
    b"<img/src=x/onerror=document.title='ran'>": None,
    b"a&amp]]>\"'\\{{data}}": None,
    "gr\u00f6\u00dfe\u2028\U0001f525".encode(): None,
    b"bell\x07\x1b": r"bell\x07\x1b",
    b"latin\xe9\xff": r"latin\xe9\xff",
}
ODD_TEXTS = [text or name.decode() for name, text in ODD_NAMES.items()]
ODD = {name.decode(errors="surrogateescape"): 10 for name in ODD_NAMES}


def expect(actual, expected):
    assert actual == expected, f"expected {expected!r}, got {actual!r}"


def write_profile(path, stacks):
    """A sample profile whose inline trees are the stacks, given as {"outer;inner": self}."""
    selves = {tuple(stack.split(";")): cost for stack, cost in stacks.items()}
    totals = {}
    for stack, cost in selves.items():
        for depth in range(1, len(stack) + 1):
            totals[stack[:depth]] = totals.get(stack[:depth], 0) + cost
    lines = []
    for stack, total in sorted(totals.items()):
        indent = " " * (len(stack) - 1)
        lines.append(f"{indent}2: {stack[-1]}:{total}" if indent else f"{stack[0]}:{total}:0")
        lines.append(f"{indent} 1: {selves.get(stack, 0)}")
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8", errors="surrogateescape")
    return path


def report(*arguments, tool="prof-report"):
    run(tool, "--format=html", *arguments, "-o", "report.html")
    return "report.html"
