#include "losses.h"

#include "preload/endings.h"
#include "profkit/support/io/programs.h"
#include "profkit/support/io/reader.h"

#include <sys/mman.h>
#include <unistd.h>

// Puts the value before the user's own.
static void extend_variable(struct pk_recording *recording, const char *name, const char *value) {
  const char *own = getenv(name);
  PK_PUSH(recording->launch.variables,
          pk_recording_text(recording, "%s=%s%s%s", name, value, own ? ":" : "", own ? own : ""));
}

// The library stays in memory, because TMPDIR may forbid running code or have a space in its name.
struct pk_error *pk_watch_endings(struct pk_recording *recording) {
  int file = recording->preloaded = memfd_create("profkit", MFD_CLOEXEC);
  struct pk_str library = pk_endings_library;
  if (file < 0 || write(file, library.data, library.size) != (ssize_t)library.size)
    return pk_error_from_errno("cannot keep the library that follows processes");
  extend_variable(recording, "LD_PRELOAD",
                  pk_recording_text(recording, "/proc/%d/fd/%d", getpid(), file));
  // A shared AddressSanitizer would refuse to come second.
  extend_variable(recording, "ASAN_OPTIONS", "verify_asan_link_order=0");
  PK_PUSH(recording->launch.variables,
          pk_recording_text(recording, PK_ENDINGS_VARIABLE "=%s/endings", recording->run_folder));
  return NULL;
}

struct tally {
  const struct pk_recorder *recorder;
  struct pk_strpool *programs;
  PK_VECTOR(bool) is_recorded; // by program
  size_t started, forked, exited, escaped, with_threads;
};

static void tally_cleanup(struct tally *tally) {
  pk_strpool_free(tally->programs);
  free(tally->is_recorded.data);
}

static struct pk_error *count_event(void *context, struct pk_str line) {
  struct tally *tally = context;
  if (!line.size)
    return NULL;
  uint32_t id = pk_strpool_intern(tally->programs, pk_str_skip(line, 1));
  if (id == tally->is_recorded.size) {
    PK_AUTO_FREE char *path = pk_find_program(pk_strpool_get(tally->programs, id).data);
    PK_AUTO(pk_program) program = path ? pk_program_open(path) : (struct pk_program){0};
    PK_PUSH(tally->is_recorded, tally->recorder->fits(&program));
  }
  if (tally->is_recorded.data[id]) {
    tally->started += line.data[0] == PK_PROCESS_STARTED;
    tally->forked += line.data[0] == PK_PROCESS_FORKED;
    tally->exited += line.data[0] == PK_PROCESS_EXITED;
    tally->escaped += line.data[0] == PK_PROCESS_ESCAPED;
    tally->with_threads += line.data[0] == PK_PROCESS_LEFT_THREADS;
  }
  return NULL;
}

// A static program contains fork only if it calls it; system and popen do not.
static bool may_fork_unseen(const struct pk_program *program) {
  return !pk_program_has_section(program, ".interp") && pk_program_has_symbol(program, "fork");
}

size_t pk_note_lost_processes(struct pk_recording *recording) {
  if (may_fork_unseen(&recording->program))
    pk_recording_note_loss(recording,
                           "The work of forked processes may be missing: they cannot be followed "
                           "in a static program. Link it dynamically, or record with perf or "
                           "callgrind.");
  PK_AUTO(tally) tally = {recording->recorder, pk_strpool_new()};
  PK_AUTO(pk_arguments) logs = pk_recording_list(recording, "endings");
  PK_FOR_EACH (log, logs)
    pk_error_free(pk_read_lines(*log, count_event, &tally));
  if (tally.escaped)
    pk_recording_note_loss(recording,
                           "The work of a process is missing: it was started without the "
                           "recorder's environment variables. Record with perf or callgrind.");
  // The thread may be a library's, which has no traced calls to lose, so the gate may still pass.
  if (tally.with_threads && recording->recorder->loses_running_threads)
    pk_recording_note(recording, PK_MISSED_RECORDS,
                      "Calls may be missing: a thread that still runs at the exit loses up to "
                      "512. Join the threads, or record with perf or callgrind.");
  size_t all = tally.started + tally.forked, lost = all - PK_MIN(all, tally.exited);
  if (lost)
    pk_recording_note_loss(
        recording, pk_recording_text(recording,
                                     "The work of %zu process%s is missing: %s loses one "
                                     "that ends by _exit, an exec or a signal. Record with "
                                     "perf or callgrind.",
                                     lost, lost == 1 ? "" : "es", recording->recorder->name));
  return tally.forked - PK_MIN(tally.forked, lost);
}
