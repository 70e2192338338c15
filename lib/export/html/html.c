// Fills the {{slots}} of ../web/page.html.
#include "profkit/export/pages.h"

#include "../captions.h"
#include "../web.h"
#include "profkit/export/markup.h"
#include "writer.h"

static void put_events(struct pk_html_writer *writer) {
  static const char *const units[] = {
      [PK_UNIT_COUNT] = "count", [PK_UNIT_NANOSECONDS] = "ns", [PK_UNIT_BYTES] = "bytes"};
  const struct pk_html_side *side = &writer->sides[writer->side_count - 1];
  pk_html_open(writer, "events", '[');
  PK_FOR_EACH (id, side->columns) {
    const struct pk_value_column *column = &side->costs->profile->columns.data[*id];
    PK_AUTO(pk_buffer) measure = {0};
    pk_put_measure(&measure, column);
    pk_html_open(writer, NULL, '{');
    pk_html_put_text(writer, "name", pk_str_of(column->name));
    pk_html_put_text(writer, "measure", pk_buffer_str(&measure));
    pk_html_put_text(writer, "unit", pk_str_of(units[column->unit]));
    pk_html_close(writer, '}');
  }
  pk_html_close(writer, ']');
}

static struct pk_error *write_dictionary(struct pk_html_writer *writer, const char *key,
                                         const struct pk_dictionary *dictionary) {
  pk_html_open(writer, key, '[');
  PK_FOR_EACH (entry, dictionary->entries) {
    PK_TRY(pk_output_drain(writer->output));
    pk_put_script_string(writer->out, entry->text, "");
    pk_put_char(writer->out, ',');
  }
  pk_html_close(writer, ']');
  return NULL;
}

static void put_threads(struct pk_html_writer *writer, const struct pk_html_side *side) {
  const struct pk_profile *profile = side->costs->profile;
  pk_html_open(writer, "threads", '[');
  PK_FOR_EACH (node, side->order) {
    if (!pk_is_root_parent(*node))
      continue;
    struct pk_labels labels = pk_profile_labels(profile, ~*node);
    pk_html_open(writer, NULL, '{');
    if (labels.has_thread)
      pk_html_put_id(writer, "id", labels.thread);
    if (labels.process)
      pk_html_put_id(writer, "process", labels.process);
    pk_html_put_text(writer, "name", pk_text(profile->functions, labels.thread_name));
    pk_html_put_text(writer, "processName", pk_text(profile->functions, labels.process_name));
    pk_html_close(writer, '}');
  }
  pk_html_close(writer, ']');
}

static struct pk_error *write_side(struct pk_html_writer *writer, const struct pk_html_side *side) {
  const struct pk_profile *profile = side->costs->profile;
  const struct pk_provenance *provenance = &profile->provenance;
  pk_html_open(writer, NULL, '{');
  pk_html_put_text(writer, "title", pk_buffer_str(&provenance->title));
  pk_html_put_text(writer, "recorder", pk_buffer_str(&provenance->recorder));
  pk_html_put_number(writer, "threadCount", provenance->thread_count);
  pk_html_put_number(writer, "runCount", PK_MAX(provenance->run_count, 1));
  pk_html_put_number(writer, "nodeCount", side->order.size);
  pk_html_put_number(writer, "arcCount", profile->arcs.size);
  pk_html_put_number(writer, "hasRecordedTotals", profile->has_recorded_totals);
  pk_html_open(writer, "estimates", '{');
  pk_html_put_number(writer, "stacks", provenance->estimates & PK_ESTIMATED_STACKS);
  pk_html_put_number(writer, "totals", provenance->estimates & PK_ESTIMATED_TOTALS);
  pk_html_put_number(writer, "self", provenance->estimates & PK_ESTIMATED_SELF);
  pk_html_close(writer, '}');
  put_threads(writer, side);
  PK_TRY(pk_html_write_durations(writer, side->costs));
  PK_TRY(pk_html_write_gpu(writer, profile));
  pk_html_close(writer, '}');
  return NULL;
}

static void put_source(struct pk_html_writer *writer) {
  pk_html_open(writer, "source", '[');
  PK_FOR_EACH (line, *writer->page->source) {
    pk_html_open(writer, NULL, '[');
    pk_html_put_number(writer, NULL, pk_dictionary_number(&writer->functions, line->function));
    pk_html_put_number(writer, NULL, pk_dictionary_number(&writer->files, line->file));
    pk_html_put_number(writer, NULL, line->number);
    pk_put_script_string(writer->out, pk_text(writer->page->costs->profile->functions, line->text),
                         "\t");
    pk_html_close(writer, ']');
  }
  pk_html_close(writer, ']');
}

static void put_comparison(struct pk_html_writer *writer) {
  const struct pk_page *page = writer->page;
  pk_html_open(writer, "comparison", '{');
  pk_html_put_text(writer, "tableMetric", pk_str_of(pk_metric_name(page->table_metric)));
  pk_html_put_text(writer, "colorMetric", pk_str_of(pk_metric_name(page->color_metric)));
  pk_html_put_number(writer, "isNormalized", page->unscaled_total != 0);
  pk_html_close(writer, '}');
}

static struct pk_error *write_description(struct pk_html_writer *writer) {
  pk_html_open(writer, NULL, '{');
  put_events(writer);
  if (writer->page->baseline)
    put_comparison(writer);
  PK_TRY(write_dictionary(writer, "names", &writer->functions));
  PK_TRY(write_dictionary(writer, "files", &writer->files));
  PK_TRY(write_dictionary(writer, "modules", &writer->modules));
  pk_html_open(writer, "sides", '[');
  PK_FOR_EACH_SIDE (side, writer)
    PK_TRY(write_side(writer, side));
  pk_html_close(writer, ']');
  if (writer->page->source)
    put_source(writer);
  pk_html_close(writer, '}');
  writer->out->size--; // no comma follows the whole
  return NULL;
}

// Lines of text as markup.
static void put_caption(struct pk_html_writer *writer,
                        void put(struct pk_buffer *out, const struct pk_page *page)) {
  PK_AUTO(pk_buffer) lines = {0};
  put(&lines, writer->page);
  for (struct pk_str rest = pk_buffer_str(&lines); rest.size;) {
    PK_AUTO(pk_buffer) line = {0};
    pk_html_put_public(writer, &line, pk_str_take_until(&rest, '\n'));
    pk_put_markup_text(writer->out, pk_buffer_str(&line));
    pk_put(writer->out, rest.size ? "\n" : "");
  }
}

struct pk_error *pk_write_html(const struct pk_page *page, struct pk_output *output) {
  PK_AUTO(pk_html_writer) writer = pk_html_writer_start(page, output);
  struct pk_str rest = pk_web_page;
  for (const char *start; (start = memmem(rest.data, rest.size, "{{", 2));) {
    pk_put_str(writer.out, pk_str_between(rest.data, start));
    rest = pk_str_between(start + 2, pk_str_end(rest));
    struct pk_str slot = pk_str_take_until(&rest, '}');
    rest = pk_str_skip(rest, 1);
    if (pk_str_equal(slot, PK_STR("title")))
      put_caption(&writer, pk_put_page_title);
    else if (pk_str_equal(slot, PK_STR("caveats")))
      put_caption(&writer, pk_put_page_caveats);
    else if (pk_str_equal(slot, PK_STR("style")))
      pk_put_str(writer.out, pk_web_style);
    else if (pk_str_equal(slot, PK_STR("script")))
      pk_put_str(writer.out, pk_web_script);
    else if (pk_str_equal(slot, PK_STR("description")))
      PK_TRY(write_description(&writer));
    else if (pk_str_equal(slot, PK_STR("blocks")))
      PK_TRY(pk_html_write_blocks(&writer));
  }
  return pk_output_write(output, rest);
}
