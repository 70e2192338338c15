#include "plain_rows.h"

#include "values.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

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

// Takes 1 to 16 digits. The 16 bytes before the cell's end must be readable.
static inline bool parse_digits(struct pk_str cell, uint64_t *value) {
  static const uint64_t zeros_then_ones[] = {0, 0, UINT64_MAX, UINT64_MAX};
  if (PK_UNLIKELY(cell.size - 1 >= 16))
    return false;
  const char *text = pk_str_end(cell) - 16, *mask = (const char *)zeros_then_ones + cell.size;
#ifdef __x86_64__
  __m128i digits =
      _mm_and_si128(_mm_xor_si128(_mm_loadu_si128((const __m128i *)text), _mm_set1_epi8('0')),
                    _mm_loadu_si128((const __m128i *)mask));
  __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
  __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
  __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
  uint64_t halves = (uint64_t)_mm_cvtsi128_si64(eights);
  *value = (uint32_t)halves * UINT64_C(100000000) + (halves >> 32);
  return !_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x80 - 10)));
#else
  uint64_t high = ((pk_le64(text) ^ PK_ASCII_ZEROS) & pk_le64(mask)) ^ PK_ASCII_ZEROS;
  uint64_t low = ((pk_le64(text + 8) ^ PK_ASCII_ZEROS) & pk_le64(mask + 8)) ^ PK_ASCII_ZEROS;
  *value = pk_value_of_eight_digits(high) * UINT64_C(100000000) + pk_value_of_eight_digits(low);
  return pk_are_eight_digits(high) && pk_are_eight_digits(low);
#endif
}

// Parses rows from `row` on while they have only digits, and returns the next. `values` advances by
// `stride` per row. The loop calls nothing, so that its constants stay in registers.
static inline size_t parse_plain_numbers(struct column column, size_t row, size_t count,
                                         bool may_have_return, uint64_t *restrict values,
                                         size_t stride) {
  if (row < count && column.ends[row * column.stride] <= 16)
    return row;
  for (; row < count; row++) {
    struct pk_str cell = cell_at(column, row);
    if (!parse_digits(may_have_return ? without_carriage_return(cell) : cell,
                      &values[row * stride]))
      break;
  }
  return row;
}

static size_t parse_numbers(const struct pk_roc_layout *layout, struct column column, size_t count,
                            enum pk_roc_type type, uint64_t *restrict values, size_t stride) {
  for (size_t row = 0; row < count; row++) {
    bool has_return =
        without_carriage_return(cell_at(column, row)).size < cell_at(column, row).size;
    row = has_return ? parse_plain_numbers(column, row, count, true, values, stride)
                     : parse_plain_numbers(column, row, count, false, values, stride);
    if (row == count)
      break;
    struct pk_str cell = without_carriage_return(cell_at(column, row));
    uint64_t *value = &values[row * stride];
    if (!pk_parse_u64(cell, value) && !pk_roc_parse_cell(layout, cell, type, value))
      return row;
  }
  return count;
}

// An end follows its start among the values.
static size_t count_forward(const uint64_t *ends, size_t count, size_t stride) {
  for (size_t row = 0; row < count; row++, ends += stride)
    if (PK_UNLIKELY(*ends < ends[-1]))
      return row;
  return count;
}

// Counters are mostly whole, even where they are written as 16384.000000.
static inline bool parse_whole_real(struct pk_str cell, uint64_t *value) {
  const char *end = pk_scan_u64(cell.data, value);
  if (!end)
    return false;
  bool could_be_thousands = pk_str_end(cell) - end == 4;
  if (*end == '.' && !could_be_thousands)
    for (end++; *end == '0';)
      end++;
  *value = pk_roc_real_to_slot((double)*value);
  return end == pk_str_end(cell);
}

// For counters and remarks.
static size_t parse_reals(const struct pk_roc_layout *layout, struct column column, size_t count,
                          enum pk_roc_type type, uint64_t *restrict values, size_t stride) {
  for (size_t row = 0; row < count; row++, values += stride) {
    struct pk_str cell = without_carriage_return(cell_at(column, row));
    if (!(type == PK_TYPE_REAL && parse_whole_real(cell, values)) &&
        !pk_roc_parse_cell(layout, cell, type, values))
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
    else if (field.type == PK_TYPE_REAL || field.type == PK_TYPE_REMARK)
      count = parse_reals(layout, column, count, field.type, values, fields);
    else
      count = parse_numbers(layout, column, count, field.type, values, fields);
    if (field.slot == PK_ROLE_END)
      count = count_forward(values, count, fields);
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
