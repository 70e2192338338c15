"""Usage: run_checks.py Chromium|Firefox PROGRAM [TEXT]

Runs each function check_* of the modules here, or those whose name holds the text, in one browser.
"""

import sys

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
with {"Chromium": Chromium, "Firefox": Firefox}[kind](program) as browser:
    page = Page(browser)
    for module in figures, comparisons, place, names, traces, picture:
        for name, check in vars(module).items():
            if name.startswith("check_") and wanted in name:
                print(name, flush=True)
                check(page)
                assert not browser.problems, browser.problems
