#include "profkit/model/scene.h"

static uint32_t claim_id(struct pk_scene *scene, struct pk_idmap *taken, uint64_t wanted) {
  enum { FIRST_MADE_UP = 2000000000 };
  while (!wanted || wanted > INT32_MAX || pk_idmap_find(taken, wanted) != PK_NO_ID)
    wanted = FIRST_MADE_UP + scene->made_up_ids++;
  pk_idmap_add(taken, wanted);
  return (uint32_t)wanted;
}

uint32_t pk_scene_add_process(struct pk_scene *scene, uint64_t pid, struct pk_str name) {
  PK_PUSH(scene->processes, (struct pk_scene_process){claim_id(scene, &scene->pids, pid),
                                                      pk_strpool_intern(scene->names, name)});
  return (uint32_t)scene->processes.size - 1;
}

uint32_t pk_scene_add_track(struct pk_scene *scene, uint32_t process, uint64_t tid, bool is_thread,
                            struct pk_str name) {
  PK_PUSH(scene->tracks, (struct pk_scene_track){process, claim_id(scene, &scene->tids, tid),
                                                 pk_strpool_intern(scene->names, name), is_thread});
  return (uint32_t)scene->tracks.size - 1;
}

void pk_scene_cleanup(struct pk_scene *scene) {
  free(scene->processes.data);
  free(scene->tracks.data);
  pk_idmap_cleanup(&scene->pids);
  pk_idmap_cleanup(&scene->tids);
}
