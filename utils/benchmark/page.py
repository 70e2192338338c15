"""How long the HTML page of a million stacks takes to open, and to answer, in each browser."""

import json
import random
import statistics
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from browsers.browser import Browser
from browsers.chromium import Chromium
from browsers.firefox import Firefox
from synthetic.stacks import function_name, sample_stacks

from .job import Workshop
from .tables import row

COLUMNS = "Page|Browser|Answer ms|Whole ms|Target ms|Result".split("|")
TITLE = "page of 1M stacks"
STACKS, FUNCTIONS = 1_000_000, 20_000
OPENING_TARGET, ANSWER_TARGET = 2000, 100

# `timed` gives the milliseconds until the next picture is drawn, and until the graphs are whole.
HELPERS = """void Object.assign(window, {
  $: selector => document.querySelector(selector),
  drawn: () => new Promise(done => requestAnimationFrame(() => setTimeout(done))),
  async timed(step, start = performance.now()) {
    step();
    await drawn();
    const answer = performance.now() - start;
    while ($('[aria-busy=true]:not([hidden])')) await drawn();
    return [answer, performance.now() - start];
  },
  clickFrame(across, row) {
    const {x, y, width} = $('#graph .view').getBoundingClientRect();
    const place = {clientX: x + across * width, clientY: y + 19 * row + 9};
    $('#graph .view').dispatchEvent(new MouseEvent('click', place));
  },
  search(text) {
    $('#search').value = text;
    $('#search').dispatchEvent(new Event('input'));
  },
})"""
STEPS = {
    "zoom": "clickFrame(0.1, 3)",
    "reset the zoom": "$('#reset').click()",
    "search": "search('e')",
    "next match": "$('#next').click()",
    "clear the search": "search('')",
    "sort": "$('#functions th:nth-child(4) button').click()",
    "select a row": "$('#functions tbody tr:nth-child(9)').click()",
    "bottom-up": "$('#views [value=bottom-up]').click()",
    "callers and callees": "$('#views [value=callers]').click()",
    "theme": "$('#theme').click()",
}


def make_stacks(count: int, folder: Path) -> None:
    """All are distinct."""
    rng = random.Random(1)
    names = [function_name(function) for function in range(FUNCTIONS)]
    seen: set[int] = set()
    with (folder / "stacks.folded").open("w") as file:
        for stack in sample_stacks(rng, FUNCTIONS, 10 * count):
            line = ";".join([names[function] for function, _ in stack])
            if hash(line) not in seen:
                seen.add(hash(line))
                file.write(f"{line} {rng.randint(1, 9)}\n")
            if len(seen) == count:
                return


def time_steps(browser: Browser, page: Path, total: int) -> dict[str, list[float]]:
    browser.open(page)
    browser.evaluate(HELPERS)
    times = {"open": browser.evaluate("timed(() => {}, 0)")}
    if browser.evaluate("$('#summary strong').textContent") != f"{total:,}":
        raise SystemExit("the page shows another total than prof-report")
    for name, code in STEPS.items():
        # A reader takes a moment between steps.
        browser.evaluate("new Promise(done => setTimeout(done, 300))")
        times[name] = browser.evaluate(f"timed(() => {code})")
    if browser.problems:
        raise SystemExit(f"the page failed: {browser.problems}")
    return times


def rows(workshop: Workshop, rounds: int) -> Iterator[str]:
    stacks = workshop.cached("folded-1m-stacks", partial(make_stacks, STACKS)) / "stacks.folded"
    page, report = workshop.data / "stacks.html", workshop.tools / "prof-report"
    subprocess.run([report, stacks, "-o", page], check=True)
    functions = json.loads(subprocess.check_output([report, "--format=json", stacks]))
    total = sum(function["self"] for function in functions)
    for kind, program in (Chromium, "chromium"), (Firefox, "firefox-esr"):
        with kind(workshop.find(program)) as browser:
            browser.resize(1400, 900)
            runs = [time_steps(browser, page, total) for _ in range(rounds)]
        for step in runs[0]:
            answer, whole = (statistics.median(run[step][i] for run in runs) for i in (0, 1))
            target = OPENING_TARGET if step == "open" else ANSWER_TARGET
            figures = [f"{answer:.0f}", f"{whole:.0f}", str(target)]
            verdict = "met" if answer < target else "BELOW TARGET"
            yield row([f"{TITLE}: {step}", kind.__name__, *figures, verdict])
