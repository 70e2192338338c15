#include "layout.h"

#include "profkit/rocm/trace/trace.h"
#include "values.h"

enum { HEADER_LIMIT = 1 << 20 };

static bool find_header(struct pk_str head, char newline, struct pk_roc_layout *layout) {
  for (struct pk_str rest = head; rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, newline);
    layout->header_offset = (size_t)(line.data - head.data);
    layout->rows_offset = (size_t)(rest.data - head.data);
    for (const char *separator = ",;\t|"; *separator; separator++) {
      layout->dialect = (struct pk_csv_dialect){*separator, newline};
      if (pk_csv_split_record(line, layout->dialect, &layout->header) && layout->header.size > 1 &&
          pk_roc_schema_read(&layout->header, &layout->schema))
        return true;
    }
  }
  return false;
}

bool pk_roc_find_header(struct pk_str text, struct pk_roc_layout *layout) {
  return find_header(text, pk_str_contains(text, PK_STR("\n")) ? '\n' : '\r', layout);
}

bool pk_roc_recognize(struct pk_str head) {
  PK_AUTO(pk_roc_layout) layout = {0};
  return pk_roc_find_header(head, &layout);
}

bool pk_roc_is_database(struct pk_str head) {
  return pk_str_starts_with(head, PK_STR("SQLite format 3"));
}

static size_t count_to_last_filled(const struct pk_csv_cells *cells) {
  size_t count = cells->size;
  while (count && !pk_csv_bare(cells->data[count - 1]).size)
    count--;
  return count;
}

// rocprofv2 of ROCm 6.1, imitating rocprof, names two columns that it does not write.
static void drop_unwritten_columns(const struct pk_input *input, struct pk_roc_layout *layout) {
  struct pk_csv_cells *header = &layout->header;
  size_t first = pk_roc_find_column(header, "sig");
  if (first == PK_NO_COLUMN || pk_roc_find_column(header, "obj") != first + 1)
    return;
  PK_AUTO(pk_csv_cells) cells = {0};
  size_t filled = 0;
  struct pk_str rest = pk_str_skip(pk_buffer_str(&layout->head), layout->rows_offset);
  while (rest.size && !filled)
    if (pk_csv_split_record(pk_str_take_until(&rest, input->newline), layout->dialect, &cells))
      filled = count_to_last_filled(&cells);
  if (filled + 2 != count_to_last_filled(header) ||
      (first < filled && pk_str_starts_with(pk_csv_bare(cells.data[first]), PK_STR("0x"))))
    return;
  header->size -= 2;
  memmove(header->data + first, header->data + first + 2,
          (header->size - first) * sizeof *header->data);
  pk_roc_schema_read(header, &layout->schema);
  layout->has_short_rows = true;
}

// A column that holds text and no number in the first rows is someone's remarks, not a counter.
// Reading the rows checks that it stays so.
static void find_remark_columns(const struct pk_input *input, struct pk_roc_layout *layout) {
  size_t count = layout->schema.counter_columns.size,
         *columns = layout->schema.counter_columns.data;
  PK_AUTO_FREE struct {
    bool has_number, has_text;
  } *seen = pk_alloc(count, sizeof *seen);
  PK_AUTO(pk_csv_cells) cells = {0};
  struct pk_str rest = pk_str_skip(pk_buffer_str(&layout->head), layout->rows_offset);
  while (count && rest.size) {
    pk_csv_split_record(pk_str_take_until(&rest, input->newline), layout->dialect, &cells);
    for (size_t i = 0; i < count && columns[i] < cells.size; i++) {
      uint64_t value;
      bool is_valid = pk_roc_parse_value(cells.data[columns[i]], PK_TYPE_REAL,
                                         layout->dialect.separator, &value);
      seen[i].has_number |= is_valid && value != PK_ROC_NONE;
      seen[i].has_text |= !is_valid && !pk_is_digit(pk_csv_bare(cells.data[columns[i]]).data[0]);
    }
  }
  layout->schema.counter_columns.size = 0;
  for (size_t i = 0; i < count; i++)
    if (seen[i].has_number || !seen[i].has_text)
      columns[layout->schema.counter_columns.size++] = columns[i];
    else
      PK_PUSH(layout->schema.remark_columns, columns[i]);
}

// The first of the roles that has a column, or else the first column.
static size_t choose_column(const struct pk_roc_layout *layout, enum pk_roc_role preferred,
                            enum pk_roc_role other, enum pk_roc_role last) {
  const enum pk_roc_role roles[] = {preferred, other, last};
  for (size_t i = 0; i < PK_COUNT(roles); i++)
    if (layout->schema.columns[roles[i]] != PK_NO_COLUMN)
      return layout->schema.columns[roles[i]];
  return 0;
}

// Sorting a sheet can move its header down; the rows above it must not pass for a caption.
static struct pk_error *check_caption(const struct pk_input *input,
                                      const struct pk_roc_layout *layout) {
  PK_AUTO(pk_csv_cells) cells = {0};
  for (struct pk_str rest = {layout->head.data, layout->header_offset}; rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, input->newline);
    uint64_t number;
    if (pk_csv_split_record(line, layout->dialect, &cells) && cells.size >= layout->titled_count &&
        pk_csv_parse_u64(cells.data[layout->whole_columns[0]], &number))
      return pk_input_on_line(input,
                              layout->segment.begin + (uint64_t)(line.data - layout->head.data),
                              pk_error_new("this row stands above the header"));
  }
  return NULL;
}

// A table without any times, such as a list of dispatches, is no trace that has lost a column.
// Nor is one that neither names its rows nor gives their kind.
static struct pk_error *check_header(const struct pk_input *input,
                                     const struct pk_roc_layout *layout) {
  const size_t *columns = layout->schema.columns;
  struct pk_error *error = pk_roc_schema_check(&layout->header, &layout->schema);
  bool is_untimed = columns[PK_ROLE_START] == PK_NO_COLUMN && columns[PK_ROLE_END] == PK_NO_COLUMN;
  bool is_unnamed = layout->schema.content == PK_HOLDS_UNKNOWN &&
                    columns[PK_ROLE_KIND] == PK_NO_COLUMN &&
                    columns[PK_ROLE_DOMAIN] == PK_NO_COLUMN;
  if (error && (is_untimed || is_unnamed))
    pk_put_str(&error->unrecognized, pk_buffer_str(&layout->head));
  return pk_input_on_line(input, layout->segment.begin + layout->header_offset, error);
}

static struct pk_error *read_header(const struct pk_input *input, size_t size,
                                    struct pk_roc_layout *layout) {
  size = PK_MIN(size, layout->segment.end - layout->segment.begin);
  layout->head.size = 0;
  PK_TRY(pk_input_read(input, layout->segment.begin, pk_buffer_reserve(&layout->head, size), size));
  layout->head.size = size;
  if (!find_header(pk_buffer_str(&layout->head), input->newline, layout))
    return pk_input_unrecognized(input, "not a ROCm profiler's output: no header names "
                                        "Start_Timestamp and End_Timestamp");
  return NULL;
}

// The header of a workload with thousands of counters can be longer than the head of an input.
static bool is_header_cut(const struct pk_input *input, const struct pk_roc_layout *layout) {
  size_t size = layout->head.size;
  return layout->rows_offset == size && layout->head.data[size - 1] != input->newline &&
         size < layout->segment.end - layout->segment.begin;
}

struct pk_error *pk_roc_layout_read(const struct pk_input *input, struct pk_roc_segment segment,
                                    struct pk_roc_layout *layout) {
  layout->segment = segment;
  PK_TRY(read_header(input, input->head.size, layout));
  if (is_header_cut(input, layout))
    PK_TRY(read_header(input, HEADER_LIMIT, layout));
  if (is_header_cut(input, layout))
    return pk_error_new("%s: the header is longer than %d MB", input->name, HEADER_LIMIT >> 20);
  drop_unwritten_columns(input, layout);
  find_remark_columns(input, layout);
  layout->starts_with_kind = pk_roc_same_title(layout->header.data[0], PK_STR("Kind")) ||
                             pk_roc_same_title(layout->header.data[0], PK_STR("Domain"));
  layout->titled_count = count_to_last_filled(&layout->header);
  layout->text_column = choose_column(layout, PK_ROLE_SOURCE_LINE, PK_ROLE_NAME, PK_ROLE_ADDRESS);
  layout->whole_columns[0] =
      layout->schema.content == PK_HOLDS_STATISTICS
          ? choose_column(layout, PK_ROLE_CALLS, PK_ROLE_TOTAL, PK_ROLE_TOTAL)
          : choose_column(layout, PK_ROLE_START, PK_ROLE_DISPATCH, PK_ROLE_LOGICAL_NODE);
  layout->whole_columns[1] = layout->schema.columns[PK_ROLE_END] == PK_NO_COLUMN
                                 ? layout->whole_columns[0]
                                 : layout->schema.columns[PK_ROLE_END];
  PK_TRY(check_header(input, layout));
  return check_caption(input, layout);
}

bool pk_roc_layout_is_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells) {
  for (size_t column = 0; column < layout->titled_count; column++)
    if (column == cells->size ||
        !pk_roc_same_title(cells->data[column], layout->header.data[column]))
      return false;
  return true;
}
