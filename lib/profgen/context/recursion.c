#include "recursion.h"

// A repeated run covers one of every `length` positions, so few comparisons rule most lengths out.
static bool may_repeat(const struct pk_u64_vector *calls, size_t length) {
  for (size_t i = length - 1; i + length < calls->size; i += length)
    if (calls->data[i] == calls->data[i + length])
      return true;
  return false;
}

static void delete_repeats(struct pk_u64_vector *calls, size_t length) {
  size_t kept = length, matched = 0;
  for (size_t i = length; i < calls->size; i++) {
    matched = calls->data[i] == calls->data[kept - length] ? matched + 1 : 0;
    calls->data[kept++] = calls->data[i];
    if (matched == length) {
      kept -= length;
      matched = 0;
    }
  }
  calls->size = kept;
}

void pk_shorten_context(struct pk_u64_vector *calls, size_t longest_cycle, size_t depth) {
  for (size_t length = 1; length <= longest_cycle && length <= calls->size / 2; length++)
    if (may_repeat(calls, length))
      delete_repeats(calls, length);
  if (calls->size > depth) {
    memmove(calls->data, calls->data + calls->size - depth, depth * sizeof *calls->data);
    calls->size = depth;
  }
}
