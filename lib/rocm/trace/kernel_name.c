#include "profkit/rocm/trace/kernel_name.h"

#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/demangle.h"

struct pk_str pk_roc_without_kd(struct pk_str name) {
  static const char *const suffixes[] = {" [clone .kd]", " (.kd)", ".kd"};
  for (size_t i = 0; i < PK_COUNT(suffixes); i++) {
    struct pk_str kept = name;
    if (pk_str_drop_suffix(&kept, suffixes[i]) && kept.size)
      return kept;
  }
  return name;
}

struct pk_str pk_roc_demangle_kernel(struct pk_str name, struct pk_buffer *room) {
  if (!pk_str_starts_with(name, PK_STR("_Z")))
    return name;
  struct pk_str symbol = pk_roc_without_kd(name);
  pk_put_demangled(room, symbol);
  return pk_str_equal(pk_buffer_str(room), symbol) ? name : pk_buffer_str(room);
}

struct pk_str pk_roc_truncate_kernel(struct pk_str name) {
  struct pk_str kept = name;
  pk_str_drop_suffix(&kept, ".kd");
  for (size_t size = 0; size != kept.size;) {
    kept = pk_str_trim_end(kept);
    size = kept.size;
    kept = pk_drop_last_group(kept);
  }
  size_t start = kept.size;
  while (start && kept.data[start - 1] != ' ' && kept.data[start - 1] != ':')
    start--;
  return start < kept.size ? pk_str_skip(kept, start) : name;
}
