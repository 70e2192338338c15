# What docs/common.md promises holds for every program, report, format and kind of input.
# REQUIRES: gcc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %drop-ins
import csv
import gzip
import io
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import threading
import tty
from pathlib import Path
from xml.etree import ElementTree

from every_tool import ODD_NAME, is_text, prepare, reader_of
from tools import assert_same, attempt, run

WRITES_ITS_INPUT_FORMAT = (
    r"^[is]prof-merge (?!--gcc)|profdata merge|xray.convert -f=yaml basic|gprof-report -s"
)

compiler, drop_ins = sys.argv[1:]
uses = prepare(compiler, drop_ins)


def check_that_nothing_is_missing():
    folders = Path(shutil.which("roc-csv")).parent, Path(drop_ins)
    programs = {program.name for folder in folders for program in folder.iterdir()}
    programs.remove("prof-record")  # It reads no file of the user's; Record/ tests it.
    assert_same(*(" ".join(sorted(s)) for s in (programs, {use.tool for use in uses})), "programs")
    reports = re.findall(r"^  (\w+)  ", run("roc-csv", "--help").decode().split("Options")[0], re.M)
    # replay has no output of its own; Plugin/ tests it.
    assert set(reports) == {use.words[1] for use in uses if use.tool == "roc-csv"} | {"replay"}


def check_command_line(use):
    assert re.fullmatch(rf"{use.tool} \(profkit\) \d.*\n", run(*use.words, "--version").decode())
    assert re.search(r"\nExamples:\n(  \S.*\n)+$", run(*use.words, "--help").decode())
    use.assert_fails(attempt(*use.words, "--no-such-flag"), "no-such-flag")


def with_content(use, name, content, *flags):
    """What the use does while the input holds something else."""
    os.rename(name, "original")
    Path(name).write_bytes(content)
    done = attempt(*use.words, *flags)
    os.rename("original", name)
    return done


def through_fifo(use, name, content):
    os.rename(name, "original")
    os.mkfifo(name)
    threading.Thread(target=Path(name).write_bytes, args=[content], daemon=True).start()
    result = use.result()
    os.rename("original", name)
    return result


def check_forms_of_input(use, name, want):
    content = Path(name).read_bytes()
    forms = {"gzip": gzip.compress(content[:99]) + gzip.compress(content[99:])}
    if is_text(name):
        text = "\ufeff" + content.decode().replace("\n", "\r\n")
        forms["CRLF"] = text[1:].encode()
        forms["CR"] = content.replace(b"\n", b"\r")
        forms |= {code: text.encode(code) for code in ["utf-8", "utf-16-le", "utf-32-be"]}
        forms["packed UTF-16"] = gzip.compress(text.encode("utf-16-be"))
    for form, data in forms.items():
        done = with_content(use, name, data, "-o", "result")
        assert done.returncode == 0, (form, name, done)
        assert_same(Path("result").read_bytes(), want, (use, name, form))
    for data in content, forms["gzip"]:
        assert_same(through_fifo(use, name, data), want, (use, name, "FIFO"))
    run(*use.reading(name, "-"), "-o", "result", stdin=content)
    if name.encode() not in want and "ranks" not in use.words:  # these show the file's name
        assert_same(Path("result").read_bytes(), want, (use, name, "standard input"))


def check_bad_input(use, name):
    use.assert_fails(attempt(*use.reading(name, "gone.txt")), "gone.txt|No such file")
    content = Path(name).read_bytes()
    use.assert_fails(with_content(use, name, gzip.compress(content)[:-9]), "gzip data is cut short")
    reader = reader_of(name)
    if not reader or name == "results.db":
        return
    if not use.tool.startswith("prof-"):
        other = "basic.xray" if reader != "xray-convert" else "one.gmon"
        done = with_content(use, name, Path(other).read_bytes())
        use.assert_fails(done, name)
        assert f"{reader_of(other)} reads it".encode() in done.stderr, done
    if name == "binary.prof":
        use.assert_fails(with_content(use, name, content[:-3]), f"{name}: offset \\d+: ")
        return
    last_line = content.rindex(b"\n", 0, -5) + 1 if is_text(name) else 0
    cut = content[: last_line + 3] if is_text(name) else content[:-3]
    place = r":\d+" if is_text(name) else r": offset \d+"
    use.assert_fails(with_content(use, name, cut), f"{name}{place}: .*--recover")
    done = with_content(use, name, cut, "--recover", "-o", "result")
    losses = re.findall(f"^{use.tool}: warning: {name}{place}", done.stderr.decode(), re.M)
    assert done.returncode == 0 and len(losses) == 1, (name, done)


def check_output(use, want):
    assert_same(use.result("-j1"), want, use)
    assert_same(use.result("-j3"), want, use)
    assert_same(run(*use.words, "-o", "/dev/stdout"), want, use)
    name = use.inputs[-1]
    shutil.copy(name, "original")
    done = attempt(*use.words, "-o", name)
    if re.search(WRITES_ITS_INPUT_FORMAT, " ".join(use.words)):
        assert done.returncode == 0, done
        assert_same(Path(name).read_bytes(), want, use)
    else:
        use.assert_fails(done, "is an input")
        assert_same(Path(name).read_bytes(), Path("original").read_bytes(), use)
    os.rename("original", name)


def on_terminal(words):
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=os.environ | {"NO_COLOR": "1"}):
        os.close(theirs)
        shown = b""
        try:
            while block := os.read(ours, 1 << 16):
                shown += block
        except OSError:  # how a terminal says that it has been closed
            pass
    os.close(ours)
    return shown


def check_that_names_stay_text(use, result):
    """Gives the formats in which the odd name was seen to survive."""
    shown = on_terminal([*use.words, "-o", "/dev/stdout"])
    assert b"\x1b" not in shown, use
    assert (b"not written to a terminal" in shown) == (b"\0" in result), use
    flags = " ".join(use.words)
    if re.search("json|trace_event|chrome|speedscope", flags):
        texts = json.dumps(json.loads(result))
        return {"json"} if json.dumps(ODD_NAME) in texts else set()
    if re.search("=(svg|junit)", flags):
        return {"xml"} if ODD_NAME[:6] in "".join(ElementTree.XML(result).itertext()) else set()
    if "=html" in flags:
        assert ODD_NAME[:5].encode() not in result, use
    if "=csv" in flags or "export" in flags:
        rows = list(csv.reader(io.StringIO(result.decode()), strict=True))
        cells = {cell for row in rows for cell in row}
        assert (ODD_NAME in cells) == ("export" in flags), use
        return {"csv"} if "'" + ODD_NAME in cells else set()
    return set()


check_that_nothing_is_missing()
formats_with_odd_name = set()
for use in uses:
    result = use.result()
    assert result, use
    check_output(use, result)
    formats_with_odd_name |= check_that_names_stay_text(use, result)
    if use.is_first_format:
        check_command_line(use)
        for name in use.inputs:
            check_forms_of_input(use, name, result)
            check_bad_input(use, name)
assert formats_with_odd_name == {"json", "xml", "csv"}
