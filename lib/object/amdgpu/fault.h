// LLVM's disassembler reads through null pointers on some bytes that are no instruction.
#ifndef PROFKIT_LIB_OBJECT_AMDGPU_FAULT_H
#define PROFKIT_LIB_OBJECT_AMDGPU_FAULT_H

#include <stdbool.h>

// False if the call ended in SIGSEGV. The program's own handler is back in place afterwards.
bool pk_call_surviving_faults(void (*call)(void *context), void *context);

#endif
