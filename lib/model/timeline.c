#include "profkit/model/timeline.h"

const char *const pk_track_kind_names[] = {"host", "kernels", "async", "other"};

static uint32_t claim_id(struct pk_timeline *timeline, struct pk_idmap *taken, uint64_t wanted) {
  enum { FIRST_MADE_UP = 2000000000 };
  while (!wanted || wanted > INT32_MAX || pk_idmap_find(taken, wanted) != PK_NO_ID)
    wanted = FIRST_MADE_UP + timeline->made_up_ids++;
  pk_idmap_add(taken, wanted);
  return (uint32_t)wanted;
}

uint32_t pk_timeline_add_process(struct pk_timeline *timeline, uint64_t pid, struct pk_str name) {
  PK_PUSH(timeline->processes, (struct pk_process){pid, claim_id(timeline, &timeline->pids, pid),
                                                   pk_intern_text(timeline->functions, name)});
  return (uint32_t)timeline->processes.size - 1;
}

uint32_t pk_timeline_add_track(struct pk_timeline *timeline, uint32_t process, uint64_t tid,
                               bool is_thread, struct pk_str name) {
  PK_PUSH(timeline->tracks,
          (struct pk_track){tid, process, claim_id(timeline, &timeline->tids, tid),
                            pk_intern_text(timeline->functions, name), is_thread});
  return (uint32_t)timeline->tracks.size - 1;
}

void pk_timeline_cleanup(struct pk_timeline *timeline) {
  free(timeline->processes.data);
  free(timeline->tracks.data);
  pk_idmap_cleanup(&timeline->pids);
  pk_idmap_cleanup(&timeline->tids);
}

bool pk_thread_filter_add(struct pk_thread_filter *filter, const char *list) {
  struct pk_str rest = pk_str_of(list);
  do {
    uint64_t id;
    if (!pk_parse_u64(pk_str_trim(pk_str_take_until(&rest, ',')), &id))
      return false;
    pk_idmap_intern(&filter->ids, id);
  } while (rest.size);
  return true;
}
