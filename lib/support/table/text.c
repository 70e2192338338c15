#include "view.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/io/pipeline.h"

#include <math.h>
#include <sys/ioctl.h>

enum { COLUMN_GAP = 2, MIN_NAME_WIDTH = 16, WIDTH_WITHOUT_TERMINAL = 160 };
enum { ROWS_PER_JOB = 1024, USEFUL_THREADS = 8 };

static void put_scaled(struct pk_buffer *out, __int128 amount, double step,
                       const char *const units[4]) {
  double value = (double)amount;
  size_t unit = 0;
  for (; fabs(value) >= step - 0.005 && unit < 3; unit++)
    value /= step;
  if (unit)
    pk_put_fixed(out, value, 0, 2);
  else
    pk_put_i128(out, amount);
  pk_put(out, units[unit]);
}

void pk_put_duration(struct pk_buffer *out, __int128 nanoseconds) {
  put_scaled(out, nanoseconds, 1000, (const char *const[]){" ns", " us", " ms", " s"});
}

void pk_put_size(struct pk_buffer *out, __int128 bytes) {
  put_scaled(out, bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB"});
}

void pk_put_cell_for_people(struct pk_buffer *text, enum pk_column_type type, struct pk_cell cell) {
  pk_put(text, cell.is_estimate && !cell.is_missing ? "~" : "");
  if (cell.is_missing) {
    pk_put_char(text, '-');
  } else if (pk_is_text_column(type)) {
    pk_put_printable(text, cell.name, "");
  } else if (type == PK_COLUMN_BOOL) {
    pk_put(text, cell.integer ? "yes" : "no");
  } else if (type == PK_COLUMN_COUNT) {
    pk_put_i128(text, cell.integer);
  } else if (type == PK_COLUMN_NANOSECONDS) {
    put_scaled(text, cell.integer, 1000, (const char *const[]){" ns", " us", " ms", " s "});
  } else if (type == PK_COLUMN_TIME_POINT) {
    pk_put_i128(text, cell.integer / 1000000000);
    pk_put_format(text, ".%09ds", (int)(cell.integer % 1000000000));
  } else if (type == PK_COLUMN_BYTES) {
    put_scaled(text, cell.integer, 1024, (const char *const[]){" B  ", " KiB", " MiB", " GiB"});
  } else if (type == PK_COLUMN_PERCENT) {
    pk_put_fixed(text, cell.real, 0, 2);
    pk_put_char(text, '%');
  } else {
    pk_put_format(text, "%.12g", cell.real);
  }
}

static size_t text_width(struct pk_str text) {
  if (pk_count_printable_ascii(text) == text.size)
    return text.size;
  int width = pk_llvm_column_width(text.data, text.size);
  return width < 0 ? text.size : (size_t)width;
}

// The longest start or end of the text that is at most `width` columns wide.
static struct pk_str fitting_part(struct pk_str text, size_t width, bool from_end) {
  struct pk_str part = {text.data, 0};
  for (size_t size = 1; size <= PK_MIN(text.size, 8 * width); size++) {
    size_t cut = from_end ? text.size - size : size;
    if (cut < text.size && (text.data[cut] & 0xc0) == 0x80)
      continue;
    struct pk_str longer = {from_end ? text.data + cut : text.data, size};
    if (size > width && text_width(longer) > width)
      break;
    part = longer;
  }
  return part;
}

static void put_name(struct pk_buffer *out, struct pk_str name, size_t width) {
  size_t start = out->size;
  size_t used = text_width(name);
  if (used <= width) {
    pk_put_str(out, name);
  } else {
    size_t end_width = (width - 3) / 3;
    pk_put_str(out, fitting_part(name, width - 3 - end_width, false));
    pk_put(out, "...");
    pk_put_str(out, fitting_part(name, end_width, true));
    used = text_width(pk_str_skip(pk_buffer_str(out), start));
  }
  pk_put_repeated(out, ' ', width - PK_MIN(used, width));
}

struct layout {
  struct pk_table_view *view;
  size_t *widths;
  size_t shown; // the columns that fit
  struct pk_buffer text, fitted;
};

static void layout_cleanup(struct layout *layout) {
  free(layout->widths);
  pk_buffer_cleanup(&layout->text);
  pk_buffer_cleanup(&layout->fitted);
}

static void set_heading_text(struct layout *layout, size_t column) {
  layout->text.size = 0;
  pk_put_printable(&layout->text, pk_str_of(layout->view->columns.data[column].heading), "");
}

static void set_cell_text(struct layout *layout, size_t column) {
  layout->text.size = 0;
  pk_put_cell_for_people(&layout->text, layout->view->columns.data[column].type,
                         layout->view->cells[column]);
}

// In a tree, blanks and perhaps the depth in square brackets stand before a name.
static size_t measure_indentation(struct pk_str text) {
  size_t size = 0;
  while (size < text.size && text.data[size] == ' ')
    size++;
  if (!size || !pk_str_starts_with(pk_str_skip(text, size), PK_STR("[")))
    return size;
  size_t end = size + 1;
  while (end < text.size && pk_is_digit(text.data[end]))
    end++;
  return pk_str_starts_with(pk_str_skip(text, end), PK_STR("] ")) ? end + 2 : size;
}

static struct pk_str fit_name(struct layout *layout, struct pk_str text, size_t width) {
  size_t indentation = measure_indentation(text);
  layout->fitted.size = 0;
  pk_put_bytes(&layout->fitted, text.data, indentation);
  pk_put_fitted_name(&layout->fitted, pk_str_skip(text, indentation),
                     width - PK_MIN(indentation, width));
  return pk_buffer_str(&layout->fitted);
}

static void put_cell(struct pk_buffer *out, struct layout *layout, size_t column) {
  struct pk_str text = pk_buffer_str(&layout->text);
  if (text.size > layout->widths[column] && pk_holds_names(&layout->view->columns.data[column]) &&
      text_width(text) > layout->widths[column])
    text = fit_name(layout, text, layout->widths[column]);
  if (pk_is_text_column(layout->view->columns.data[column].type)) {
    put_name(out, text, layout->widths[column]);
  } else {
    pk_put_repeated(out, ' ', layout->widths[column] - text_width(text));
    pk_put_str(out, text);
  }
  if (column + 1 < layout->shown) {
    pk_put_repeated(out, ' ', COLUMN_GAP);
    return;
  }
  out->size = pk_str_trim_end(pk_buffer_str(out)).size;
  pk_put_char(out, '\n');
}

// 0 where rows may be as long as they need.
static size_t terminal_width(const struct pk_output *output) {
  const char *columns = getenv("COLUMNS");
  uint64_t width;
  if (columns && pk_parse_u64(pk_str_of(columns), &width) && width)
    return width;
  struct winsize terminal;
  return ioctl(output->fd, TIOCGWINSZ, &terminal) == 0 ? terminal.ws_col : 0;
}

// One of the two passes over the rows: the first measures them, and the second has an output.
struct pass {
  struct layout *layout;
  struct pk_output *output;
};

// What a job has of its own.
struct part {
  struct pk_table_view view;
  struct layout layout;
  struct pk_buffer lines;
};

static void release_part(void *scratch) {
  struct part *part = scratch;
  free(part->view.cells);
  layout_cleanup(&part->layout);
  pk_buffer_cleanup(&part->lines);
}

static void start_part(struct part *part, const struct pass *pass) {
  size_t shown = pass->layout->shown;
  part->view = *pass->layout->view;
  part->view.cells = PK_NEW(struct pk_cell, part->view.table->column_count);
  part->layout = (struct layout){&part->view, PK_NEW(size_t, shown), shown};
  if (pass->output)
    memcpy(part->layout.widths, pass->layout->widths, shown * sizeof(size_t));
}

static struct pk_error *lay_out_part(void *context, struct pk_job *job) {
  const struct pass *pass = context;
  struct part *part = job->scratch;
  struct layout *layout = &part->layout;
  if (!layout->view)
    start_part(part, pass);
  part->lines.size = 0;
  size_t end = PK_MIN((job->index + 1) * ROWS_PER_JOB, part->view.row_count);
  for (size_t row = job->index * ROWS_PER_JOB; row < end; row++) {
    pk_table_view_load(&part->view, row);
    for (size_t column = 0; column < layout->shown; column++) {
      set_cell_text(layout, column);
      if (pass->output) {
        put_cell(&part->lines, layout, column);
      } else if (layout->text.size > layout->widths[column]) {
        size_t width = text_width(pk_buffer_str(&layout->text));
        layout->widths[column] = PK_MAX(layout->widths[column], width);
      }
    }
  }
  return NULL;
}

static struct pk_error *take_part(void *context, struct pk_job *job) {
  const struct pass *pass = context;
  const struct part *part = job->scratch;
  if (pass->output) {
    pk_put_str(&pass->output->pending, pk_buffer_str(&part->lines));
    return pk_output_drain(pass->output);
  }
  for (size_t column = 0; column < pass->layout->shown; column++)
    pass->layout->widths[column] =
        PK_MAX(pass->layout->widths[column], part->layout.widths[column]);
  return NULL;
}

static struct pk_error *run_pass(struct pass pass) {
  const struct pk_table_view *view = pass.layout->view;
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{lay_out_part, PK_IN_PARALLEL}, {take_part, PK_IN_ORDER}},
      .context = &pass,
      .job_count = (view->row_count + ROWS_PER_JOB - 1) / ROWS_PER_JOB,
      .scratch_size = sizeof(struct part),
      .release_scratch = release_part,
      .threads = view->table->threads,
      .useful_threads = view->table->is_parallel ? USEFUL_THREADS : 1,
  });
}

static struct pk_error *measure_columns(struct layout *layout) {
  for (size_t column = 0; column < layout->shown; column++) {
    set_heading_text(layout, column);
    layout->widths[column] = text_width(pk_buffer_str(&layout->text));
  }
  return run_pass((struct pass){layout});
}

static size_t measure_row(const struct layout *layout, size_t name_limit) {
  size_t width = 0;
  for (size_t column = 0; column < layout->shown; column++) {
    bool is_name = pk_is_text_column(layout->view->columns.data[column].type);
    width +=
        PK_MIN(layout->widths[column], is_name ? name_limit : SIZE_MAX) + (column ? COLUMN_GAP : 0);
  }
  return width;
}

// Narrows the names, and if that is not enough for a terminal, leaves out the last columns.
static void fit_columns(struct layout *layout, size_t terminal) {
  size_t available = terminal ? PK_MIN(terminal, 10000) : WIDTH_WITHOUT_TERMINAL;
  while (terminal && layout->shown > 2 && measure_row(layout, MIN_NAME_WIDTH) > available)
    layout->shown--;
  size_t name_limit = terminal ? MIN_NAME_WIDTH : 2 * MIN_NAME_WIDTH;
  while (name_limit < available && measure_row(layout, name_limit + 1) <= available)
    name_limit++;
  for (size_t column = 0; column < layout->shown; column++)
    if (pk_is_text_column(layout->view->columns.data[column].type))
      layout->widths[column] = PK_MIN(layout->widths[column], name_limit);
}

struct pk_error *pk_table_write_text(struct pk_table_view *view, struct pk_output *output) {
  size_t count = view->columns.size;
  PK_AUTO(layout) layout = {view, PK_NEW(size_t, count), count};
  PK_TRY(measure_columns(&layout));
  fit_columns(&layout, terminal_width(output));
  for (size_t column = 0; column < layout.shown; column++) {
    set_heading_text(&layout, column);
    put_cell(&output->pending, &layout, column);
  }
  PK_TRY(run_pass((struct pass){&layout, output}));
  if (layout.shown < count)
    pk_put_format(&output->pending, "(%zu more column%s in --format=csv)\n", count - layout.shown,
                  pk_plural(count - layout.shown));
  return NULL;
}
