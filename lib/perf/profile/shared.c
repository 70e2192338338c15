#include "shared.h"

struct pk_error *pk_perf_add_event_column(struct pk_profile *profile, struct pk_str name,
                                          bool is_time, bool is_default, uint32_t *column) {
  struct pk_column_key key = {name, is_time ? PK_UNIT_NANOSECONDS : PK_UNIT_COUNT,
                              is_time ? "CPU" : NULL, is_default};
  return pk_profile_add_column(profile, key, column);
}

uint32_t pk_perf_add_task(struct pk_profile *profile, struct pk_perf_task task) {
  bool is_known = task.tid >= 0;
  return pk_profile_add_labels(
      profile, (struct pk_labels){.process = task.pid > 0 ? (uint64_t)task.pid : 0,
                                  .thread = is_known ? (uint64_t)task.tid : 0,
                                  .thread_name = pk_intern_text(profile->functions, task.command),
                                  .has_thread = is_known});
}

uint32_t pk_perf_add_cut_root(struct pk_profile *profile) {
  uint32_t function = pk_functions_add_name(profile->functions, PK_STR("[truncated]"));
  return pk_profile_add_entry(profile, function);
}
