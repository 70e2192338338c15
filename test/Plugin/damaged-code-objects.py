# What cannot be decoded is refused with its cause, and no damage ends the program.
# REQUIRES: clang, lld
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %clang %scripted-host
import random
import struct
import sys
from pathlib import Path

from code_objects import ask, compile_kernels, list_instructions
from tools import attempt, run

clang, host, plugin = sys.argv[1:]
compile_kernels(clang, "gfx906", "good.out")
compile_kernels(clang, "gfx700", "old.out")
compile_kernels(clang, "gfx906", "unlinked.out", "-c")
good = Path("good.out").read_bytes()


def saved(name, data):
    Path(name).write_bytes(data)
    return name


def patched(offset, value):
    return saved(f"{offset}-{value}.out", good[:offset] + bytes([value]) + good[offset + 1 :])


CAUSES = {
    "missing.out": "No such file",
    saved("empty.out", b""): "not an ELF file",
    saved("cut.out", good[: len(good) // 2]): "damaged or cut short",
    host: "not an AMDGPU code object",
    "unlinked.out": "has not been linked",
    "old.out": "processor 0x22 is unknown, or older than gfx900",
    patched(48, 0xFE): "processor 0xfe is unknown",
    patched(8, 1): "code object v3; only v4 to v6",
    patched(8, 5): "code object v7; only v4 to v6",
    "memory://1#offset=0&size=8": "another process's memory",
    "file://good.out#offset=1&size=99999999": "past the end of the file",
    "file://good.out#size=-1": "'-1' is not a number",
    "file://good.out#length=1": "expected offset or size",
}
result = attempt(host, plugin, stdin="".join(f"add 1 0 65536 {n}\n" for n in CAUSES).encode())
assert result.returncode == 0 and result.stdout == b"add 1\n" * len(CAUSES), result
for line, (name, cause) in zip(result.stderr.decode().splitlines(), CAUSES.items(), strict=True):
    assert line.startswith(f"profkit plugin: error: {name}: ") and cause in line, line

# Every processor number, among them those that only other versions of LLVM know.
answers = ask(host, plugin, [f"add 1 0 65536 {patched(48, number)}" for number in range(256)])
assert answers[0x2F] == "0" and 18 <= answers.count("0") < 60, answers

addresses = [address for address, _, _ in list_instructions("llvm-objdump", "good.out")[0]]

# Instructions on which LLVM 22 itself crashes: a literal that cannot be, and SDWA selector 7.
start = good.index(run("llvm-objcopy", "-O", "binary", "-j", ".text", "good.out", "-"))
for words in [(0xE83EC932, 0xFF4676BE), (0xD0FF00FF, 0x00745200), (0x020000F9, 0x07060600)]:
    name = saved("crash.out", good[:start] + struct.pack("<2I", *words) + good[start + 8 :])
    commands = [f"add 1 0 65536 {name}", f"at {addresses[0]}", f"at {addresses[-1]}"]
    added, _, sound = ask(host, plugin, commands)
    assert added == "0" and sound.startswith("4|\ts_"), sound

rng, commands = random.Random(1), []
for number in range(150):
    data = bytearray(good)
    for _ in range(rng.choice([1, 5, 40])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    commands.append(f"add 1 0 65536 {saved(f'random-{number}.out', data)}")
    commands += [f"{verb} {address}" for address in addresses[::3] for verb in ("at", "symbol")]
assert {"0", "1", "0|null|null"} <= set(ask(host, plugin, commands))
