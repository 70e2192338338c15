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

struct report {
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

static void report_cleanup(struct report *report) {
  pk_iprof_symbols_cleanup(&report->symbols);
  pk_histogram_cleanup(&report->histogram);
  free(report->hottest.data);
  pk_str_vector_cleanup(&report->hot_names);
  for (size_t kind = 0; kind < PK_IPROF_KINDS; kind++)
    pk_u64_vector_cleanup(&report->sites_by_size[kind]);
}

static bool is_ir(const struct report *report) { return report->profile->flags & PK_IPROF_IR; }

static void put_hex(struct pk_buffer *out, struct pk_str bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    pk_put_char(out, "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4]);
    pk_put_char(out, "0123456789abcdef"[bytes.data[i] & 15]);
  }
}

// Leaves its last line open.
static void put_heading(struct report *report, const struct pk_iprof_record *record) {
  struct pk_buffer *out = report->out;
  uint64_t hash = htobe64(record->hash);
  pk_put(out, report->shown++ ? "  " : "Counters:\n  ");
  pk_put_str(out, pk_iprof_name(record));
  pk_put(out, ":\n    Hash: 0x");
  put_hex(out, (struct pk_str){(const char *)&hash, sizeof hash});
  pk_put(out, "\n    Counters: ");
  pk_put_u64(out, record->counter_count);
}

static void put_site(struct report *report, struct pk_iprof_pairs pairs, uint32_t index,
                     enum pk_iprof_value_kind kind) {
  struct pk_buffer *out = report->out;
  PK_GROW_TO(report->sites_by_size[kind], pairs.size);
  report->sites_by_size[kind].data[pairs.size]++;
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
      pk_put_str(out, pk_iprof_symbols_find(&report->symbols, pair->value));
    pk_put(out, ", ");
    pk_put_u64_padded(out, pair->count, 10);
    pk_put(out, " ] (");
    pk_put_fixed(out, (double)pair->count * 100 / PK_MAX(sum, 1), 0, 2);
    pk_put(out, "%)\n");
  }
}

static bool shows_kind(const struct report *report, const struct pk_iprof_record *record,
                       enum pk_iprof_value_kind kind) {
  return report->options->values[kind] &&
         (kind != PK_IPROF_MEMOP_SIZES || record->site_counts[kind]);
}

static void put_details(struct report *report, const struct pk_iprof_module *module,
                        const struct pk_iprof_record *record) {
  const struct kind_words *end = kind_words + PK_COUNT(kind_words);
  const uint64_t *counters = pk_iprof_counters(module, record);
  struct pk_buffer *out = report->out;
  put_heading(report, record);
  pk_put_char(out, '\n');
  if (!is_ir(report))
    pk_put_number_line(out, "    Function count: ", counters[0]);
  for (const struct kind_words *words = kind_words; words < end; words++)
    if (shows_kind(report, record, words->kind))
      pk_put_format(out, "    %s: %" PRIu32 "\n", words->site_count,
                    record->site_counts[words->kind]);
  if (report->options->counts) {
    pk_put(out, "    Block counts: [");
    for (uint32_t first = !is_ir(report), i = first; i < record->counter_count; i++) {
      pk_put(out, i > first ? ", " : "");
      pk_put_u64(out, counters[i]);
    }
    pk_put(out, "]\n");
  }
  for (const struct kind_words *words = kind_words; words < end; words++) {
    if (!shows_kind(report, record, words->kind))
      continue;
    pk_put_format(out, "    %s:\n", words->results);
    uint32_t first = pk_iprof_first_site(record, words->kind);
    for (uint32_t i = 0; i < record->site_counts[words->kind]; i++)
      put_site(report, pk_iprof_site_pairs(module, first + i), i, words->kind);
  }
}

static void visit_record(struct report *report, const struct pk_iprof_module *module,
                         const struct pk_iprof_record *record) {
  const struct pk_iprof_show_options *options = report->options;
  struct pk_buffer *out = report->out;
  bool is_shown =
      options->all_functions || (options->function && strstr(record->name, options->function));
  if (is_shown && options->text) {
    pk_iprof_put_text_record(out, module, record, &report->symbols);
    return;
  }
  pk_iprof_summarize(&report->histogram, module, record);
  struct pk_iprof_blocks blocks = pk_iprof_measure(module, record);
  if (options->covered) {
    if (blocks.max)
      pk_put_format(out, "%s\n", record->name);
  } else if (pk_iprof_is_pseudo(module, record)) {
    if (is_shown) {
      bool is_hot = *pk_iprof_counters(module, record) == PK_IPROF_PSEUDO_HOT;
      put_heading(report, record);
      pk_put(out, is_hot ? "    <PseudoHot>\n" : "    <PseudoWarm>\n");
    }
  } else if (blocks.max < options->value_cutoff) {
    report->below_cutoff++;
    if (options->list_below_cutoff)
      pk_put_format(out, "  %s: (Max = %" PRIu64 " Sum = %" PRIu64 ")\n", record->name, blocks.max,
                    blocks.sum);
  } else if (!options->list_below_cutoff) {
    if (options->top || options->hot_functions) {
      PK_PUSH(report->hottest, (struct pk_keyed){~blocks.max, report->hot_names.size});
      PK_PUSH(report->hot_names, pk_iprof_name(record));
    }
    if (is_shown)
      put_details(report, module, record);
  }
}

static void put_hottest(struct report *report) {
  pk_put_format(report->out, "Top %" PRIu64 " functions with the largest internal block counts: \n",
                report->options->top);
  for (size_t i = 0; i < PK_MIN(report->hottest.size, report->options->top); i++) {
    struct pk_keyed entry = report->hottest.data[i];
    pk_put_format(report->out, "  %s, max count = %" PRIu64 "\n",
                  report->hot_names.data[entry.value].data, ~entry.key);
  }
}

static struct pk_error *put_hot_functions(struct report *report, const struct pk_summary *summary) {
  uint64_t threshold;
  PK_TRY(pk_find_threshold(summary, report->options->hot, &threshold));
  pk_put_number_line(report->out, "# Hot count threshold: ", threshold);
  PK_FOR_EACH (entry, report->hottest)
    if (~entry->key >= threshold)
      pk_put_format(report->out, "%s\n", report->hot_names.data[entry->value].data);
  return NULL;
}

static void put_site_statistics(struct pk_buffer *out, const struct pk_u64_vector *sites_by_size) {
  uint64_t sites = 0, with_values = 0, values = 0;
  for (size_t size = 0; size < sites_by_size->size; size++) {
    sites += sites_by_size->data[size];
    with_values += size ? sites_by_size->data[size] : 0;
    values += size * sites_by_size->data[size];
  }
  pk_put_number_line(out, "  Total number of sites: ", sites);
  pk_put_number_line(out, "  Total number of sites with values: ", with_values);
  pk_put_number_line(out, "  Total number of profiled values: ", values);
  pk_put(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
  for (size_t size = 1; size < sites_by_size->size; size++)
    if (sites_by_size->data[size])
      pk_put_format(out, "\t%zu, %" PRIu64 "\n", size, sites_by_size->data[size]);
}

static struct pk_error *put_summary(struct report *report) {
  const struct pk_iprof_show_options *options = report->options;
  struct pk_summary summary = pk_histogram_summarize(&report->histogram);
  struct pk_buffer *out = report->out;
  uint64_t flags = report->profile->flags;
  if (is_ir(report))
    pk_put_format(out,
                  "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                  (flags & PK_IPROF_ENTRY_FIRST) != 0, (flags & PK_IPROF_LOOP_ENTRIES) != 0);
  else
    pk_put(out, "Instrumentation level: Front-end\n");
  if (options->all_functions || options->function)
    pk_put_number_line(out, "Functions shown: ", report->shown);
  pk_put_summary_totals(out, &summary);
  if (options->value_cutoff)
    pk_put_format(out,
                  "Number of functions with maximum count (< %" PRIu64 "): %" PRIu64
                  "\nNumber of functions with maximum count (>= %" PRIu64 "): %" PRIu64 "\n",
                  options->value_cutoff, report->below_cutoff, options->value_cutoff,
                  summary.functions - report->below_cutoff);
  if (options->top)
    put_hottest(report);
  if (options->hot_functions)
    PK_TRY(put_hot_functions(report, &summary));
  for (size_t i = 0; i < PK_COUNT(kind_words) && report->shown; i++) {
    if (!options->values[kind_words[i].kind])
      continue;
    pk_put_format(out, "Statistics for %s profile:\n", kind_words[i].statistics);
    put_site_statistics(out, &report->sites_by_size[kind_words[i].kind]);
  }
  if (options->detailed_summary)
    pk_put_summary_cutoffs(out, &summary);
  return NULL;
}

static void put_traces(const struct report *report) {
  const struct pk_iprof *profile = report->profile;
  pk_put_format(report->out, "Temporal Profile Traces (samples=%zu seen=%" PRIu64 "):\n",
                profile->traces.size, profile->trace_stream_size);
  for (size_t i = 0; i < profile->traces.size; i++) {
    const struct pk_iprof_trace *trace = &profile->traces.data[i];
    pk_put_format(report->out, "  Temporal Profile Trace %zu (weight=%" PRIu64 " count=%zu):\n", i,
                  trace->weight, trace->md5s.size);
    PK_FOR_EACH (md5, trace->md5s)
      pk_put_format(report->out, "    %s\n", pk_iprof_symbols_find(&report->symbols, *md5).data);
  }
}

static void put_file_details(const struct report *report) {
  const struct pk_iprof *profile = report->profile;
  if (report->options->binary_ids &&
      (profile->binary_ids.size || profile->format == PK_IPROF_INDEXED)) {
    pk_put(report->out, "Binary IDs: \n");
    PK_FOR_EACH (id, profile->binary_ids) {
      put_hex(report->out, *id);
      pk_put_char(report->out, '\n');
    }
  }
  if (report->options->version)
    pk_put_number_line(report->out, "Profile version: ",
                       profile->version | (profile->format == PK_IPROF_RAW ? profile->flags : 0));
  if (report->options->traces)
    put_traces(report);
}

struct pk_error *pk_iprof_show(const struct pk_iprof *profile,
                               const struct pk_iprof_show_options *options,
                               struct pk_output *output) {
  PK_AUTO(report) report = {profile, options, &output->pending,
                            .histogram.summary = options->summary};
  if (options->text || options->traces || options->values[PK_IPROF_CALL_TARGETS] ||
      options->values[PK_IPROF_VTABLES])
    PK_FOR_EACH (module, profile->modules)
      pk_iprof_symbols_add_table(&report.symbols, module->table);
  if (options->list_below_cutoff)
    pk_put_format(report.out,
                  "The list of functions with the maximum counter less than %" PRIu64 ":\n",
                  options->value_cutoff);
  if (options->text)
    pk_iprof_put_text_header(report.out, profile,
                             profile->flags & ~(options->cs_records ? 0 : PK_IPROF_CS),
                             &report.symbols, true);
  PK_FOR_EACH (module, profile->modules) {
    PK_FOR_EACH (record, module->table->records) {
      if (pk_iprof_is_in_class(profile->flags, record, options->cs_records))
        visit_record(&report, module, record);
      PK_TRY(pk_output_drain(output));
    }
  }
  if (options->text || options->covered)
    return NULL;
  pk_sort_keyed(report.hottest.data, report.hottest.size);
  PK_TRY(put_summary(&report));
  put_file_details(&report);
  return NULL;
}
