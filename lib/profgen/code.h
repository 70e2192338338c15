// The profiled program's code, as counting and unwinding see it. Addresses are those of the file.
// Names are ids among the sample profile's names, and functions are small numbers.
#ifndef PROFKIT_LIB_PROFGEN_CODE_H
#define PROFKIT_LIB_PROFGEN_CODE_H

#include "profkit/object/object.h"

// Stands for any address at which none of the program's instructions starts.
enum { PK_EXTERNAL_ADDRESS = 1 };

struct pk_code;

const struct pk_object *pk_code_object(const struct pk_code *code);
// It has both sections of pseudo probes, and they are not to be ignored.
bool pk_code_uses_probes(const struct pk_code *code);

enum pk_instruction_kind {
  PK_INSTRUCTION_PLAIN,
  PK_INSTRUCTION_CALL,
  PK_INSTRUCTION_RETURN,
  PK_INSTRUCTION_JUMP,
  PK_INSTRUCTION_INDIRECT_JUMP,
  PK_INSTRUCTION_CONDITIONAL_JUMP,
};

struct pk_instruction {
  uint64_t address;
  uint8_t length;
  enum pk_instruction_kind kind : 8;
};

struct pk_instructions {
  const struct pk_instruction *data;
  size_t size;
};

// Those that start from `start` up to and including `end`. They are valid until the next call.
struct pk_instructions pk_code_instructions(struct pk_code *code, uint64_t start, uint64_t end);
// Plain for an address that is not code.
enum pk_instruction_kind pk_code_kind_at(struct pk_code *code, uint64_t address);
// The instruction before the address if that is a call, or else 0.
uint64_t pk_code_call_before(struct pk_code *code, uint64_t address);
// `start` is not above `end`, and no call, return or direct jump lies in [start, end).
bool pk_code_falls_through(struct pk_code *code, uint64_t start, uint64_t end);

struct pk_code_frame {
  uint32_t name;
  uint32_t line;          // the offset from the function's first
  uint32_t discriminator; // as it stands in the debug information
  uint32_t base_discriminator, factor;
};

struct pk_code_frames {
  const struct pk_code_frame *data;
  size_t size;
};

// Outermost first; none without debug information. They live as long as the code.
struct pk_code_frames pk_code_frames(struct pk_code *code, uint64_t address);

// The canonical name of the function whose entry is at the address, or PK_NO_ID.
uint32_t pk_code_callee_at(struct pk_code *code, uint64_t address);
// Both give PK_NO_ID if there is none.
uint32_t pk_code_function_at(const struct pk_code *code, uint64_t address);
uint32_t pk_code_function_named(const struct pk_code *code, uint32_t name);

struct pk_code_range {
  uint64_t start, end; // the end is just past it
};

struct pk_code_ranges {
  const struct pk_code_range *data;
  size_t size;
};

struct pk_code_ranges pk_code_function_ranges(const struct pk_code *code, uint32_t function);

#endif
