"""Usage: on_terminal COMMAND... Runs it on a pseudo-terminal and passes its output on."""

import os
import pty
import sys

os.environ["TERM"] = "xterm"
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))
