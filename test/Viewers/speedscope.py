# speedscope's table shows the self and total cost of each function, under its exact name. It
# shows one thread at a time.
# REQUIRES: speedscope, chromium
# RUN: rm -rf %t && mkdir -p %t && %python %s %t %speedscope %chromium
import base64
import html
import json
import os
import re
import sys
from decimal import Decimal
from pathlib import Path

from known_profiles import assert_equal, every_family
from tools import run

folder, speedscope, chromium = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
UNITS = {"": 1, "ns": 1, "µs": 10**3, "ms": 10**6, "s": 10**9}
FLAGS = [
    *"--headless --no-first-run --disable-sync --disable-quic --disable-component-update".split(),
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # speedscope does not start without WebGL.
    *"--use-angle=swiftshader --enable-unsafe-swiftshader".split(),
    *"--window-size=800,900 --virtual-time-budget=10000".split(),
    f"--user-data-dir={folder}/browser",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


def amount(cell):
    number, unit = re.match(r"([\d.,]+)(\w*) \(", cell).groups()
    return int(Decimal(number.replace(",", "")) * UNITS[unit])


def table(file, thread):
    loader = folder / "load.js"
    content = base64.b64encode(
        file.read_bytes()[:-2] + b',"activeProfileIndex":%d}' % thread
    ).decode()
    loader.write_text(f'speedscope.loadFileFromBase64("{file.name}", "{content}")')
    address = f"{(speedscope / 'index.html').as_uri()}#view=sandwich&localProfilePath={loader}"
    page = run(chromium, *FLAGS, "--dump-dom", address).decode()
    for row in re.findall(r"<tr.*?</tr>", page, re.S):
        # The list of threads is a table too, but has no shares.
        if (cells := re.findall(r"<td.*?</td>", row, re.S)) and "%)" in cells[0]:
            total, own, name = [html.unescape(re.sub(r"<[^>]*>", "", cell)) for cell in cells]
            yield name, (amount(own), amount(total))


for profile in every_family(folder):
    file, shown = profile.convert("speedscope", folder), {}
    for thread in range(len(json.loads(file.read_bytes())["profiles"])):
        for name, costs in table(file, thread):
            shown[name] = tuple(map(sum, zip(costs, shown.get(name, (0, 0)))))
    assert_equal(shown, profile.functions(), profile.family)
