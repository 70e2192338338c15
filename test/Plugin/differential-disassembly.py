# For each processor from gfx900 on, and for v4 to v6, every instruction is llvm-objdump's and its
# line is llvm-dwarfdump's. Like the plugin, the tools are of the newest LLVM, which is clang's.
# REQUIRES: clang, lld
# RUN: %python %s %clang %scripted-host %t.out
import re
import sys
from pathlib import Path

from code_objects import SOURCE, ask, compile_kernels, list_instructions
from tools import attempt, run

clang, host, plugin, path = sys.argv[1:]
LLVM = Path(clang).resolve().parent
BASE = 0x7F0000000000


def processors_of(*command):
    result = attempt(*command, stdin=b"")
    names = re.findall(r"^\s*(gfx[-\w]+)", (result.stdout + result.stderr).decode(), re.M)
    return {name for name in names if not re.match("gfx[678]", name)}


def expected_source(rows, address):
    start = max(at for at, _ in rows if at <= address)
    return " ".join(f"{SOURCE}:{line}" for at, line in rows if at == start)


def check(processor, version):
    compile_kernels(clang, processor, path, f"-mcode-object-version={version}")
    instructions, functions = list_instructions(LLVM / "llvm-objdump", path)
    assert len(instructions) > 80 and len(functions) >= 3, processor
    table = run(LLVM / "llvm-dwarfdump", "--debug-line", path).decode()
    found = re.findall(r"^0x([0-9a-f]{16}) +(\d+) (.*)", table, re.M)
    rows = [(int(at, 16), line) for at, line, rest in found if line != "0" and "end_" not in rest]
    last = int(found[-1][0], 16)

    commands = [f"add 1 {BASE} 0x100000 {path}"]
    for address, _, _ in instructions:
        commands += [f"at {BASE + address}", f"in 1 {address}", f"symbol {BASE + address}"]
    added, *answers = ask(host, plugin, commands)
    assert added == "0", processor
    for i, (address, size, text) in enumerate(instructions):
        by_address, by_id, symbol = answers[3 * i : 3 * i + 3]
        our_size, our_text, source = re.fullmatch(r"(\d+)\|(.*)\|(.*)", by_address).groups()
        context = (processor, version, hex(address), by_address, text)
        assert (int(our_size), our_text[0], our_text.strip()) == (size, "\t", text), context
        assert by_id == by_address and symbol == functions.get(address, "null"), context
        if rows[0][0] <= address < last and text not in ("s_nop 0", "s_code_end"):
            assert source == expected_source(rows, address), context


known = processors_of(LLVM / "llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=help")
known &= processors_of(clang, "-target", "amdgcn-amd-amdhsa", "--print-supported-cpus")
assert len(known) >= 18, known
for number, processor in enumerate(sorted(known)):
    check(processor, 6 if "generic" in processor else 4 + number % 3)
print(len(known), "processors")
