"""Usage: gmon_files PREFIX. Writes PREFIX.elf and PREFIX.gmon from a description on stdin:

    text LOW HIGH
    function|local|label NAME ADDRESS SIZE
    histogram LOW HIGH BINS [BIN=SAMPLES...]
    arc FROM TO COUNT
"""

import sys
from pathlib import Path

from synthetic import elf, gmon

KINDS = {
    "function": (elf.GLOBAL, elf.FUNCTION),
    "local": (elf.LOCAL, elf.FUNCTION),
    "label": (elf.LOCAL, elf.LABEL),
}

symbols, profile, text = [], gmon.HEADER, (0x1000, 0x1100)
for word, *values in filter(None, map(str.split, sys.stdin)):
    if word in KINDS:
        symbols.append(elf.Symbol(values[0], int(values[1], 0), int(values[2], 0), *KINDS[word]))
        continue
    numbers = [int(value, 0) for value in values[:3]]
    if word == "text":
        text = numbers
    elif word == "arc":
        profile += gmon.arc_records([numbers])
    else:
        hits = dict([int(number, 0) for number in value.split("=")] for value in values[3:])
        profile += gmon.histogram(*numbers, hits)
Path(sys.argv[1] + ".elf").write_bytes(elf.executable(symbols, *text))
Path(sys.argv[1] + ".gmon").write_bytes(profile)
