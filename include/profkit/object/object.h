// An executable, library or object file: its sections, symbols and relocations.
#ifndef PROFKIT_OBJECT_OBJECT_H
#define PROFKIT_OBJECT_OBJECT_H

#include "profkit/support/idmap.h"
#include "profkit/support/input.h"

struct pk_section {
  const char *name;
  uint64_t address, size;
  struct pk_str bytes; // empty if the file does not hold them
  bool is_loaded, is_code;
};

enum pk_symbol_binding { PK_SYMBOL_LOCAL, PK_SYMBOL_GLOBAL, PK_SYMBOL_WEAK };
enum pk_symbol_type { PK_SYMBOL_LABEL, PK_SYMBOL_FUNCTION, PK_SYMBOL_DATA };

// A function's address is that of its code: no Thumb bit, and no ppc64 descriptor.
struct pk_symbol {
  const char *name;
  uint64_t address, size;
  uint32_t section;
  enum pk_symbol_binding binding : 8;
  enum pk_symbol_type type : 8;
};

// Everything in it lives until it is closed.
struct pk_object {
  const struct pk_input *input;
  struct pk_word_layout word;
  unsigned machine; // ELF's EM_ number
  PK_VECTOR(struct pk_section) sections;
  // Those defined in a section, in table order, without the markers that tell code from data.
  PK_VECTOR(struct pk_symbol) symbols;
  bool is_stripped; // the symbols are then only the exported ones

  struct Elf *elf;
  struct pk_buffer image; // the file's bytes, if they cannot be mapped
};

bool pk_object_recognize(struct pk_str head);

// The input must outlive the object.
struct pk_error *pk_object_open(const struct pk_input *input, struct pk_object **object);
void pk_object_close(struct pk_object *object);
static inline void pk_object_cleanup(struct pk_object **object) { pk_object_close(*object); }

const struct pk_section *pk_object_find_section(const struct pk_object *object, const char *name);

// The addresses that the loader stores in a section's words.
struct pk_relocations {
  struct pk_idmap offsets;
  PK_VECTOR(uint64_t) values; // by id in `offsets`
};

struct pk_relocations pk_relocations_read(const struct pk_object *object,
                                          const struct pk_section *section);
void pk_relocations_cleanup(struct pk_relocations *relocations);

// The word at `offset` in the section or, if that is 0, what a relocation puts there.
uint64_t pk_object_read_word(const struct pk_object *object, const struct pk_section *section,
                             const struct pk_relocations *relocations, uint64_t offset);

#endif
