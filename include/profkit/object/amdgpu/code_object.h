// An AMDGPU code object, v4 to v6: its instructions, their source lines and its functions.
// Addresses are the ELF file's virtual ones. One thread at a time may use an object, and all that
// it returns lives until it is closed.
#ifndef PROFKIT_OBJECT_AMDGPU_CODE_OBJECT_H
#define PROFKIT_OBJECT_AMDGPU_CODE_OBJECT_H

#include "profkit/object/object.h"

struct pk_code_object;

// `location` is a path, or `file://PATH` with %XX escapes and perhaps `#offset=N&size=M`.
// The bytes are copied, so the file may then change. The first object loads libLLVM.
struct pk_error *pk_code_object_open(const char *location, struct pk_code_object **code);
void pk_code_object_close(struct pk_code_object *code);

struct pk_instruction {
  const char *text;        // LLVM's, which starts with a tab; null if there is no instruction
  const char *all_sources; // `path:line` of each of its line rows, with blanks between; or null
  const char *source;      // the last of those
  size_t size;
};

struct pk_instruction pk_code_object_decode(struct pk_code_object *code, uint64_t address);

// The function that holds the address, or null.
const struct pk_symbol *pk_code_object_find_function(const struct pk_code_object *code,
                                                     uint64_t address);

#endif
