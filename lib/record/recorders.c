// The table of recorders, and the choice among them.
#include "recorder.h"

#include "profkit/support/base/diagnostics.h"

// Without --with, the first that can be used.
static const struct pk_recorder *const recorders[] = {&pk_xray_recorder, &pk_gprof_recorder,
                                                      &pk_perf_recorder, &pk_callgrind_recorder};

PK_DEFINE_VECTOR(recorder_vector, const struct pk_recorder *)

static struct pk_error *list_candidates(const char *names, struct recorder_vector *candidates) {
  if (!names) {
    PK_APPEND(*candidates, recorders, PK_COUNT(recorders));
    return NULL;
  }
  struct pk_str rest = pk_str_of(names);
  do {
    struct pk_str name = pk_str_take_until(&rest, ',');
    size_t known = candidates->size;
    for (size_t i = 0; i < PK_COUNT(recorders); i++)
      if (name.size == strlen(recorders[i]->name) && pk_str_ends_with(name, recorders[i]->name))
        PK_PUSH(*candidates, recorders[i]);
    if (candidates->size == known)
      return pk_error_new("--with: '%.*s' is not perf, callgrind, xray or gprof", PK_EXCERPT(name));
  } while (rest.size);
  return NULL;
}

// The last is tried whatever the program is, since that may start others which are built for it.
struct pk_error *pk_choose_recorder(struct pk_recording *recording) {
  PK_AUTO(recorder_vector) candidates = {0};
  PK_TRY(list_candidates(recording->options->with, &candidates));
  PK_AUTO(pk_buffer) obstacles = {0};
  PK_FOR_EACH (candidate, candidates) {
    if (candidate != &PK_LAST(candidates) && (*candidate)->fits &&
        !(*candidate)->fits(&recording->program))
      continue;
    recording->recorder = *candidate;
    recording->launch.words.size = recording->launch.variables.size = 0;
    struct pk_error *error = (*candidate)->prepare(recording);
    if (!error && obstacles.size)
      pk_note("recording with %s, since %s", (*candidate)->name, obstacles.data);
    if (!error)
      return NULL;
    pk_put_format(&obstacles, "%s%s", obstacles.size ? "; and " : "", error->message.data);
    pk_error_free(error);
  }
  return pk_error_new("%s", obstacles.data);
}
