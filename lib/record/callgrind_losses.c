#include "callgrind_losses.h"

#include "profkit/support/io/reader.h"

#include <fnmatch.h>

// The C library's fork calls _Fork, if it has one, so a fork may have a dump for each.
enum trigger { FORK, INNER_FORK, SPAWN, EXEC, END, TRIGGERS };

// Counts are written out before a process is copied, or both copies would report them, and before
// it execs, or they would be lost. The C library's names may have a version appended.
static const struct {
  const char *pattern; // valgrind's flag, which a profile quotes with the whole name
  enum trigger trigger;
} triggers[] = {
    {"--dump-before=fork", FORK},           {"--dump-before=_Fork", INNER_FORK},
    {"--dump-before=vfork", SPAWN},         {"--dump-before=posix_spawn", SPAWN},
    {"--dump-before=posix_spawn@*", SPAWN}, {"--dump-before=posix_spawnp*", SPAWN},
    {"--dump-before=pidfd_spawn*", SPAWN},  {"--dump-before=execve*", EXEC},
    {"--dump-before=fexecve", EXEC},        {"Program termination", END},
};

void pk_dump_at_forks_and_execs(struct pk_launch *launch) {
  for (size_t i = 0; i < PK_COUNT(triggers); i++)
    if (triggers[i].trigger != END)
      PK_PUSH(launch->words, triggers[i].pattern);
}

// A call that fails has a dump too, so these can only show that there are too few dumps.
struct tally {
  struct pk_idmap processes;
  size_t programs; // that were started, at first or by an exec
  size_t dumps[TRIGGERS];
};

static void tally_cleanup(struct tally *tally) { pk_idmap_cleanup(&tally->processes); }

// Callgrind prints this when it starts, and not in a fork.
static struct pk_error *count_program(void *context, struct pk_str line) {
  struct tally *tally = context;
  tally->programs += pk_str_contains(line, PK_STR("== For interactive control"));
  return NULL;
}

static struct pk_error *count_dump(void *context, struct pk_str line) {
  struct tally *tally = context;
  const struct pk_str key = PK_STR("desc: Trigger: ");
  if (!pk_str_starts_with(line, key))
    return NULL;
  PK_AUTO_FREE char *reason = strndup(line.data + key.size, line.size - key.size);
  for (size_t i = 0; reason && i < PK_COUNT(triggers); i++)
    tally->dumps[triggers[i].trigger] += fnmatch(triggers[i].pattern, reason, 0) == 0;
  return NULL;
}

void pk_note_callgrind_losses(struct pk_recording *recording) {
  PK_AUTO(tally) tally = {0};
  PK_AUTO(pk_arguments) logs = pk_recording_list(recording, "log.");
  PK_FOR_EACH (log, logs) {
    pk_idmap_intern(&tally.processes, strtoul(strchr(basename(*log), '.') + 1, NULL, 10));
    pk_error_free(pk_read_lines(*log, count_program, &tally));
  }
  PK_AUTO(pk_arguments) profiles = pk_recording_list(recording, "callgrind.");
  PK_FOR_EACH (profile, profiles)
    pk_error_free(pk_read_lines(*profile, count_dump, &tally));

  size_t processes = tally.processes.keys.size;
  size_t forks = PK_MAX(tally.dumps[FORK], tally.dumps[INNER_FORK]) + tally.dumps[SPAWN];
  if (processes > tally.dumps[END])
    pk_recording_note_loss(recording, "Work is missing: callgrind loses a process that SIGKILL "
                                      "ends, or that is left running. Record with perf.");
  if (tally.programs > 1 + tally.dumps[EXEC])
    pk_recording_note_loss(recording,
                           "The work before an exec is missing: callgrind sees only execs by a C "
                           "library that has its symbols. Record with perf.");
  if (processes > 1 + forks)
    pk_recording_note_loss(recording,
                           "The work before a fork is counted twice: callgrind sees only forks by "
                           "a C library that has its symbols. Record with perf.");
}
