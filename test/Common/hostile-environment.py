# Whatever goes wrong around a tool, it says so, keeps its old output, and leaves nothing behind.
# REQUIRES: gcc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %gcc %drop-ins
import ctypes
import itertools
import os
import re
import resource
import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from every_tool import Use, launch, prepare
from pausing import build_library, run_pausing
from tools import run

compiler, drop_ins = sys.argv[1:]
uses = prepare(compiler, drop_ins)
build_library(compiler, "pause")
Path("zipped.prof").write_bytes(run("gzip", "-c", "binary.prof"))
for folder in "tmp", "locked":
    os.mkdir(folder)
Path("locked/result").write_text("old")
os.chmod("locked", 0o555)
os.environ["TMPDIR"] = "tmp"
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGPIPE
for number in ENDINGS[:-1]:  # a shell's background jobs inherit some as ignored
    signal.signal(number, signal.SIG_DFL)
SPILLING = bytes(5 << 20)  # more than a spool keeps in memory
IS_SANITIZED = re.search(b"__[at]san_init", Path(shutil.which("roc-csv")).read_bytes())


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def with_temporary_folder(folder):
    return os.environ | {"TMPDIR": folder}


def obey_permissions():
    """Also as root. A plain user is refused this call, and has no need of it."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def list_files():
    return {path for folder in (".", "tmp", "locked") for path in Path(folder).iterdir()}


@contextmanager
def untouched(*outputs):
    for name in outputs:
        Path(name).write_text("old")
    before = list_files()
    yield
    assert list_files() == before, list_files() ^ before
    assert all(Path(name).read_bytes() == b"old" for name in outputs), outputs


@contextmanager
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def check_failing_writes(use):
    to_file = [*use.words, "-o", "result"]
    size = len(use.result())
    with untouched("result"), broken_pipe() as pipe:
        use.assert_fails(launch([*use.words, "-o", "/dev/full"]), "No space left")
        for room in 0, size - 1:
            # ThreadSanitizer starts by writing a file, unless it has no folder for that.
            restrict = limit(resource.RLIMIT_FSIZE, room)
            done = launch(to_file, preexec_fn=restrict, env=with_temporary_folder("gone"))
            use.assert_fails(done, "result: cannot write: File too large")
        done = launch([*use.words, "-o", "/dev/stdout"], stdout=pipe)
        assert done.returncode == -signal.SIGPIPE and b"error" not in done.stderr, done
        done = launch([*use.words, "-o", "/dev/stdout"], stdout=pipe, restore_signals=False)
        use.assert_fails(done, "Broken pipe")
        done = launch([*use.words, "-o", "locked/result"], preexec_fn=obey_permissions)
        use.assert_fails(done, "locked/result: Permission denied")
        use.assert_fails(launch([*use.words, "-o", "gone/result"]), "gone/result: No such file")
        use.assert_fails(launch([*use.words, "-o", "tmp"]), "tmp: Is a directory")


def check_closed_streams(use):
    want, to_file = use.result(), [*use.words, "-o", "result"]
    os.remove("result")
    assert launch(to_file, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0, use
    assert Path("result").read_bytes() == want, use
    with untouched("result"):
        words = [*use.reading(use.inputs[-1], "-"), "-o", "result"]
        use.assert_fails(launch(words, preexec_fn=lambda: os.close(0)), "Bad file descriptor")
        done = launch([*to_file, "--no-such-flag"], preexec_fn=lambda: os.close(2))
        assert done.returncode == use.failure_status, done
        done = launch(use.words, preexec_fn=lambda: os.close(1))
        use.assert_fails(done, "<stdout>: .*Bad file descriptor")


def check_spilling(use):
    words = [*use.reading(use.inputs[-1], "-"), "-o", "result"]
    with untouched("result"):
        for folder, restrict, cause in [
            ("gone", None, "No such file"),
            ("locked", obey_permissions, "Permission denied"),
            ("tmp", limit(resource.RLIMIT_FSIZE, 1 << 20), "File too large"),
        ]:
            variables = with_temporary_folder(folder)
            done = launch(words, input=SPILLING, env=variables, preexec_fn=restrict)
            use.assert_fails(done, f"temporary file in {folder} .*TMPDIR.*{cause}")
        # A sanitizer needs more address space than any limit allows, and has a limit of its own.
        variables = dict(os.environ)
        for name in "ASAN_OPTIONS", "TSAN_OPTIONS":
            variables[name] = "allocator_may_return_null=1:max_allocation_size_mb=1"
        restrict = None if IS_SANITIZED else limit(resource.RLIMIT_DATA, 2 << 20)
        done = launch(words, input=SPILLING, env=variables, preexec_fn=restrict)
        use.assert_fails(done, "out of memory")


def interrupt(words, function, call, *numbers, **options):
    def send(pid):
        for number in numbers:
            os.kill(pid, number)

    return run_pausing(words, function, call, send, **options)


def check_signals(use):
    words, want = [*use.words, "-o", "result"], use.result()
    with untouched("result"):
        for number in ENDINGS:
            assert interrupt(words, "write", 1, number).returncode == -number, (use, number)
        assert -interrupt(words, "write", 1, *ENDINGS).returncode in ENDINGS, use
    assert interrupt(["nohup", *words], "write", 1, signal.SIGHUP).returncode == 0, use
    assert Path("result").read_bytes() == want, use


def check_several_files(line, *outputs):
    """All of them are replaced, or none."""
    use = Use(line.split())
    run(*use.words)
    wanted = [Path(name).read_bytes() for name in outputs]
    for call in itertools.count(1):
        with untouched(*outputs):
            done = interrupt(use.words, "write", call, signal.SIGINT)
            if not done:
                assert call > len(outputs) - 1, use
                assert [Path(name).read_bytes() for name in outputs] == wanted, use
                for name in outputs:
                    Path(name).write_text("old")
                break
            assert done.returncode == -signal.SIGINT, done
    for name in outputs:
        os.remove(name)
        os.symlink("/dev/full", name)
        with untouched(*set(outputs) - {name}):
            use.assert_fails(launch(use.words), f"{name}: .*No space left")
        os.remove(name)
    assert interrupt(use.words, "rename", 1, signal.SIGINT).returncode == -signal.SIGINT
    assert [Path(name).read_bytes() for name in outputs] == wanted, use


def check_warnings_without_a_reader():
    Path("cut.xray").write_bytes(Path("basic.xray").read_bytes()[:-3])
    use = Use("xray-convert -f=yaml --recover cut.xray".split())
    want, words = use.result(), [*use.words, "-o", "result"]
    assert launch(words, preexec_fn=lambda: os.close(2)).returncode == 0
    assert Path("result").read_bytes() == want
    with untouched("result"), broken_pipe() as pipe:
        assert launch(words, stderr=pipe).returncode == -signal.SIGPIPE


def check_each_allocation(line):
    use = Use(line.split())
    want, library = use.result(), str(build_library(compiler, "fail_allocation"))
    Path("result").write_text("old")
    for number in itertools.count(1):
        before = list_files()
        variables = os.environ | dict(LD_PRELOAD=library, FAIL_ALLOCATION=str(number))
        done = launch([*use.words, "-j1", "-o", "result"], env=variables)
        assert list_files() == before, (use, number)
        if done.returncode:
            use.assert_fails(done, "memory")
        assert Path("result").read_bytes() == (b"old" if done.returncode else want), (use, number)
        Path("result").write_text("old")
        if b"failing an allocation" not in done.stderr:
            assert number > 20, done
            return


def check_interrupt_while_spilling():
    Path("zeros.gz").write_bytes(run("gzip", stdin=SPILLING))
    with untouched():
        for function in "mkostemp", "write":
            done = interrupt(["roc-csv", "zeros.gz"], function, 1, signal.SIGINT)
            assert done.returncode == -signal.SIGINT, done


try:
    for use in uses:
        check_failing_writes(use)
    for use in {tuple(u.words[: 2 if u.tool == "roc-csv" else 1]): u for u in uses}.values():
        check_closed_streams(use)
        check_spilling(use)
        check_signals(use)
    check_warnings_without_a_reader()
    check_interrupt_while_spilling()
    if not IS_SANITIZED:  # a sanitizer must be the only one to replace malloc
        check_each_allocation("sprof-merge --compress-all-sections text.prof zipped.prof")
        check_each_allocation("xray-convert -f=trace_event -y -m map.yaml fdr.xray")
    check_several_files("gprof-report -s -p program one.gmon -o result", "gmon.sum", "result")
    check_several_files("gprof-report -A -y -z app app.gmon", "main.c-ann", "work.c-ann")
    check_several_files("prof-convert basic.xray --split=3K -o t.json", "t.1.json", "t.2.json")
finally:
    os.chmod("locked", 0o755)
