// All sizes are worked out first, so that the output need not be able to seek.
#include "indexed.h"

#include "profkit/support/codec/uleb.h"

#include <zlib.h>

struct writer {
  const struct pk_iprof_module *module;
  const struct pk_iprof_record *records;
  const struct pk_iprof_write_options *options;
  unsigned kinds;
  struct pk_indexed_order order;
  uint64_t *data_sizes;  // by name in that order
  uint32_t *chain_sizes; // likewise; 0 unless the name is the first of its chain
};

static void writer_cleanup(struct writer *writer) {
  free(writer->order.names);
  free(writer->data_sizes);
  free(writer->chain_sizes);
}

static void put_padding(struct pk_buffer *out, uint64_t size) {
  pk_put_repeated(out, 0, -size % 8);
}

static uint64_t measure_values(const struct writer *writer, const struct pk_iprof_record *record) {
  uint64_t size = 8;
  for (unsigned kind = 0; kind < writer->kinds; kind++)
    size += record->site_counts[kind] ? 8 + pk_round_up_to_8(record->site_counts[kind]) : 0;
  uint32_t end = pk_iprof_first_site(record, writer->kinds);
  for (uint32_t site = record->first_site; site < end; site++)
    size += 16 * (uint64_t)writer->module->sites.data[site].size;
  return size;
}

static uint64_t measure_record(const struct writer *writer, const struct pk_iprof_record *record) {
  uint64_t words = 2 + (uint64_t)record->counter_count;
  if (writer->options->version >= PK_IPROF_SINCE_BITMAPS)
    words += 1 + (uint64_t)record->bitmap_size;
  return 8 * words + measure_values(writer, record);
}

static void put_values(const struct writer *writer, const struct pk_iprof_record *record,
                       struct pk_buffer *out) {
  uint32_t kinds = pk_iprof_count_kinds(record, writer->kinds);
  pk_put_le64(out, pk_pair(kinds, (uint32_t)measure_values(writer, record)));
  for (unsigned kind = 0; kind < writer->kinds; kind++) {
    uint32_t first = pk_iprof_first_site(record, kind), count = record->site_counts[kind];
    if (!count)
      continue;
    pk_put_le64(out, pk_pair(count, kind));
    for (uint32_t site = first; site < first + count; site++)
      pk_put_char(out, (char)writer->module->sites.data[site].size);
    put_padding(out, count);
    for (uint32_t site = first; site < first + count; site++) {
      struct pk_iprof_pairs pairs = pk_iprof_site_pairs(writer->module, site);
      PK_FOR_EACH (pair, pairs) {
        pk_put_le64(out, pair->value);
        pk_put_le64(out, pair->count);
      }
    }
  }
}

static void put_record(const struct writer *writer, const struct pk_iprof_record *record,
                       struct pk_buffer *out) {
  const uint64_t *counters = pk_iprof_counters(writer->module, record);
  pk_put_le64(out, record->hash);
  pk_put_le64(out, record->counter_count);
  for (uint32_t i = 0; i < record->counter_count; i++)
    pk_put_le64(out, counters[i]);
  if (writer->options->version >= PK_IPROF_SINCE_BITMAPS) {
    pk_put_le64(out, record->bitmap_size);
    for (uint32_t i = 0; i < record->bitmap_size; i++)
      pk_put_le64(out, (uint8_t)writer->module->bitmaps.data[record->first_bitmap_byte + i]);
  }
  put_values(writer, record, out);
}

// The names come in the order of their hashes, so each is far from the last in memory.
static void prefetch_ahead(const struct writer *writer, size_t index) {
  const struct pk_indexed_order *order = &writer->order;
  if (index + 16 >= order->name_count)
    return;
  pk_prefetch(&writer->records[order->names[index + 16].first_record]);
  const struct pk_iprof_record *record = &writer->records[order->names[index + 8].first_record];
  pk_prefetch(record->name);
  pk_prefetch(pk_iprof_counters(writer->module, record));
}

static void put_name(const void *context, size_t index, struct pk_buffer *out) {
  const struct writer *writer = context;
  struct pk_indexed_name name = writer->order.names[index];
  const struct pk_iprof_record *records = writer->records + name.first_record;
  prefetch_ahead(writer, index);
  if (writer->chain_sizes[index]) {
    pk_store_le16(pk_buffer_reserve(out, 2), (uint16_t)writer->chain_sizes[index]);
    out->size += 2;
  }
  pk_put_le64(out, records->md5);
  pk_put_le64(out, records->name_size);
  pk_put_le64(out, writer->data_sizes[index]);
  pk_put_str(out, pk_iprof_name(records));
  if (name.record_count == 1) {
    put_record(writer, records, out);
    return;
  }
  PK_AUTO_FREE uint32_t *order = PK_NEW(uint32_t, name.record_count);
  pk_indexed_order_records(records, name.record_count, writer->options->orders_as_llvm18, order);
  for (uint32_t i = 0; i < name.record_count; i++)
    put_record(writer, &records[order[i]], out);
}

static void put_summary(const struct pk_iprof_module *module, bool is_cs, struct pk_buffer *out) {
  PK_AUTO(pk_histogram) histogram = {0};
  PK_FOR_EACH (record, module->table->records)
    if (pk_iprof_is_cs(record) == is_cs)
      pk_iprof_summarize(&histogram, module, record);
  struct pk_summary summary = pk_histogram_summarize(&histogram);
  const uint64_t fields[] = {summary.functions, summary.counts,       summary.max_head,
                             summary.max_count, summary.max_internal, summary.sum};
  pk_put_le64(out, PK_COUNT(fields));
  pk_put_le64(out, summary.cutoff_count);
  for (size_t i = 0; i < PK_COUNT(fields); i++)
    pk_put_le64(out, fields[i]);
  for (size_t i = 0; i < summary.cutoff_count; i++) {
    pk_put_le64(out, summary.cutoffs[i].cutoff);
    pk_put_le64(out, summary.cutoffs[i].min_count);
    pk_put_le64(out, summary.cutoffs[i].counts);
  }
}

// Lays the chains out from `offset`, writes the table of their offsets, and gives their end.
static uint64_t put_table(struct writer *writer, uint64_t offset, struct pk_buffer *out) {
  const struct pk_indexed_order *order = &writer->order;
  pk_put_le64(out, order->bucket_count);
  pk_put_le64(out, order->name_count);
  size_t buckets = out->size;
  pk_put_repeated(out, 0, 8 * order->bucket_count);
  for (size_t i = 0, first_of_chain = 0; i < order->name_count; i++) {
    const struct pk_iprof_record *records = writer->records + order->names[i].first_record;
    char *bucket = out->data + buckets + 8 * (records->md5 & (order->bucket_count - 1));
    if (i + 16 < order->name_count)
      pk_prefetch(&writer->records[order->names[i + 16].first_record]);
    if (!pk_le64(bucket)) {
      pk_store_le64(bucket, offset);
      offset += 2;
      first_of_chain = i;
    }
    writer->chain_sizes[first_of_chain]++;
    for (uint32_t record = 0; record < order->names[i].record_count; record++)
      writer->data_sizes[i] += measure_record(writer, &records[record]);
    offset += PK_INDEXED_NAME_HEADER_SIZE + records->name_size + writer->data_sizes[i];
  }
  return offset;
}

static void put_sized(struct pk_buffer *out, struct pk_str bytes) {
  pk_put_le64(out, bytes.size);
  pk_put_str(out, bytes);
  put_padding(out, bytes.size);
}

static void put_binary_ids(const struct pk_iprof *profile, struct pk_buffer *out) {
  PK_AUTO(pk_buffer) ids = {0};
  PK_FOR_EACH (id, profile->binary_ids)
    put_sized(&ids, *id);
  put_sized(out, pk_buffer_str(&ids));
}

static void put_vtable_names(const struct pk_str_vector *names, struct pk_buffer *out) {
  PK_AUTO(pk_buffer) text = {0};
  PK_AUTO(pk_buffer) chunk = {0};
  PK_AUTO_FREE uint32_t *order = pk_indexed_order_vtables(names);
  for (size_t i = 0; i < names->size; i++) {
    pk_put(&text, i ? "\1" : "");
    pk_put_str(&text, names->data[order[i]]);
  }
  if (text.size) {
    uLongf packed_size = compressBound(text.size);
    PK_AUTO_FREE Bytef *packed = pk_realloc(NULL, packed_size, 1);
    if (compress2(packed, &packed_size, (const Bytef *)text.data, text.size, Z_BEST_COMPRESSION))
      pk_out_of_memory();
    pk_put_uleb(&chunk, text.size);
    pk_put_uleb(&chunk, packed_size);
    pk_put_bytes(&chunk, packed, packed_size);
  }
  put_sized(out, pk_buffer_str(&chunk));
}

static void put_traces(const struct pk_iprof *profile, struct pk_buffer *out) {
  pk_put_le64(out, profile->traces.size);
  pk_put_le64(out, profile->trace_stream_size);
  PK_FOR_EACH (trace, profile->traces) {
    pk_put_le64(out, trace->weight);
    pk_put_le64(out, trace->md5s.size);
    PK_FOR_EACH (md5, trace->md5s)
      pk_put_le64(out, *md5);
  }
}

struct pk_error *pk_iprof_write_indexed(const struct pk_iprof *profile,
                                        const struct pk_iprof_write_options *options,
                                        struct pk_output *output) {
  const struct pk_iprof_module *module = profile->modules.data;
  uint32_t version = options->version;
  uint64_t flags = profile->flags & ~(version < PK_IPROF_SINCE_TRACES ? PK_IPROF_TEMPORAL : 0);
  PK_AUTO(writer) writer = {.module = module,
                            .records = module->table->records.data,
                            .options = options,
                            .kinds = version >= PK_IPROF_SINCE_VTABLES ? PK_IPROF_KINDS
                                                                       : PK_IPROF_VTABLES,
                            .order = pk_indexed_order_names(module->table)};
  writer.data_sizes = PK_NEW(uint64_t, writer.order.name_count);
  writer.chain_sizes = PK_NEW(uint32_t, writer.order.name_count);

  PK_AUTO(pk_buffer) summaries = {0};
  put_summary(module, false, &summaries);
  if (flags & PK_IPROF_CS)
    put_summary(module, true, &summaries);

  PK_AUTO(pk_buffer) tail = {0};
  size_t offset_count = pk_indexed_count_offsets(version);
  uint64_t chains_end =
      put_table(&writer, PK_INDEXED_FIXED_HEADER_SIZE + 8 * offset_count + summaries.size, &tail);
  uint64_t tail_start = pk_round_up_to_8(chains_end), offsets[PK_INDEXED_OFFSETS] = {tail_start};
  if (version >= PK_IPROF_SINCE_BINARY_IDS) {
    offsets[PK_INDEXED_IDS] = tail_start + tail.size;
    put_binary_ids(profile, &tail);
  }
  if (version >= PK_IPROF_SINCE_VTABLES) {
    offsets[PK_INDEXED_VTABLE_NAMES] = tail_start + tail.size;
    put_vtable_names(&module->table->vtable_names, &tail);
  }
  if (flags & PK_IPROF_TEMPORAL) {
    offsets[PK_INDEXED_TRACES] = tail_start + tail.size;
    put_traces(profile, &tail);
  }

  struct pk_buffer *out = &output->pending;
  pk_put_le64(out, PK_IPROF_INDEXED_MAGIC);
  pk_put_le64(out, flags | version);
  pk_put_repeated(out, 0, 16);
  for (size_t i = 0; i < offset_count; i++)
    pk_put_le64(out, offsets[i]);
  pk_put_str(out, pk_buffer_str(&summaries));
  PK_TRY(pk_output_items(output, writer.order.name_count, put_name, &writer, options->threads));
  put_padding(out, chains_end);
  return pk_output_write(output, pk_buffer_str(&tail));
}
