// How to get from a frame to its caller's, from a binary's call frame information. libdw works a
// rule out once, and it is then kept in a form that needs no lock. Memory: the rules that were
// asked for.
#ifndef PROFKIT_LIB_PERF_STACK_UNWIND_RULES_H
#define PROFKIT_LIB_PERF_STACK_UNWIND_RULES_H

#include "profkit/object/object.h"

// Registers go by their DWARF numbers.
enum { PK_UNWIND_REGISTERS = 32 };

struct pk_unwind_state {
  uint64_t registers[PK_UNWIND_REGISTERS];
  uint64_t pc;
  unsigned stack_pointer; // the register
  struct pk_str stack;    // a copy of the memory at `stack_address`
  uint64_t stack_address;
  bool big_endian;
};

// False if the word lies outside the copy.
bool pk_unwind_read(const struct pk_unwind_state *state, uint64_t address, uint64_t *value);

struct pk_unwind_table;
struct pk_unwind_rule;

// The object must outlive the table.
struct pk_unwind_table *pk_unwind_table_new(const struct pk_object *object);
void pk_unwind_table_free(struct pk_unwind_table *table);

// Null if the binary has none for the address. Any thread may ask.
const struct pk_unwind_rule *pk_unwind_find_rule(struct pk_unwind_table *table, uint64_t address);

enum pk_unwind_step {
  PK_UNWOUND_CALL,   // `pc` is now a return address
  PK_UNWOUND_SIGNAL, // `pc` is now the instruction that a signal interrupted
  PK_UNWIND_AT_ROOT,
  PK_UNWIND_FAILED, // mostly because the copy of the stack has ended
};

enum pk_unwind_step pk_unwind_step(const struct pk_unwind_rule *rule,
                                   struct pk_unwind_state *state);

#endif
