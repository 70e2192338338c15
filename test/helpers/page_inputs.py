"""Profiles with known stacks for the tests of pages. They go in the current directory."""

import sys
from pathlib import Path

from pprof_files import encode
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

SOURCE = """static double square(double x) { return x * x; }
double step(double x) {
\tx = square(x); // </script><b>secret</b>
\treturn sqrt(x);
}

int main(void) {
\treturn step(2);
}
"""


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


def write_folded(path, stacks):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(f"{stack} {cost}\n" for stack, cost in stacks.items()))
    return path


def write_log(path, durations, end):
    """Function 1 lasts until `end`, and calls function 2 once for each duration."""
    starts = [(1000 * i, duration) for i, duration in enumerate(durations, 1)]
    calls = "".join(f"enter 2 {start} 5\nexit 2 {start + d} 5\n" for start, d in starts)
    text = f"basic 3\nenter 1 0 5\n{calls}exit 1 {end} 5\n"
    Path(path).write_bytes(run(sys.executable, "-m", "xray_logs", stdin=text.encode()))
    return path


def write_detailed(path, folder):
    """Two events, threads and modules. In app.c, main calls step, which has square inlined."""
    Path("app.c").write_text(SOURCE)
    text = f"""
        sample_type {{ type "cycles" unit "count" }} sample_type {{ type "faults" unit "count" }}
        default_sample_type "cycles"
        mapping {{ id 1 filename "{folder}/bin/app" has_functions 1 }}
        mapping {{ id 2 filename "{folder}/lib/libm.so" has_functions 1 }}
        function {{ id 1 name "main" filename "{folder}/app.c" start_line 7 }}
        function {{ id 2 name "step" filename "{folder}/app.c" start_line 2 }}
        function {{ id 3 name "square" filename "{folder}/app.c" start_line 1 }}
        function {{ id 4 name "sqrt" }}
        location {{ id 1 mapping_id 1 line {{ function_id 1 line 8 }} }}
        location {{ id 2 mapping_id 1 line {{ function_id 3 line 1 }}
                   line {{ function_id 2 line 3 }} }}
        location {{ id 3 mapping_id 1 line {{ function_id 2 line 4 }} }}
        location {{ id 4 mapping_id 2 line {{ function_id 4 }} }}
        sample {{ location_id [ 2 1 ] value [ 500 1 ] label {{ key "thread" num 11 }} }}
        sample {{ location_id [ 3 1 ] value [ 100 9 ] label {{ key "thread" num 11 }} }}
        sample {{ location_id [ 4 3 1 ] value [ 400 0 ] label {{ key "thread" num 12 }} }}
    """
    Path(path).write_bytes(encode(text))
    return path
