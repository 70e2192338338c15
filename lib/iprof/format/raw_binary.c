// Decodes the parts of a raw profile that the compiler fixed.
#include "raw.h"

#include "profkit/llvm/bridge.h"

#include <inttypes.h>

// Records may share counters, as those of a weak function do, and in continuous mode their sites
// take no room in the file. So both are limited by the sizes of the sections.
enum { MAX_SHARING = 16, FREE_ITEMS = 1 << 18 };

struct pk_error *pk_raw_read_section(const struct pk_input *input, uint64_t offset, uint64_t size,
                                     struct pk_buffer *into) {
  into->size = 0;
  if (size)
    PK_TRY(pk_input_read(input, offset, pk_buffer_reserve(into, size), size));
  into->size = size;
  return NULL;
}

void pk_raw_targets_fill(struct pk_raw_targets *targets, const struct pk_raw_header *header,
                         struct pk_str records) {
  for (const char *at = records.data; at < pk_str_end(records); at += header->layout.size) {
    uint64_t address = pk_load_word(at + header->layout.function, header->word);
    uint64_t md5 = pk_load64(at, header->word.big_endian);
    if (!address)
      continue;
    uint32_t id = pk_idmap_intern(&targets->addresses, address);
    if (id == targets->md5s.size)
      PK_PUSH(targets->md5s, md5);
    targets->md5s.data[id] = PK_MIN(targets->md5s.data[id], md5);
  }
}

void pk_raw_targets_cleanup(struct pk_raw_targets *targets) {
  pk_idmap_cleanup(&targets->addresses);
  pk_u64_vector_cleanup(&targets->md5s);
}

// A section of counters or of bitmap bytes, with the words for it in messages.
struct section {
  uint64_t delta, bytes;
  unsigned item_size;
  const char *item, *items;
};

// Turns a record's pointer into an index in the section.
static struct pk_error *locate(const struct pk_raw_header *header, const struct section *section,
                               uint64_t pointer, uint32_t count, uint32_t *first) {
  uint64_t distance = pointer - section->delta;
  int64_t offset = header->word.size == 8 ? (int64_t)distance : (int32_t)distance;
  if (offset < 0)
    return pk_error_new(PK_IPROF_MALFORMED "%s offset %" PRId64 " is negative", section->item,
                        offset);
  if ((uint64_t)offset >= section->bytes)
    return pk_error_new(PK_IPROF_MALFORMED "%s offset %" PRId64
                                           " is greater than the maximum %s offset %" PRId64,
                        section->item, offset, section->item, (int64_t)section->bytes - 1);
  unsigned shift = section->item_size == 8 ? 3 : 0;
  uint64_t left = (section->bytes - (uint64_t)offset) >> shift;
  if (count > left)
    return pk_error_new(PK_IPROF_MALFORMED "number of %s %" PRIu32
                                           " is greater than the maximum number of %s %" PRIu64,
                        section->items, count, section->items, left);
  if ((uint64_t)offset & (section->item_size - 1))
    return pk_error_new(PK_IPROF_MALFORMED "counter offset %" PRId64 " is not aligned", offset);
  *first = (uint32_t)(offset >> shift);
  return NULL;
}

static struct pk_error *decode_record(const struct pk_raw_header *header, const char *at,
                                      uint64_t place, struct pk_iprof_record *record) {
  const struct pk_raw_shape *shape = &header->shape;
  const struct pk_raw_record_layout *layout = &header->layout;
  bool big_endian = header->word.big_endian;
  *record = (struct pk_iprof_record){
      .md5 = pk_load64(at, big_endian),
      .hash = pk_load64(at + 8, big_endian),
      .counter_count = pk_load32(at + layout->counter_count, big_endian),
      .bitmap_size = layout->bitmap_size ? pk_load32(at + layout->bitmap_size, big_endian) : 0,
  };
  for (size_t kind = 0; kind < layout->kinds; kind++)
    record->site_counts[kind] = pk_load16(at + layout->counter_count + 4 + 2 * kind, big_endian);

  // A timestamp takes the place of the first eight bytes of counters.
  uint32_t skipped = shape->flags & PK_IPROF_TEMPORAL ? 8 / header->counter_size : 0;
  if (record->counter_count <= skipped)
    return pk_error_new(PK_IPROF_MALFORMED "number of counters is zero");
  // From version 8 on, pointers count from their own record.
  uint64_t base = shape->version >= 8 ? place : 0;
  struct section counters = {header->counter_delta, shape->counters * header->counter_size,
                             header->counter_size, "counter", "counters"};
  PK_TRY(locate(header, &counters, base + pk_load_word(at + PK_RAW_COUNTER_POINTER, header->word),
                record->counter_count, &record->first_counter));
  record->first_counter += skipped;
  record->counter_count -= skipped;
  if (!record->bitmap_size)
    return NULL;
  struct section bitmaps = {shape->bitmap_delta, shape->bitmap_bytes, 1, "bitmap", "bitmap bytes"};
  return locate(header, &bitmaps, base + pk_load_word(at + layout->bitmap, header->word),
                record->bitmap_size, &record->first_bitmap_byte);
}

static struct pk_error *decode_records(struct pk_raw_binary *binary, const struct pk_input *input,
                                       const struct pk_raw_header *header,
                                       struct pk_iprof_table *table) {
  const struct pk_raw_shape *shape = &header->shape;
  uint64_t items = 0;
  uint64_t allowed =
      FREE_ITEMS + MAX_SHARING * (shape->records + shape->counters + shape->bitmap_bytes);
  PK_RESERVE(table->records, shape->records);
  for (uint64_t place = 0; place < binary->records.size; place += header->layout.size) {
    struct pk_iprof_record *record = &table->records.data[table->records.size++];
    PK_TRY(pk_input_at_offset(input, header->records + place,
                              decode_record(header, binary->records.data + place, place, record)));
    record->first_site = (uint32_t)binary->site_count;
    uint32_t sites = pk_iprof_first_site(record, PK_IPROF_KINDS) - record->first_site;
    items += (uint64_t)record->counter_count + record->bitmap_size + sites;
    if (items > PK_MIN(allowed, INT32_MAX))
      return pk_input_at_offset(
          input, header->records + place,
          pk_error_new("the records claim over %d times as many counters and value sites as the "
                       "file has records and counters",
                       MAX_SHARING));
    if (!sites)
      continue;
    binary->site_count += sites;
    binary->has_call_sites |= record->site_counts[PK_IPROF_CALL_TARGETS] > 0;
    struct pk_raw_block_shape block;
    for (size_t kind = 0; kind < PK_IPROF_KINDS; kind++)
      block.site_counts[kind] = (uint16_t)record->site_counts[kind];
    PK_PUSH(binary->blocks, block);
  }
  return NULL;
}

// Names may far outnumber records, so only those that are wanted are kept.
struct wanted_names {
  struct pk_iprof_table *table;
  struct pk_idmap md5s;
  struct pk_str_vector names; // by id in `md5s`
};

static void wanted_names_cleanup(struct wanted_names *wanted) {
  pk_idmap_cleanup(&wanted->md5s);
  pk_str_vector_cleanup(&wanted->names);
}

static void keep_name(void *context, struct pk_str name) {
  struct wanted_names *wanted = context;
  uint32_t id = pk_idmap_find(&wanted->md5s, pk_llvm_md5(name.data, name.size));
  if (id != PK_NO_ID && !wanted->names.data[id].size && name.size <= INT32_MAX)
    wanted->names.data[id] = pk_arena_copy(&wanted->table->names, name);
}

static struct pk_error *name_records(const struct pk_raw_binary *binary,
                                     struct pk_iprof_table *table) {
  PK_AUTO(wanted_names) wanted = {table};
  PK_AUTO(pk_id_vector) ids = {0};
  PK_FOR_EACH (record, table->records)
    PK_PUSH(ids, pk_idmap_intern(&wanted.md5s, record->md5));
  PK_GROW_TO(wanted.names, wanted.md5s.keys.size);
  PK_TRY(pk_iprof_decode_names(pk_buffer_str(&binary->names), keep_name, &wanted));
  for (size_t i = 0; i < ids.size; i++) {
    struct pk_str name = wanted.names.data[ids.data[i]];
    if (!name.size)
      return pk_error_new(PK_IPROF_MALFORMED "symbol name is empty");
    table->records.data[i].name = name.data;
    table->records.data[i].name_size = (uint32_t)name.size;
  }
  return NULL;
}

static struct pk_error *fill_table(struct pk_raw_binary *binary, const struct pk_input *input,
                                   const struct pk_raw_header *header,
                                   struct pk_iprof_table *table) {
  const struct pk_raw_shape *shape = &header->shape;
  PK_TRY(pk_raw_read_section(input, header->records, shape->records * header->layout.size,
                             &binary->records));
  PK_TRY(pk_raw_read_section(input, header->names, shape->name_bytes, &binary->names));
  PK_TRY(pk_raw_read_section(input, header->vtable_names, shape->vtable_name_bytes,
                             &binary->vtable_names));
  PK_TRY(decode_records(binary, input, header, table));
  PK_TRY(pk_input_at_offset(input, header->names, name_records(binary, table)));
  return pk_input_at_offset(
      input, header->vtable_names,
      pk_iprof_decode_vtable_names(pk_buffer_str(&binary->vtable_names), table));
}

struct pk_error *pk_raw_binary_load(struct pk_raw_binary *binary, const struct pk_input *input,
                                    const struct pk_raw_header *header) {
  struct pk_iprof_table *table = pk_iprof_table_new();
  struct pk_error *error = fill_table(binary, input, header, table);
  if (error) {
    pk_iprof_table_release(table);
    return error;
  }
  binary->table = table;
  binary->counter_delta = header->counter_delta;
  if (binary->has_call_sites)
    pk_raw_targets_fill(&binary->targets, header, pk_buffer_str(&binary->records));
  return NULL;
}

void pk_raw_binary_cleanup(struct pk_raw_binary *binary) {
  pk_iprof_table_release(binary->table);
  free(binary->blocks.data);
  pk_raw_targets_cleanup(&binary->targets);
  pk_buffer_cleanup(&binary->records);
  pk_buffer_cleanup(&binary->names);
  pk_buffer_cleanup(&binary->vtable_names);
}
