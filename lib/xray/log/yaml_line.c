#include "yaml_line.h"

#include "profkit/support/base/escape.h"
#include "profkit/support/base/number.h"

#include <ctype.h>

static inline bool take(struct pk_str *rest, struct pk_str text) {
  bool is_there = pk_str_starts_with(*rest, text);
  if (is_there)
    *rest = pk_str_skip(*rest, text.size);
  return is_there;
}

// A leading zero would make it octal.
static inline bool take_number(struct pk_str *rest, uint64_t max, uint64_t *value) {
  const char *end = pk_scan_u64(rest->data, value);
  if (!end || *value > max || (rest->data[0] == '0' && end > rest->data + 1))
    return false;
  *rest = pk_str_between(end, pk_str_end(*rest));
  return true;
}

// Records are known by their id, so the name only has to be sound.
static bool skip_name(struct pk_str *rest) {
  if (take(rest, PK_STR("'"))) {
    struct pk_str name = pk_str_take_until(rest, '\'');
    return pk_count_printable_ascii(name) == name.size;
  }
  size_t size = 0;
  while (size < rest->size && (isalnum((unsigned char)rest->data[size]) || rest->data[size] == '_'))
    size++;
  *rest = pk_str_skip(*rest, size);
  return size;
}

static bool take_kind(struct pk_str *rest, uint32_t *kind) {
  struct pk_str name = pk_str_take_until(rest, ',');
  for (*kind = 0; *kind < PK_XRAY_KINDS; ++*kind)
    if (pk_str_equal(pk_xray_kind_names[*kind], name))
      return true;
  return false;
}

static bool take_arguments(struct pk_str *rest, struct pk_xray_batch *batch) {
  uint64_t argument;
  do {
    if (!take_number(rest, UINT64_MAX, &argument) || !pk_xray_add_argument(batch, argument))
      return false;
  } while (take(rest, PK_STR(", ")));
  return take(rest, PK_STR(" ]"));
}

bool pk_xray_parse_yaml_line(struct pk_str line, struct pk_xray_batch *batch) {
  uint64_t type, function, cpu, thread = 0, process = 0, tsc;
  uint32_t kind;
  pk_xray_batch_clear(batch);
  PK_PUSH(*batch, (struct pk_xray_record){0});
  bool is_plain =
      take(&line, PK_STR("  - { type: ")) && take_number(&line, UINT16_MAX, &type) &&
      take(&line, PK_STR(", func-id: ")) && take_number(&line, INT32_MAX, &function) &&
      take(&line, PK_STR(", function: ")) && skip_name(&line) &&
      (!take(&line, PK_STR(", args: [ ")) || take_arguments(&line, batch)) &&
      take(&line, PK_STR(", cpu: ")) && take_number(&line, UINT16_MAX, &cpu) &&
      (!take(&line, PK_STR(", thread: ")) || take_number(&line, UINT32_MAX, &thread)) &&
      (!take(&line, PK_STR(", process: ")) || take_number(&line, UINT32_MAX, &process)) &&
      take(&line, PK_STR(", kind: ")) && take_kind(&line, &kind) && take(&line, PK_STR(" tsc: ")) &&
      take_number(&line, UINT64_MAX, &tsc) && pk_str_equal(line, PK_STR(", data: '' }"));
  if (is_plain)
    *batch->data = (struct pk_xray_record){.extra = batch->data->extra,
                                           .tsc = tsc,
                                           .function = (int32_t)function,
                                           .thread = (uint32_t)thread,
                                           .process = (uint32_t)process,
                                           .cpu = (uint16_t)cpu,
                                           .type = (uint16_t)type,
                                           .kind = kind};
  return is_plain;
}
