#include "plain_rows.h"

#include "values.h"

enum { CELLS_AT_ONCE = 1024 };

// One column of some split lines. Functions that may fail at a row return how many come before.
struct column {
  const char *text;
  const uint32_t *ends;
  size_t stride;
};

static inline struct pk_str cell_at(struct column column, size_t row) {
  const uint32_t *end = column.ends + row * column.stride;
  return pk_str_between(column.text + (uint32_t)(end[-1] + 1), column.text + *end);
}

static size_t count_filled(struct column column, size_t count) {
  for (size_t row = 0; row < count; row++)
    if (PK_UNLIKELY(cell_at(column, row).size <= 3 && !pk_csv_bare(cell_at(column, row)).size))
      return row;
  return count;
}

static inline struct pk_str without_carriage_return(struct pk_str cell) {
  cell.size -= cell.size && cell.data[cell.size - 1] == '\r';
  return cell;
}

// Neighbouring timestamps of 9 to 16 digits share all but the last eight.
struct time_prefix {
  uint64_t digits, value;
};

static inline bool parse_timestamp(struct pk_str text, struct time_prefix *prefix,
                                   uint64_t *value) {
  if (PK_UNLIKELY(text.size < 9 || text.size > 16))
    return pk_parse_u64(text, value);
  unsigned missing_bits = 8 * (16 - (unsigned)text.size);
  uint64_t high = pk_le64(text.data) << missing_bits | PK_ASCII_ZEROS >> 8 >> (56 - missing_bits);
  uint64_t low = pk_le64(pk_str_end(text) - 8);
  if (PK_UNLIKELY(high != prefix->digits)) {
    if (!pk_are_eight_digits(high))
      return false;
    *prefix = (struct time_prefix){high, pk_value_of_eight_digits(high) * UINT64_C(100000000)};
  }
  *value = prefix->value + pk_value_of_eight_digits(low);
  return pk_are_eight_digits(low);
}

// `values` advances by `stride` per row. An end follows its start there.
static size_t parse_times(const struct pk_roc_layout *layout, struct column column, size_t count,
                          bool is_end, uint64_t *restrict values, size_t stride) {
  struct time_prefix prefix = {PK_ASCII_ZEROS, 0};
  for (size_t row = 0; row < count; row++, values += stride) {
    struct pk_str cell = without_carriage_return(cell_at(column, row));
    if (PK_UNLIKELY(!parse_timestamp(cell, &prefix, values)) &&
        !pk_roc_parse_time(layout, cell, values))
      return row;
    if (PK_UNLIKELY(is_end && *values < values[-1]))
      return row;
  }
  return count;
}

// Counters are mostly whole, even where they are written as 16384.000000.
static inline bool parse_whole(struct pk_str cell, enum pk_roc_type type, uint64_t *value) {
  const char *end = pk_scan_u64(cell.data, value);
  if (type != PK_TYPE_REAL || !end)
    return end == pk_str_end(cell) && type != PK_TYPE_REMARK;
  bool could_be_thousands = pk_str_end(cell) - end == 4;
  if (*end == '.' && !could_be_thousands)
    for (end++; *end == '0';)
      end++;
  *value = pk_roc_real_to_slot((double)*value);
  return end == pk_str_end(cell);
}

static size_t parse_numbers(struct column column, size_t count, enum pk_roc_type type,
                            char separator, uint64_t *restrict values, size_t stride) {
  for (size_t row = 0; row < count; row++, values += stride) {
    struct pk_str cell = without_carriage_return(cell_at(column, row));
    if (!parse_whole(cell, type, values) && !pk_roc_parse_value(cell, type, separator, values))
      return row;
  }
  return count;
}

static void intern_texts(struct column column, size_t count, struct pk_text_cache *cache,
                         struct pk_strpool *pool, uint64_t *restrict values, size_t stride) {
  for (size_t row = 0; row < count; row++, values += stride)
    *values = pk_text_cache_intern(cache, pool, cell_at(column, row));
}

// For a column such as Kind, whose text seldom changes and must not be empty. Three words cover a
// text of 16 to 24 bytes.
static size_t intern_steady_texts(struct column column, size_t count, struct pk_text_cache *cache,
                                  struct pk_strpool *pool, uint64_t *restrict values,
                                  size_t stride) {
  for (size_t row = 0; row < count;) {
    struct pk_str text = cell_at(column, row);
    if (text.size <= 3 && !pk_csv_bare(text).size)
      return row;
    uint64_t id = values[row++ * stride] = pk_text_cache_intern(cache, pool, text);
    if (text.size < 16 || text.size > 24)
      continue;
    size_t last = text.size - 8;
    const uint64_t words[] = {pk_le64(text.data), pk_le64(text.data + 8),
                              pk_le64(text.data + last)};
    for (; row < count; row++) {
      struct pk_str next = cell_at(column, row);
      if (next.size != text.size || pk_le64(next.data) != words[0] ||
          pk_le64(next.data + 8) != words[1] || pk_le64(next.data + last) != words[2])
        break;
      values[row * stride] = id;
    }
  }
  return count;
}

static bool is_steady(struct pk_roc_field field) {
  return field.slot == PK_ROLE_KIND || field.slot == PK_ROLE_DOMAIN;
}

static size_t parse_lines(const struct pk_roc_row_format *format, const char *text,
                          const uint32_t *ends, size_t count, struct pk_roc_plain_rows *rows) {
  const struct pk_roc_layout *layout = format->layout;
  const size_t width = layout->header.size, fields = format->plan.fields.size;
  if (layout->schema.content != PK_HOLDS_SAMPLES)
    count = count_filled((struct column){text, ends + layout->text_column, width}, count);
  bool needs_kind_check = layout->starts_with_kind;
  PK_FOR_EACH (field, format->plan.fields)
    needs_kind_check &= field->column != 0;
  if (needs_kind_check)
    count = count_filled((struct column){text, ends, width}, count);
  PK_RESERVE(rows->values, (count + 1) * fields);
  for (size_t i = 0; i < fields; i++) {
    struct pk_roc_field field = format->plan.fields.data[i];
    struct column column = {text, ends + field.column, width};
    uint64_t *values = rows->values.data + rows->values.size + i;
    if (is_steady(field))
      count = intern_steady_texts(column, count, rows->texts, format->text_cells, values, fields);
    else if (field.type == PK_TYPE_TEXT)
      intern_texts(column, count, rows->texts, format->text_cells, values, fields);
    else if (field.type == PK_TYPE_TIME)
      count = parse_times(layout, column, count, field.slot == PK_ROLE_END, values, fields);
    else
      count = parse_numbers(column, count, field.type, layout->dialect.separator, values, fields);
  }
  rows->values.size += count * fields;
  return count;
}

const char *pk_roc_read_plain_rows(const struct pk_roc_row_format *format, const char *line,
                                   const char *stop, struct pk_roc_plain_rows *rows) {
  const size_t width = format->layout->header.size, most = CELLS_AT_ONCE / width + 1;
  if (!rows->texts)
    rows->texts = PK_NEW(struct pk_text_cache, 1);
  PK_GROW_TO(rows->cell_ends, 1 + most * width + PK_SPLIT_SLACK);
  uint32_t *ends = rows->cell_ends.data + 1;
  ends[-1] = UINT32_MAX;
  // Starting small wastes little where most rows need more care.
  for (size_t wanted = 1; line < stop; wanted = PK_MIN(2 * wanted, most)) {
    size_t count =
        format->split(pk_str_between(line, stop), format->layout->dialect, width, wanted, ends);
    count = parse_lines(format, line, ends, count, rows);
    line += (uint32_t)((ends - 1)[count * width] + 1);
    if (count < wanted)
      break;
  }
  return line;
}
