// Collects the gmon files of programs that are built with -pg. The C library writes one for each
// process, where GMON_OUT_PREFIX says.
#include "recorder.h"

#include "losses.h"
#include "processes.h"
#include "profkit/support/base/number.h"

static bool fits(const struct pk_program *program) {
  return pk_program_has_symbol(program, "_mcleanup");
}

static struct pk_error *prepare(struct pk_recording *recording) {
  pk_log_processes(recording);
  return pk_watch_endings(recording);
}

static struct pk_error *collect(struct pk_recording *recording) {
  PK_AUTO(pk_arguments) files = pk_recording_list(recording, "gmon.");
  if (!files.size)
    return pk_error_new("%s wrote no gprof data; it must be built with -pg, and end by exit()",
                        recording->path);
  PK_AUTO(pk_recorded_processes) processes = pk_read_processes(recording);
  PK_FOR_EACH (file, files) {
    uint64_t pid = 0;
    const struct pk_recorded_process *process;
    pk_parse_u64(pk_str_of(strrchr(*file, '.') + 1), &pid);
    PK_TRY(pk_find_process(recording, &processes, pid, &process));
    struct pk_setting executable = {"exe", process->program};
    pk_recording_add_file(recording, *file, &(struct pk_settings){&executable, 1});
  }
  size_t forks = pk_note_lost_processes(recording);
  if (forks)
    pk_recording_note_loss(recording,
                           "The time of forked processes is missing, and each repeats its parent's "
                           "earlier calls. Record with perf or callgrind.");
  return NULL;
}

const struct pk_recorder pk_gprof_recorder = {
    .name = "gprof", .importer = "gmon", .fits = fits, .prepare = prepare, .collect = collect};
