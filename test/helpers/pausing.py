"""Runs a tool up to a chosen call of the C library, acts, and lets it go on."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

from tools import run


def build_library(compiler, name):
    """Compiles a C file of this folder into the working folder, to be preloaded."""
    library = Path(f"{name}.so").resolve()
    run(compiler, "-shared", "-fPIC", Path(__file__).with_name(f"{name}.c"), "-o", library, "-ldl")
    return library


def run_pausing(words, function, number, act, inode=0, **options):
    """Calls act(pid) after that call of the function, from 1. Gives None if there are fewer."""
    variables = dict(LD_PRELOAD="./pause.so", PAUSE_AFTER=function, PAUSE_INODE=str(inode))
    variables["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(words, env=os.environ | variables, stderr=errors, **options)
        calls, events = 0, os.WEXITED | os.WSTOPPED | os.WNOWAIT
        while os.waitid(os.P_PID, process.pid, events).si_code == os.CLD_STOPPED:
            calls += 1
            if calls == number:
                act(process.pid)
            os.kill(process.pid, signal.SIGCONT)
        status = process.wait()
        errors.seek(0)
        done = subprocess.CompletedProcess(words, status, None, errors.read())
    return done if calls >= number else None
