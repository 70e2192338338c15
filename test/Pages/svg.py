# The flame graph is well-formed and whole without its script, and has the profile's totals.
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import sys
from xml.etree import ElementTree

from page_inputs import NEW, ODD, ODD_TEXTS, OLD, expect, write_folded, write_profile
from tools import run


def draw(*arguments, tool="prof-convert"):
    """The lines of the heading, and each box's attributes by its title."""
    root = ElementTree.fromstring(run(tool, "--format=svg", *arguments))
    tags = {element.tag.split("}")[1] for element in root.iter()}
    expect(tags, {"svg", "g", "title", "rect", "text", "script"})
    boxes = {box[0].text: box[1].attrib for box in root.findall("{*}g/{*}g")}
    return [line.text for line in root.findall("{*}text")], boxes


def place(box):
    """Row, left and width, the last two in hundredths of the graph."""
    return int(box["y"]) // 18, round(float(box["x"]) / 11.8), round(float(box["width"]) / 11.8)


def trend(box):
    red, _, blue = bytes.fromhex(box["fill"][1:])
    return "grew" if red > blue else "shrank" if red < blue else "same"


old, new = write_profile("old.prof", OLD), write_profile("new.prof", NEW)
heading, boxes = draw(old)
expect(heading[1:], ["Samples in old.prof: 1000"])
expect(
    {title: place(box) for title, box in boxes.items()},
    {
        "all (1000 samples, 100.00%)": (0, 0, 100),
        "main (1000 samples, 100.00%)": (1, 0, 100),
        "parse (600 samples, 60.00%)": (2, 0, 60),
        "alloc (400 samples, 40.00%)": (3, 0, 40),
        "draw (300 samples, 30.00%)": (2, 60, 30),
        "alloc (50 samples, 5.00%)": (3, 60, 5),
    },
)

expect(
    {
        title: (*place(box), trend(box))
        for title, box in draw(old, new, tool="prof-diff")[1].items()
    },
    {
        "all (1000 to 1000 samples, +0.00%)": (0, 0, 100, "same"),
        "main (1000 to 1000 samples, +0.00%)": (1, 0, 100, "same"),
        "parse (600 to 200 samples, -66.67%)": (2, 0, 43, "shrank"),
        "alloc (gone, 400 to 0 samples, -100.00%)": (3, 0, 29, "shrank"),
        "draw (300 to 550 samples, +83.33%)": (2, 43, 39, "grew"),
        "alloc (50 to 50 samples, +0.00%)": (3, 43, 4, "same"),
        "save (new, 0 to 150 samples)": (2, 82, 11, "grew"),
    },
)

heading, boxes = draw(
    "--normalize", write_profile("half.prof", {"main": 500}), new, tool="prof-diff"
)
assert heading[1].startswith("Samples in half.prof: 500 → Samples in new.prof: 1000."), heading
expect(
    list(boxes)[:2],
    ["all (500 to 1000 samples, +100.00%)", "main (scaled, 1000 to 1000 samples, +0.00%)"],
)
_, boxes = draw("--metric=self", "half.prof", new, tool="prof-diff")
expect(list(boxes)[0], "all (500 to 1000 samples, +100.00%)")

# Labels that do not fit keep the function's own name, and what tells it from its siblings.
kernels = {f"void at::native::{'k' * 90}<4, at::{name}>(int)": 1 for name in ("Add", "Mul", "Sqrt")}
labels = run("prof-convert", "-f", "svg", write_folded("long.folded", kernels)).decode()
for name in "Add", "Mul", "Sqrt":
    assert f">kkkkkkkkkk…{name}&gt;(int)</text>" in labels, name

_, boxes = draw(write_profile("<b>&.prof", {**ODD, "not-xml\uffff": 10}))
expect({title.rsplit(" (")[0] for title in boxes}, {"all", r"not-xml\xef\xbf\xbf", *ODD_TEXTS})

expect(list(draw("--focus=absent", old)[1]), ["all (0 samples, 100.00%)"])
expect(draw("--hide=<b>|draw", old)[0][2:], ["Read with --hide=<b>|draw."])
expect(draw("--hide=draw", old, new, tool="prof-diff")[0][2:], ["Read with --hide=draw."])
expect([len(line) for line in draw("--hide=" + "draw| " * 40 + "x", old)[0][2:]], [178, 80])

_, boxes = draw(write_profile("narrow.prof", {"big": 2**60 + 1, "a": 1, "b": 2}))
expect(
    list(boxes)[1:],
    [f"big ({2**60 + 1} samples, 100.00%)", "[2 too narrow to draw] (3 samples, 0.00%)"],
)

heading, _ = draw(write_profile("deep.prof", {"f;" * 600 + "leaf": 5}))
assert heading[2].startswith("Levels not drawn, below the first 500: 101."), heading

gmon = b"function main 0x1000 0x100\nhistogram 0x1000 0x1100 64 4=7\narc 0x1010 0x1004 1\n"
run(sys.executable, "-m", "gmon_files", "program", stdin=gmon)
heading, boxes = draw("--exe=program.elf", "program.gmon")
assert "estimated" in heading[2] and "main (70000000 ns, 100.00%)" in boxes, (heading, boxes)
