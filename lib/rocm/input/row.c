#include "row.h"

#include "profkit/support/base/diagnostics.h"

static bool are_empty_from(const struct pk_csv_cells *cells, size_t first) {
  for (size_t column = first; column < cells->size; column++)
    if (pk_csv_bare(cells->data[column]).size)
      return false;
  return true;
}

// The line below the header of a Markdown table, such as |---|:-:|, or the end of a code block.
static bool is_rule(struct pk_str line, char separator) {
  size_t size = 0;
  while (size < line.size && line.data[size] && strchr("|-:+ \t\r", line.data[size]))
    size++;
  return (separator == '|' && size == line.size) || pk_str_equal(pk_str_trim(line), PK_STR("```"));
}

static bool fits_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells) {
  return cells->size >= layout->titled_count &&
         (cells->size == layout->header.size || are_empty_from(cells, layout->titled_count));
}

static bool is_number(struct pk_str cell) {
  uint64_t value;
  return pk_csv_parse_u64(cell, &value);
}

static bool has_times(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells) {
  return is_number(cells->data[layout->whole_columns[0]]) &&
         is_number(cells->data[layout->whole_columns[1]]);
}

// The name is the only free text, so the other cells are found by counting from both ends. These
// two take them off `text`.
static bool take_cells_before_name(const struct pk_roc_layout *layout, struct pk_str *text,
                                   struct pk_csv_cells *cells) {
  PK_GROW_TO(*cells, layout->header.size);
  for (size_t column = 0; column < layout->text_column; column++)
    if (!pk_csv_take_first(text, layout->dialect.separator, &cells->data[column]))
      return false;
  return true;
}

static bool take_cells_after_name(const struct pk_roc_layout *layout, struct pk_str *text,
                                  struct pk_csv_cells *cells) {
  for (size_t column = layout->header.size - 1; column > layout->text_column; column--)
    if (!pk_csv_take_last(text, layout->dialect.separator, &cells->data[column]))
      return false;
  return true;
}

static bool starts_with_quote(struct pk_str text) {
  return pk_str_starts_with(pk_str_trim(text), PK_STR("\""));
}

// Without quotes around it, a number at either end is more likely a surplus cell than text.
static bool could_be_name(struct pk_str cell, char separator) {
  if (pk_csv_is_quoted(cell))
    return true;
  struct pk_str rest = cell, first, last;
  if (starts_with_quote(cell))
    return false;
  if (pk_csv_take_last(&rest, separator, &last) && (is_number(last) || !pk_csv_bare(last).size))
    return false;
  return !(pk_csv_take_first(&cell, separator, &first) && is_number(first));
}

static bool split_raw_line(const struct pk_roc_layout *layout, struct pk_str line,
                           struct pk_csv_cells *cells) {
  if (!take_cells_before_name(layout, &line, cells) || !take_cells_after_name(layout, &line, cells))
    return false;
  cells->data[layout->text_column] = line;
  return could_be_name(line, layout->dialect.separator);
}

static bool closes_quote(struct pk_str cell) {
  cell = pk_str_trim(cell);
  return cell.size && cell.data[cell.size - 1] == '"' && !pk_csv_is_quoted(cell);
}

// A name that opens with a quote goes on to the first line that ends as a row does. If that line is
// a whole row, quoted like the first, the first was only cut off.
static bool split_raw_lines(const struct pk_roc_layout *layout, struct pk_str lines,
                            struct pk_csv_cells *cells, size_t *size) {
  struct pk_str rest = lines;
  struct pk_str opening = pk_str_take_until(&rest, layout->dialect.newline);
  struct pk_str first_line = opening;
  if (!take_cells_before_name(layout, &opening, cells) || !starts_with_quote(opening))
    return false;
  while (rest.size && rest.data - lines.data < PK_ROC_MULTILINE_LIMIT) {
    struct pk_str line = pk_str_take_until(&rest, layout->dialect.newline), closing = line;
    if (starts_with_quote(line) == starts_with_quote(first_line) &&
        split_raw_line(layout, line, cells) && has_times(layout, cells) &&
        !closes_quote(cells->data[layout->text_column]))
      return false;
    if (!take_cells_after_name(layout, &closing, cells))
      continue;
    struct pk_str name = pk_str_between(opening.data, pk_str_end(closing)), before = first_line;
    take_cells_before_name(layout, &before, cells);
    if (pk_csv_is_quoted(name) && has_times(layout, cells)) {
      cells->data[layout->text_column] = name;
      *size = (size_t)(rest.data - lines.data);
      return true;
    }
  }
  if (!rest.size && !pk_str_contains(pk_str_skip(pk_str_trim(opening), 1), PK_STR("\"")))
    *size = lines.size;
  return false;
}

struct pk_error *pk_roc_row_parse(const struct pk_roc_layout *layout, struct pk_str lines,
                                  struct pk_csv_cells *cells, struct pk_roc_row *row) {
  *row = (struct pk_roc_row){0};
  struct pk_str rest = lines;
  struct pk_str line = pk_str_take_until(&rest, layout->dialect.newline);
  size_t line_size = lines.size - rest.size;
  lines.size = PK_MIN(lines.size, PK_MAX(line_size, PK_ROC_MULTILINE_LIMIT));

  row->size = pk_csv_split_record(lines, layout->dialect, cells);
  bool has_too_many = !row->size && cells->size == PK_CSV_CELL_LIMIT;
  size_t valid_cells = row->size ? cells->size : 0;
  row->is_blank =
      row->size && (are_empty_from(cells, 0) || is_rule(line, layout->dialect.separator) ||
                    pk_roc_layout_is_header(layout, cells));
  if (row->is_blank || (row->size && fits_header(layout, cells)))
    return NULL;

  row->size = line_size;
  bool is_one_line = split_raw_line(layout, line, cells);
  if (is_one_line && has_times(layout, cells))
    return NULL;
  if (split_raw_lines(layout, lines, cells, &row->size))
    return NULL;
  if (has_too_many)
    return pk_error_new("the row has more than %d cells", PK_CSV_CELL_LIMIT);
  if (valid_cells)
    return pk_error_new("the row has %zu cell%s and the header has %zu", valid_cells,
                        pk_plural(valid_cells), layout->header.size);
  if (is_one_line && split_raw_line(layout, line, cells))
    return NULL;
  return pk_error_new("the row does not split into the header's %zu cells; a quote or some cells "
                      "are missing",
                      layout->header.size);
}
