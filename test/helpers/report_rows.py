"""The rows of prof-report's views."""

import json
from collections import Counter

from tools import run


def rows(*arguments):
    return json.loads(run("prof-report", "--format=json", "--top=0", *arguments))


def add_up(table, column, *keys):
    """The sums of a column by the keys, without those that are 0."""
    sums = Counter()
    for row in table:
        key = tuple(row[key] for key in keys)
        sums[key if len(keys) > 1 else key[0]] += row[column] or 0
    return +sums


def totals_in_tree(tree):
    """Of each name, from the rows of the tree view."""
    sums, path = Counter(), []
    for row in tree:
        del path[row["depth"] :]
        sums[row["name"]] += 0 if row["name"] in path else row["total"]
        path.append(row["name"])
    return +sums


def assert_same_sums(ours, expected, context):
    wrong = {
        key: (ours[key], expected[key]) for key in ours | expected if ours[key] != expected[key]
    }
    assert expected and not wrong, (context, list(wrong.items())[:10])
