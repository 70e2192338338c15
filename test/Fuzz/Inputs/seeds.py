"""Usage: seeds.py CLANG. Fills the working folder with a folder of small valid inputs for each
target, and with the files that the targets' commands name. The tools must be on the PATH."""

import gzip
import lzma
import random
import re
import shutil
import sqlite3
import struct
import sys
from pathlib import Path

import gcc_profile
import perf_files
import pprof_files
import rocpd_files
import rpd_files
import xray_logs
import xray_random
from synthetic import elf, gmon, iprof
from tools import run

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[2] / "docs" / "examples"
CLANG = sys.argv[1]

FDR_CALLS = """buffer 1 1 100
enter 1 0
enter-arg 2 5 42
enter 2 1
exit 2 1
cpu 3 200
tail 2 5
wrap 5000000000
exit 1 9
buffer 2 1 150
enter 3 0
custom hello 7
exit 3 8
"""

UNNAMED_ADDRESSES = """
sample_type { type: "wall" unit: "ms" } drop_frames: "a|b" keep_frames: "b"
sample { location_id: [2, 1] value: [3] label { key: "tid" num: 1 } }
mapping { id: 1 memory_start: 0x1000 memory_limit: 0x2000 filename: "chain.elf" build_id: "ab" }
location { id: 1 mapping_id: 1 address: 0x1010 } location { id: 2 mapping_id: 1 address: 0x1050 }
"""

WORKLOAD_FILES = {
    "sysinfo": "gpu_model,gpu_arch,cu_per_gpu,max_waves_per_cu,num_xcd\nMI300X,gfx942,304,32,8\n",
    "pmc_perf": "Dispatch_ID,Kernel_Name,GPU_ID,GRBM_GUI_ACTIVE,TCC_HIT_sum,TCC_MISS_sum,obj_1,"
    "TCC_HIT_sum_1,SQ_IFETCH_LEVEL,SQ_ACCUM_PREV_HIRES_1,Start_Timestamp,End_Timestamp\n"
    "0,k,2,600,3.0,1.0,0x7f,4,0,5,5000.25,6000.5\n"
    "1,j,2,80,1,1,0x7f,1,0,6,1.2345678901234568e+16,1.234567890123557e+16\n",
    "SQ_LEVEL_WAVES": "Dispatch_ID,Kernel_Name,GPU_ID,pid,SQ_ACCUM_PREV_HIRES\n0,k,2,7,9999\n",
    "results_pmc_perf_0": "GPU_ID,GUID,Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,"
    "Counter_Name,Counter_Value\n2,a,0,k,100,200,TCC_REQ_sum,4.0\n2,b,1,j,300,400,TCC_REQ_sum,5\n",
}

PERF_RECORDS = """
event cpu-clock with=identifier,cpu,raw
event cycles type=0 with=identifier,read,branches branches=0xa0800
kernel 0xffff1000 0x1000 [kernel.kallsyms]_text offset=0xffff1000
kernel 0xffff4000 0x1000 /lib/snd-pcm.ko
bpf 0xffff6000 16 bpf_prog
exec app
load frames id=map
map 0x9000 0x1000 //anon
map 0xa000 0x1000 [vdso] id=abcd
sample 5 leaf+8 work+9 0x9010 0xa010 main+9
sample 3 kernel 0xffff6001 0xffff4010 0xffff1010 deferred 1
deferred 1 work+8 main+9
fork 8
task 8
comm child
sample 1 work+8 event=1 counters=4,9 calls=main+8
lost 2
throttle
tracing-data 8
auxtrace 8
"""

PERF_STACKS = """
event cpu-clock with=registers,stack registers=0xff0fff
load frames
map 0x9000 0x1000 //anon
sample 5 leaf+8 r8=leaf+8 r7=0x100 stack=work+9,0,0x120,main+9,0,_start+9
sample 2 leaf+8 r8=leaf+8 r7=0x100 stack=restore+1,0x118,stub+12,0,0x9010 r6=0x128
"""

SAMPLED_SOURCE = """
volatile int sink;
__attribute__((noinline)) void step(void) { sink++; }
void work(void) { while (sink) step(); }
"""

EVENT = "nid pid tid start end event_id"
ROCPD_TABLES = {
    "string string": [("HIP_RUNTIME_API",), ("MARKER_CORE_RANGE_API",), ("hipLaunchKernel",)],
    "info_node hostname": [("host",)],
    "info_process pid": [(77,)],
    "info_thread tid": [(78,)],
    "metadata tag value": [("schema_version", "3")],
    "info_agent type absolute_index logical_index name product_name": [("GPU", 5, 4, "gfx", "MI")],
    "info_kernel_symbol display_name": [("k(int)",)],
    "info_pmc name": [("Waves",)],
    "event category_id stack_id extdata": [(1, 5, "{}"), (2, 4, '{"message": "step"}')],
    f"region {EVENT} name_id": [(1, 1, 1, 100, 200, 1, 3), (1, 1, 1, 50, 250, 2, 2)],
    f"kernel_dispatch {EVENT} agent_id kernel_id dispatch_id queue_id stream_id grid_size_x "
    "grid_size_y grid_size_z workgroup_size_x workgroup_size_y workgroup_size_z": [
        (1, 1, 1, 1 << 50, 1 << 51, 1, 1, 1, 1, 1, 0, 1 << 50, 1 << 9, 1, 256, 1, 1)
    ],
    "pmc_event event_id pmc_id value": [(1, 1, 4.5)],
    f"memory_allocate {EVENT} agent_id type level address size": [
        (1, 1, 1, 10, 20, 1, 1, "ALLOC", "REAL", 4096, 1 << 50),
    ],
}


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)


def copy(folder, *names):
    for name in names:
        write(f"{folder}/{name}", Path(name).read_bytes())


def texts():
    _, *parts = re.split(rb"^#--- (.*)\n", (HERE / "samples.txt").read_bytes(), flags=re.M)
    for name, content in zip(parts[::2], parts[1::2]):
        write(name.decode(), content)
    for name in "demo.xray", "demo.map.yaml", "monday.prof":
        shutil.copy(EXAMPLES / name, name)
    copy("rocm-csv", "api.csv", "kernels.csv", "addresses.csv")
    copy("sprof-text", "monday.prof", "contexts.prof")
    write("sprof-text/utf-16", Path("contexts.prof").read_text().encode("utf-16"))
    write("sprof-text/gzip", gzip.compress(Path("monday.prof").read_bytes(), mtime=0))
    for number, name in enumerate(Path("mangled").read_text().split()):
        write(f"symbol-names/{number}.nm", f"1000 T {name}\n".encode())
        write(f"symbol-names/{number}.prof", f"{name}:1:1\n".encode())
    arguments = "main a/b ^(ma|pa)[a-z]{1,9}$ m*:total=9min 1.5e2ms 5% 8,9 2 1ns"
    for number, text in enumerate([*arguments.split(), "kernel%6f#offset=0x0&size=0"]):
        write(f"arguments/{number}", text.encode())


def xray():
    rng = random.Random(4)
    write("xray-basic/random", xray_random.basic_log(rng, xray_random.threads(rng, 5, True)))
    calls = "enter 1 10 1\nenter-arg 1 20 1 42\nenter 2 25 2\ntail 1 30 1\nexit 1 40 1\nexit 2 50 2"
    write("xray-basic/v3", xray_logs.from_description(f"basic 3\n{calls}"))
    write("xray-basic/big-endian", xray_logs.from_description(f"basic 2 big-endian\n{calls}"))
    xray_logs.V1_BUFFER_SIZE = 256
    for version in range(1, 6):
        typed = "typed 9 text 1" * (version == 5)
        write(
            f"xray-fdr/v{version}", xray_logs.from_description(f"fdr {version}\n{FDR_CALLS}{typed}")
        )
    write("xray-yaml/log", run("xray-convert", "-f=yaml", "xray-fdr/v5"))
    copy("xray-yaml", "demo.map.yaml")


def sample_profiles():
    forms = {
        "extbinary": ["monday.prof", "--prof-sym-list=lists/inputs"],
        "contexts": ["contexts.prof"],
        "nested": ["contexts.prof", "--convert-sample-profile-layout=nest"],
        "md5": ["contexts.prof", "--use-md5"],
        "split": ["monday.prof", "--split-layout"],
        "compressed": ["monday.prof", "--compress-all-sections"],
        "binary": ["monday.prof", "--binary"],
        "gcc": ["monday.prof", "--gcc"],
        "gcc-1": ["monday.prof", "--gcc", "--gcc-version=1"],
        "gcc-2": ["monday.prof", "--gcc", "--gcc-version=2"],
        "gcc-3": ["monday.prof", "--gcc", "--gcc-version=3"],
    }
    for name, arguments in forms.items():
        write(f"sprof-binary/{name}", run("sprof-merge", *arguments))
    write("sprof-binary/gcc-3-files", gcc_profile.profile(3))
    write("sprof-binary/gcc-3-early", gcc_profile.profile(3, timestamps=False))
    parts = "binary", "gcc-3-files", "extbinary"
    joined = b"".join(Path("sprof-binary", name).read_bytes() for name in parts)
    write("sprof-binary/joined", joined + Path("monday.prof").read_bytes())
    write("sprof-text/ranges", b"1\n1000-1010:5\n0\n1\n1010->1020:5\n")


def instrumentation_profiles():
    rng = random.Random(5)
    forms = {
        "5": (0, "", 5, 8, "<"),
        "7": (iprof.IR, "", 7, 4, "<"),
        "8": (iprof.IR | iprof.TEMPORAL | iprof.SINGLE_BYTE, "", 8, 8, ">"),
        "9": (0, "bitmaps", 9, 4, ">"),
        "10": (iprof.IR | iprof.TEMPORAL, "vtables bitmaps", 10, 8, "<"),
        "11": (iprof.IR | iprof.CS, "", 11, 8, "<"),
    }
    for name, (flags, extras, *target) in forms.items():
        program = iprof.random_program(rng, 3, flags, extras)
        program.functions[0].bitmap_bytes = int("bitmaps" in extras)
        if flags & iprof.IR:
            program.functions[1].sites = (2, 1, int("vtables" in extras))
        raw = f"iprof-raw/{name}"
        writer, counts = iprof.RawWriter(program, *target, packs=name == "5"), program.run(rng, 1)
        write(raw, writer.write(counts))
        write(f"{raw}-continuous", writer.write(counts, is_continuous=True))
        write(f"iprof-indexed/{name}", run("iprof-merge", "--keep-vtable-symbols", raw))
        write(f"iprof-text/{name}", run("iprof-merge", "--keep-vtable-symbols", "--text", raw))
    shutil.copy("iprof-raw/10", "run.profraw")
    write("iprof-raw/modules", 2 * Path("iprof-raw/5").read_bytes())
    write("iprof-text/terse", b":FE\r\nf\n0x1\n1\n18446744073709551615\n$s\n07\n1\n2\n$1\n0b1\n")


def gprof():
    names = ["main", "a", "b", "_ZN3app4fillEi"]
    symbols = [elf.Symbol(name, 0x1000 + 64 * index, 64) for index, name in enumerate(names)]
    write("chain.elf", elf.executable(symbols, 0x1000, 0x1100))
    arcs = [(0x1010, 0x1048, 1), (0x1050, 0x1088, 2), (0x1090, 0x1048, 3), (0x1090, 0x10C8, 4)]
    histogram = gmon.histogram(0x1000, 0x1100, 32, {1: 1, 9: 10, 17: 20, 25: 40})
    write("chain.gmon", gmon.HEADER + histogram + gmon.arc_records(arcs))
    write("gmon/blocks", Path("chain.gmon").read_bytes() + struct.pack("<BIQQ", 2, 1, 0x1044, 9))
    bins, records = histogram[-64:], b"".join(struct.pack("<3Q", *arc) for arc in arcs)
    write("gmon/bsd", struct.pack("<QQI", 0x1000, 0x1100, 20 + 64) + bins + records)
    header = struct.pack("<QQIII12x", 0x1000, 0x1100, 40 + 64, 0x51879, 100)
    write("gmon/4.4bsd", header + bins + records)
    probe = gmon.histogram(0x1008, 0x1048, 32, {0: 5, 30: 7}, 1013)
    write("gmon/probe", gmon.HEADER + probe + gmon.histogram(0x1004, 0x1010, 6, {1: 2}, 990))
    write("gmon/wide", gmon.HEADER + gmon.histogram(0x1000, 0x1100, 2, {0: 9}, 0))
    copy("gmon", "chain.gmon")
    export = ["-f=callgrind", "--exe=chain.elf", "--force", "chain.gmon"]
    write("callgrind/export", run("prof-convert", *export))
    copy("object", "chain.elf")


def viewer_formats():
    for name in "go-cpu.pprof", "go-heap.pprof":
        write(
            f"pprof/{name}",
            gzip.decompress((HERE.parents[1] / "Import/Inputs" / name).read_bytes()),
        )
    write("pprof/addresses", pprof_files.encode(UNNAMED_ADDRESSES, is_packed=False))
    sources = [["monday.prof"], ["demo.xray", "--hide=fill"], ["chain.gmon", "--exe=chain.elf"]]
    for source in sources:
        write(f"pprof/{source[0]}", gzip.decompress(run("prof-convert", "-f=pprof", *source)))
    for name in "counted.pprof", "traced.pprof":
        saved = gzip.decompress((HERE.parents[1] / "Record/Inputs" / name).read_bytes())
        write(f"pprof/{name}", saved)
    write("runs.pprof", saved)
    write("folded/plain", run("prof-convert", "-f=folded", "monday.prof"))
    write("folded/odd", b"# note\r\nmain;f 2;g_[i];h_[k] 1.5e1\r\n\r\n#1;#2; 0.25\r\n 3\r\n")


def write_database(path, tables):
    write(path, b"")
    database = sqlite3.connect(path)
    database.execute("PRAGMA page_size = 512")
    for layout, rows in tables.items():
        name, *columns = layout.split()
        database.execute(f"CREATE TABLE {name} ({','.join(f'[{title}]' for title in columns)})")
        database.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(columns))})", rows)
    database.commit()
    database.close()


def databases():
    tables = {
        f"rocpd_{layout} id guid": [(*row, number, "g") for number, row in enumerate(rows, 1)]
        for layout, rows in ROCPD_TABLES.items()
    }
    write_database("rocpd/v3", tables)
    tables = {
        "HIP BeginNs EndNs pid tid Name Index": [(100, 200, 7, 8, "hipLaunchKernel", 1)],
        "OPS BeginNs EndNs dev-id queue-id Name Index": [(300, 900, 0, 1, "k", 1)],
    }
    write_database("rocpd/v1", tables)
    rocpd_files.write("rocpd/keyed", {"kernels": 20, "counter": "Waves", "range": "range"})
    for schema in 2, 3:
        writer = rpd_files.Writer(schema)
        writer.range("step", 50, 250)
        launch = writer.call("hipLaunchKernel", 100, 200)
        writer.kernel(
            "k", 300, 900, launch, grid=(2, 1, 1), workgroup=(64, 1, 1), registers=(8, 16)
        )
        writer.copy("CopyHostToDevice", 950, 990, writer.call("hipMemcpy", 210, 240), size=64)
        writer.write(f"rocpd/{schema}.rpd")


def link_to_input(name):
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to("/dev/stdin")


def workloads():
    """Each folder has the input in the place of one of its files."""
    for name, text in WORKLOAD_FILES.items():
        write(f"workload/{name}", text.encode())
        for other, other_text in WORKLOAD_FILES.items():
            if other != name:
                write(f"with-{name}/{other}.csv", other_text.encode())
        link_to_input(f"with-{name}/{name}.csv")


def debug_layouts(flags, linked, small):
    Path("inlined.dwo").unlink(missing_ok=True)
    elf_target = "--target=x86_64-linux-gnu"
    run(CLANG, elf_target, *linked, small, "-gz=zstd", "code.o", "-o", "object/zstd")
    write("symbols.xz", lzma.compress(Path("object/linked").read_bytes()))
    write("alt-link", b"linked\0" + bytes(20))
    added = "--add-section=.gnu_debugdata=symbols.xz", "--add-section=.gnu_debugaltlink=alt-link"
    objcopy = Path(CLANG).resolve().with_name("llvm-objcopy")
    run(
        objcopy,
        "--strip-all",
        "--keep-section=.debug_.*",
        "--regex",
        *added,
        "object/linked",
        "object/embedded",
    )
    run(objcopy, "--compress-debug-sections=zlib", "object/linked", "object/zlib")
    for machine in "x86_64", "i686":
        windows = [f"--target={machine}-w64-mingw32", "-O1", "-Wl,--entry=work,--image-base=0"]
        run(CLANG, *windows, *linked, "inlined.c", "-o", f"object/{machine}.exe")
    apple = ["--target=arm64-apple-macos11", "-g", "-gdwarf-5"]
    run(CLANG, *apple, *flags, "-c", "-o", "object/dwarf.macho")
    # A program finds these files by their names, so those lead to the fuzzer's input.
    for name, version in ("split4", 4), ("split5", 5):
        split = ["-O2", f"-gdwarf-{version}", "-gsplit-dwarf", "-fPIC"]
        run(CLANG, elf_target, *split, "-c", "code.c", "inlined.c")
        run(CLANG, elf_target, *linked, small, "code.o", "inlined.o", "-o", name)
        run(Path(CLANG).resolve().with_name("llvm-dwp"), "code.dwo", "inlined.dwo", "-o", "package")
        write(f"split-dwarf/{name}.dwp", Path("package").read_bytes())
        write(f"split-dwarf/{name}.dwo", Path("inlined.dwo").read_bytes())
        copy("object", name)
        shutil.copy(name, f"{name}-packaged")
        link_to_input(f"{name}-packaged.dwp")
    link_to_input("inlined.dwo")


def objects():
    flags = ["-O1", "-fPIC", "-fxray-instrument", "-fxray-instruction-threshold=1", "code.c"]
    linked = ["-g", "-shared", "-nostdlib", "-fuse-ld=lld", "-fno-xray-instrument"]
    for target in "x86_64-linux-gnu", "armv7a-linux-gnu", "mips64-linux-gnu", "arm64-apple-macos11":
        run(CLANG, f"--target={target}", *flags, "-c", "-o", f"object/{target}.o")
    small = "-Wl,-N,--image-base=0,-Ttext=0x1000"
    run(CLANG, "--target=x86_64-linux-gnu", *flags, "-g", "-c", "-o", "code.o")
    run(CLANG, "--target=x86_64-linux-gnu", *linked, small, "code.o", "-o", "object/linked")
    debug_layouts(flags, linked, small)
    Path("code-object").mkdir(exist_ok=True)
    gpu = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-g", "-Wl,-N,-Ttext=0x2000"]
    run(CLANG, *gpu, "kernel.s", "-o", "kernelo")
    copy("code-object", "kernelo")


def perf():
    linked = ["--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld"]
    source = HERE.parents[1] / "Perf" / "Inputs" / "frames-x86-64.s"
    run(CLANG, *linked, "-g", "-Wl,-N,--build-id", source, "-o", "frames")
    copy("perf-binary", "frames")
    source = HERE.parents[1] / "SampleGen" / "Inputs" / "probes.s"
    run(CLANG, *linked, "-Wl,-N,-Ttext=0x401000,-e,work", source, "-o", "probed")
    copy("pseudo-probes", "probed")
    for forms in "file", "pipe", "big-endian 32-bit attr=80", "zstd", "pipe zstd2", "killed":
        perf_files.write(PERF_RECORDS, f"perf/{forms.replace(' ', '-')}", *forms.split())
    for form in "file", "big-endian", "killed":
        perf_files.write(PERF_STACKS, f"perf-unwind/{form}", form)
    perf_files.write(PERF_RECORDS, "records.data")
    perf_files.write(PERF_STACKS.replace("frames", "frames id=none as=/stdin"), "stacks.data")
    # A JIT map is found by its name, beside the recording.
    perf_files.write(PERF_RECORDS, "jit/records.data")
    link_to_input("jit/perf-7.map")


def profgen():
    linked = ["--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld", "-O1", "-g"]
    Path("sampled.c").write_text(SAMPLED_SOURCE)
    flags = [*linked, "-Wl,-N,-e,work,--image-base=0,-Ttext=0x1000", "sampled.c", "-o"]
    run(CLANG, *flags, "sampled")
    run(CLANG, *flags[:-1], "--target=aarch64-linux-gnu", "-o", "sampled-a64")
    copy("profgen-binary", "sampled", "sampled-a64")
    offset, start, _ = perf_files.read_elf("sampled")[0][0]
    mapping = (
        f"PERF_RECORD_MMAP2 7/7: [{start:#x}(0x2000) @ {offset:#x} 00:00 0 0]: r-xp /sampled\n"
    )
    branches = " 0x1006/0x1010/P/-/-/0 0x1010/0x1000/P/-/-/0 0x9000/0x1010/P/-/-/0\n"
    write("profgen-script/branches", f"{mapping}3\n  1010{branches}".encode())
    write("profgen-script/stacks", f"{mapping}\t9000\n\t1010\n\t9000\n{branches}".encode())
    write("sampled.script", f"{mapping}  1000\n  1010\n\n\t1000\n\t1010\n".encode())
    shutil.copy("sampled.script", "profgen-script/timer")
    kernel = "PERF_RECORD_MMAP -1/0: [0x1000(0x1000) @ 0x1000]: x [kernel.kallsyms]step\n"
    write("profgen-script/kernel", f"{kernel}  1010{branches}".encode())
    perf_files.write("load sampled\nsample 1 work\nsample 1 step work", "profgen-perf/timer")
    branching = (
        "event cycles with=branches branches=8\nload sampled\nsample 1 0x9000 calls=step,work"
    )
    perf_files.write(branching, "profgen-perf/branches")
    write("profgen-tables/flat", b"1\n0-20:5\n1\n10->0:5\n")
    write("profgen-tables/contexts", b"[work:1 @ step]\n  1\n  0-6:5\n  1\n  6->10:5\n")
    write("profgen-tables/simpleperf", b"0\n1\n1000:5\n0\n// build_id: 0x\n// /sampled\n")


for make in (
    texts,
    xray,
    sample_profiles,
    instrumentation_profiles,
    gprof,
    viewer_formats,
    databases,
    workloads,
    objects,
    perf,
    profgen,
):
    make()
