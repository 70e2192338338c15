// Views of a profile as a whole.
#include "view.h"

#include "profkit/support/base/sort.h"
#include "profkit/support/table/table.h"

#include <inttypes.h>

struct pk_error *pk_sprof_show_symbol_list(const struct pk_sprof_view *view) {
  const struct pk_strpool *list = view->profile->symbol_list;
  uint32_t count = list ? pk_strpool_size(list) : 0;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_strpool_compare, list);
  pk_put(&view->output->pending, "======== Dump profile symbol list ========\n");
  for (uint32_t i = 0; i < count; i++) {
    pk_put_str(&view->output->pending, pk_strpool_get(list, order[i]));
    pk_put_char(&view->output->pending, '\n');
    PK_TRY(pk_output_drain(view->output));
  }
  return NULL;
}

void pk_sprof_show_cutoffs(const struct pk_sprof_view *view) {
  struct pk_summary summary = pk_sprof_get_summary(view->profile, &view->frames, view->summary);
  pk_put_summary_totals(&view->output->pending, &summary);
  pk_put_summary_cutoffs(&view->output->pending, &summary);
}

static pk_u128 add_totals(const struct pk_sprof_frames *frames) {
  pk_u128 total = 0;
  PK_FOR_EACH (frame, *frames)
    total += (*frame)->count;
  return total;
}

static uint64_t estimate_entries(const struct pk_sprof_view *view,
                                 const struct pk_sprof_entry *frame) {
  return pk_sprof_estimate_entries(frame, view->profile->traits.is_context_sensitive);
}

struct pk_error *pk_sprof_show_hot_functions(const struct pk_sprof_view *view, uint64_t top) {
  struct pk_summary summary = pk_sprof_get_summary(view->profile, &view->frames, view->summary);
  uint64_t threshold;
  PK_TRY(pk_find_threshold(&summary, view->summary->hot, &threshold));
  PK_AUTO(pk_sprof_frames) hot = {0};
  PK_FOR_EACH (frame, view->frames)
    if (pk_sprof_measure_blocks(*frame).max >= threshold)
      PK_PUSH(hot, *frame);

  struct pk_buffer *out = &view->output->pending;
  pk_u128 total = add_totals(&view->frames), hot_total = add_totals(&hot);
  pk_put_format(out,
                "%zu out of %zu functions with profile (%.2f%%) are considered hot functions (max "
                "sample >= %" PRIu64 ").\n",
                hot.size, view->frames.size,
                pk_percentage((double)hot.size, (double)view->frames.size), threshold);
  pk_put_u128(out, hot_total);
  pk_put(out, " out of ");
  pk_put_u128(out, total);
  pk_put_format(out,
                " profile counts (%.2f%%) are from hot functions.\n"
                " Total sample (%%)       Max sample        Entry sample    Function name\n",
                pk_percentage((double)hot_total, (double)total));
  for (size_t i = 0; i < hot.size && (!top || i < top); i++) {
    const struct pk_sprof_entry *frame = hot.data[i];
    size_t start = out->size;
    pk_put_format(out, " %" PRIu64 " (%.2f%%)", frame->count,
                  pk_percentage((double)frame->count, (double)total));
    pk_pad_to_column(out, start, 24);
    pk_put_u64(out, pk_sprof_measure_blocks(frame).max);
    pk_pad_to_column(out, start, 42);
    pk_put_u64(out, estimate_entries(view, frame));
    pk_pad_to_column(out, start, 58);
    pk_sprof_view_put_key(out, view, frame);
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(view->output));
  }
  return NULL;
}

struct overview {
  const struct pk_sprof_view *view;
  pk_u128 total;
  struct pk_buffer *name;
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct overview *overview = context;
  const struct pk_sprof_entry *frame = overview->view->frames.data[row];
  overview->name->size = 0;
  pk_sprof_view_put_key(overview->name, overview->view, frame);
  cells[0].name = pk_buffer_str(overview->name);
  cells[1].integer = frame->count;
  cells[2].real = pk_percentage((double)frame->count, (double)overview->total);
  cells[3].integer = estimate_entries(overview->view, frame);
  cells[4].integer = pk_sprof_measure_blocks(frame).max;
}

static void put_totals(const struct pk_sprof_view *view, pk_u128 total) {
  struct pk_buffer *out = &view->output->pending;
  struct pk_sprof_traits traits = view->profile->traits;
  struct pk_summary summary = pk_sprof_summarize(view->profile, &view->frames, view->summary);
  pk_put_format(out, "Kind: %s%s%s%s%s%s\n",
                traits.is_context_sensitive ? "context-sensitive" : "nested",
                traits.is_probe_based ? ", probe-based" : "",
                traits.is_flow_sensitive ? ", flow-sensitive" : "",
                traits.is_preinlined ? ", pre-inlined" : "", traits.is_partial ? ", partial" : "",
                traits.is_md5 ? ", MD5 names" : "");
  if (traits.is_context_sensitive)
    pk_put_format(out, "Total contexts: %zu\n", view->frames.size);
  pk_put_format(out, "Total functions: %" PRIu64 "\nTotal samples: ", summary.functions);
  pk_put_u128(out, total);
  pk_put_format(out,
                "\nTotal number of blocks: %" PRIu64 "\nTotal count: %" PRIu64
                "\nMaximum function count: %" PRIu64 "\nMaximum block count: %" PRIu64 "\n\n",
                summary.counts, summary.sum, summary.max_head, summary.max_count);
}

struct pk_error *pk_sprof_show_overview(const struct pk_sprof_view *view, uint64_t top,
                                        int format) {
  static const struct pk_column columns[] = {
      {"name", "Function", PK_COLUMN_NAME},        {"total", "Samples", PK_COLUMN_COUNT},
      {"percentage", "Share", PK_COLUMN_PERCENT},  {"entries", "Entries", PK_COLUMN_COUNT},
      {"max_count", "Max count", PK_COLUMN_COUNT},
  };
  PK_AUTO(pk_buffer) name = {0};
  struct overview overview = {view, add_totals(&view->frames), &name};
  if (format == PK_REPORT_TABLE)
    put_totals(view, overview.total);
  return pk_table_write(&(struct pk_table){columns, PK_COUNT(columns),
                                           PK_MIN(view->frames.size, top), fill_row, &overview},
                        format, view->output);
}
