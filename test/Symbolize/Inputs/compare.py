"""Usage: compare.py DRIVER REFERENCE PROGRAM [REFERENCE'S PROGRAM]

Checks that the symbolizer gives llvm-symbolizer's frames all over the program's functions, and
prints the kinds of fact that were among them.
"""

import json
import random
import subprocess
import sys

MOST_ADDRESSES = 20_000

driver, reference, program = sys.argv[1:4]
twin = sys.argv[-1]


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


names, addresses = {}, set()
for fields in map(str.split, run("llvm-nm", "--print-size", "--defined-only", twin).splitlines()):
    if len(fields) == 4 and fields[2] in "tTwW":
        start, size = int(fields[0], 16), int(fields[1], 16)
        names[fields[3]] = start
        addresses.update(range(start, start + size))
addresses = random.Random(1).sample(sorted(addresses), min(len(addresses), MOST_ADDRESSES))
request = "".join(f"{address:#x}\n" for address in addresses)


def our_frames(line):
    symbol, *fields = line.split("\t")
    frames = [fields[at : at + 7] for at in range(0, len(fields), 7)]
    return symbol, frames or [["", "", "0", "0", "0", "", "0"]]


def reference_frames(line):
    keys = "FunctionName FileName Line Column Discriminator StartFileName StartLine".split()
    frames = [[str(frame[key]) for key in keys] for frame in json.loads(line)["Symbol"]]
    return frames[-1][0], frames


ours = run(driver, program, "4", text=request)
assert ours == run(driver, program, "1", text=request)
flags = "--no-demangle", "--no-debuginfod", "--output-style=JSON", f"--obj={twin}"
theirs = run(reference, *flags, text=request)

seen = set()
for address, our_line, line in zip(addresses, ours.splitlines(), theirs.splitlines(), strict=True):
    symbol, frames = our_frames(our_line)
    their_symbol, wanted = reference_frames(line)
    # The reference names the outermost frame by a symbol, which may be an alias of ours. Without
    # a line it takes the file from the symbol table too.
    assert names[symbol] == names[their_symbol], (hex(address), symbol, their_symbol)
    wanted[-1][0] = frames[-1][0]
    if wanted[-1][2] == "0" and not frames[-1][1]:
        wanted[-1][1] = ""
    # It misses a function's file where that is a constant of the abbreviation, as in gcc's DWARF 5.
    for frame, wanted_frame in zip(frames, wanted):
        wanted_frame[5] = wanted_frame[5] or frame[5]
    assert frames == wanted, (hex(address), frames, wanted)
    facts = {
        "inlining": len(frames) > 2,
        "lines": frames[0][2] != "0",
        "columns": frames[0][3] != "0",
        "discriminators": frames[0][4] != "0",
        "start-lines": frames[0][6] != "0",
    }
    seen.update(fact for fact, is_seen in facts.items() if is_seen)
print("equal, with", *sorted(seen))
