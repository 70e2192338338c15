"""Reports in a form that is free of what llvm-xray takes from hash order."""

import re


def graph(text: bytes) -> list[bytes]:
    return sorted(text.splitlines())


def graph_diff(text: bytes) -> list[bytes]:
    """Without the vertex numbers; an edge's tooltip names both its ends."""
    return sorted(re.sub(rb"^F\d+( -> F\d+)?", b"", line) for line in text.splitlines())


def stack_figures(text: bytes) -> list[bytes]:
    """Of equal stacks in different threads, the order of the threads decides which are shown."""
    return re.findall(rb"^(?:Unique Stacks|Sum|Count): \d+$", text, re.MULTILINE)
