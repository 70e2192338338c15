#include "disassembler.h"

#include "fault.h"
#include "llvm_library.h"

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

struct pk_disassembler {
  const struct pk_llvm_library *llvm;
  LLVMDisasmContextRef context;
};

struct pk_error *pk_disassembler_open(uint32_t elf_flags, struct pk_disassembler **disassembler) {
  const char *processor = processors[elf_flags & 0xff];
  if (!processor)
    return pk_error_new("processor 0x%02x is unknown, or older than gfx900", elf_flags & 0xff);
  const struct pk_llvm_library *llvm;
  PK_TRY(pk_llvm_library_for(processor, &llvm));
  struct pk_disassembler *opened = *disassembler = PK_NEW(struct pk_disassembler, 1);
  opened->llvm = llvm;
  opened->context = llvm->create("amdgcn-amd-amdhsa", processor, NULL, 0, NULL, NULL);
  return opened->context ? NULL
                         : pk_error_new("LLVM %u cannot decode %s", llvm->version, processor);
}

void pk_disassembler_close(struct pk_disassembler *disassembler) {
  if (disassembler && disassembler->context)
    disassembler->llvm->dispose(disassembler->context);
  free(disassembler);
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
  job->size =
      job->disassembler->llvm->decode(job->disassembler->context, (uint8_t *)job->bytes.data,
                                      job->bytes.size, job->address, job->text, job->room);
}

size_t pk_disassemble(struct pk_disassembler *disassembler, struct pk_str bytes, uint64_t address,
                      char *text, size_t room) {
  struct decoding job = {disassembler, bytes, address, text, room};
  return !has_bad_sdwa_selector(bytes) && pk_call_surviving_faults(decode, &job) ? job.size : 0;
}
