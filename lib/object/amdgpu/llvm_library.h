// Finds a libLLVM at run time, so that the GPUs that can be decoded do not depend on the build. The
// newest on the machine is loaded first. An older one is loaded only for a processor that the newer
// lack, as LLVM 21 dropped gfx940. A library stays loaded. Any thread may ask.
#ifndef PROFKIT_LIB_OBJECT_AMDGPU_LLVM_LIBRARY_H
#define PROFKIT_LIB_OBJECT_AMDGPU_LLVM_LIBRARY_H

#include "profkit/support/base/error.h"

#include <llvm-c/Disassembler.h>

struct pk_llvm_library {
  unsigned version;                               // the major one
  uint32_t (*find_processor)(struct pk_str name); // 0 if unknown
  __typeof__(&LLVMCreateDisasmCPU) create;
  __typeof__(&LLVMDisasmInstruction) decode;
  __typeof__(&LLVMDisasmDispose) dispose;
};

struct pk_error *pk_llvm_library_for(const char *processor, const struct pk_llvm_library **library);

#endif
