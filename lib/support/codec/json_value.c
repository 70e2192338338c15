// What can be done with a JSON value that has been read.
#include "profkit/support/codec/json.h"

#include "profkit/support/base/escape.h"

const struct pk_json *pk_json_member(const struct pk_json *object, struct pk_str key) {
  if (object && object->type == PK_JSON_OBJECT)
    PK_FOR_EACH_JSON (member, object)
      if (pk_str_equal(member->key, key))
        return member;
  return NULL;
}

void pk_put_json(struct pk_buffer *out, const struct pk_json *value) {
  if (value->type == PK_JSON_STRING) {
    pk_put_json_string(out, value->text);
  } else if (value->type < PK_JSON_ARRAY) {
    pk_put_str(out, value->text);
  } else {
    bool is_object = value->type == PK_JSON_OBJECT;
    pk_put_char(out, is_object ? '{' : '[');
    PK_FOR_EACH_JSON (child, value) {
      pk_put(out, child == value + 1 ? "" : ",");
      if (is_object) {
        pk_put_json_string(out, child->key);
        pk_put_char(out, ':');
      }
      pk_put_json(out, child);
    }
    pk_put_char(out, is_object ? '}' : ']');
  }
}

// Removes a sign, and tells whether it was a minus.
static bool take_sign(struct pk_str *text) {
  bool is_negative = text->size && text->data[0] == '-';
  *text = pk_str_skip(*text, is_negative || (text->size && text->data[0] == '+'));
  return is_negative;
}

static struct pk_str take_digits(struct pk_str *text) {
  struct pk_str digits = {text->data, 0};
  while (digits.size < text->size && pk_is_digit(text->data[digits.size]))
    digits.size++;
  *text = pk_str_skip(*text, digits.size);
  return digits;
}

static bool parse_exponent(struct pk_str text, int64_t *exponent) {
  if ((text.data[0] | 0x20) != 'e')
    return false;
  text = pk_str_skip(text, 1);
  bool is_negative = take_sign(&text);
  uint64_t magnitude;
  if (!pk_parse_u64(text, &magnitude) || magnitude > 999)
    return false;
  *exponent = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
  return true;
}

// The digits go on with zeros.
static int digit_at(struct pk_str whole, struct pk_str fraction, size_t index) {
  if (index < whole.size)
    return whole.data[index] - '0';
  return index - whole.size < fraction.size ? fraction.data[index - whole.size] - '0' : 0;
}

bool pk_json_parse_scaled(struct pk_str text, int decimals, int64_t *result) {
  bool is_negative = take_sign(&text);
  struct pk_str whole = take_digits(&text), fraction = {0};
  if (text.size && text.data[0] == '.') {
    text = pk_str_skip(text, 1);
    fraction = take_digits(&text);
  }
  int64_t exponent = 0, value = 0;
  if (!whole.size || (text.size && !parse_exponent(text, &exponent)))
    return false;
  int64_t kept = (int64_t)whole.size + decimals + exponent;
  for (int64_t i = 0; i < kept; i++) {
    if (value >= INT64_MAX / 10)
      return false;
    value = 10 * value + digit_at(whole, fraction, (size_t)i);
  }
  value += kept >= 0 && digit_at(whole, fraction, (size_t)kept) >= 5;
  *result = is_negative ? -value : value;
  return true;
}
