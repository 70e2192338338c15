# A signal ends the program too, and leaves neither a profile nor the recorder's files.
# RUN: rm -rf %t && mkdir -p %t/tmp && cd %t && %python %s
import os
import signal
import subprocess
from pathlib import Path

PROGRAM = ["--with=gprof", "--", "sh", "-c", "sleep 100 & echo $! >&2; wait"]
TOOLS = [["prof-record"], ["prof-check", "--run", "--update", "--baseline=saved.pprof"]]

for tool in TOOLS:
    for number, send in (signal.SIGTERM, os.kill), (signal.SIGINT, os.killpg):
        with subprocess.Popen(
            [*tool, *PROGRAM],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": "tmp"},
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            grandchild = int(process.stderr.readline())
            assert os.listdir("tmp")
            send(process.pid, number)
            assert process.wait(timeout=60) == -number, process.stderr.read()
        assert not Path(f"/proc/{grandchild}").exists()
        assert os.listdir(".") == ["tmp"] and not os.listdir("tmp"), (tool, number)
