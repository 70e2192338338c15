#include "profkit/iprof/report.h"

#include "../format/text.h"

#include <inttypes.h>

// The order in which llvm-profdata shows the kinds of values, and its words for them.
static const struct kind_words {
  enum pk_iprof_value_kind kind;
  const char *site_count, *results, *statistics;
} kind_words[] = {
    {PK_IPROF_CALL_TARGETS, "Indirect Call Site Count", "Indirect Target Results",
     "indirect call sites"},
    {PK_IPROF_VTABLES, "Number of instrumented vtables", "VTable Results", "vtable"},
    {PK_IPROF_MEMOP_SIZES, "Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results",
     "memory intrinsic calls sizes"},
};

struct shower {
  const struct pk_iprof *profile;
  const struct pk_iprof_show_options *options;
  struct pk_buffer *out;
  struct pk_iprof_symbols symbols;
  struct pk_histogram histogram;
  uint64_t shown, below_cutoff;
  PK_VECTOR(struct pk_keyed) hottest; // the complement of a count, and an index in `hot_names`
  struct pk_str_vector hot_names;
  struct pk_u64_vector sites_by_size[PK_IPROF_KINDS];
};

static void shower_cleanup(struct shower *shower) {
  pk_iprof_symbols_cleanup(&shower->symbols);
  pk_histogram_cleanup(&shower->histogram);
  free(shower->hottest.data);
  pk_str_vector_cleanup(&shower->hot_names);
  for (size_t kind = 0; kind < PK_IPROF_KINDS; kind++)
    pk_u64_vector_cleanup(&shower->sites_by_size[kind]);
}

static bool is_ir(const struct shower *shower) { return shower->profile->flags & PK_IPROF_IR; }

static void put_field(struct pk_buffer *out, const char *label, uint64_t number) {
  pk_put(out, label);
  pk_put_u64(out, number);
  pk_put_char(out, '\n');
}

static void put_hex(struct pk_buffer *out, struct pk_str bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    pk_put_char(out, "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4]);
    pk_put_char(out, "0123456789abcdef"[bytes.data[i] & 15]);
  }
}

// Leaves its last line open.
static void put_heading(struct shower *shower, const struct pk_iprof_record *record) {
  struct pk_buffer *out = shower->out;
  uint64_t hash = htobe64(record->hash);
  pk_put(out, shower->shown++ ? "  " : "Counters:\n  ");
  pk_put_str(out, pk_iprof_name(record));
  pk_put(out, ":\n    Hash: 0x");
  put_hex(out, (struct pk_str){(const char *)&hash, sizeof hash});
  pk_put(out, "\n    Counters: ");
  pk_put_u64(out, record->counter_count);
}

static void put_site(struct shower *shower, struct pk_iprof_pairs pairs, uint32_t index,
                     enum pk_iprof_value_kind kind) {
  struct pk_buffer *out = shower->out;
  PK_GROW_TO(shower->sites_by_size[kind], pairs.size);
  shower->sites_by_size[kind].data[pairs.size]++;
  double sum = 0;
  PK_FOR_EACH (pair, pairs)
    sum += (double)pair->count;
  PK_FOR_EACH (pair, pairs) {
    pk_put(out, "\t[ ");
    pk_put_u64_padded(out, index, 2);
    pk_put(out, ", ");
    if (kind == PK_IPROF_MEMOP_SIZES)
      pk_put_u64_padded(out, pair->value, 4);
    else
      pk_put_str(out, pk_iprof_symbols_find(&shower->symbols, pair->value));
    pk_put(out, ", ");
    pk_put_u64_padded(out, pair->count, 10);
    pk_put(out, " ] (");
    pk_put_fixed(out, (double)pair->count * 100 / PK_MAX(sum, 1), 0, 2);
    pk_put(out, "%)\n");
  }
}

static bool shows_kind(const struct shower *shower, const struct pk_iprof_record *record,
                       enum pk_iprof_value_kind kind) {
  return shower->options->values[kind] &&
         (kind != PK_IPROF_MEMOP_SIZES || record->site_counts[kind]);
}

static void put_details(struct shower *shower, const struct pk_iprof_module *module,
                        const struct pk_iprof_record *record) {
  const struct kind_words *end = kind_words + PK_COUNT(kind_words);
  const uint64_t *counters = pk_iprof_counters(module, record);
  struct pk_buffer *out = shower->out;
  put_heading(shower, record);
  pk_put_char(out, '\n');
  if (!is_ir(shower))
    put_field(out, "    Function count: ", counters[0]);
  for (const struct kind_words *words = kind_words; words < end; words++)
    if (shows_kind(shower, record, words->kind))
      pk_put_format(out, "    %s: %" PRIu32 "\n", words->site_count,
                    record->site_counts[words->kind]);
  if (shower->options->counts) {
    pk_put(out, "    Block counts: [");
    for (uint32_t first = !is_ir(shower), i = first; i < record->counter_count; i++) {
      pk_put(out, i > first ? ", " : "");
      pk_put_u64(out, counters[i]);
    }
    pk_put(out, "]\n");
  }
  for (const struct kind_words *words = kind_words; words < end; words++) {
    if (!shows_kind(shower, record, words->kind))
      continue;
    pk_put_format(out, "    %s:\n", words->results);
    uint32_t first = pk_iprof_first_site(record, words->kind);
    for (uint32_t i = 0; i < record->site_counts[words->kind]; i++)
      put_site(shower, pk_iprof_site_pairs(module, first + i), i, words->kind);
  }
}

static void visit_record(struct shower *shower, const struct pk_iprof_module *module,
                         const struct pk_iprof_record *record) {
  const struct pk_iprof_show_options *options = shower->options;
  struct pk_buffer *out = shower->out;
  bool is_shown =
      options->all_functions || (options->function && strstr(record->name, options->function));
  if (is_shown && options->text) {
    pk_iprof_put_text_record(out, module, record, &shower->symbols);
    return;
  }
  pk_iprof_summarize(&shower->histogram, module, record);
  struct pk_iprof_blocks blocks = pk_iprof_measure(module, record);
  if (options->covered) {
    if (blocks.max)
      pk_put_format(out, "%s\n", record->name);
  } else if (pk_iprof_is_pseudo(module, record)) {
    if (is_shown) {
      bool is_hot = *pk_iprof_counters(module, record) == PK_IPROF_PSEUDO_HOT;
      put_heading(shower, record);
      pk_put(out, is_hot ? "    <PseudoHot>\n" : "    <PseudoWarm>\n");
    }
  } else if (blocks.max < options->value_cutoff) {
    shower->below_cutoff++;
    if (options->list_below_cutoff)
      pk_put_format(out, "  %s: (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", record->name, blocks.max,
                    blocks.sum);
  } else if (!options->list_below_cutoff) {
    if (options->top) {
      PK_PUSH(shower->hottest, (struct pk_keyed){~blocks.max, shower->hot_names.size});
      PK_PUSH(shower->hot_names, pk_iprof_name(record));
    }
    if (is_shown)
      put_details(shower, module, record);
  }
}

static void put_hottest(struct shower *shower) {
  pk_put_format(shower->out, "Top %" PRIu64 " functions with the largest internal block counts: \n",
                shower->options->top);
  pk_sort_keyed(shower->hottest.data, shower->hottest.size);
  for (size_t i = 0; i < PK_MIN(shower->hottest.size, shower->options->top); i++) {
    struct pk_keyed entry = shower->hottest.data[i];
    pk_put_format(shower->out, "  %s, max count = %" PRIu64 "\n",
                  shower->hot_names.data[entry.value].data, ~entry.key);
  }
}

static void put_site_statistics(struct pk_buffer *out, const struct pk_u64_vector *sites_by_size) {
  uint64_t sites = 0, with_values = 0, values = 0;
  for (size_t size = 0; size < sites_by_size->size; size++) {
    sites += sites_by_size->data[size];
    with_values += size ? sites_by_size->data[size] : 0;
    values += size * sites_by_size->data[size];
  }
  put_field(out, "  Total number of sites: ", sites);
  put_field(out, "  Total number of sites with values: ", with_values);
  put_field(out, "  Total number of profiled values: ", values);
  pk_put(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
  for (size_t size = 1; size < sites_by_size->size; size++)
    if (sites_by_size->data[size])
      pk_put_format(out, "\t%zu, %" PRIu64 "\n", size, sites_by_size->data[size]);
}

static void put_summary(struct shower *shower) {
  const struct pk_iprof_show_options *options = shower->options;
  struct pk_summary summary = pk_histogram_summarize(&shower->histogram);
  struct pk_buffer *out = shower->out;
  uint64_t flags = shower->profile->flags;
  if (is_ir(shower))
    pk_put_format(out,
                  "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                  (flags & PK_IPROF_ENTRY_FIRST) != 0, (flags & PK_IPROF_LOOP_ENTRIES) != 0);
  else
    pk_put(out, "Instrumentation level: Front-end\n");
  if (options->all_functions || options->function)
    put_field(out, "Functions shown: ", shower->shown);
  pk_put_summary_totals(out, &summary);
  if (options->value_cutoff)
    pk_put_format(out,
                  "Number of functions with maximum count (< %" PRIu64 "): %" PRIu64
                  "\nNumber of functions with maximum count (>= %" PRIu64 "): %" PRIu64 "\n",
                  options->value_cutoff, shower->below_cutoff, options->value_cutoff,
                  summary.functions - shower->below_cutoff);
  if (options->top)
    put_hottest(shower);
  for (size_t i = 0; i < PK_COUNT(kind_words) && shower->shown; i++) {
    if (!options->values[kind_words[i].kind])
      continue;
    pk_put_format(out, "Statistics for %s profile:\n", kind_words[i].statistics);
    put_site_statistics(out, &shower->sites_by_size[kind_words[i].kind]);
  }
  if (options->detailed_summary)
    pk_put_summary_cutoffs(out, &summary);
}

static void put_traces(const struct shower *shower) {
  const struct pk_iprof *profile = shower->profile;
  pk_put_format(shower->out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n",
                profile->traces.size, profile->trace_stream_size);
  for (size_t i = 0; i < profile->traces.size; i++) {
    const struct pk_iprof_trace *trace = &profile->traces.data[i];
    pk_put_format(shower->out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n", i,
                  trace->weight, trace->md5s.size);
    PK_FOR_EACH (md5, trace->md5s)
      pk_put_format(shower->out, "    %s\n", pk_iprof_symbols_find(&shower->symbols, *md5).data);
  }
}

static void put_file_details(const struct shower *shower) {
  const struct pk_iprof *profile = shower->profile;
  if (shower->options->binary_ids &&
      (profile->binary_ids.size || profile->format == PK_IPROF_INDEXED)) {
    pk_put(shower->out, "Binary IDs: \n");
    PK_FOR_EACH (id, profile->binary_ids) {
      put_hex(shower->out, *id);
      pk_put_char(shower->out, '\n');
    }
  }
  if (shower->options->version)
    put_field(shower->out, "Profile version: ",
              profile->version | (profile->format == PK_IPROF_RAW ? profile->flags : 0));
  if (shower->options->traces)
    put_traces(shower);
}

struct pk_error *pk_iprof_show(const struct pk_iprof *profile,
                               const struct pk_iprof_show_options *options,
                               struct pk_output *output) {
  PK_AUTO(shower) shower = {profile, options, &output->pending,
                            .histogram.summary = options->summary};
  if (options->text || options->traces || options->values[PK_IPROF_CALL_TARGETS] ||
      options->values[PK_IPROF_VTABLES])
    PK_FOR_EACH (module, profile->modules)
      pk_iprof_symbols_add_table(&shower.symbols, module->table);
  if (options->list_below_cutoff)
    pk_put_format(shower.out,
                  "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                  options->value_cutoff);
  if (options->text)
    pk_iprof_put_text_header(shower.out, profile,
                             profile->flags & ~(options->cs_records ? 0 : PK_IPROF_CS),
                             &shower.symbols, true);
  PK_FOR_EACH (module, profile->modules) {
    PK_FOR_EACH (record, module->table->records) {
      if (!is_ir(&shower) || pk_iprof_is_cs(record) == options->cs_records)
        visit_record(&shower, module, record);
      PK_TRY(pk_output_drain(output));
    }
  }
  if (options->text || options->covered)
    return NULL;
  put_summary(&shower);
  put_file_details(&shower);
  return NULL;
}
