// XRay logs in the shared models.
//
// A throw or a longjmp leaves calls without an exit, which shows only when an outer call exits.
// Such a call is counted, has no duration and is nobody's parent. A call that is still open at the
// end of the log ends with its thread's last record.
#ifndef PROFKIT_XRAY_CONVERT_MODELS_H
#define PROFKIT_XRAY_CONVERT_MODELS_H

#include "profkit/model/profile.h"
#include "profkit/model/timeline.h"
#include "profkit/xray/log/log.h"
#include "profkit/xray/map/names.h"

// Logs of one build, on one clock that starts with the earliest record.
struct pk_xray_recording {
  struct pk_xray_log *const *logs; // they need not be checked yet
  size_t log_count;
  struct pk_xray_names *names; // loaded
  struct pk_thread_filter *thread_filter;
  unsigned threads;
  bool forces; // go on even if a log has an id that the program lacks
};

struct pk_error *pk_xray_add_to_profile(const struct pk_xray_recording *recording,
                                        struct pk_period period, struct pk_profile *profile);

struct pk_error *pk_xray_emit_timeline(const struct pk_xray_recording *recording,
                                       struct pk_timeline *timeline);

#endif
