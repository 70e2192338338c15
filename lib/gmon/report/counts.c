// Execution counts in the form of a compiler's messages, for editors to step through.
#include "reports.h"

#include "profkit/support/base/escape.h"

#include <inttypes.h>

static int compare_locations(uint32_t a_index, uint32_t b_index, const void *context) {
  const struct pk_gmon_symbol *a = (const struct pk_gmon_symbol *)context + a_index;
  const struct pk_gmon_symbol *b = (const struct pk_gmon_symbol *)context + b_index;
  return a->path != b->path ? strcmp(a->path, b->path) : PK_COMPARE(a->line, b->line);
}

static void put_count(struct pk_buffer *out, const struct pk_gmon_symbol *symbol, uint64_t address,
                      uint64_t count) {
  pk_put_printable(out, pk_str_of(symbol->path ? symbol->path : "<unknown>"), "");
  pk_put_format(out, ":%" PRIu32 ": (", symbol->line);
  pk_put_printable(out, pk_str_of(symbol->name), "");
  pk_put_format(out, ":0x%" PRIx64 ") %" PRIu64 " executions\n", address, count);
}

struct pk_gmon_blocks pk_gmon_find_blocks(const struct pk_gmon_report *report, size_t index) {
  const struct pk_gmon *profile = report->analysis->profile;
  const struct pk_gmon_symbol *symbol = &report->analysis->symbols.data[index];
  size_t count =
      report->options->by_line && symbol->end > symbol->address ? profile->blocks.size : 0;
  size_t first =
      symbol->address ? pk_count_keys_up_to(profile->blocks.data, count, symbol->address - 1) : 0;
  size_t end = pk_count_keys_up_to(profile->blocks.data, count, symbol->end - 1);
  return (struct pk_gmon_blocks){count ? profile->blocks.data + first : NULL, end - first};
}

// Symbols with a location go by file and line; the others keep their places, by address.
struct pk_error *pk_gmon_write_counts(struct pk_gmon_report *report) {
  struct pk_gmon_analysis *analysis = report->analysis;
  bool shows_zeros = report->options->show_unused;
  PK_AUTO(pk_id_vector) shown = {0};
  PK_AUTO(pk_id_vector) located = {0};
  for (uint32_t i = 0; i < analysis->symbols.size; i++) {
    if (!pk_gmon_is_selected(&analysis->selection, PK_GMON_COUNTS, i) ||
        !(shows_zeros || analysis->nodes.data[i].calls || pk_gmon_find_blocks(report, i).size))
      continue;
    PK_PUSH(shown, i);
    if (pk_gmon_locate(&analysis->symbols, i)->path)
      PK_PUSH(located, i);
  }
  pk_sort_ids(located.data, located.size, compare_locations, analysis->symbols.data);

  pk_gmon_start_page(report);
  size_t next_located = 0;
  PK_FOR_EACH (place, shown) {
    uint32_t index = analysis->symbols.data[*place].path ? located.data[next_located++] : *place;
    const struct pk_gmon_symbol *symbol = &analysis->symbols.data[index];
    if (shows_zeros || analysis->nodes.data[index].calls)
      put_count(&report->output->pending, symbol, symbol->address,
                analysis->nodes.data[index].calls);
    struct pk_gmon_blocks blocks = pk_gmon_find_blocks(report, index);
    for (size_t i = 0; i < blocks.size; i++)
      if (shows_zeros || blocks.data[i].value)
        put_count(&report->output->pending, symbol, blocks.data[i].key, blocks.data[i].value);
    PK_TRY(pk_output_drain(report->output));
  }
  return NULL;
}
