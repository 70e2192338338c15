#include "profkit/rocm/kernel_name.h"

// Where the group that `name` ends with opens; its size if there is none.
static size_t find_last_group(struct pk_str name) {
  static const char pairs[] = "()<>[]";
  const char *closing = memchr(pairs, name.data[name.size - 1], sizeof pairs - 1);
  if (!closing || (closing - pairs) % 2 == 0)
    return name.size;
  for (size_t at = name.size, depth = 0; at--;) {
    depth += name.data[at] == closing[0];
    if (name.data[at] == closing[-1] && !--depth)
      return at;
  }
  return name.size;
}

struct pk_str pk_roc_truncate_kernel(struct pk_str name) {
  struct pk_str kept = name;
  if (kept.size > 3 && memcmp(pk_str_end(kept) - 3, ".kd", 3) == 0)
    kept.size -= 3;
  for (size_t size = 0; size != kept.size;) {
    kept = pk_str_trim_end(kept);
    size = kept.size;
    kept.size = size ? find_last_group(kept) : 0;
  }
  size_t start = kept.size;
  while (start && kept.data[start - 1] != ' ' && kept.data[start - 1] != ':')
    start--;
  return start < kept.size ? pk_str_skip(kept, start) : name;
}
