// XRay logs as a scene.
#ifndef PROFKIT_XRAY_SCENE_H
#define PROFKIT_XRAY_SCENE_H

#include "profkit/model/scene.h"
#include "profkit/xray/log.h"
#include "profkit/xray/names.h"

// Nanoseconds on the log's clock at its first record; UINT64_MAX if it has none.
struct pk_error *pk_xray_first_time(const struct pk_xray_log *log, uint64_t *time);

// Time counts from `origin`. Unfinished calls end with their thread's last record.
struct pk_error *pk_xray_play(const struct pk_xray_log *log, const struct pk_xray_names *names,
                              enum pk_xray_order order, uint64_t origin,
                              struct pk_thread_filter *threads, struct pk_scene *scene);

#endif
