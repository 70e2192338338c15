"""Asks Perfetto's trace processor what it finds in a trace."""

import json
from pathlib import Path

from tools import run

# Several kinds of loss have the severity "info".
LOSSES = """select name, value from stats where value > 0 and (severity != 'info'
    or name glob '*error*' or name glob '*skipped*' or name glob 'flow_*')"""


def query(engine, trace, *queries):
    """The rows of each query, sorted. The trace must load without loss."""
    output = run("node", Path(__file__).with_suffix(".js"), engine, trace, LOSSES, *queries)
    losses, *results = [json.loads(line) for line in output.splitlines()]
    assert not losses, (trace, losses)
    assert len(results) == len(queries), output
    return [sorted(map(tuple, rows)) for rows in results]
