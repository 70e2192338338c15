// A unit's part of .debug_line, in DWARF 2 to 5: a header that lists files, and a program whose
// rows say which line each address belongs to.
//
// libdw is not used here. It keeps every row, and sorts those of the functions that the linker
// dropped in among the others, which then get wrong lines.
#ifndef PROFKIT_LIB_OBJECT_DWARF_LINE_PROGRAM_H
#define PROFKIT_LIB_OBJECT_DWARF_LINE_PROGRAM_H

#include "profkit/object/debug_info.h"
#include "profkit/support/base/vectors.h"

struct pk_line_file {
  const char *name; // may be null
  uint64_t folder;
};

PK_DEFINE_VECTOR(pk_line_file_vector, struct pk_line_file)

struct pk_line_program {
  unsigned version;
  bool big_endian;
  uint8_t instruction_size, line_range, first_special_opcode;
  int8_t line_base;
  struct pk_str operand_counts, code;
  // By the numbers that DWARF uses. Before version 5 the first of each has no name.
  struct pk_line_file_vector folders, files;
};

// One whose header is damaged has no code.
struct pk_line_program pk_line_program_read(const struct pk_debug_info *info, uint64_t offset);
void pk_line_program_cleanup(struct pk_line_program *program);

// A row, and where the program goes on after it.
struct pk_line_row {
  const char *next;
  uint64_t address;
  uint32_t file, line, column, discriminator;
  bool ends_sequence; // it has only an address: the one after the sequence's code
};

static inline struct pk_line_row pk_line_program_start(const struct pk_line_program *program) {
  return (struct pk_line_row){.next = program->code.data, .ends_sequence = true};
}

// Moves to the next row. False at the end of the program.
bool pk_line_program_step(const struct pk_line_program *program, struct pk_line_row *row);

#endif
