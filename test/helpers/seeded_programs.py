"""Random programs that count how often their own lines run, and recordings of their branches.

They have loops, switches, inlining, recursion, tail calls and calls through pointers. Their second
half may be a shared library that calls back, and as C++ they throw exceptions.
"""

import random
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from tools import run

FUNCTIONS = 14
MAX_COUNTERS = 512

# Without a C library, a program for AArch64 needs no more than clang and lld.
AARCH64_RUNTIME = """
static long system_call(long number, long first, const volatile void *second, long third) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = (long)second, x2 __asm__("x2") = third;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}
#define write(file, bytes, size) system_call(64, file, bytes, size)
int main(void);
void _start(void) { system_call(93, main(), 0, 0); }
"""

# The last loop pushes the branches before it into a sample.
MAIN = """
volatile unsigned counters[%d];
volatile int fuel;
unsigned (*volatile pointers[10])(unsigned) = {%s};
int main(void) {
  unsigned x = 1;
  for (unsigned round = 0; round < 30; round++) {
    fuel = 30;
    %s
  }
  for (fuel = 100; fuel > 0;)
    fuel = fuel - 1;
  return write(1, (const void *)counters, sizeof counters) < 0;
}
"""


@dataclass
class Build:
    compiler: str
    flags: str
    has_exceptions: bool = False
    has_library: bool = False
    is_aarch64: bool = False
    # For a comparison with a tool that takes GCC's discriminators for LLVM's.
    drops_discriminators: bool = False


class Program:
    def __init__(self, seed, build):
        self.random, self.build = random.Random(seed), build
        self.folder = Path(f"seed-{seed}").resolve()
        self.binaries = [self.folder / "main"] + [self.folder / "other.so"] * build.has_library
        self.data, self.text = self.folder / "perf.data", self.folder / "perf.script"
        # The function of each counter, and the offset of its line in that function.
        self.places = []
        self.inlined = {number for number in range(FUNCTIONS) if number % 3 == 2}
        self.exported = sorted(set(range(FUNCTIONS)) - self.inlined)

    def call(self, caller):
        """Functions that are always inlined form no cycle."""
        if self.random.random() < 0.15:
            return "pointers[(x >> 9) % 10](x)"
        inlinees = [n for n in sorted(self.inlined) if n > caller or caller not in self.inlined]
        callees = self.random.choice([self.exported, inlinees[:2] + self.exported[:1], [caller]])
        if callees == [caller] and caller in self.inlined:
            callees = self.exported
        return f"f{self.random.choice(callees)}(x + {self.random.randrange(99)})"

    def add_block(self, lines, function, depth):
        lines.append(f"counters[{len(self.places)}] += 1;")
        self.places.append((f"f{function}", len(lines) - 1))
        lines.append(f"x = x * {self.random.randrange(1 << 30) | 1}u + 12345;")
        for _ in range(self.random.randint(1, 3) if depth == 0 else self.random.randint(0, 1)):
            self.add_statement(lines, function, depth)

    def add_statement(self, lines, function, depth):
        bits, call = f"(x >> {self.random.randrange(8, 28)})", self.call(function)
        # An empty string stands for a block.
        simple = [[f"x ^= {call};"], [f"if ({bits} % 4 == 0)", f"return {call};"]]
        loop = f"for (unsigned i{depth} = {bits} % 7; i{depth}; i{depth}--) {{"
        cases = [line for case in range(5) for line in (f"case {case}:", "", "break;")]
        nested = [
            [f"if ({bits} % 3 && x & 64) {{", "", "} else {", "", "}"],
            [loop, "", "}"],
            [f"switch ({bits} % 6) {{", *cases, "}"],
        ]
        if self.build.has_exceptions:
            simple.append([f"if ({bits} % 128 == 0)", "throw x;"])
            nested.append(["try {", f"x += {call};", "} catch (unsigned) {", "", "}"])
        for line in self.random.choice(simple + nested * (depth < 2)):
            if line:
                lines.append(line)
            else:
                self.add_block(lines, function, depth + 1)

    def signature(self, number):
        kind = "static inline __attribute__((always_inline)) " if number in self.inlined else ""
        return f"{kind}unsigned f{number}(unsigned x)"

    def function(self, number):
        lines = [self.signature(number) + " {", "if ((fuel = fuel - 1) < 0)", "return x;"]
        self.add_block(lines, number, 0)
        lines += ["if (x >> 30)", f"x += {self.call(number)};"]
        result = self.call(number) if self.random.random() < 0.5 else "x"
        return "\n".join([*lines, f"return {result};", "}", ""])

    def sources(self):
        functions = [self.function(number) for number in range(FUNCTIONS)]
        assert len(self.places) <= MAX_COUNTERS
        common = "extern volatile unsigned counters[];\nextern volatile int fuel;\n"
        common += "extern unsigned (*volatile pointers[])(unsigned);\n"
        common += "".join(self.signature(number) + ";\n" for number in range(FUNCTIONS))
        common += "".join(functions[number] for number in sorted(self.inlined))
        pointers = ", ".join(f"f{number}" for number in self.exported)
        step = "x = pointers[round % 10](x + round);"
        if self.build.has_exceptions:
            step = f"try {{ {step} }} catch (unsigned thrown) {{ x = thrown; }}"
        main = AARCH64_RUNTIME if self.build.is_aarch64 else "#include <unistd.h>\n"
        main += MAIN % (MAX_COUNTERS, pointers, step)
        halves = ["".join(functions[n] for n in self.exported[half::2]) for half in (0, 1)]
        return common + halves[0] + main, common + halves[1]

    def compile(self):
        build = self.build
        compiler = [build.compiler, "-g", "-w", *build.flags.split()]
        if build.is_aarch64:
            compiler += ["--target=aarch64-linux-gnu", "-nostdlib", "-static"]
        if build.has_library:
            compiler.append("-fPIC")
        self.folder.mkdir()
        inputs = []
        for part, text in zip(["main", "other"], self.sources()):
            source = self.folder / (part + (".cpp" if build.has_exceptions else ".c"))
            source.write_text(text)
            if build.drops_discriminators:
                assembly = run(*compiler, "-S", source, "-o", "-")
                source = source.with_suffix(".s")
                source.write_bytes(re.sub(rb" discriminator \d+", b"", assembly))
            inputs.append(source)
        if build.has_library:
            run(*compiler, "-shared", inputs[1], "-o", self.binaries[1])
            inputs[1] = self.binaries[1]
        # Loading the shared C++ library would take more branches than the program does.
        libraries = ["-l:libstdc++.a", "-Wl,--gc-sections"] if build.has_exceptions else []
        run(*compiler, *inputs, *libraries, "-o", self.binaries[0])

    def record(self, recorder, *flags):
        """Builds and runs the program. Returns how often the line at each place ran."""
        self.compile()
        qemu = "qemu-aarch64" if self.build.is_aarch64 else "qemu-x86_64"
        output = run(recorder, *flags, "-o", self.data, "-t", self.text, qemu, self.binaries[0])
        return dict(zip(self.places, struct.unpack(f"<{MAX_COUNTERS}I", output)))
