"""Usage: run_checks.py Chromium|Firefox PROGRAM [TEXT]

Runs each function check_* of the modules here, or those whose name holds the text, in one browser.
A check that fails leaves a screenshot.
"""

import sys
import traceback
from pathlib import Path

import comparisons
import figures
import names
import picture
import place
import traces
from browsers.chromium import Chromium
from browsers.firefox import Firefox
from report_page import Page

kind, program, wanted = (*sys.argv[1:], "")[:3]
modules = figures, comparisons, place, names, traces, picture
checks = {
    name: check
    for module in modules
    for name, check in vars(module).items()
    if name.startswith("check_") and wanted in name
}
assert checks, f"no check has {wanted} in its name"
failures = []
with {"Chromium": Chromium, "Firefox": Firefox}[kind](program) as browser:
    page = Page(browser)
    for name, check in checks.items():
        try:
            check(page)
            assert not browser.problems, browser.problems
        except (AssertionError, LookupError, RuntimeError, ValueError):
            traceback.print_exc()
            failures.append(name)
            browser.problems.clear()
            Path(f"{name}.png").write_bytes(browser.screenshot())
assert not failures, failures
