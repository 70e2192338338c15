// LLVM's AMDGPU disassembler, from the newest libLLVM that knows the processor.
#ifndef PROFKIT_LIB_OBJECT_AMDGPU_DISASSEMBLER_H
#define PROFKIT_LIB_OBJECT_AMDGPU_DISASSEMBLER_H

#include "profkit/support/base/error.h"

struct pk_disassembler;

// `elf_flags` is the code object's e_flags, which names the processor.
struct pk_error *pk_disassembler_open(uint32_t elf_flags, struct pk_disassembler **disassembler);
void pk_disassembler_close(struct pk_disassembler *disassembler);

// The size of the instruction that `bytes` start with, or 0 if there is none.
size_t pk_disassemble(struct pk_disassembler *disassembler, struct pk_str bytes, uint64_t address,
                      char *text, size_t room);

#endif
