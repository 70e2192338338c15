"""Usage: python -m iprof_files OUTPUT [SETTING...]. Writes the raw profile of one small run.

In it `main` calls `work` 6 times and the static `rest` 4 times, through a pointer. The settings:

    version=N     of the raw format; the default is 10
    flags=A,B     names of synthetic.iprof, such as IR
    digests=N     adds functions with digests for hashes, as of clang 22, or with `long` of 19
    times=N       multiplies the counts
    first=NAME    the function that is called first after main
    mcdc, continuous
"""

import sys
from pathlib import Path

from synthetic import iprof
from synthetic.iprof import Counts, Function

settings = dict(word.partition("=")[::2] for word in sys.argv[2:])
flags = sum(getattr(iprof, name) for name in settings.get("flags", "").split(",") if name)
times, has_mcdc = int(settings.get("times", 1)), "mcdc" in settings
has_sites = flags & iprof.IR and not flags & iprof.SINGLE_BYTE
cs = bool(flags & iprof.CS) << 60
functions = [
    Function("main", 1 | cs, 2, has_mcdc, (1 if has_sites else 0, 0, 0)),
    Function("work", 2 | cs, 1),
    Function("app.c;rest" if flags & iprof.IR else "app.c:rest", 3 | cs, 1),
    Function("never", 4 | cs, 1),
]
for number in range(int(settings.get("digests", 0))):
    top_bits = 9 << 60 if "long" in settings else 0
    functions.append(Function(f"long{number}", top_bits | 0x0ABCDEF012345600 + 64 * number, 1))
rest_is_first = settings.get("first") == "rest"
run = {
    0: Counts([times, 10 * times], b"\5" * has_mcdc, [[[(2, 4 * times), (1, 6 * times)]]], 1),
    1: Counts([6 * times], first_call=2 + rest_is_first),
    2: Counts([4 * times], first_call=3 - rest_is_first),
}
program = iprof.Program(functions, flags, build_id=b"\xab\xcd")
writer = iprof.RawWriter(program, int(settings.get("version", 10)))
Path(sys.argv[1]).write_bytes(writer.write(run, is_continuous="continuous" in settings))
