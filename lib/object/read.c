#include "compression.h"
#include "formats.h"

#include <elf.h>

bool pk_object_recognize(struct pk_str head) {
  return pk_str_starts_with(head, PK_STR(ELFMAG)) || pk_is_macho(head) || pk_is_pe(head);
}

struct pk_error *pk_object_read(const struct pk_input *input, struct pk_object **result) {
  struct pk_object *object = *result = PK_NEW(struct pk_object, 1);
  struct pk_str head = pk_buffer_str(&input->head);
  object->input = input;
  object->build_id = PK_STR("");
  if (!pk_object_recognize(head))
    return pk_input_unrecognized(input, "not an ELF file, nor PE or Mach-O");
  if (pk_is_macho(head))
    PK_TRY(pk_macho_read(object));
  else
    PK_TRY(pk_is_pe(head) ? pk_pe_read(object) : pk_elf_read(object));
  return pk_check_unpacked_size(object);
}
