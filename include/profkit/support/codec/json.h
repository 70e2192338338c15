// Reads JSON as a stream. The caller walks down to the values that it wants, such as the items of a
// long array, and gets each of those whole. Numbers stay text, so no digit is lost.
// Memory: the largest value that is taken, and the longest string.
#ifndef PROFKIT_SUPPORT_CODEC_JSON_H
#define PROFKIT_SUPPORT_CODEC_JSON_H

#include "profkit/support/io/input.h"

enum pk_json_type {
  PK_JSON_LITERAL,
  PK_JSON_NUMBER,
  PK_JSON_STRING,
  PK_JSON_ARRAY,
  PK_JSON_OBJECT
};

// A value is followed in memory by all that it contains.
struct pk_json {
  struct pk_str key;  // empty unless it is a member of an object
  struct pk_str text; // without quotes and escapes; empty for an array or object
  enum pk_json_type type;
  uint32_t descendants;
};

#define PK_FOR_EACH_JSON(child, parent)                                                            \
  for (const struct pk_json *child = (parent) + 1; child <= (parent) + (parent)->descendants;      \
       child += 1 + child->descendants)

// Null if there is no such member, or if `object` is null.
const struct pk_json *pk_json_member(const struct pk_json *object, struct pk_str key);

// Empty for null.
static inline struct pk_str pk_json_text(const struct pk_json *value) {
  return value ? value->text : PK_STR("");
}

// Writes the value without white space.
void pk_put_json(struct pk_buffer *out, const struct pk_json *value);

// A decimal number, perhaps with a sign, a fraction and an exponent, times 10^decimals and rounded.
// False if the text is none, or the result does not fit.
bool pk_json_parse_scaled(struct pk_str text, int decimals, int64_t *result);

// Puts the file and the line of an offset before an error, or the offset if the file is one line.
struct pk_error *pk_json_locate(const struct pk_input *input, uint64_t offset,
                                struct pk_error *error);

enum pk_json_choice { PK_JSON_SKIP, PK_JSON_ENTER, PK_JSON_TAKE };

struct pk_json_query {
  // Asked about the root, whose depth is 0, and about each child of a value that it has entered.
  // It may be asked twice about one.
  enum pk_json_choice (*choose)(void *context, unsigned depth, struct pk_str key,
                                enum pk_json_type type);
  // The value lives only as long as the call. An error gains its place in the file.
  struct pk_error *(*take)(void *context, const struct pk_json *value);
  void *context;
  // For logs that are written an item at a time: a root array may lack its closing bracket, and the
  // last array of the file may end in a comma.
  bool allows_open_end;
};

// The input is UTF-8. If it is cut short, --recover keeps the values that are whole.
struct pk_error *pk_json_read(struct pk_input *input, const struct pk_json_query *query);

#endif
