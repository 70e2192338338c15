# Graphviz draws each function with its exact name and its costs, and an arrow for each arc.
# REQUIRES: dot
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %dot
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from known_profiles import assert_equal, every_family, letters, on_one_line
from tools import attempt

folder, dot = Path(sys.argv[1]), sys.argv[2]


def drawn(picture, kind):
    """The identifier and lines of text of each graph, node or edge."""
    for group in picture.iterfind(f".//{{*}}g[@class='{kind}']"):
        yield group.find("{*}title").text, [text.text for text in group.iterfind("{*}text")]


def amount(line):
    return int(re.search(r"(\d+) (ns|samples)", line)[1])


for profile in every_family(folder):
    result = attempt(dot, "-Tsvg", profile.convert("dot", folder))
    assert (result.returncode, result.stderr) == (0, b""), result
    picture = ElementTree.fromstring(result.stdout)
    [(_, heading)] = drawn(picture, "graph")
    assert_equal(amount(heading[1]), profile.total, heading)

    nodes = dict(drawn(picture, "node"))
    shown = [(name, (amount(own), amount(total))) for name, own, total, *_ in nodes.values()]
    expected = [(on_one_line(name), cost) for name, cost in profile.functions().items()]
    assert_equal(sorted(shown), sorted(expected), profile.family)

    # The arc of a sample profile's call target has only a count.
    costed = [
        edge for edge in drawn(picture, "edge") if not re.fullmatch(r"\d+ calls?", edge[1][0])
    ]
    edges = [(ends.split("->"), amount(lines[0])) for ends, lines in costed]
    shown = [([letters(nodes[end][0]) for end in ends], cost) for ends, cost in edges]
    arcs = profile.add_up(lambda path: zip(path, path[1:])).items()
    expected = [([letters(end) for end in ends], cost) for ends, cost in arcs]
    assert_equal(sorted(shown), sorted(expected), profile.family)
