# A name within the limits on demangling is demangled, and one beyond them is shown as it is.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
from limits import works, write
from synthetic import elf, gmon

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def in_base(number, digits):
    high, low = divmod(number, len(digits))
    return (in_base(high, digits) if high else "") + digits[low]


def doubling_cxx(levels):
    """f(p<int, int>, p<p<int, int>, p<int, int>>, ...)"""
    references = (f"S{in_base(level, DIGITS[:36].upper())}_" for level in range(levels))
    return "_Z1f1pIiiE" + "".join(f"S_I{reference * 2}E" for reference in references)


def repeated_packs(levels):
    """Each expansion repeats the one inside it for the nine types of the pack."""
    return "_Z1fIJiiiiiiiiiEEv" + "Dp1pIT_" * levels + "E" * levels


def doubling_rust(levels):
    """f::<(u8, u8), ((u8, u8), (u8, u8)), ...>"""
    name, previous = "IC1fThhE", 4
    for _ in range(levels):
        reference, previous = f"B{in_base(previous - 1, DIGITS)}_", len(name)
        name += f"T{reference * 2}E"
    return f"_R{name}E"


def widening_microsoft(levels):
    """Pointers to functions, each of which takes the one before it many times."""
    return "?f@@YAXPEAH" + "".join(f"P6AX{str(n) * levels}@Z" for n in range(levels)) + "@Z"


def by_llvm(name):
    dump = works("sprof-show", "--demangle", write("a.prof", f"{name}:1:1\n".encode())).decode()
    return dump[len("Function: ") : dump.index(": 1, 1, ")]


def by_gnu(name):
    write("a.elf", elf.executable([elf.Symbol(name, 0x1000, 16)], 0x1000, 0x1010))
    write("a.gmon", gmon.HEADER, gmon.histogram(0x1000, 0x1010, 4, {0: 9}))
    return works("gprof-report", "-p", "--format=csv", "a.elf", "a.gmon").decode().split('"')[3]


for demangle, make, levels, part, count, too_many in [
    (by_llvm, doubling_cxx, 11, "int", 2**13 - 2, 60),
    (by_gnu, doubling_cxx, 11, "int", 2**13 - 2, 60),
    (by_llvm, repeated_packs, 3, "p<", 9 + 9**2 + 9**3, 20),
    (by_gnu, repeated_packs, 3, "p<", 9 + 9**2 + 9**3, 20),
    (by_llvm, doubling_rust, 11, "u8", 2**13 - 2, 60),
    (by_llvm, widening_microsoft, 3, "int", 1 + 3 + 9 + 27, 10),
    (by_llvm, lambda depth: "_Z1f" + "P" * depth + "i", 990, "*", 990, 30_000),
    (by_llvm, lambda depth: "_Z" + "Z" * depth + "1f" + "E1g" * depth, 990, "::g", 990, 8000),
    (by_llvm, lambda size: "_Z1f" + "c" * (size - 4), 32768, "char", 32764, 32769),
]:
    assert demangle(make(levels)).count(part) == count, make(levels)[:80]
    assert demangle(make(too_many)) == make(too_many), make(too_many)[:80]
