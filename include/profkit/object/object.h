// An executable, library or object file, in ELF, PE or Mach-O: its sections, symbols and
// relocations. Once it is open, any number of threads may read it.
// Memory: the sections and symbols. An ELF file is mapped; the others are read whole.
#ifndef PROFKIT_OBJECT_OBJECT_H
#define PROFKIT_OBJECT_OBJECT_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/io/input.h"

struct pk_section {
  const char *name;
  uint64_t address, size;
  struct pk_str bytes; // empty if the file does not hold them
  bool is_code;
  bool is_compressed;        // it has ELF's flag for that
  uint32_t relocation_table; // in an ELF object file, the index of that section
};

// What the loader maps of an ELF file.
struct pk_segment {
  uint64_t address, size;
  uint64_t offset, file_size, alignment;
  bool is_code;
};

enum pk_symbol_binding { PK_SYMBOL_LOCAL, PK_SYMBOL_GLOBAL, PK_SYMBOL_WEAK };
enum pk_symbol_type { PK_SYMBOL_LABEL, PK_SYMBOL_FUNCTION, PK_SYMBOL_DATA };

// A function's address is that of its code: no Thumb bit, and no ppc64 descriptor.
struct pk_symbol {
  const char *name;
  const char *file; // the source file of a static one, if the table names it; else null
  uint64_t address, size;
  uint32_t section;
  enum pk_symbol_binding binding : 8;
  enum pk_symbol_type type : 8;
};

enum pk_object_format { PK_OBJECT_ELF, PK_OBJECT_PE, PK_OBJECT_MACHO };

// Another file that belongs to a program. Both are null if there is none.
struct pk_companion {
  struct pk_object *object;
  struct pk_input *input;
};

void pk_companion_close(struct pk_companion *companion);

// Everything in it lives until it is closed.
struct pk_object {
  const struct pk_input *input;
  enum pk_object_format format;
  struct pk_word_layout word;
  unsigned machine;           // ELF's EM_ number
  bool has_section_addresses; // false in an ELF object file
  PK_VECTOR(struct pk_section) sections;
  PK_VECTOR(struct pk_segment) segments;
  uint64_t entry; // where an ELF program starts
  // Those defined in a section, in table order, without the markers that tell code from data.
  PK_VECTOR(struct pk_symbol) symbols;
  bool is_stripped;       // it then has only the exported and the embedded symbols
  bool has_underscores;   // names from the source have one before them, as on 32-bit Windows
  struct pk_str build_id; // or Mach-O's UUID; may be empty

  // The separate debug file, if one was found. A stripped object then has its symbols.
  struct pk_companion debug_file;
  struct pk_companion embedded_symbols; // from .gnu_debugdata

  struct Elf *elf;        // null for the other formats
  void *wide_indexes;     // libelf's data of SHT_SYMTAB_SHNDX
  void *mapping;          // the caller's handle, if it watches the mapped file
  struct pk_buffer image; // the file's bytes, if they are not mapped
  struct pk_arena names;
  uint64_t name_bytes; // of all sections and symbols
};

bool pk_object_recognize(struct pk_str head);

// The input must outlive the object.
struct pk_error *pk_object_open(const struct pk_input *input, struct pk_object **object);
void pk_object_close(struct pk_object *object);
static inline void pk_object_cleanup(struct pk_object **object) { pk_object_close(*object); }

// Takes the file as its debug file, if it lacks one and the build ids agree.
void pk_object_offer_debug_file(struct pk_object *object, const char *path);

// False for a separate debug file.
bool pk_object_has_code(const struct pk_object *object);

const struct pk_section *pk_object_find_section(const struct pk_object *object, const char *name);

// A symbol without the underscore that the format put before it.
static inline const char *pk_object_source_name(const struct pk_object *object, const char *name) {
  return name + (object->has_underscores && name[0] == '_');
}

// MinGW's linker keeps the names of its input sections, and labels such as `__fu0_errno` where it
// has to patch an instruction. Neither starts a function.
bool pk_is_pe_marker(struct pk_str name);

// The code section that holds the address, or null.
const struct pk_section *pk_object_find_code(const struct pk_object *object, uint64_t address);

struct pk_pointer {
  uint64_t address;
  uint32_t section; // matters only where sections have no addresses
};

// The address, but in an ELF object file, where every section starts at 0, joined with its section.
static inline uint64_t pk_object_place(const struct pk_object *object, uint32_t section,
                                       uint64_t address) {
  return object->has_section_addresses ? address : pk_pair(section, (uint32_t)address);
}

// What the linker or the loader will store in a section's words.
struct pk_relocations {
  struct pk_idmap offsets;
  PK_VECTOR(struct pk_pointer) targets; // by id in `offsets`
};

struct pk_relocations pk_relocations_read(const struct pk_object *object,
                                          const struct pk_section *section);
void pk_relocations_cleanup(struct pk_relocations *relocations);

// The word at `offset` in the section, or the target of the relocation that is to fill it.
struct pk_pointer pk_object_read_pointer(const struct pk_object *object,
                                         const struct pk_section *section,
                                         const struct pk_relocations *relocations, uint64_t offset);

#endif
