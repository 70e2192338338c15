// Source text with the cost of each line: a listing for each function, and for each further file
// that it has lines in.
#include "lists.h"

#include "profkit/analysis/captions.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "source_files.h"

// Lines without a cost are shown around those that have one, and between those that are near.
enum { CONTEXT_LINES = 2, GAP_LIMIT = 20 };
enum { EXCERPT_WIDTH = 1000 }; // bytes of a line

struct listing {
  const struct pk_report *report;
  struct pk_source_files sources;
  struct pk_remap ranks;     // by function
  struct pk_rows lines;      // that have a cost
  struct pk_id_vector order; // of those that are shown
  size_t listed;             // how far that order has been followed
  struct pk_rows rows;       // that are still to be written
  struct pk_strpool *warnings;
};

static void listing_cleanup(struct listing *listing) {
  pk_source_files_cleanup(&listing->sources);
  pk_remap_cleanup(&listing->ranks);
  pk_rows_cleanup(&listing->lines);
  pk_id_vector_cleanup(&listing->order);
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

// Adds the rows of the next function and file, and says what is wrong with that file. It gives
// their last line with a cost, or null at the end.
static const struct pk_row *list_next_part(struct listing *listing, struct pk_buffer *problem) {
  const uint32_t *ids = listing->order.data + listing->listed;
  size_t left = listing->order.size - listing->listed, count = 1;
  if (!left)
    return NULL;
  const struct pk_row *lines = listing->lines.data, *first = &lines[ids[0]];
  while (count < left && lines[ids[count]].function == first->function &&
         lines[ids[count]].file == first->file)
    count++;
  listing->listed += count;
  const struct pk_row *last = &lines[ids[count - 1]];
  const struct pk_source_file *file =
      pk_find_source(&listing->sources, last->line ? last->file : PK_NO_TEXT);
  problem->size = 0;
  put_problem(problem, file, last, pk_text(listing->sources.functions, last->file));
  add_lines(listing, file, ids, count);
  return last;
}

static struct listing start_listing(const struct pk_report *report, const char *reference) {
  struct listing listing = {.report = report,
                            .sources = {.functions = report->costs->profile->functions,
                                        .folders = report->options->source_folders,
                                        .reference = reference},
                            .lines = pk_add_up_lines(report->costs),
                            .warnings = pk_strpool_new()};
  for (uint32_t rank = 0; rank < report->rows.size; rank++)
    pk_remap_set(&listing.ranks, report->rows.data[rank].function, rank);
  PK_RESERVE(listing.order, listing.lines.size);
  for (uint32_t id = 0; id < listing.lines.size; id++)
    if (pk_remap_get(&listing.ranks, listing.lines.data[id].function) != PK_NO_ID)
      PK_PUSH(listing.order, id);
  pk_sort_ids(listing.order.data, listing.order.size, compare_lines, &listing);
  return listing;
}

static void warn_once(struct listing *listing, const struct pk_buffer *problem) {
  uint32_t known = pk_strpool_size(listing->warnings);
  if (problem->size && pk_strpool_intern(listing->warnings, pk_buffer_str(problem)) == known)
    pk_warn("%s", problem->data);
}

// People get a table for each part. For programs the rows add up to one table.
struct pk_error *pk_write_source(const struct pk_report *report, const enum pk_field *fields,
                                 struct pk_output *output) {
  const char *executable = pk_shared_executable(report->import);
  PK_AUTO(listing)
  listing =
      start_listing(report, executable ? executable : report->import->common->operands.data[0]);
  PK_AUTO(pk_buffer) problem = {0};
  if (!pk_is_for_people(report->options->format)) {
    while (list_next_part(&listing, &problem))
      warn_once(&listing, &problem);
    return pk_write_rows(report, &listing.rows, fields, output);
  }
  for (const struct pk_row *last; (last = list_next_part(&listing, &problem));) {
    PK_AUTO(pk_buffer) caption = {0};
    put_title(&caption, report->costs, last->function,
              pk_text(listing.sources.functions, last->file));
    pk_put_printable(&caption, pk_buffer_str(&problem), "");
    pk_put(&caption, problem.size ? ".\n" : "");
    pk_put_caption(&output->pending, report->options->format, pk_buffer_str(&caption));
    PK_TRY(pk_write_rows(report, &listing.rows, fields, output));
    pk_put(&output->pending, listing.listed < listing.order.size ? "\n" : "");
    listing.rows.size = 0;
  }
  return NULL;
}

void pk_excerpt_source(const struct pk_report *report, const char *reference,
                       struct pk_functions *functions, struct pk_source_lines *lines) {
  PK_AUTO(listing) listing = start_listing(report, reference);
  PK_AUTO(pk_buffer) problem = {0};
  for (const struct pk_row *last; (last = list_next_part(&listing, &problem));) {
    if (problem.size)
      PK_PUSH(*lines,
              (struct pk_source_line){.function = last->function,
                                      .file = last->file,
                                      .text = pk_intern_text(functions, pk_buffer_str(&problem))});
    PK_FOR_EACH (row, listing.rows)
      if (row->text.data)
        PK_PUSH(*lines,
                (struct pk_source_line){
                    .function = row->function,
                    .number = row->line,
                    .file = row->file,
                    .text = pk_intern_text(functions, pk_utf8_prefix(row->text, EXCERPT_WIDTH))});
    listing.rows.size = 0;
  }
}
