"""A use of every tool, report and kind of input, and the files that these uses read."""

import gzip
import json
import os
import random
import re
import sqlite3
import subprocess
from dataclasses import dataclass
from pathlib import Path

import known_profiles
import perf_files
import xray_logs
from synthetic import gmon, gpu_json, iprof, sprof
from tools import attempt, run

# It is a formula to a spreadsheet, markup to a browser and a command to a terminal.
ODD_NAME = '=<b>&"\x1b[2J'

# `*` stands for each value that the option takes.
USES = """
    xray-account --format=* -m map.yaml basic.xray
    xray-convert -f=* fdr.xray
    xray-convert -f=trace_event -y -m map.yaml fdr.xray
    xray-convert -f=svg -m map.yaml fdr.xray
    xray-convert -f=yaml -y -m app --dso-map=1=map.yaml log.yaml
    xray-extract -s app
    xray-fdr-dump fdr.xray
    xray-fdr-dump --verify fdr.xray
    xray-graph -m map.yaml -e count basic.xray
    xray-graph-diff -m map.yaml --dso-map=1=app basic.xray fdr.xray
    xray-stack --format=* -m map.yaml basic.xray fdr.xray
    xray-stack -m map.yaml --all-stacks --stack-format=flame basic.xray
    sprof-gen --format=text --binary app --ps addresses.txt
    sprof-gen --binary app --use-offset=0 --up counts.txt
    sprof-merge text.prof binary.prof
    sprof-merge --text -f inputs.txt -r remap.txt --weighted-input=2,text.prof
    sprof-merge --compress-all-sections --prof-sym-list symbols.txt text.prof
    sprof-merge --binary --normalize text.prof binary.prof
    sprof-merge --gcc text.prof
    sprof-overlap --similarity-cutoff=1000000 text.prof binary.prof
    sprof-show text.prof
    sprof-show --json binary.prof
    sprof-show --show-sec-info-only binary.prof
    sprof-show --summary --format=* text.prof
    iprof-merge --for=22 run.profraw counts.proftext
    iprof-merge --text -r remap.txt --weighted-input=2,counts.profdata
    iprof-overlap --value-cutoff=1 counts.profdata run.profraw
    iprof-show --all-functions --counts --ic-targets counts.proftext
    gprof-report --format=* program one.gmon two.gmon
    gprof-report -b -S nm.txt -R objects.txt program one.gmon
    gprof-report -s program one.gmon two.gmon
    gprof-report -A -l app app.gmon
    roc-csv summary -f=* kernels.csv calls.csv
    roc-csv stats -f=* --percentiles kernels.csv
    roc-csv stats results.db
    roc-csv export pytorch.trace
    roc-csv busy -f=* kernels.csv
    roc-csv steps -f=* --step=. kernels.csv calls.csv ranges.csv
    roc-csv categories -f=* kernels.csv
    roc-csv shapes -f=* kernels.csv
    roc-csv idle -f=* kernels.csv calls.csv
    roc-csv gaps -f=* kernels.csv calls.csv
    roc-csv launches -f=* kernels.csv calls.csv
    roc-csv ranges -f=* kernels.csv calls.csv ranges.csv
    roc-csv counters -f=* counters.csv
    roc-csv metrics -f=* cache.csv
    roc-csv samples -f=* samples.csv
    roc-csv memory -f=* allocations.csv
    roc-csv ranks -f=* kernels.csv
    roc-csv export kernels.csv
    prof-convert -f=* kernels.csv calls.csv
    prof-convert -f=folded --exe program one.gmon
    prof-report -f=* --exe map.yaml basic.xray
    prof-report --view=callers text.prof
    prof-report --view=threads --exe map.yaml basic.xray
    prof-report --view=slowest kernels.csv
    prof-report --view=lines --exe app app.gmon
    prof-report results.db
    prof-report --view=tree callgrind.out
    prof-report slices.trace
    prof-convert -f=perfetto slices.trace
    prof-diff statistics.csv kernels.csv
    prof-report run.profraw
    prof-report saved.pprof
    prof-report folded.txt
    prof-report --kallsyms=kallsyms.txt perf.data
    prof-report --view=tree script.txt
    prof-diff -f=* text.prof binary.prof
    prof-diff --exe map.yaml basic.xray fdr.xray
    prof-diff --baseline text.prof --baseline binary.prof saved.pprof
    prof-check -f=* --budget budget.txt text.prof
    prof-check --exe map.yaml --max-increase=900% --baseline basic.xray fdr.xray
    llvm-xray convert -f=yaml basic.xray
    llvm-profdata merge --sample --text text.prof
    llvm-profdata show counts.profdata
    llvm-profgen --binary app --skip-symbolization --ps addresses.txt
    gprof -b program one.gmon
"""

# What is profiled, by the tool that a message must name for it. Any other file is a side input.
PROFILES = {
    "xray-convert": r".*\.xray|log\.yaml",
    "sprof-merge": r".*\.prof",
    "iprof-merge": r".*\.prof(raw|data|text)",
    "gprof-report": r".*\.gmon",
    "prof-report": r"statistics\.csv|slices\.trace|callgrind\.out|saved\.pprof|folded\.txt"
    r"|perf\.data|script\.txt",
    "roc-csv": r".*\.(csv|db)|pytorch\.trace",
}


def reader_of(name):
    return next((tool for tool, names in PROFILES.items() if re.fullmatch(names, name)), None)


def is_text(name):
    return name.endswith(("text.prof", ".proftext", ".yaml", ".txt", ".trace", ".out", ".csv"))


@dataclass
class Use:
    words: list
    is_first_format: bool = True

    @property
    def tool(self):
        return self.words[0]

    @property
    def failure_status(self):
        return 2 if self.tool == "prof-check" else 1

    @property
    def inputs(self):
        names = (re.split("[=,]", word)[-1] for word in self.words[1:])
        return [name for name in names if os.path.isfile(name)]

    def reading(self, name, instead):
        return [re.sub(f"(^|[=,]){name}$", rf"\g<1>{instead}", word) for word in self.words]

    def result(self, *flags):
        run(*self.words, *flags, "-o", "result")
        return Path("result").read_bytes()

    def assert_fails(self, done, cause):
        """With one message in the common form, or in the reference's for xray-extract."""
        message = done.stderr.decode(errors="replace")
        prefix = "Cannot extract .*\n|error: " if self.tool == "xray-extract" else "error: "
        # As llvm-profdata does, it warns of each bad input and then fails.
        if self.tool == "iprof-merge" and "error: no profile can be merged" in message:
            prefix = "warning: "
        found = re.findall(f"^{self.tool}: (?:{prefix}).*(?:{cause})", message, re.M)
        assert done.returncode == self.failure_status and len(found) == 1, (cause, done)


def expand(line):
    words = line.split()
    if "*" not in line:
        return [Use(words)]
    refusal = attempt(*words).stderr.decode()
    values = re.split(", | or ", re.search(r"'\*' is not (.*)", refusal)[1])
    return [Use(line.replace("*", value).split(), value == values[0]) for value in values]


def make_xray_logs(calls):
    """The same calls in basic and in FDR form."""
    basic, fdr = [xray_logs.basic_header(3)], xray_logs.Fdr(5)
    for call in range(calls):
        time, thread = 1000 + 100 * call, 1 + call // 50 % 3
        if call % 50 == 0:
            fdr.buffer(thread, call, time)
        for step, (kind, function) in enumerate([(0, 1), (0, 2), (1, 2), (1, 1)]):
            basic.append(xray_logs.basic_record(kind, function, time + 10 * step, thread))
            fdr.call(kind, function, 10 + call % 7)
    return b"".join(basic), fdr.encode()


def write_xray(calls):
    known_profiles.write_map(Path("map.yaml"), ["main", ODD_NAME])
    for name, log in zip(["basic.xray", "fdr.xray"], make_xray_logs(calls)):
        Path(name).write_bytes(log)
    run("xray-convert", "-f=yaml", "basic.xray", "-o", "log.yaml")


def write_sample_profiles(rng, functions):
    program = sprof.Program(rng, functions)
    Path("text.prof").write_text(f"{ODD_NAME}:9000000:1\n 1: 9000000\n" + program.profile())
    run("sprof-merge", "-", "-o", "binary.prof", stdin=program.profile().encode())
    run("prof-convert", "text.prof", "-o", "saved.pprof")
    Path("saved.pprof").write_bytes(gzip.decompress(Path("saved.pprof").read_bytes()))
    run("prof-convert", "-f=folded", "text.prof", "-o", "folded.txt")
    Path("inputs.txt").write_text("3,binary.prof\nbinary.prof\n")
    Path("remap.txt").write_text(f"{program.names[0]} first\n{program.names[1]} second\n")
    Path("symbols.txt").write_text("cold1\ncold2\n")
    Path("budget.txt").write_text("*:share=100%\n=*:self=9000000\n")


def write_instrumentation_profiles(rng, functions):
    program = iprof.random_program(rng, functions, iprof.IR | iprof.ENTRY_FIRST)
    program.functions.append(iprof.Function(ODD_NAME, 1, 1, sites=(1, 0, 0)))
    Path("run.profraw").write_bytes(iprof.RawWriter(program).write(program.run(rng, 1)))
    Path("counts.proftext").write_text(program.text(program.run(rng)) + "last\n1\n2\n10000\n1\n")
    run("iprof-merge", "counts.proftext", "-o", "counts.profdata")


def write_gprof(rng, functions):
    program = gmon.Program(rng, functions)
    program.functions[0].name = ODD_NAME
    arcs = [program.call(callee // 2, callee, callee) for callee in range(1, functions)]
    Path("program").write_bytes(program.executable())
    for name in "one.gmon", "two.gmon":
        Path(name).write_bytes(program.profile(arcs, 3 * functions))
    rows = [f"{symbol.address:016x} T {symbol.name}\n" for symbol in program.functions]
    Path("nm.txt").write_text("".join(rows))
    Path("objects.txt").write_text("".join(f"{n % 3}.o:{row}" for n, row in enumerate(rows)))


def build_app(compiler):
    """A real program with debug information, gprof data and an XRay map."""
    sled = '.section xray_instr_map,\\"a\\"; .quad main-., main-.; .byte 0, 0, 2; .zero 13; .text'
    Path("main.c").write_text(f'void work(void);\nint main(void) {{ work(); }}\nasm("{sled}");\n')
    Path("work.c").write_text("void step(void) {}\nvoid work(void) { step(); }\n")
    run(compiler, "-g", "-pg", "main.c", "work.c", "-o", "app")
    run("./app")
    os.rename("gmon.out", "app.gmon")
    [(offset, start, size)], symbols, _ = perf_files.read_elf("app")
    mapping = f"PERF_RECORD_MMAP2 7/7: [{start:#x}({size:#x}) @ {offset:#x} 00:00 0 0]: r-xp /app\n"
    Path("addresses.txt").write_text(mapping + 100 * f"  {symbols['work']:x}\n")
    Path("counts.txt").write_text("1\n{0:x}-{0:x}:100\n0\n".format(symbols["work"]))


def write_rocm(count):
    def write(name, columns, row):
        spans = " Correlation_Id Start_Timestamp End_Timestamp"
        known_profiles.write_csv(Path(name), columns + spans, map(row, range(1, count + 1)))

    def span(n, start, end):
        return n, 10000 * n + start, 10000 * n + end + n % 97

    host = "Domain Process_Id Thread_Id Function"
    kernel = "Agent_Id Queue_Id Dispatch_Id Kernel_Name"
    names = [ODD_NAME, "fill(int*)", "void merge<int, 256>(int*)"]
    write("calls.csv", host, lambda n: ("HIP_RUNTIME_API", 7, 7, "hipLaunch", *span(n, 200, 400)))
    write("ranges.csv", host, lambda n: ("MARKER_CORE_RANGE_API", 7, 7, ODD_NAME, *span(n, 0, 900)))
    write(
        "kernels.csv",
        f"Kind Thread_Id {kernel}",
        lambda n: ("KERNEL_DISPATCH", 7, 2, 1, n, names[n % 3], *span(n, 1000, 5000)),
    )
    write(
        "counters.csv",
        f"{kernel} Counter_Name Counter_Value",
        lambda n: (2, 1, n, names[n % 3], ODD_NAME, n, *span(n, 0, 500)),
    )
    write(
        "cache.csv",
        f"{kernel} Counter_Name Counter_Value",
        lambda n: (
            2,
            1,
            n // 2,
            ODD_NAME,
            f"TCC_{'HIT' if n % 2 else 'MISS'}_sum",
            n,
            *span(n // 2, 0, 500),
        ),
    )
    devices = "Node_Id,Logical_Node_Id,Agent_Type,Num_Xcc,Cu_Count,Name\n2,2,GPU,8,304,gfx942\n"
    Path("cache.csv").write_text(devices + Path("cache.csv").read_text())
    write(
        "allocations.csv",
        "Kind Operation Agent_Id Allocation_Size Address",
        lambda n: (
            "MEMORY_ALLOCATION",
            "MEMORY_ALLOCATION_ALLOCATE",
            2,
            64,
            64 * n,
            *span(n, 0, 5),
        ),
    )
    known_profiles.write_csv(
        Path("samples.csv"),
        "Sample_Timestamp Dispatch_Id Instruction Instruction_Comment Correlation_Id",
        [(n, 1, names[n % 3], "k.hip:3", 1) for n in range(count)],
    )
    run("roc-csv", "stats", "-f=csv", "kernels.csv", "-o", "statistics.csv")
    pytorch = "".join(gpu_json.pytorch(gpu_json.run(1, 0, 1, 3 + count // 20), 0))
    Path("pytorch.trace").write_text(pytorch.replace('"ProfilerStep#0"', json.dumps(ODD_NAME)))
    database = sqlite3.connect("results.db")
    database.execute('CREATE TABLE A ("Index", KernelName, BeginNs, EndNs)')
    rows = [(n, names[n % 3], *span(n, 0, 500)[1:]) for n in range(count)]
    database.executemany("INSERT INTO A VALUES (?, ?, ?, ?)", rows)
    database.commit()
    database.close()


def write_perf(count):
    kernel = "kernel 0x1000 0x1000 [kernel.kallsyms]_text offset=0x1000\n"
    samples = [f"sample {n + 1} kernel {0x1008 + n % 2 * 16} 0x1008\n" for n in range(count)]
    perf_files.write(kernel + "".join(samples), "perf.data")
    Path("kallsyms.txt").write_text("1000 T _text\n1010 T schedule\n")
    frames = f"\t1 {ODD_NAME} (/app)\n\t2 main (/app)\n"
    texts = [f"app 7 1.{n:06}: 5 cpu-clock:\n{frames}" for n in range(count)]
    Path("script.txt").write_text("\n".join(texts))


def prepare(compiler, drop_ins, events=12, functions=12):
    """Writes the inputs into the working folder, and gives the uses."""
    os.environ["PATH"] = drop_ins + os.pathsep + os.environ["PATH"]
    rng = random.Random(1)
    write_xray(events)
    write_sample_profiles(rng, functions)
    write_gprof(rng, functions)
    write_instrumentation_profiles(rng, functions)
    run("prof-convert", "-f=callgrind", "text.prof", "-o", "callgrind.out")
    build_app(compiler)
    write_rocm(events)
    write_perf(events)
    run("prof-convert", "-f=chrome", "--exe=map.yaml", "basic.xray", "-o", "slices.trace")
    return [use for line in USES.strip().splitlines() for use in expand(line)]


def launch(words, **options):
    """As `attempt`, with all of subprocess's options."""
    streams = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return subprocess.run(words, timeout=300, **streams | options)
