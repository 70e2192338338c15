"""Compiles the test kernels, and asks the plugin and llvm-objdump about them."""

import re
from pathlib import Path

from tools import run

SOURCE = Path(__file__).resolve().parent.parent / "Plugin" / "Inputs" / "kernels.cl"


def compile_kernels(clang, processor, path, *flags):
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", "-nogpulib", "-cl-std=CL2.0"]
    run(clang, *target, "-O2", "-g", *flags, SOURCE, "-o", path)


def list_instructions(objdump, path):
    """Address, size and text of each instruction, and the functions by address."""
    listing = run(objdump, "-d", path).decode()
    rows = re.findall(r"^\t(\w.*?) *// ([0-9A-F]+):((?: [0-9A-F]{8})+)", listing, re.M)
    functions = re.findall(r"^([0-9a-f]+) <(.*)>:$", listing, re.M)
    return (
        [(int(address, 16), 4 * len(words.split()), text) for text, address, words in rows],
        {int(address, 16): name for address, name in functions},
    )


def ask(host, plugin, commands):
    """The scripted host's answer to each command."""
    output = run(host, plugin, stdin="\n".join(commands).encode()).decode(errors="replace")
    answers = re.findall(r"^(?:add|at|in|symbol) (.*)", output, re.M)
    assert len(answers) == len(commands), output[-3000:]
    return answers
