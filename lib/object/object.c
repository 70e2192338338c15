#include "formats.h"

#include "profkit/support/base/caller.h"

#include <libelf.h>

enum { NAME_BYTES_PER_FILE_BYTE = 100 };

struct pk_error *pk_object_count_name(struct pk_object *object, size_t size) {
  object->name_bytes += size;
  if (object->name_bytes / NAME_BYTES_PER_FILE_BYTE < object->input->size)
    return NULL;
  return pk_error_new("%s: the names in it add up to more than %d times the file's size",
                      object->input->name, NAME_BYTES_PER_FILE_BYTE);
}

void pk_object_close(struct pk_object *object) {
  if (!object)
    return;
  pk_companion_close(&object->debug_file);
  pk_companion_close(&object->embedded_symbols);
  if (object->mapping)
    pk_current_caller()->forget_mapping(object->mapping);
  elf_end(object->elf);
  pk_buffer_cleanup(&object->image);
  pk_arena_cleanup(&object->names);
  free(object->sections.data);
  free(object->segments.data);
  free(object->symbols.data);
  free(object);
}

void pk_companion_close(struct pk_companion *companion) {
  pk_object_close(companion->object);
  pk_input_close(companion->input);
  *companion = (struct pk_companion){0};
}

const struct pk_section *pk_object_find_section(const struct pk_object *object, const char *name) {
  PK_FOR_EACH (section, object->sections)
    if (strcmp(section->name, name) == 0)
      return section;
  return NULL;
}

const struct pk_section *pk_object_find_code(const struct pk_object *object, uint64_t address) {
  PK_FOR_EACH (section, object->sections)
    if (section->is_code && address - section->address < section->size)
      return section;
  return NULL;
}

// A Mach-O file's relocations have been applied to its image.
struct pk_relocations pk_relocations_read(const struct pk_object *object,
                                          const struct pk_section *section) {
  struct pk_relocations relocations = {0};
  if (object->elf)
    pk_elf_read_relocations(object, section, &relocations);
  return relocations;
}

void pk_relocations_cleanup(struct pk_relocations *relocations) {
  pk_idmap_cleanup(&relocations->offsets);
  free(relocations->targets.data);
}

struct pk_pointer pk_object_read_pointer(const struct pk_object *object,
                                         const struct pk_section *section,
                                         const struct pk_relocations *relocations,
                                         uint64_t offset) {
  uint64_t word = pk_load_word(section->bytes.data + offset, object->word);
  uint32_t id = pk_idmap_find(&relocations->offsets, offset);
  if (id == PK_NO_ID || (word && object->has_section_addresses))
    return (struct pk_pointer){.address = word};
  return relocations->targets.data[id];
}

bool pk_object_has_code(const struct pk_object *object) {
  PK_FOR_EACH (section, object->sections)
    if (section->is_code && section->bytes.size)
      return true;
  return false;
}
