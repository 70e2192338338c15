"""Programs of others, which Debian has as source, each with a place to plant a slowdown."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGES = ["duktape-dev", "libstb-dev", "nlohmann-json3-dev"]

# Each call owes `planted_rate` thousandths of a step. The rate is linked in, so that finding the
# right one needs no further compilation.
PLANT = """
    for (planted_debt += planted_rate; planted_debt >= 1000; planted_debt -= 1000)
      planted_sink = planted_sink * 3 + 1;
"""
DECLARATIONS = "extern long planted_rate, planted_debt; extern volatile unsigned planted_sink;\n"


@dataclass
class Program:
    name: str
    compiler: str
    source: Path  # a folder, which is copied as `copy_name`
    copy_name: str
    main: str
    units: list[str]  # within the copy
    planted_file: str
    signature: str  # a regular expression up to the brace of the function that is slowed down
    culprit: str  # a regular expression for it, or for a caller that it may be inlined into
    counted_rounds: int
    timed_rounds: int

    def compile(self, folder: Path, is_planted: bool) -> list[Path]:
        copy = shutil.copytree(self.source, folder / self.copy_name)
        if is_planted:
            file = copy / self.planted_file
            text, count = re.subn(self.signature, rf"\g<0>{PLANT}", file.read_text("latin-1"))
            assert count, f"{file} lacks the function to slow down"
            file.write_text(DECLARATIONS + text, "latin-1")
        sources = [HERE / self.main, *(copy / unit for unit in self.units)]
        flags = ["-O2", "-g1", "-w", f"-I{folder}", f"-I{copy}", "-c"]
        subprocess.run([self.compiler, *flags, *sources], cwd=folder, check=True)
        return sorted(folder.glob("*.o"))

    def link(self, objects: list[Path], output: Path, rate: int = 0) -> Path:
        text = f"long planted_rate = {rate}, planted_debt; volatile unsigned planted_sink;"
        output.parent.mkdir(exist_ok=True)
        command = [self.compiler, *map(str, objects), "-x", "c", "-", "-lm", "-o", str(output)]
        subprocess.run(command, input=text.encode(), check=True)
        return output


PROGRAMS = [
    Program(
        name="Duktape",
        compiler="gcc",
        source=Path("/usr/share/duktape"),
        copy_name="duktape",
        main="duktape_main.c",
        units=["duktape.c"],
        planted_file="duktape.c",
        signature=r"duk_uint32_t duk_heap_hashstring\([^;{]*\{",
        culprit=r"duk_heap_hashstring|duk_heap_strtable_intern",
        counted_rounds=6,
        timed_rounds=40,
    ),
    Program(
        name="stb_image",
        compiler="gcc",
        source=Path("/usr/include/stb"),
        copy_name="stb",
        main="stb_main.c",
        units=[],
        planted_file="stb_image.h",
        signature=r"static int stbi__jpeg_decode_block\([^;{]*\{",
        culprit=r"stbi__jpeg_decode_block",
        counted_rounds=4,
        timed_rounds=60,
    ),
    Program(
        name="nlohmann/json",
        compiler="g++",
        source=Path("/usr/include/nlohmann"),
        copy_name="nlohmann",
        main="json_main.cpp",
        units=[],
        planted_file="detail/input/lexer.hpp",
        signature=r"token_type scan_number\(\)[^{]*\{",
        culprit=r"scan_number",
        counted_rounds=8,
        timed_rounds=150,
    ),
]
