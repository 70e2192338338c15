#include "cells.h"

static const char *skip_padding(const char *at, const char *end, struct pk_csv_dialect dialect) {
  while (at < end && pk_is_blank(*at) && *at != dialect.separator && *at != dialect.newline)
    at++;
  return at;
}

// Returns the place after the closing quote, or null.
static const char *skip_quoted(const char *opening, const char *end) {
  for (const char *at = opening + 1; (at = memchr(at, '"', (size_t)(end - at))); at += 2)
    if (at + 1 == end || at[1] != '"')
      return at + 1;
  return NULL;
}

size_t pk_csv_split_record(struct pk_str text, struct pk_csv_dialect dialect,
                           struct pk_csv_cells *cells) {
  const char *end = pk_str_end(text);
  cells->size = 0;
  for (const char *at = text.data;; at++) {
    const char *start = at = skip_padding(at, end, dialect);
    if (at < end && *at == '"') {
      at = skip_quoted(at, end);
      if (!at)
        return 0;
      at = skip_padding(at, end, dialect);
    } else {
      while (at < end && *at != dialect.separator && *at != dialect.newline && *at != '"')
        at++;
    }
    if (cells->size == PK_CSV_CELL_LIMIT)
      return 0;
    PK_PUSH(*cells, pk_str_between(start, at));
    if (at == end || *at == dialect.newline)
      return (size_t)(at - text.data) + (at < end);
    if (*at != dialect.separator)
      return 0;
  }
}

bool pk_csv_is_quoted(struct pk_str cell) {
  cell = pk_str_trim(cell);
  return cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"';
}

static struct pk_str between_quotes(struct pk_str cell) {
  cell = pk_str_trim(cell);
  return pk_csv_is_quoted(cell) ? (struct pk_str){cell.data + 1, cell.size - 2} : cell;
}

struct pk_str pk_csv_bare(struct pk_str cell) { return pk_str_trim(between_quotes(cell)); }

static bool has_no_inner_quote(struct pk_str cell) {
  return !pk_str_contains(between_quotes(cell), PK_STR("\""));
}

bool pk_csv_take_first(struct pk_str *text, char separator, struct pk_str *cell) {
  const char *end = pk_str_end(*text), *from = text->data;
  if (text->size && *from == '"' && !(from = memchr(from + 1, '"', text->size - 1)))
    return false;
  const char *found = memchr(from, separator, (size_t)(end - from));
  if (!found)
    return false;
  *cell = pk_str_between(text->data, found);
  *text = pk_str_between(found + 1, end);
  return has_no_inner_quote(*cell);
}

bool pk_csv_take_last(struct pk_str *text, char separator, struct pk_str *cell) {
  const char *found = memrchr(text->data, separator, text->size);
  if (!found)
    return false;
  *cell = pk_str_between(found + 1, pk_str_end(*text));
  *text = pk_str_between(text->data, found);
  return has_no_inner_quote(*cell);
}

void pk_csv_put_text(struct pk_buffer *out, struct pk_str cell, char newline) {
  cell = pk_str_trim(cell);
  const char *end = pk_str_end(cell);
  bool is_escaped = pk_csv_is_quoted(cell) && skip_quoted(cell.data, end) == end;
  struct pk_str text = between_quotes(cell);
  for (size_t i = 0; i < text.size; i++) {
    bool is_crlf = text.data[i] == '\r' && i + 1 < text.size && text.data[i + 1] == '\n';
    if (is_crlf || (is_escaped && text.data[i] == '"'))
      i++;
    pk_put_char(out, text.data[i] == newline ? '\n' : text.data[i]);
  }
}

// One mark alone could be a decimal point, so it takes two unless it is a space or an apostrophe.
static bool parse_grouped(struct pk_str text, uint64_t *value) {
  size_t digits = 0;
  while (digits < text.size && pk_is_digit(text.data[digits]))
    digits++;
  if (digits > 3 || !pk_parse_u64((struct pk_str){text.data, digits}, value))
    return false;
  text = pk_str_skip(text, digits);
  struct pk_str mark = {text.data, 0};
  while (mark.size < text.size && !pk_is_digit(text.data[mark.size]))
    mark.size++;
  static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
  size_t kind = 0;
  while (kind < PK_COUNT(marks) && !pk_str_equal(mark, pk_str_of(marks[kind])))
    kind++;
  if (kind == PK_COUNT(marks) || (kind < 2 && text.size < 8))
    return false;
  for (uint64_t group; text.size; text = pk_str_skip(text, mark.size + 3))
    if (text.size < mark.size + 3 || !pk_str_starts_with(text, mark) ||
        !pk_parse_u64((struct pk_str){text.data + mark.size, 3}, &group) ||
        __builtin_mul_overflow(*value, 1000, value) || __builtin_add_overflow(*value, group, value))
      return false;
  return true;
}

// A number that has been a double is exact only below 2^53.
static bool parse_with_zero_decimals(struct pk_str text, uint64_t *value) {
  size_t zeros = 0;
  while (zeros < text.size && text.data[text.size - 1 - zeros] == '0')
    zeros++;
  size_t digits = text.size - zeros - 1;
  bool could_be_thousands = zeros == 3 && digits <= 3;
  return zeros && zeros < text.size && !could_be_thousands &&
         (text.data[digits] == '.' || text.data[digits] == ',') &&
         pk_parse_u64((struct pk_str){text.data, digits}, value) && *value < UINT64_C(1) << 53;
}

// Exact only if no digit is left to the exponent, as in 1.2345E+4, 1.20E+01 and 0E+00.
static bool parse_full_exponent(struct pk_str text, uint64_t *value) {
  uint64_t exponent;
  struct pk_str digits = pk_str_take_until(&text, '+');
  if (!pk_str_drop_suffix(&digits, "e") || !digits.size || !pk_is_digit(digits.data[0]) ||
      !pk_parse_u64(text, &exponent) || exponent > 15)
    return false;
  if (digits.size > 1 && digits.data[1] != '.' && digits.data[1] != ',')
    return false;
  struct pk_str decimals = pk_str_skip(digits, PK_MIN(digits.size, 2));
  *value = (uint64_t)(digits.data[0] - '0');
  for (size_t i = 0; i < decimals.size; i++) {
    if (!pk_is_digit(decimals.data[i]) || (i >= exponent && decimals.data[i] != '0'))
      return false;
    if (i < exponent)
      *value = *value * 10 + (uint64_t)(decimals.data[i] - '0');
  }
  return decimals.size >= exponent && *value < UINT64_C(1) << 53;
}

bool pk_csv_parse_u64(struct pk_str cell, uint64_t *value) {
  struct pk_str text = pk_csv_bare(cell);
  return pk_parse_u64(text, value) || parse_with_zero_decimals(text, value) ||
         parse_grouped(text, value) || parse_full_exponent(text, value);
}
