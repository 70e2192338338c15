// Traces programs that are built with -fxray-instrument, in basic mode.
#include "recorder.h"

#include "losses.h"
#include "processes.h"
#include "profkit/xray/log/log.h"

static bool fits(const struct pk_program *program) {
  return pk_program_has_section(program, "xray_instr_map");
}

// XRay takes the last value of an option, so the user's own have their way. By default it would
// drop calls that are shorter than 5 us or deeper than 64 frames.
static struct pk_error *prepare(struct pk_recording *recording) {
  const char *general = getenv("XRAY_OPTIONS"), *basic = getenv("XRAY_BASIC_OPTIONS");
  PK_ADD_WORDS(
      recording->launch.variables,
      pk_recording_text(recording,
                        "XRAY_OPTIONS=patch_premain=true xray_mode=xray-basic %s "
                        "xray_logfile_base=\"%s/xray.\"",
                        general ? general : "", recording->run_folder),
      pk_recording_text(recording,
                        "XRAY_BASIC_OPTIONS=func_duration_threshold_us=0 max_stack_depth=100000 %s",
                        basic ? basic : ""));
  pk_log_processes(recording);
  return pk_watch_endings(recording);
}

// 0 for a log without records.
static struct pk_error *find_writer(const char *path, uint64_t *pid) {
  PK_AUTO(pk_xray_log) *log = NULL;
  PK_TRY(pk_xray_log_open(path, false, 1, &log));
  PK_AUTO(pk_xray_stream) *stream = pk_xray_stream_new(log, PK_XRAY_AS_RECORDED);
  PK_AUTO(pk_xray_batch) batch = {0};
  PK_TRY(pk_xray_stream_next(stream, &batch));
  *pid = batch.size ? batch.data[0].process : 0;
  return NULL;
}

// Libraries are numbered as they register with the runtime, which they do when they are
// initialised.
static void add_libraries(struct pk_recording *recording, const struct pk_recorded_process *process,
                          struct pk_settings *settings) {
  unsigned number = 0;
  PK_FOR_EACH (path, process->libraries) {
    PK_AUTO(pk_program) library = pk_program_open(*path);
    if (pk_program_has_symbol(&library, "__xray_register_dso")) {
      PK_PUSH(*settings, (struct pk_setting){
                             "dso-map", pk_recording_text(recording, "%u=%s", ++number, *path)});
    } else if (fits(&library)) {
      recording->shortfalls |= PK_MISSED_RECORDS;
      pk_put_format(&recording->notes,
                    "The calls in %s are missing: XRay traces a shared library only if clang 20 or "
                    "later has built it with -fxray-shared.\n",
                    basename(*path));
    }
  }
}

static struct pk_error *collect(struct pk_recording *recording) {
  PK_AUTO(pk_arguments) logs = pk_recording_list(recording, "xray.");
  PK_AUTO(pk_recorded_processes) processes = pk_read_processes(recording);
  size_t forks = logs.size ? pk_note_lost_processes(recording) : 0;
  PK_FOR_EACH (log, logs) {
    uint64_t pid = 0;
    PK_TRY(find_writer(*log, &pid));
    if (!pid)
      continue;
    const struct pk_recorded_process *process;
    PK_TRY(pk_find_process(recording, &processes, pid, &process));
    PK_AUTO(pk_settings) settings = {0};
    PK_PUSH(settings, (struct pk_setting){"exe", process->program});
    if (forks)
      PK_PUSH(settings, (struct pk_setting){"forked", "true"});
    add_libraries(recording, process, &settings);
    pk_recording_add_file(recording, *log, &settings);
  }
  if (recording->parts.size)
    return NULL;
  return pk_error_new(
      "%s logged no calls; it must be built with -fxray-instrument, for small functions also with "
      "-fxray-instruction-threshold=1, and end by exit()",
      recording->path);
}

const struct pk_recorder pk_xray_recorder = {.name = "xray",
                                             .importer = "xray",
                                             .loses_running_threads = true,
                                             .fits = fits,
                                             .prepare = prepare,
                                             .collect = collect};
