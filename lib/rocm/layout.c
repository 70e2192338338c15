#include "layout.h"

#include "profkit/rocm/trace.h"

#include <ctype.h>

#define NO_COLUMN SIZE_MAX

// For each role, the titles in order of preference.
static const char *const role_titles[PK_ROC_ROLES][5] = {
    [PK_ROC_NAME] = {"Kernel_Name", "Function", "Direction", "Operation"},
    [PK_ROC_START] = {"Start_Timestamp"},
    [PK_ROC_END] = {"End_Timestamp"},
};

// Files of the family that hold no trace, by a column that only they have.
static const struct {
  const char *title, *content;
} other_files[] = {
    {"Counter_Name", "counter values, which repeat each kernel's times"},
    {"TotalDurationNs", "statistics"},
    {"Sample_Timestamp", "PC samples"},
    {"Logical_Node_Id", "device descriptions"},
};

static int fold(char c) { return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c); }

static bool same_title(struct pk_str a, struct pk_str b) {
  a = pk_csv_bare(a);
  b = pk_csv_bare(b);
  for (size_t i = 0; a.size == b.size && i < a.size; i++)
    if (fold(a.data[i]) != fold(b.data[i]))
      return false;
  return a.size == b.size;
}

static size_t find_column(const struct pk_csv_cells *header, struct pk_str title, size_t from) {
  for (size_t column = from; column < header->size; column++)
    if (same_title(header->data[column], title))
      return column;
  return NO_COLUMN;
}

static const char *other_content(const struct pk_csv_cells *header) {
  for (size_t i = 0; i < PK_COUNT(other_files); i++)
    if (find_column(header, pk_str_of(other_files[i].title), 0) != NO_COLUMN)
      return other_files[i].content;
  return NULL;
}

// Returns how many roles have a column.
static size_t assign_roles(struct pk_roc_layout *layout) {
  size_t found = 0;
  for (size_t role = 0; role < PK_ROC_ROLES; role++) {
    size_t *column = &layout->columns[role];
    *column = NO_COLUMN;
    for (const char *const *title = role_titles[role]; *title && *column == NO_COLUMN; title++)
      *column = find_column(&layout->header, pk_str_of(*title), 0);
    found += *column != NO_COLUMN;
  }
  return found;
}

// Takes the first line that has known titles; a spreadsheet may have put a caption above it.
static bool find_header(struct pk_str head, char newline, struct pk_roc_layout *layout) {
  for (struct pk_str rest = head; rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, newline);
    layout->header_offset = (size_t)(line.data - head.data);
    layout->rows_offset = (size_t)(rest.data - head.data);
    for (const char *separator = ",;\t|"; *separator; separator++) {
      layout->dialect = (struct pk_csv_dialect){*separator, newline};
      if (pk_csv_split_record(line, layout->dialect, &layout->header) && layout->header.size > 1 &&
          (assign_roles(layout) >= 2 || other_content(&layout->header)))
        return true;
    }
  }
  return false;
}

bool pk_roc_recognize(struct pk_str head) {
  PK_AUTO(pk_roc_layout) layout = {0};
  return find_header(head, '\n', &layout);
}

static struct pk_error *check_header(const struct pk_roc_layout *layout) {
  const char *content = other_content(&layout->header);
  if (content)
    return pk_error_new("this file holds %s; give a trace, such as *_kernel_trace.csv", content);
  for (size_t role = 0; role < PK_ROC_ROLES; role++) {
    size_t column = layout->columns[role];
    if (column == NO_COLUMN)
      return pk_error_new("the header has no column %s%s", role_titles[role][0],
                          role == PK_ROC_NAME ? ", Function, Direction or Operation" : "");
    struct pk_str title = pk_csv_bare(layout->header.data[column]);
    if (find_column(&layout->header, title, column + 1) != NO_COLUMN)
      return pk_error_new("the header has two columns named %.*s", PK_EXCERPT(title));
  }
  return NULL;
}

// Sorting a sheet can move its header down; the rows above it must not pass for a caption.
static struct pk_error *check_caption(const struct pk_input *input,
                                      const struct pk_roc_layout *layout) {
  PK_AUTO(pk_csv_cells) cells = {0};
  for (struct pk_str rest = {input->head.data, layout->header_offset}; rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, input->newline);
    uint64_t time;
    if (pk_csv_split_record(line, layout->dialect, &cells) && cells.size >= layout->titled_count &&
        pk_csv_parse_u64(cells.data[layout->columns[PK_ROC_START]], &time))
      return pk_input_on_line(input, (uint64_t)(line.data - input->head.data),
                              pk_error_new("this row stands above the header"));
  }
  return NULL;
}

struct pk_error *pk_roc_layout_read(const struct pk_input *input, struct pk_roc_layout *layout) {
  if (!find_header(pk_buffer_str(&input->head), input->newline, layout))
    return pk_input_unrecognized(input, "not a rocprofv3 CSV trace: no header names "
                                        "Start_Timestamp and End_Timestamp");
  PK_TRY(pk_input_on_line(input, layout->header_offset, check_header(layout)));
  layout->starts_with_kind = same_title(layout->header.data[0], PK_STR("Kind")) ||
                             same_title(layout->header.data[0], PK_STR("Domain"));
  layout->titled_count = layout->header.size;
  while (!pk_csv_bare(layout->header.data[layout->titled_count - 1]).size)
    layout->titled_count--;
  return check_caption(input, layout);
}

bool pk_roc_layout_is_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells) {
  for (size_t column = 0; column < layout->titled_count; column++)
    if (column == cells->size || !same_title(cells->data[column], layout->header.data[column]))
      return false;
  return true;
}
