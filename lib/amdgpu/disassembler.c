#include "disassembler.h"

#include "fault.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <pthread.h>

// By the low byte of e_flags.
static const char *const processors[256] = {
    [0x2c] = "gfx900",          [0x2d] = "gfx902",          [0x2e] = "gfx904",
    [0x2f] = "gfx906",          [0x30] = "gfx908",          [0x31] = "gfx909",
    [0x32] = "gfx90c",          [0x33] = "gfx1010",         [0x34] = "gfx1011",
    [0x35] = "gfx1012",         [0x36] = "gfx1030",         [0x37] = "gfx1031",
    [0x38] = "gfx1032",         [0x39] = "gfx1033",         [0x3d] = "gfx1035",
    [0x3e] = "gfx1034",         [0x3f] = "gfx90a",          [0x40] = "gfx940",
    [0x41] = "gfx1100",         [0x42] = "gfx1013",         [0x43] = "gfx1150",
    [0x44] = "gfx1103",         [0x45] = "gfx1036",         [0x46] = "gfx1101",
    [0x47] = "gfx1102",         [0x48] = "gfx1200",         [0x49] = "gfx1250",
    [0x4a] = "gfx1151",         [0x4b] = "gfx941",          [0x4c] = "gfx942",
    [0x4e] = "gfx1201",         [0x4f] = "gfx950",          [0x51] = "gfx9-generic",
    [0x52] = "gfx10-1-generic", [0x53] = "gfx10-3-generic", [0x54] = "gfx11-generic",
    [0x55] = "gfx1152",         [0x58] = "gfx1153",         [0x59] = "gfx12-generic",
    [0x5a] = "gfx1251",         [0x5f] = "gfx9-4-generic",
};

// LLVM ends the process when it is given a processor that it does not know, and its C API has no
// way to ask. This is llvm::AMDGPU::parseArchAMDGCN, whose StringRef is laid out as a pk_str.
#define FIND_PROCESSOR "_ZN4llvm6AMDGPU15parseArchAMDGCNENS_9StringRefE"

static struct {
  uint32_t (*find_processor)(struct pk_str name); // 0 if unknown
  __typeof__(&LLVMCreateDisasmCPU) create;
  __typeof__(&LLVMDisasmInstruction) decode;
  __typeof__(&LLVMDisasmDispose) dispose;
  char failure[512];
} llvm;

static bool find_function(void *library, const char *name, void *function_pointer) {
  void *address = dlsym(library, name);
  memcpy(function_pointer, (const void *)&address, sizeof address);
  return address;
}

static bool call_function(void *library, const char *name) {
  void (*function)(void);
  if (!find_function(library, name, (void *)&function))
    return false;
  function();
  return true;
}

static void load_llvm(void) {
  void *library = dlopen(PK_LLVM_SONAME, RTLD_LAZY | RTLD_LOCAL);
  if (!library)
    library = dlopen(PK_LLVM_FOLDER "/" PK_LLVM_SONAME, RTLD_LAZY | RTLD_LOCAL);
  if (library && find_function(library, FIND_PROCESSOR, (void *)&llvm.find_processor) &&
      find_function(library, "LLVMCreateDisasmCPU", (void *)&llvm.create) &&
      find_function(library, "LLVMDisasmInstruction", (void *)&llvm.decode) &&
      find_function(library, "LLVMDisasmDispose", (void *)&llvm.dispose) &&
      call_function(library, "LLVMInitializeAMDGPUTargetInfo") &&
      call_function(library, "LLVMInitializeAMDGPUTargetMC") &&
      call_function(library, "LLVMInitializeAMDGPUDisassembler"))
    return;
  const char *cause = dlerror();
  strncpy(llvm.failure, cause ? cause : PK_LLVM_SONAME, sizeof llvm.failure - 1);
}

struct pk_error *pk_disassembler_open(uint32_t elf_flags, struct pk_disassembler **disassembler) {
  const char *processor = processors[elf_flags & 0xff];
  if (!processor)
    return pk_error_new("processor 0x%02x is unknown, or older than gfx900", elf_flags & 0xff);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_llvm);
  if (llvm.failure[0])
    return pk_error_new("cannot load LLVM's AMDGPU disassembler: %s", llvm.failure);
  if (llvm.find_processor(pk_str_of(processor)))
    *disassembler = llvm.create("amdgcn-amd-amdhsa", processor, NULL, 0, NULL, NULL);
  return *disassembler ? NULL : pk_error_new(PK_LLVM_SONAME " cannot decode %s", processor);
}

void pk_disassembler_close(struct pk_disassembler *disassembler) {
  if (disassembler)
    llvm.dispose(disassembler);
}

// An SDWA instruction selects parts 0 to 6 of a register, and LLVM uses a 7 as a jump table's
// index.
static bool has_bad_sdwa_selector(struct pk_str bytes) {
  enum { SDWA_OPERAND = 0xf9, COMPARISON = 0x3e };
  if (bytes.size < 8)
    return false;
  uint32_t first = pk_le32(bytes.data), second = pk_le32(bytes.data + 4);
  if (first >> 31 || (first & 0x1ff) != SDWA_OPERAND)
    return false;
  bool has_bad_destination =
      first >> 25 != COMPARISON && ((second >> 8 & 7) == 7 || (second >> 11 & 3) == 3);
  return has_bad_destination || (second >> 16 & 7) == 7 || (second >> 24 & 7) == 7;
}

struct decoding {
  struct pk_disassembler *disassembler;
  struct pk_str bytes;
  uint64_t address;
  char *text;
  size_t room, size;
};

static void decode(void *context) {
  struct decoding *job = context;
  job->size = llvm.decode(job->disassembler, (uint8_t *)job->bytes.data, job->bytes.size,
                          job->address, job->text, job->room);
}

size_t pk_disassemble(struct pk_disassembler *disassembler, struct pk_str bytes, uint64_t address,
                      char *text, size_t room) {
  struct decoding job = {disassembler, bytes, address, text, room};
  return !has_bad_sdwa_selector(bytes) && pk_call_surviving_faults(decode, &job) ? job.size : 0;
}
