// Reads what one run has counted: counters, bitmaps, values and timestamps.
#include "raw.h"

#include "../flags.h"

#include <inttypes.h>

struct file {
  struct pk_input *input;
  struct pk_iprof_cache *cache;
  struct pk_iprof *profile;
  bool has_records;
  struct pk_reader reader;
  struct pk_buffer section;
  PK_VECTOR(struct pk_keyed) first_calls; // a timestamp and an MD5

  // Of the module at hand.
  struct pk_raw_header header;
  struct pk_iprof_module *module;
};

static void file_cleanup(struct file *file) {
  pk_reader_cleanup(&file->reader);
  pk_buffer_cleanup(&file->section);
  free(file->first_calls.data);
}

// `bytes` is the section as the file has it.
static void note_first_calls(struct file *file, const char *bytes) {
  const struct pk_raw_header *header = &file->header;
  PK_FOR_EACH (record, file->module->table->records) {
    size_t offset = (size_t)record->first_counter * header->counter_size - 8;
    uint64_t timestamp = pk_load64(bytes + offset, header->word.big_endian);
    if (timestamp && timestamp != UINT64_MAX)
      PK_PUSH(file->first_calls, (struct pk_keyed){timestamp, record->md5});
  }
}

static struct pk_error *read_counters(struct file *file) {
  const struct pk_raw_header *header = &file->header;
  struct pk_iprof_module *module = file->module;
  size_t count = header->shape.counters;
  PK_RESERVE(module->counters, count);
  module->counters.size = count;
  uint64_t *counters = module->counters.data;
  bool has_bytes = header->counter_size == 1;
  file->section.size = 0;
  char *bytes = has_bytes ? pk_buffer_reserve(&file->section, count) : (char *)counters;
  PK_TRY(pk_input_read(file->input, header->counters, bytes, count * header->counter_size));
  if (header->shape.flags & PK_IPROF_TEMPORAL)
    note_first_calls(file, bytes);
  if (has_bytes)
    for (size_t i = 0; i < count; i++)
      counters[i] = !bytes[i];
  else if (header->word.big_endian != (BYTE_ORDER == BIG_ENDIAN))
    for (size_t i = 0; i < count; i++)
      counters[i] = __builtin_bswap64(counters[i]);
  pk_iprof_bound_counters(module);
  return NULL;
}

// Finds the names behind the addresses of one run.
struct resolver {
  const struct pk_raw_targets *targets;
  uint64_t slide;
  struct pk_raw_targets own_targets;
  PK_VECTOR(struct pk_keyed) vtables; // an address, and the place of its record in `vtable_records`
  struct pk_buffer vtable_records;
};

static void resolver_cleanup(struct resolver *resolver) {
  pk_raw_targets_cleanup(&resolver->own_targets);
  free(resolver->vtables.data);
  pk_buffer_cleanup(&resolver->vtable_records);
}

static struct pk_error *start_resolver(struct resolver *resolver, struct file *file,
                                       const struct pk_raw_loan *loan) {
  const struct pk_raw_header *header = &file->header;
  if (loan->match.moved_apart) {
    PK_TRY(pk_raw_read_section(file->input, header->records, loan->binary->records.size,
                               &file->section));
    pk_raw_targets_fill(&resolver->own_targets, header, pk_buffer_str(&file->section));
    resolver->targets = &resolver->own_targets;
  } else {
    resolver->targets = &loan->binary->targets;
    resolver->slide = loan->match.slide;
  }
  struct pk_buffer *records = &resolver->vtable_records;
  PK_TRY(pk_raw_read_section(file->input, header->vtables,
                             header->shape.vtables * header->vtable_size, records));
  for (size_t at = 0; at < records->size; at += header->vtable_size)
    PK_PUSH(resolver->vtables,
            (struct pk_keyed){pk_load_word(records->data + at + 8, header->word), at});
  pk_sort_keyed(resolver->vtables.data, resolver->vtables.size);
  return NULL;
}

static uint64_t find_function(const struct resolver *resolver, uint64_t address) {
  uint32_t id = pk_idmap_find(&resolver->targets->addresses, address - resolver->slide);
  return id == PK_NO_ID ? 0 : resolver->targets->md5s.data[id];
}

static uint64_t find_vtable(const struct resolver *resolver, struct pk_word_layout word,
                            uint64_t address) {
  size_t below = pk_count_keys_up_to(resolver->vtables.data, resolver->vtables.size, address);
  if (!below)
    return 0;
  struct pk_keyed vtable = resolver->vtables.data[below - 1];
  const char *record = resolver->vtable_records.data + vtable.value;
  bool is_inside = address - vtable.key < pk_load32(record + 8 + word.size, word.big_endian);
  return is_inside ? pk_load64(record, word.big_endian) : 0;
}

// Zeros are what a crash can leave of a file's end.
static struct pk_error *refuse_block(void) {
  return pk_error_new(PK_IPROF_MALFORMED "a value profile is zeroed, or does not fit its function");
}

// A reset of the counters leaves values with a count of 0, and a size may be 0, but only once.
static bool has_zeroed_sizes(const struct pk_iprof_module *module, size_t first_site,
                             size_t count) {
  for (size_t site = first_site; site < first_site + count; site++) {
    struct pk_iprof_pairs pairs = pk_iprof_site_pairs(module, (uint32_t)site);
    size_t zeroed = 0;
    PK_FOR_EACH (pair, pairs)
      zeroed += !pair->value && !pair->count;
    if (zeroed > 1)
      return true;
  }
  return false;
}

static struct pk_error *decode_block(struct file *file, const struct resolver *resolver,
                                     struct pk_str block, struct pk_raw_block_shape shape) {
  struct pk_iprof_module *module = file->module;
  size_t site = module->sites.size, pair = module->pairs.size;
  uint32_t site_counts[PK_IPROF_KINDS] = {0};
  PK_TRY(pk_iprof_decode_values(block, file->header.word.big_endian, module, site_counts));
  for (size_t kind = 0; kind < PK_IPROF_KINDS; kind++)
    if (site_counts[kind] != shape.site_counts[kind])
      return refuse_block();
  if (has_zeroed_sizes(module, site + site_counts[PK_IPROF_CALL_TARGETS],
                       site_counts[PK_IPROF_MEMOP_SIZES]))
    return refuse_block();
  for (size_t kind = 0; pair < module->pairs.size; kind++) {
    site += site_counts[kind];
    size_t end =
        site < module->sites.size ? module->sites.data[site].first_pair : module->pairs.size;
    for (; pair < end; pair++) {
      struct pk_iprof_pair *entry = &module->pairs.data[pair];
      if (kind != PK_IPROF_MEMOP_SIZES && !entry->value && !entry->count)
        return refuse_block();
      if (kind == PK_IPROF_CALL_TARGETS)
        entry->value = find_function(resolver, entry->value);
      else if (kind == PK_IPROF_VTABLES)
        entry->value = find_vtable(resolver, file->header.word, entry->value);
    }
  }
  return NULL;
}

// Reads the blocks up to the first that the file does not hold whole, which sets `is_cut`.
static struct pk_error *read_blocks(struct file *file, const struct pk_raw_loan *loan,
                                    bool *is_cut) {
  struct pk_reader *reader = &file->reader;
  PK_AUTO(resolver) resolver = {0};
  PK_TRY(start_resolver(&resolver, file, loan));
  PK_FOR_EACH (shape, loan->binary->blocks) {
    PK_TRY(pk_reader_need(reader, 8));
    uint32_t size = pk_load32(reader->at, file->header.word.big_endian);
    uint64_t offset = pk_reader_offset(reader);
    *is_cut = PK_MAX(size, 8) > pk_reader_remaining(reader);
    if (*is_cut)
      return NULL;
    PK_TRY(pk_reader_need(reader, size));
    struct pk_error *error =
        size < 8 ? refuse_block()
                 : decode_block(file, &resolver, (struct pk_str){reader->at, size}, *shape);
    if (error)
      return pk_input_at_offset(file->input, offset, error);
    reader->at += size;
  }
  return NULL;
}

static struct pk_error *read_values(struct file *file, const struct pk_raw_loan *loan) {
  struct pk_reader *reader = &file->reader;
  struct pk_input *input = file->input;
  size_t site_count = loan->binary->site_count;
  pk_reader_start(reader, input, file->header.values, input->size, PK_RAW_WINDOW);
  if (!site_count)
    return NULL;
  // In continuous mode a module has no value blocks.
  struct pk_word_layout next_word;
  PK_TRY(pk_reader_need(reader, 8));
  bool is_cut = false;
  file->module->lacks_value_blocks =
      !pk_reader_remaining(reader) ||
      pk_iprof_is_raw(pk_str_between(reader->at, reader->end), &next_word);
  if (!file->module->lacks_value_blocks)
    PK_TRY(read_blocks(file, loan, &is_cut));
  PK_GROW_TO(file->module->sites, site_count - 1);
  if (!is_cut)
    return NULL;
  uint64_t lost = pk_reader_remaining(reader);
  pk_reader_skip(reader, lost);
  return pk_input_cut_short(input, lost, pk_iprof_cut_error(input, "the value profiles"));
}

static struct pk_error *read_module(struct file *file) {
  const struct pk_raw_header *header = &file->header;
  const struct pk_raw_shape *shape = &header->shape;
  struct pk_iprof *profile = file->profile;
  struct pk_input *input = file->input;
  PK_TRY(pk_raw_read_section(input, header->ids, header->id_bytes, &file->section));
  PK_TRY(pk_input_at_offset(input, header->ids,
                            pk_iprof_decode_binary_ids(pk_buffer_str(&file->section),
                                                       header->word.big_endian, shape->version > 7,
                                                       profile)));
  PK_TRY(pk_input_at_offset(
      input, header->ids,
      pk_iprof_unite_flags(&profile->flags, file->has_records, shape->flags, shape->records)));
  if (!file->has_records || (shape->records && shape->version < profile->version))
    profile->version = (uint32_t)shape->version;
  file->has_records |= shape->records > 0;

  PK_AUTO(pk_raw_loan) loan = {file->cache};
  PK_TRY(pk_raw_borrow(&loan, &file->reader, input, header));
  file->module = pk_iprof_add_module(profile);
  file->module->table = loan.binary->table;
  file->module->table->owners++;
  PK_TRY(read_counters(file));
  PK_TRY(pk_raw_read_section(input, header->bitmaps, shape->bitmap_bytes, &file->module->bitmaps));
  return read_values(file, &loan);
}

static struct pk_error *skip_zeros(struct pk_reader *reader) {
  while (pk_reader_remaining(reader)) {
    PK_TRY(pk_reader_need(reader, 1));
    if (*reader->at)
      break;
    reader->at++;
  }
  return NULL;
}

static struct pk_error *report_cut(struct file *file, uint64_t offset, const char *part) {
  struct pk_input *input = file->input;
  struct pk_error *error = pk_iprof_cut_error(input, part);
  if (!offset)
    return error;
  pk_put_format(&error->message, " of the module at offset %" PRIu64, offset);
  return pk_input_cut_short(input, input->size - offset, error);
}

static int compare_calls(const void *a, const void *b) {
  const struct pk_keyed *first = a, *second = b;
  return pk_keyed_less(*second, *first) - pk_keyed_less(*first, *second);
}

static void add_trace(struct file *file) {
  qsort(file->first_calls.data, file->first_calls.size, sizeof(struct pk_keyed), compare_calls);
  struct pk_iprof_trace trace = {.weight = 1};
  PK_FOR_EACH (call, file->first_calls)
    PK_PUSH(trace.md5s, call->value);
  PK_PUSH(file->profile->traces, trace);
  file->profile->trace_stream_size = 1;
}

struct pk_error *pk_iprof_read_raw(struct pk_input *input, struct pk_iprof_cache *cache,
                                   struct pk_iprof *profile) {
  PK_AUTO(pk_iprof_cache) *own_cache = NULL;
  PK_AUTO(file) file = {input, cache, profile};
  profile->format = PK_IPROF_RAW;
  for (uint64_t offset = 0; offset < input->size; offset = pk_reader_offset(&file.reader)) {
    const char *cut_part;
    PK_TRY(pk_raw_read_header(input, offset, &file.header, &cut_part));
    if (cut_part) {
      PK_TRY(report_cut(&file, offset, cut_part));
      break;
    }
    // Several modules may be runs of one program, which `cat` or a fork has joined.
    if (offset && !file.cache) {
      own_cache = pk_iprof_cache_new();
      file.cache = own_cache;
    }
    PK_TRY(read_module(&file));
    PK_TRY(skip_zeros(&file.reader));
  }
  if (file.first_calls.size)
    add_trace(&file);
  return NULL;
}
