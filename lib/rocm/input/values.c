#include "values.h"

#include <ctype.h>
#include <inttypes.h>

enum { NUMBER_SIZE = 400 }; // room for any double under %f

static bool copy_number(struct pk_str text, char copy[NUMBER_SIZE]) {
  if (text.size >= NUMBER_SIZE || memchr(text.data, 0, text.size))
    return false;
  *pk_copy(copy, text) = 0;
  return true;
}

// As in 1,234.
static bool parse_one_group(struct pk_str text, char *mark, uint64_t *value) {
  uint64_t high, low;
  if (text.size < 5 || text.size > 7 || text.data[0] == '0')
    return false;
  *mark = text.data[text.size - 4];
  if ((*mark != ',' && *mark != '.') ||
      !pk_parse_u64((struct pk_str){text.data, text.size - 4}, &high) ||
      !pk_parse_u64(pk_str_skip(text, text.size - 3), &low))
    return false;
  *value = high * 1000 + low;
  return true;
}

// An id has no decimals, so a mark is for thousands. 1.000 alone could be either; there the
// separator tells, since only programs that write decimal commas use semicolons.
static bool parse_id(struct pk_str text, char separator, uint64_t *value) {
  char mark;
  return pk_csv_parse_u64(text, value) ||
         (parse_one_group(text, &mark, value) &&
          (*value % 1000 || separator == (mark == ',' ? ',' : ';')));
}

static bool parse_address(struct pk_str text, uint64_t *value) {
  if (text.size < 3 || text.data[0] != '0' || tolower((unsigned char)text.data[1]) != 'x')
    return pk_csv_parse_u64(text, value);
  char copy[NUMBER_SIZE], *end;
  if (text.size > 18 || !copy_number(text, copy))
    return false;
  *value = strtoull(copy, &end, 16);
  return !*end;
}

static bool parse_real(struct pk_str text, char separator, double *value) {
  char copy[NUMBER_SIZE], *end, mark;
  uint64_t whole;
  if (!copy_number(text, copy))
    return false;
  if (parse_one_group(text, &mark, &whole) && separator == (mark == ',' ? ',' : ';'))
    return false;
  *value = strtod(copy, &end);
  if (!*end)
    return true;
  if (pk_csv_parse_u64(text, &whole)) {
    *value = (double)whole;
    return true;
  }
  // The last mark is the decimal point, and all others group thousands.
  char *point = strrchr(copy, ','), *dot = strrchr(copy, '.');
  char grouping = !point || (dot && dot > point) ? ',' : '.';
  char *to = copy;
  for (const char *from = copy; *from; from++)
    if (*from != grouping && !strchr(" '\u00a0\u202f\u2019", *from))
      *to++ = (char)(*from == ',' ? '.' : *from);
  *to = 0;
  *value = strtod(copy, &end);
  return !*end && end != copy;
}

bool pk_roc_parse_value(struct pk_str cell, enum pk_roc_type type, char separator,
                        uint64_t *value) {
  struct pk_str text = pk_csv_bare(cell);
  *value = PK_ROC_NONE;
  if (!text.size)
    return true;
  double real;
  if (type == PK_TYPE_REMARK)
    return !parse_real(text, separator, &real);
  if (type != PK_TYPE_REAL)
    return type == PK_TYPE_ADDRESS ? parse_address(text, value) : parse_id(text, separator, value);
  if (!parse_real(text, separator, &real))
    return false;
  *value = pk_roc_real_to_slot(real);
  return true;
}

// rocprof-compute writes the mean of its passes' timestamps, as Python prints it: with decimals,
// and from 10^16 up with an exponent. A spreadsheet's exponent has a capital E, or far fewer
// digits.
static bool parse_mean_time(struct pk_str cell, uint64_t *value) {
  enum { LEAST_FULL_DIGITS = 13 };
  struct pk_str text = pk_csv_bare(cell);
  char copy[NUMBER_SIZE], *end;
  if (!text.size || !pk_is_digit(text.data[0]) || !copy_number(text, copy) ||
      copy[strspn(copy, "0123456789.,e+")])
    return false;
  size_t point = strcspn(copy, ".,"), exponent = strcspn(copy, "e");
  bool could_be_thousands = point <= 3 && text.size == point + 4;
  if (point == text.size || could_be_thousands || (copy[exponent] && exponent < LEAST_FULL_DIGITS))
    return false;
  copy[point] = '.';
  long double time = strtold(copy, &end) + 0.5L;
  if (*end || time >= 0x1p63L || (copy[exponent] && time < 1e16L))
    return false;
  *value = (uint64_t)time;
  return true;
}

static bool parse_time(const struct pk_roc_layout *layout, struct pk_str cell, uint64_t *value) {
  return pk_csv_parse_u64(cell, value) ||
         (layout->schema.is_results && parse_mean_time(cell, value));
}

bool pk_roc_parse_cell(const struct pk_roc_layout *layout, struct pk_str cell,
                       enum pk_roc_type type, uint64_t *value) {
  return type == PK_TYPE_TIME ? parse_time(layout, cell, value)
                              : pk_roc_parse_value(cell, type, layout->dialect.separator, value);
}

static struct pk_error *in_column(const struct pk_roc_layout *layout, size_t column,
                                  struct pk_error *error) {
  struct pk_str title = pk_csv_bare(layout->header.data[column]);
  return pk_error_within(error, "column %zu (%.*s)", column + 1, PK_EXCERPT(title));
}

static struct pk_error *explain_bad_value(struct pk_str cell, enum pk_roc_type type) {
  static const char *const causes[] = {
      [PK_TYPE_NUMBER] = "is not a whole number",
      [PK_TYPE_TIME] = "is not a whole number of nanoseconds",
      [PK_TYPE_ADDRESS] = "is not an address",
      [PK_TYPE_REAL] = "is not a number that reads only one way",
      [PK_TYPE_REMARK] = "is a number, but the first rows have text there; empty those cells",
  };
  cell = pk_csv_bare(cell);
  bool is_rounded = type != PK_TYPE_REMARK &&
                    (pk_str_contains(cell, PK_STR("E+")) || pk_str_contains(cell, PK_STR("e+")));
  return pk_error_new("'%.*s' %s", PK_EXCERPT(cell),
                      is_rounded ? "was rounded, as spreadsheets do; use the original file"
                                 : causes[type]);
}

// A marker's message may be empty, but the profiler always writes a kind such as MARKER_CORE_API.
static bool is_added_by_hand(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells) {
  if (layout->schema.content == PK_HOLDS_SAMPLES || layout->schema.content == PK_HOLDS_DEVICES ||
      layout->schema.content == PK_HOLDS_STATISTICS || layout->schema.content == PK_HOLDS_UNKNOWN)
    return false;
  size_t domain = layout->schema.columns[PK_ROLE_DOMAIN];
  struct pk_str first = pk_csv_bare(cells->data[domain == PK_NO_COLUMN ? 0 : domain]);
  if (!pk_csv_bare(cells->data[layout->text_column]).size)
    return !pk_str_contains(first, PK_STR("_")) && !pk_str_contains(first, PK_STR("-"));
  return layout->starts_with_kind && !first.size;
}

struct pk_error *pk_roc_read_values(const struct pk_roc_layout *layout,
                                    const struct pk_roc_plan *plan,
                                    const struct pk_csv_cells *cells, struct pk_strpool *text_cells,
                                    uint64_t *values) {
  uint64_t start = 0, end = UINT64_MAX;
  PK_FOR_EACH (field, plan->fields) {
    struct pk_str cell = cells->data[field->column];
    if (field->type == PK_TYPE_TEXT)
      *values = pk_strpool_intern(text_cells, cell);
    else if (!pk_roc_parse_cell(layout, cell, field->type, values))
      return in_column(layout, field->column, explain_bad_value(cell, field->type));
    if (field->type == PK_TYPE_TIME)
      *(field->slot == PK_ROLE_START ? &start : &end) = *values;
    values++;
  }
  if (is_added_by_hand(layout, cells))
    return pk_error_new("the row lacks a name or a kind; if it is a total, delete it");
  if (end < start)
    return in_column(
        layout, layout->schema.columns[PK_ROLE_END],
        pk_error_new("the row ends at %" PRIu64 ", before it starts at %" PRIu64, end, start));
  return NULL;
}
