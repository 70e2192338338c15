// Source text with the cost of each line: a listing for each function, and for each further file
// that it has lines in.
#include "lists.h"

#include "profkit/analysis/captions.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "source_files.h"

// Lines without a cost are shown around those that have one, and between those that are near.
enum { CONTEXT_LINES = 2, GAP_LIMIT = 20 };

struct listing {
  const struct pk_report *report;
  struct pk_source_files sources;
  struct pk_remap ranks; // by function
  struct pk_rows lines;  // that have a cost
  struct pk_rows rows;   // that are still to be written
  struct pk_strpool *warnings;
};

static void listing_cleanup(struct listing *listing) {
  pk_source_files_cleanup(&listing->sources);
  pk_remap_cleanup(&listing->ranks);
  pk_rows_cleanup(&listing->lines);
  pk_rows_cleanup(&listing->rows);
  pk_strpool_free(listing->warnings);
}

// A function's own file comes before the others.
static int compare_lines(uint32_t a, uint32_t b, const void *context) {
  const struct listing *listing = context;
  const struct pk_costs *costs = listing->report->costs;
  const struct pk_row *left = &listing->lines.data[a], *right = &listing->lines.data[b];
  int order = PK_COMPARE(pk_remap_get(&listing->ranks, left->function),
                         pk_remap_get(&listing->ranks, right->function));
  uint32_t own_file = costs->profile->functions->data[left->function].file;
  order = order ? order : PK_COMPARE(left->file != own_file, right->file != own_file);
  return order ? order : pk_compare_rows(costs, PK_SORT_FILE, left, right);
}

static void add_row(struct listing *listing, const struct pk_source_file *file, struct pk_row row) {
  if (row.line && row.line <= file->lines.size)
    row.text = file->lines.data[row.line - 1];
  PK_PUSH(listing->rows, row);
}

// Adds the lines from `first` up to, but without, `end`. People see no zeros in them.
static void add_plain_lines(struct listing *listing, const struct pk_source_file *file,
                            const struct pk_row *near, uint64_t first, uint64_t end) {
  struct pk_row row = {.function = near->function, .file = near->file};
  row.unknown = pk_is_for_people(listing->report->options->format) ? UINT8_MAX : 0;
  for (uint64_t line = first; line < end && line <= file->lines.size; line++) {
    row.line = (uint32_t)line;
    add_row(listing, file, row);
  }
}

// The lines are of one function and file, in order.
static void add_lines(struct listing *listing, const struct pk_source_file *file,
                      const uint32_t *ids, size_t count) {
  const struct pk_row *row = &listing->lines.data[ids[0]];
  const struct pk_function *function =
      &listing->report->costs->profile->functions->data[row->function];
  uint64_t next = function->file == row->file ? function->line : 0; // 0 if there is no such line
  for (size_t i = 0; i < count; i++) {
    row = &listing->lines.data[ids[i]];
    if (row->line && (!next || row->line > next + GAP_LIMIT)) {
      add_plain_lines(listing, file, row, next, next ? next + CONTEXT_LINES : 0);
      next = row->line > CONTEXT_LINES ? row->line - CONTEXT_LINES : 1;
    }
    add_plain_lines(listing, file, row, next, row->line);
    add_row(listing, file, *row);
    next = row->line ? row->line + UINT64_C(1) : next;
  }
  if (row->line)
    add_plain_lines(listing, file, row, next, next + CONTEXT_LINES);
}

static void put_problem(struct pk_buffer *out, const struct pk_source_file *file,
                        const struct pk_row *last, struct pk_str path) {
  if (path.size && last->line > file->lines.size && (file->lines.size || !file->problem.size))
    pk_put_format(out, "%s has no line %u, so it is not the file that was compiled", path.data,
                  last->line);
  else if (file->problem.size)
    pk_put_format(out, "%s", file->problem.data);
}

static void put_title(struct pk_buffer *out, const struct pk_costs *costs, uint32_t function,
                      struct pk_str path) {
  struct pk_row row = pk_function_row(costs, function);
  pk_put_printable(out, pk_costs_label(costs, function), "");
  pk_put(out, path.size ? " in " : "");
  pk_put_printable(out, path, "");
  pk_put(out, row.estimated & PK_SELF_FIGURE ? ": self ~" : ": self ");
  pk_put_cost(out, costs, row.cost.self);
  pk_put(out, row.estimated & PK_TOTAL_FIGURE ? ", total ~" : ", total ");
  pk_put_cost(out, costs, row.cost.total);
  pk_put_char(out, '\n');
}

// People get a table at once. For programs the rows add up to one table.
static struct pk_error *list_part(struct listing *listing, const uint32_t *ids, size_t count,
                                  const enum pk_field *fields, struct pk_output *output) {
  const struct pk_report *report = listing->report;
  const struct pk_row *last = &listing->lines.data[ids[count - 1]];
  struct pk_str path = pk_text(listing->sources.functions, last->file);
  const struct pk_source_file *file =
      pk_find_source(&listing->sources, last->line ? last->file : PK_NO_TEXT);
  PK_AUTO(pk_buffer) problem = {0};
  put_problem(&problem, file, last, path);
  listing->rows.size = pk_is_for_people(report->options->format) ? 0 : listing->rows.size;
  add_lines(listing, file, ids, count);
  if (!pk_is_for_people(report->options->format)) {
    uint32_t known = pk_strpool_size(listing->warnings);
    if (problem.size && pk_strpool_intern(listing->warnings, pk_buffer_str(&problem)) == known)
      pk_warn("%s", problem.data);
    return NULL;
  }
  PK_AUTO(pk_buffer) caption = {0};
  put_title(&caption, report->costs, last->function, path);
  pk_put_printable(&caption, pk_buffer_str(&problem), "");
  pk_put(&caption, problem.size ? ".\n" : "");
  pk_put_caption(&output->pending, report->options->format, pk_buffer_str(&caption));
  return pk_write_rows(report, &listing->rows, fields, output);
}

struct pk_error *pk_write_source(const struct pk_report *report, const enum pk_field *fields,
                                 struct pk_output *output) {
  const char *executable = pk_shared_executable(report->import);
  PK_AUTO(listing)
  listing = {
      .report = report,
      .sources = {.functions = report->costs->profile->functions,
                  .folders = report->options->source_folders,
                  .reference = executable ? executable : report->import->common->operands.data[0]},
      .lines = pk_add_up_lines(report->costs),
      .warnings = pk_strpool_new()};
  for (uint32_t rank = 0; rank < report->rows.size; rank++)
    pk_remap_set(&listing.ranks, report->rows.data[rank].function, rank);
  const struct pk_row *lines = listing.lines.data;
  PK_AUTO(pk_id_vector) ids = {0};
  for (uint32_t id = 0; id < listing.lines.size; id++)
    if (pk_remap_get(&listing.ranks, lines[id].function) != PK_NO_ID)
      PK_PUSH(ids, id);
  pk_sort_ids(ids.data, ids.size, compare_lines, &listing);

  bool is_for_people = pk_is_for_people(report->options->format);
  for (size_t first = 0, end = 0; first < ids.size; first = end) {
    const struct pk_row *line = &lines[ids.data[first]];
    while (end < ids.size && lines[ids.data[end]].function == line->function &&
           lines[ids.data[end]].file == line->file)
      end++;
    pk_put(&output->pending, first && is_for_people ? "\n" : "");
    PK_TRY(list_part(&listing, ids.data + first, end - first, fields, output));
  }
  return is_for_people ? NULL : pk_write_rows(report, &listing.rows, fields, output);
}
