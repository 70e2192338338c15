import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config, lit_config = globals()["config"], globals()["lit_config"]
source, build = Path(__file__).resolve().parent, Path(config.profkit_build)

config.name = "profkit"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".py", ".txt"]
config.excludes = ["Inputs", "helpers", "lit.cfg.py", "CMakeLists.txt"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")

conda = source.parent / "build-conda"
system_path = os.pathsep.join([os.environ["PATH"], str(conda / "bin")])
config.environment.update(
    PATH=os.pathsep.join([str(build / "bin"), config.llvm_tools, system_path]),
    PYTHONPATH=os.pathsep.join([str(source / "helpers"), str(source.parent / "utils")]),
    PYTHONDONTWRITEBYTECODE="1",
    LC_ALL="C",
    DEBUGINFOD_URLS="",
    # `not` must never take a sanitizer's report for the error that a test expects.
    # gcc 12's leak check crashes if it tracks the thread-local data of a dlopened library.
    ASAN_OPTIONS="abort_on_error=1:intercept_tls_get_addr=0",
    TSAN_OPTIONS="abort_on_error=1:halt_on_error=1",
    UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1",
)

GPU_FLAGS = "-target amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -O2 -g"
config.substitutions += [
    ("%python", sys.executable),
    ("%lit", config.profkit_lit),
    ("%make-xray", f"{sys.executable} -m xray_logs"),
    ("%make-gmon", f"{sys.executable} -m gmon_files"),
    ("%make-iprof", f"{sys.executable} -m iprof_files"),
    ("%make-perf", f"{sys.executable} -m perf_files"),
    ("%make-pprof", f"{sys.executable} -m pprof_files"),
    ("%on-terminal", f"{sys.executable} -m on_terminal"),
    ("%examples", str(source.parent / "docs" / "examples")),
    ("%root", str(source.parent)),
    ("%scripted-host", f"{build / 'test' / 'scripted-host'} %plugin"),
    ("%api-client", str(build / "test" / "api-client")),
    ("%symbolize", str(build / "test" / "symbolize")),
    ("%record-branches", str(build / "test" / "record-branches")),
    ("%fuzz-", str(build / "test" / "fuzz-")),
    # Sanitizers reserve terabytes of address space.
    ("%cap-memory", "true" if config.profkit_sanitize else "ulimit -v 1000000"),
    ("%plugin", str(build / "lib" / "libprofkit_rocplugin.so")),
    ("%compile-kernels", f"%clang {GPU_FLAGS} {source / 'Plugin' / 'Inputs' / 'kernels.cl'}"),
    ("%drop-ins", str(build / "libexec" / "profkit")),
]

# For tests that build a tool from changed sources, with this build's compiler and sanitizers.
sanitize = f"-fsanitize={config.profkit_sanitize}" if config.profkit_sanitize else ""
C_FLAGS = "-std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Werror"
config.substitutions += [
    ("%build-cc", f"{config.c_compiler} {C_FLAGS} {sanitize}"),
    ("%build-ld", f"{config.cxx_compiler} -Wl,--gc-sections {sanitize}"),
    ("%libprofkit", f"{build / 'lib' / 'libprofkit.a'} {config.profkit_libraries}"),
]

shared = Path(lit_config.params.get("shared", config.profkit_shared))
if (shared / "corpus").is_dir():
    config.available_features.add("corpus")
    config.substitutions += [
        ("%corpus", str(shared / "corpus")),
        ("%fixtures", str(shared / "fixtures")),
    ]

# Each program is a feature and a substitution of the same name.
PROGRAMS = {
    "ref-xray": "llvm-xray-22",
    "ref-profdata": "llvm-profdata-22",
    "ref-profgen": "llvm-profgen-22",
    "ref-gprof": "gprof",
    "clang": "clang-22",
    "gcc": "gcc",
    "dot": "dot",
    "duckdb": "duckdb",
    "dwz": "dwz",
    "ref-symbolizer": "llvm-symbolizer-22",
    "rustc": "rustc",
    "gfortran": "gfortran",
    "gprof2dot": "gprof2dot",
    "parallel": "parallel",
    "lld": "ld.lld-22",
    "valgrind": "valgrind",
    "cg-annotate": "cg_annotate",
    "callgrind-annotate": "callgrind_annotate",
    "chromium": "chromium",
    "firefox": "firefox-esr",
    "pprof": "pprof",
    "uftrace": "uftrace",
    "linux-perf": "perf",
}
for feature, name in PROGRAMS.items():
    if path := shutil.which(name, path=system_path):
        config.available_features.add(feature)
        config.substitutions.append((f"%{feature}", path))

if all(shutil.which(name, path=system_path) for name in ["bzip2", "xz", "zstd", "pzstd"]):
    config.available_features.add("compressors")

if all(shutil.which(name, path=system_path) for name in ["qemu-x86_64", "qemu-aarch64"]):
    config.available_features.add("qemu")

# Viewers that are files for another program to run. Each is a substitution for its path.
VIEWERS = {
    "flamegraph": (Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl"), "perl"),
    "perfetto": (conda / "share" / "perfetto", "node"),
    "speedscope": (conda / "share" / "speedscope", "chromium"),
}
for feature, (viewer, runner) in VIEWERS.items():
    if viewer.exists() and shutil.which(runner, path=system_path):
        config.available_features.add(feature)
        config.substitutions.append((f"%{feature}", str(viewer)))

if "clang" in config.available_features:
    query = [shutil.which(PROGRAMS["clang"], path=system_path), "-print-runtime-dir"]
    runtimes = Path(subprocess.check_output(query, text=True).strip())
    if list(runtimes.parent.glob("*/libclang_rt.xray-fdr*")):
        config.available_features.add("xray-runtime")


def has_llvm_tools(release):
    names = f"llvm-profdata-{release}", f"llvm-cov-{release}"
    return all(shutil.which(name, path=system_path) for name in names)


# Compilers with a runtime for instrumentation profiles, and the tools of their own LLVM release.
for release in 14, 19, 22:
    if clang := shutil.which(f"clang-{release}", path=system_path):
        resources = Path(subprocess.check_output([clang, "-print-resource-dir"], text=True).strip())
        if has_llvm_tools(release) and list(resources.glob("lib/*/libclang_rt.profile*")):
            config.available_features.add(f"profile-tools-{release}")
if rustc := shutil.which("rustc", path=system_path):
    about = subprocess.run([rustc, "-vV"], capture_output=True, text=True).stdout
    found = subprocess.run([rustc, "--print=target-libdir"], capture_output=True, text=True).stdout
    release = about.partition("LLVM version: ")[2].partition(".")[0]
    if has_llvm_tools(release) and list(Path(found.strip()).glob("libprofiler_builtins*")):
        config.available_features.add("rustc-profile-tools")
if os.uname().machine == "x86_64":
    config.available_features.add("x86-64")

# Containers and hardened kernels forbid recording. utils/check lets Perf/Recorded be skipped.
if perf := shutil.which("perf", path=system_path):
    trial = [perf, "record", "--no-buildid", "-e", "cpu-clock:u", "-o", "-", "true"]
    if subprocess.run(trial, capture_output=True).returncode == 0:
        config.available_features.add("perf-record")
