// The profiled program's code, as counting and unwinding see it. Addresses are those of the file.
// Names are ids among the sample profile's names, and functions are small numbers.
// Code is decoded from one symbol to the next, when an address in there is first asked for. Any
// number of threads may call the functions that take a const pointer.
// Memory: the symbols and functions, and the instructions and frames of the code that was decoded.
#ifndef PROFKIT_LIB_PROFGEN_CODE_H
#define PROFKIT_LIB_PROFGEN_CODE_H

#include "profkit/object/object.h"
#include "profkit/profgen/options.h"
#include "profkit/sprof/names.h"

// Stands for any address at which none of the program's instructions starts.
enum { PK_EXTERNAL_ADDRESS = 1 };

struct pk_code;

// The arguments must outlive it. `code` is set even if this fails.
struct pk_error *pk_code_open(const struct pk_profgen_options *options,
                              const struct pk_sprof_names *names, struct pk_code **code);
// The files are mapped, so a change to one shows only in this. It is then the cause of `error` too.
struct pk_error *pk_code_check(const struct pk_code *code, struct pk_error *error);
void pk_code_close(struct pk_code *code);
static inline void pk_code_cleanup(struct pk_code **code) { pk_code_close(*code); }

// What holds for the whole program.
struct pk_code_facts {
  const struct pk_object *program;
  uint64_t base;  // the start of the page on which the first executable segment begins
  uint64_t start; // of the first instruction; all others are less than 4 GB above it
  uint32_t function_count;
  unsigned gcc_version; // the major version of the newest gcc that built a part of it, or 0
  bool is_flow_sensitive;
};

const struct pk_code_facts *pk_code_facts(const struct pk_code *code);

// The file with the symbols and the probes, which may be the debug file.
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
  bool is_padding;
  bool has_target;      // it is a direct call or jump
  int32_t displacement; // of the target, from the instruction's end
};

// Null if no instruction starts there. It lives as long as the code.
const struct pk_instruction *pk_code_instruction_at(const struct pk_code *code, uint64_t address);
// Whether the address is in code that has a symbol, even if it is in the middle of an instruction.
bool pk_code_covers(const struct pk_code *code, uint64_t address);
// Whether a function may have no frame yet, or none any more, at this instruction.
bool pk_code_is_in_prologue_or_epilogue(const struct pk_code *code, uint64_t address);

struct pk_instructions {
  const struct pk_instruction *data;
  size_t size;
};

// Those that start from `start` up to and including `end`. They are valid until the next call.
struct pk_instructions pk_code_instructions(struct pk_code *code, uint64_t start, uint64_t end);
// Plain for an address that is not code.
enum pk_instruction_kind pk_code_kind_at(struct pk_code *code, uint64_t address);
// The instruction before the address if that is a call, or else 0.
uint64_t pk_code_call_before(const struct pk_code *code, uint64_t address);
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

// Finds the frames of all that has been decoded, on several threads, so that they are at hand.
void pk_code_prepare_frames(struct pk_code *code);
// Outermost first; none without debug information. They live as long as the code.
struct pk_code_frames pk_code_frames(struct pk_code *code, uint64_t address);

// The canonical name of the function whose entry is at the address, or PK_NO_ID.
uint32_t pk_code_callee_at(struct pk_code *code, uint64_t address);
// Both give PK_NO_ID if there is none.
uint32_t pk_code_function_at(const struct pk_code *code, uint64_t address);
uint32_t pk_code_function_named(const struct pk_code *code, uint32_t name);

uint32_t pk_code_function_name(const struct pk_code *code, uint32_t function);
// Whether only the symbol table knows the function.
bool pk_code_lacks_debug_info(const struct pk_code *code, uint32_t function);

struct pk_code_range {
  uint64_t start, end; // the end is just past it
};

// The one of a function's ranges that holds the address, or null.
const struct pk_code_range *pk_code_range_at(const struct pk_code *code, uint64_t address);

struct pk_code_ranges {
  const struct pk_code_range *data;
  size_t size;
};

struct pk_code_ranges pk_code_function_ranges(const struct pk_code *code, uint32_t function);

#endif
