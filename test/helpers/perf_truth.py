"""Usage: perf_truth.py SYMBOLIZER PROGRAM RECORDING...

Holds our reading of each recording against perf's, and against llvm-symbolizer's inlined frames.
"""

import json
import os
import re
import sys
from collections import Counter

from tools import run


def rows(*arguments):
    return json.loads(run("prof-report", "-f=json", *arguments))


def plain(name):
    """Without the file that tells namesakes apart, or the suffix of a clone. The two symbols of a
    constructor or destructor are one function."""
    return re.sub(r"([CD])[12](?=[EI])", r"\1", re.sub(r" \(.*|(\.[a-z]+\.\d+)+$", "", name))


def is_function(name):
    """llvm-symbolizer gives a stub of the PLT the name of the symbol before it."""
    return name and not re.fullmatch("_init|_fini|.*@plt", name)


def check_self_weights(recording):
    """Gives the total."""
    flags = "--stdio --no-children --no-demangle --no-inline -q -g none -t ; -F period,dso,sym"
    theirs, ours = Counter(), Counter()
    for line in run("perf", "report", "-i", recording, *flags.split()).decode().splitlines():
        if line.strip():
            weight, module, symbol = map(str.strip, line.split(";"))
            theirs[module, symbol[4:]] += int(weight)
    for row in rows("--no-inline", "--no-demangle", recording):
        ours[row["module"] or "[unknown]", row["name"].partition(" (")[0]] += row["self"]
    assert sum(ours.values()) == sum(theirs.values()), (recording, ours, theirs)
    # perf 6.1 gives the stubs of a PLT no name or a wrong one, and unnamed code a row per address.
    # It has no name either for the code that a symbol of the vdso jumps to.
    unsure = Counter()
    for (module, name), weight in ours.items():
        if name.endswith("@plt") or name.startswith("[") or module == "[vdso]":
            unsure[module] += weight
        else:
            assert theirs.pop((module, name), 0) == weight, (recording, name, weight, theirs)
    for (module, name), weight in theirs.items():
        is_unsure = module == "[vdso]" or re.fullmatch("0x.*|0+|.*@plt|_init|_fini", name)
        assert is_unsure, (recording, module, name)
        unsure[module] -= weight
    assert not any(unsure.values()), (recording, unsure)
    return sum(ours.values())


def perf_stacks(recording):
    """Each sample's weight, and its frames from the innermost, as file offset and module."""
    text = run("perf", "script", "-i", recording, "--no-inline", "-F", "period,ip,dso").decode()
    for sample in text.strip().split("\n\n"):
        frames = re.findall(r"\t *(\w+) \((.*)\)", sample)
        yield int(sample.split()[0]), [(int(offset, 16), module) for offset, module in frames]


def check_inlined_frames(symbolizer, program, recording, is_unwound):
    """Compares each stack's frames in the program. Gives how many addresses are inlined."""
    code = re.search(r"LOAD +(\w+) (\w+) .* R E", run("llvm-readelf", "-l", program).decode())
    shift = int(code[2], 16) - int(code[1], 16)
    stacks = Counter()
    for weight, frames in perf_stacks(recording):
        # Only in an unwound stack has perf moved a return address back into its call.
        places = [
            (at - (n > 0 and not is_unwound), module) for n, (at, module) in enumerate(frames)
        ]
        stacks[tuple(at + shift for at, module in places if module == program)] += weight
    addresses = sorted({address for stack in stacks for address in stack})
    flags = "--output-style=JSON", "--no-demangle", f"--obj={program}"
    answers = json.loads(run(symbolizer, *flags, *map(hex, addresses)))
    names = {
        address: [plain(frame["FunctionName"]) for frame in answer["Symbol"]]
        for address, answer in zip(addresses, answers)
    }
    theirs, ours, path = Counter(), Counter(), []
    for stack, weight in stacks.items():
        theirs[
            tuple(name for address in stack for name in names[address] if is_function(name))
        ] += weight
    for row in rows("--view=tree", "--no-demangle", recording):
        path[row["depth"] :] = [row["module"] == os.path.basename(program) and plain(row["name"])]
        ours[tuple(name for name in path[::-1] if is_function(name))] += row["self"]
    # perf's unwinder gives up in the vdso and in epilogues, where our stack must go on from the end
    # of its. In code without rules it guesses, and may skip a frame.
    longer, shorter = ours - theirs, theirs - ours
    guessed = [stack for stack in shorter if all(stack != other[: len(stack)] for other in longer)]
    context = recording, longer, shorter
    assert longer.total() == shorter.total() <= is_unwound * theirs.total() / 3, context
    assert len(guessed) <= 2, context
    return sum(len(frames) > 1 for frames in names.values())


if __name__ == "__main__":
    symbolizer, program, *recordings = sys.argv[1:]
    for recording in recordings:
        is_unwound = b"STACK_USER" in run("perf", "evlist", "-v", "-i", recording)
        assert check_self_weights(recording) > 20_000_000
        assert check_inlined_frames(symbolizer, os.path.abspath(program), recording, is_unwound) > 2
