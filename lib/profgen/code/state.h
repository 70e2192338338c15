// What the files behind code.h share.
#ifndef PROFKIT_LIB_PROFGEN_CODE_STATE_H
#define PROFKIT_LIB_PROFGEN_CODE_STATE_H

#include "decoders.h"
#include "profkit/object/address_index.h"
#include "profkit/object/dwarf.h"

// Finds instructions among 32 bytes of code.
struct pk_instruction_starts {
  uint32_t bits;   // one for each byte at which an instruction starts
  uint32_t before; // how many instructions the stretch has before these bytes
};

struct pk_decoded_stretch {
  PK_VECTOR(struct pk_instruction) instructions;
  struct pk_code_frames *frames; // by instruction; null until they are asked for
  struct pk_instruction_starts starts[];
};

// The code from one symbol to the next.
struct pk_stretch {
  uint64_t start, end;
  const struct pk_section *section;
  struct pk_decoded_stretch *_Atomic decoded; // null until it is needed
};

// All the code that has one name.
struct pk_code_function {
  uint32_t name;
  bool lacks_debug_info;
  PK_VECTOR(struct pk_code_range) ranges;
};

struct pk_function_part {
  struct pk_code_range range;
  uint32_t function;
  uint32_t callee; // the function's canonical name if this part is its entry, or else PK_NO_ID
  bool is_from_gcc;
};

struct pk_code {
  const struct pk_profgen_options *options;
  const struct pk_sprof_names *names;
  struct pk_code_facts facts;
  struct pk_companion binary, debug_binary;
  const struct pk_object *symbols; // one of those two
  struct pk_dwarf *dwarf;
  bool uses_probes;

  PK_VECTOR(struct pk_code_function) functions;
  struct pk_idmap function_names; // numbers the functions
  PK_VECTOR(struct pk_function_part) parts;
  struct pk_address_index part_starts; // the values are indexes in `parts`

  pk_instruction_decoder *decode;
  unsigned instruction_alignment;
  struct pk_address_index stretch_starts;
  struct pk_stretch *stretches;            // in the order of `stretch_starts`
  PK_VECTOR(struct pk_instruction) joined; // those of several stretches

  struct pk_idmap frame_names;        // the addresses of names in the debug information
  struct pk_id_vector frame_name_ids; // by id in `frame_names`
  struct pk_arena frames;
};

static inline bool pk_is_code_symbol(const struct pk_object *object,
                                     const struct pk_symbol *symbol) {
  return object->sections.data[symbol->section].is_code;
}

// functions.c
void pk_code_list_functions(struct pk_code *code);
// Null if no function holds the address.
const struct pk_function_part *pk_code_part_at(const struct pk_code *code, uint64_t address);

// instructions.c. The functions are listed first.
struct pk_error *pk_code_list_stretches(struct pk_code *code);
// Null if none holds the address.
struct pk_stretch *pk_code_stretch_at(const struct pk_code *code, uint64_t address);

#endif
