#include "profkit/perf/filter.h"

// The kernel keeps no more of a name.
enum { COMMAND_SIZE = 15 };
enum { MATCHES_THREAD = 1, MATCHES_PID = 2, MATCHES_COMMAND = 4 };

struct pk_error *pk_perf_filter_parse(struct pk_perf_filter *filter, struct pk_arguments pids,
                                      struct pk_arguments commands) {
  PK_FOR_EACH (list, pids)
    if (!pk_thread_filter_add(&filter->pids, *list))
      return pk_error_new("--pid: '%s' is not a list of process ids", *list);
  PK_FOR_EACH (list, commands) {
    if (!**list)
      return pk_error_new("--comm: the name is empty");
    for (struct pk_str rest = pk_str_of(*list); rest.size;)
      PK_PUSH(filter->commands, pk_str_trim(pk_str_take_until(&rest, ',')));
  }
  return NULL;
}

void pk_perf_filter_cleanup(struct pk_perf_filter *filter) {
  pk_idmap_cleanup(&filter->pids.ids);
  pk_str_vector_cleanup(&filter->commands);
}

static bool matches_id(const struct pk_thread_filter *filter, int32_t id) {
  return !filter->ids.keys.size || pk_idmap_find(&filter->ids, (uint32_t)id) != PK_NO_ID;
}

static bool matches_command(const struct pk_perf_filter *filter, struct pk_str command) {
  PK_FOR_EACH (wanted, filter->commands)
    if (pk_str_equal(*wanted, command) ||
        (command.size == COMMAND_SIZE && pk_str_starts_with(*wanted, command)))
      return true;
  return !filter->commands.size;
}

unsigned pk_perf_filter_match(const struct pk_perf_filter *filter, struct pk_perf_task task) {
  return (matches_id(filter->threads, task.tid) ? MATCHES_THREAD : 0U) |
         (matches_id(&filter->pids, task.pid) ? MATCHES_PID : 0U) |
         (matches_command(filter, task.command) ? MATCHES_COMMAND : 0U);
}

struct pk_error *pk_perf_filter_finish(const struct pk_perf_filter *filter) {
  filter->threads->has_matched = filter->matches & MATCHES_THREAD;
  if (filter->pids.ids.keys.size && !(filter->matches & MATCHES_PID))
    return pk_error_new("--pid: no sample is of such a process; --view=threads lists them");
  if (filter->commands.size && !(filter->matches & MATCHES_COMMAND))
    return pk_error_new(
        "--comm: no sample is of a thread with that name; --view=threads lists them");
  return NULL;
}
