#include "text.h"

#include "profkit/iprof/write.h"

static void put_traces(struct pk_buffer *out, const struct pk_iprof *profile,
                       const struct pk_iprof_symbols *symbols) {
  pk_put_number_line(out, ":temporal_prof_traces\n# Num Temporal Profile Traces:\n",
                     profile->traces.size);
  pk_put_number_line(out, "# Temporal Profile Trace Stream Size:\n", profile->trace_stream_size);
  PK_FOR_EACH (trace, profile->traces) {
    pk_put_number_line(out, "# Weight:\n", trace->weight);
    PK_FOR_EACH (md5, trace->md5s) {
      pk_put_str(out, pk_iprof_symbols_find(symbols, *md5));
      pk_put_char(out, ',');
    }
    pk_put(out, trace->md5s.size ? "\n" : ",\n");
  }
  pk_put_char(out, '\n');
}

void pk_iprof_put_text_header(struct pk_buffer *out, const struct pk_iprof *profile, uint64_t flags,
                              const struct pk_iprof_symbols *symbols, bool is_terse) {
  static const struct {
    uint64_t flag;
    const char *comment, *line;
  } lines[] = {
      {PK_IPROF_CS, "# CSIR level Instrumentation Flag\n", ":csir\n"},
      {PK_IPROF_IR, "# IR level Instrumentation Flag\n", ":ir\n"},
      {PK_IPROF_ENTRY_FIRST, "# Always instrument the function entry block\n", ":entry_first\n"},
      {PK_IPROF_LOOP_ENTRIES, "# Always instrument the loop entry blocks\n",
       ":instrument_loop_entries\n"},
      {PK_IPROF_SINGLE_BYTE, "# Instrument block coverage\n", ":single_byte_coverage\n"},
      {PK_IPROF_ENTRY_ONLY, "", PK_IPROF_ENTRY_ONLY_COMMENT "\n"},
  };
  if (flags & PK_IPROF_CS)
    flags &= ~PK_IPROF_IR;
  for (size_t i = 0; i < PK_COUNT(lines); i++)
    if (flags & lines[i].flag)
      pk_put_format(out, "%s%s", is_terse ? "" : lines[i].comment, lines[i].line);
  if (flags & PK_IPROF_TEMPORAL)
    put_traces(out, profile, symbols);
}

static void put_site(struct pk_buffer *out, struct pk_iprof_pairs pairs, unsigned kind,
                     const struct pk_iprof_symbols *symbols) {
  pk_put_number_line(out, "", pairs.size);
  PK_FOR_EACH (pair, pairs) {
    if (kind == PK_IPROF_MEMOP_SIZES) {
      pk_put_u64(out, pair->value);
    } else {
      struct pk_str name = pk_iprof_symbols_find(symbols, pair->value);
      pk_put_str(out, name.size ? name : PK_STR(PK_IPROF_UNKNOWN_NAME));
    }
    pk_put_number_line(out, ":", pair->count);
  }
}

static void put_values(struct pk_buffer *out, const struct pk_iprof_module *module,
                       const struct pk_iprof_record *record,
                       const struct pk_iprof_symbols *symbols) {
  static const char *const comments[] = {"# ValueKind = IPVK_IndirectCallTarget:\n",
                                         "# ValueKind = IPVK_MemOPSize:\n",
                                         "# ValueKind = IPVK_VTableTarget:\n"};
  uint32_t kinds = pk_iprof_count_kinds(record, PK_IPROF_KINDS);
  if (kinds)
    pk_put_number_line(out, "# Num Value Kinds:\n", kinds);
  for (unsigned kind = 0; kind < PK_IPROF_KINDS; kind++) {
    uint32_t first = pk_iprof_first_site(record, kind), count = record->site_counts[kind];
    if (!count)
      continue;
    pk_put_number_line(out, comments[kind], kind);
    pk_put_number_line(out, "# NumValueSites:\n", count);
    for (uint32_t site = first; site < first + count; site++)
      put_site(out, pk_iprof_site_pairs(module, site), kind, symbols);
  }
}

void pk_iprof_put_text_record(struct pk_buffer *out, const struct pk_iprof_module *module,
                              const struct pk_iprof_record *record,
                              const struct pk_iprof_symbols *symbols) {
  const uint64_t *counters = pk_iprof_counters(module, record);
  pk_put_str(out, pk_iprof_name(record));
  pk_put_number_line(out, "\n" PK_IPROF_HASH_COMMENT "\n", record->hash);
  pk_put_number_line(out, "# Num Counters:\n", record->counter_count);
  pk_put(out, "# Counter Values:\n");
  for (uint32_t i = 0; i < record->counter_count; i++)
    pk_put_number_line(out, "", counters[i]);
  if (record->bitmap_size) {
    pk_put_number_line(out, "# Num Bitmap Bytes:\n$", record->bitmap_size);
    pk_put(out, "# Bitmap Byte Values:\n");
    for (uint32_t i = 0; i < record->bitmap_size; i++)
      pk_put_format(out, "0x%x\n", (uint8_t)module->bitmaps.data[record->first_bitmap_byte + i]);
    pk_put_char(out, '\n');
  }
  put_values(out, module, record, symbols);
  pk_put_char(out, '\n');
}

struct writer {
  const struct pk_iprof_module *module;
  struct pk_iprof_symbols symbols;
  uint32_t *order;
};

static void writer_cleanup(struct writer *writer) {
  pk_iprof_symbols_cleanup(&writer->symbols);
  free(writer->order);
}

static void put_item(const void *context, size_t item, struct pk_buffer *out) {
  const struct writer *writer = context;
  const struct pk_iprof_record *record = &writer->module->table->records.data[writer->order[item]];
  pk_iprof_put_text_record(out, writer->module, record, &writer->symbols);
}

// The records of one name share its text, and follow each other.
static int compare_records(uint32_t a, uint32_t b, const void *context) {
  const struct pk_iprof_record *records = context;
  return records[a].name == records[b].name ? PK_COMPARE(records[a].hash, records[b].hash)
                                            : PK_COMPARE(a, b);
}

struct pk_error *pk_iprof_write_text(const struct pk_iprof *profile, unsigned threads,
                                     struct pk_output *output) {
  const struct pk_iprof_table *table = profile->modules.data->table;
  PK_FOR_EACH (record, table->records)
    if (strpbrk(record->name, "\r\n"))
      return pk_error_new("text cannot hold the name '%.*s', which has a line break",
                          PK_EXCERPT(pk_iprof_name(record)));
  PK_AUTO(writer) writer = {
      .module = profile->modules.data,
      .order = pk_sorted_ids(table->records.size, compare_records, table->records.data)};
  if (writer.module->pairs.size || profile->traces.size)
    pk_iprof_symbols_add_table(&writer.symbols, table);
  pk_iprof_put_text_header(&output->pending, profile, profile->flags, &writer.symbols, false);
  return pk_output_items(output, table->records.size, put_item, &writer, threads);
}
