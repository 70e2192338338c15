# The check of the manual notices each kind of mistake.
# RUN: rm -rf %t && mkdir %t && cd %t && cp %examples/monday.prof . && %python %s
import os
from pathlib import Path

from manual import check_without_input, read_blocks, run_commands


def is_accepted(language, body, mark=""):
    page = Path("page.md")
    page.write_text(f"<!-- {mark} -->\n```{language}\n{body}\n```\n")
    (commands,) = read_blocks(page)
    return not run_commands(commands, ".", os.environ)


FIRST_LINE = "$ sprof-merge --text monday.prof | head -n 1\n"
assert is_accepted("console", FIRST_LINE + "sort:9300:400")
assert not is_accepted("console", FIRST_LINE + "sort:9300:401")
assert not is_accepted("console", FIRST_LINE)
assert is_accepted("console", FIRST_LINE + "sort:9300:401", "figures vary")
assert not is_accepted("console", FIRST_LINE + "main:9300:400", "figures vary")

assert is_accepted("sh", "sprof-show \\\n  monday.prof")
assert not is_accepted("sh", "sprof-show --txet monday.prof\ntrue")
assert not is_accepted("sh", "sprof-show sunday.prof | head")
assert not is_accepted("sh", "sprof-show sunday.prof && true")
assert is_accepted("console", "$ false\n$ echo $?\n1")
assert not is_accepted("console", "$ false\n$ echo $?\n2")

assert not check_without_input("", "prof-convert -f folded absent | less")
for wrong in "--fromat=folded absent", "-f fodled absent", "-f folded":
    assert check_without_input("", f"prof-convert {wrong}")
