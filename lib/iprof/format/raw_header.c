#include "raw.h"

#include <inttypes.h>

#define MAGIC_64 UINT64_C(0xff6c70726f667281)
#define MAGIC_32 UINT64_C(0xff6c70726f665281)

bool pk_iprof_is_raw(struct pk_str head, struct pk_word_layout *word) {
  if (head.size < 8)
    return false;
  word->big_endian = head.data[0] == '\xff';
  uint64_t magic = pk_load64(head.data, word->big_endian);
  word->size = magic == MAGIC_64 ? 8 : 4;
  return magic == MAGIC_64 || magic == MAGIC_32;
}

// The header's words, in their order.
enum field {
  MAGIC,
  VERSION,
  ID_BYTES,
  RECORDS,
  PAD_BEFORE_COUNTERS,
  COUNTERS,
  PAD_AFTER_COUNTERS,
  BITMAP_BYTES,
  PAD_AFTER_BITMAPS,
  UNIFORMS,
  PAD_AFTER_UNIFORMS,
  UNIFORM_DELTA,
  NAME_BYTES,
  COUNTER_DELTA,
  BITMAP_DELTA,
  NAME_DELTA,
  VTABLES,
  VTABLE_NAME_BYTES,
  LAST_KIND,
  FIELDS
};

static const uint8_t first_versions[FIELDS] = {
    [ID_BYTES] = 7,          [BITMAP_BYTES] = 9,
    [PAD_AFTER_BITMAPS] = 9, [BITMAP_DELTA] = 9,
    [VTABLES] = 10,          [VTABLE_NAME_BYTES] = 10,
    [UNIFORMS] = 11,         [PAD_AFTER_UNIFORMS] = 11,
    [UNIFORM_DELTA] = 11,
};

static struct pk_raw_record_layout lay_out_record(uint64_t version, unsigned pointer) {
  struct pk_raw_record_layout layout = {.kinds = version >= 10 ? 3 : 2};
  layout.bitmap = PK_RAW_COUNTER_POINTER + (version >= 11 ? 2 : 1) * pointer;
  layout.function = layout.bitmap + (version >= 9 ? pointer : 0);
  layout.counter_count = layout.function + 2 * pointer;
  unsigned end = layout.counter_count + (version >= 10 ? 12 : 8);
  layout.bitmap_size = version >= 9 ? end : 0;
  layout.size = (unsigned)pk_round_up_to_8(end + (version >= 9 ? 4 : 0));
  return layout;
}

// Gives the name of the section in which the file ends, or null.
static const char *place_sections(const uint64_t *fields, uint64_t offset, uint64_t file_size,
                                  struct pk_raw_header *header) {
  const struct {
    uint64_t *offset;
    uint64_t count, item_size, padding;
    const char *name;
  } sections[] = {
      {&header->ids, fields[ID_BYTES], 1, 0, "the binary ids"},
      {&header->records, fields[RECORDS], header->layout.size, fields[PAD_BEFORE_COUNTERS],
       "the function records"},
      {&header->counters, fields[COUNTERS], header->counter_size, fields[PAD_AFTER_COUNTERS],
       "the counters"},
      {&header->bitmaps, fields[BITMAP_BYTES], 1,
       pk_add_capped(fields[PAD_AFTER_BITMAPS], fields[PAD_AFTER_UNIFORMS]), "the bitmaps"},
      {&header->names, fields[NAME_BYTES], 1, -fields[NAME_BYTES] % 8, "the names"},
      {&header->vtables, fields[VTABLES], header->vtable_size, 0, "the vtable records"},
      {&header->vtable_names, fields[VTABLE_NAME_BYTES], 1, -fields[VTABLE_NAME_BYTES] % 8,
       "the vtable names"},
  };
  for (size_t i = 0; i < PK_COUNT(sections); i++) {
    pk_u128 size = (pk_u128)sections[i].count * sections[i].item_size + sections[i].padding;
    if (size > file_size - offset)
      return sections[i].name;
    *sections[i].offset = offset;
    offset += (uint64_t)size;
  }
  header->values = offset;
  return NULL;
}

static struct pk_error *check_version(const struct pk_input *input, uint64_t version) {
  if (version == 5 || (version >= 7 && version <= 11))
    return NULL;
  return pk_iprof_leave_to_llvm(
      input, pk_error_new("raw profile version mismatch: Profile uses raw profile format version = "
                          "%" PRIu64 "; expected version = 5, or 7 to 11",
                          version));
}

static struct pk_error *check_fields(const struct pk_input *input, const uint64_t *fields,
                                     const struct pk_raw_shape *shape) {
  if (fields[UNIFORMS])
    return pk_iprof_leave_to_llvm(input, pk_error_new("this has the uniform counters of GPU code"));
  if (shape->flags & PK_IPROF_CORRELATED ||
      (!shape->records && !shape->name_bytes && shape->counters))
    return pk_error_new("%s: this profile has only counters, and its functions are in the program; "
                        "merge it with llvm-profdata and %s=PROGRAM",
                        input->name,
                        shape->flags & PK_IPROF_CORRELATED ? "--debug-info" : "--binary-file");
  if (fields[ID_BYTES] % 8 && shape->version > 7)
    return pk_error_new("%s: " PK_IPROF_CORRUPT_HEADER, input->name);
  return NULL;
}

struct pk_error *pk_raw_read_header(const struct pk_input *input, uint64_t offset,
                                    struct pk_raw_header *header, const char **cut_part) {
  char bytes[8 * FIELDS] = {0};
  size_t available = PK_MIN(sizeof bytes, input->size - offset), size = 0;
  PK_TRY(pk_input_read(input, offset, bytes, available));
  *cut_part = "the header";
  if (available < 16 && (bytes[0] == '\x81' || bytes[0] == '\xff'))
    return NULL;
  if (!pk_iprof_is_raw((struct pk_str){bytes, available}, &header->word))
    return pk_input_at_offset(input, offset,
                              pk_error_new("invalid instrumentation profile data (bad magic)"));
  uint64_t version_word = pk_load64(bytes + 8, header->word.big_endian);
  uint64_t version = (uint32_t)version_word, flags = version_word - version;
  PK_TRY(check_version(input, version));
  PK_TRY(pk_iprof_check_flags(input, flags));

  uint64_t fields[FIELDS] = {0};
  for (size_t field = 0; field < FIELDS; field++) {
    if (version < first_versions[field])
      continue;
    fields[field] = pk_load64(bytes + size, header->word.big_endian);
    size += 8;
  }
  if (size > available)
    return NULL;
  header->shape = (struct pk_raw_shape){
      .magic = pk_le64(bytes),
      .flags = flags,
      .version = version,
      .records = fields[RECORDS],
      .counters = fields[COUNTERS],
      .bitmap_bytes = fields[BITMAP_BYTES],
      .name_bytes = fields[NAME_BYTES],
      .vtables = fields[VTABLES],
      .vtable_name_bytes = fields[VTABLE_NAME_BYTES],
      .counter_delta = version >= 8 ? fields[COUNTER_DELTA] : 0,
      .bitmap_delta = fields[BITMAP_BYTES] ? fields[BITMAP_DELTA] : 0,
  };
  PK_TRY(check_fields(input, fields, &header->shape));
  header->layout = lay_out_record(version, header->word.size);
  header->counter_delta = fields[COUNTER_DELTA];
  header->id_bytes = fields[ID_BYTES];
  header->counter_size = flags & PK_IPROF_SINGLE_BYTE ? 1 : 8;
  header->vtable_size = 8 + 2 * header->word.size;
  *cut_part = place_sections(fields, offset + size, input->size, header);
  if (!*cut_part && (fields[RECORDS] | fields[COUNTERS] | fields[BITMAP_BYTES]) > INT32_MAX)
    return pk_error_new("%s: there are more than 2^31 records, counters or bitmap bytes",
                        input->name);
  return NULL;
}
