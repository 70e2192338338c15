// Counts instructions with valgrind's callgrind, in the program and all that it starts.
#include "recorder.h"

#include "callgrind_losses.h"
#include "plain_copy.h"
#include "profkit/support/io/programs.h"
#include "profkit/support/io/reader.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#define WITHOUT_LINES_NOTE                                                                         \
  "This valgrind cannot read clang's DWARF 5, so such code has no source lines; -gdwarf-4 gives "  \
  "them.\n"

// In valgrind's file names, `%p` is the process id.
static const char *name_files(struct pk_recording *recording, const char *flag, const char *folder,
                              const char *name) {
  PK_AUTO(pk_buffer) text = {0};
  for (const char *c = folder; *c; c++)
    pk_put_repeated(&text, *c, *c == '%' ? 2 : 1);
  return pk_recording_text(recording, "%s=%.*s/%s.%%p", flag, (int)text.size, text.data, name);
}

// After an exec, callgrind starts its file names anew and would write over those of the same pid.
// It takes far longer to start than this takes to move them away, which does not disturb their
// writer. The new names sort by process, so that the order of reading does not depend on timing.
static void keep_files(void *context) {
  struct pk_recording *recording = context;
  DIR *folder = opendir(recording->folder);
  if (!folder)
    return;
  int fd = dirfd(folder);
  for (const struct dirent *entry; fd >= 0 && (entry = readdir(folder));) {
    struct stat status;
    struct pk_str rest = pk_str_of(entry->d_name), kind = pk_str_take_until(&rest, '.');
    if (!(pk_str_equal(kind, PK_STR("callgrind")) || pk_str_equal(kind, PK_STR("log"))) ||
        fstatat(fd, entry->d_name, &status, 0) != 0 || !status.st_size)
      continue;
    char *part;
    unsigned long pid = strtoul(rest.data, &part, 10);
    renameat(fd, entry->d_name, fd,
             pk_recording_text(recording, "%s/%.*s.%010lu%s.%08u", recording->run_folder,
                               (int)kind.size, kind.data, pid, part, recording->kept_files++));
  }
  closedir(folder);
}

// Threads are not kept apart, because a dump would then hold only the thread that forks or execs.
static struct pk_error *prepare(struct pk_recording *recording) {
  PK_AUTO_FREE char *valgrind = pk_find_program("valgrind");
  if (!valgrind)
    return pk_error_new("valgrind, which has callgrind, is not on PATH; install valgrind");
  struct pk_launch *launch = &recording->launch;
  PK_ADD_WORDS(launch->words, pk_recording_text(recording, "%s", valgrind), "--tool=callgrind",
               "--command-line-only=yes", "--vgdb=no", "--demangle=no", "--trace-children=yes",
               name_files(recording, "--callgrind-out-file", recording->folder, "callgrind"),
               name_files(recording, "--log-file", recording->folder, "log"));
  pk_dump_at_forks_and_execs(launch);
  PK_PUSH(launch->words, "--");
  launch->tend = keep_files;
  launch->context = recording;
  // The timer of -pg would add to the counts, and under valgrind it can outlive its handler.
  launch->blocks_profiling_timer = pk_gprof_recorder.fits(&recording->program);
  // Valgrind's own temporary files must be found from any folder that a process moves to.
  const char *temporary = getenv("TMPDIR");
  if (temporary && *temporary != '/')
    PK_PUSH(launch->variables, pk_recording_text(recording, "TMPDIR=%s", recording->folder));
  PK_PUSH(recording->launch.variables, "DEBUGINFOD_URLS=");
  return NULL;
}

struct complaints {
  bool is_about_debug_information;
  struct pk_buffer first; // of any other kind that ends a run
};

static struct pk_error *read_log_line(void *context, struct pk_str line) {
  struct complaints *complaints = context;
  // This line has the user's own words.
  if (pk_str_contains(line, PK_STR("== Command: ")))
    return NULL;
  complaints->is_about_debug_information |= pk_str_contains(line, PK_STR("debuginfo reader"));
  bool is_fatal = pk_str_starts_with(line, PK_STR("valgrind:")) ||
                  pk_str_contains(line, PK_STR("unhandled instruction"));
  if (is_fatal && !complaints->first.size)
    pk_put_format(&complaints->first, "%.*s", PK_EXCERPT(line));
  return NULL;
}

static struct pk_error *act_on(struct pk_recording *recording, const struct complaints *complaints,
                               bool *tries_again) {
  if (complaints->first.size)
    return pk_error_new("valgrind cannot run %s (%s); build it without AVX-512 and sanitizers, or "
                        "use --with=perf",
                        recording->path, complaints->first.data);
  if (!complaints->is_about_debug_information)
    return NULL;
  if (!recording->notes.size)
    PK_TRY(pk_run_plain_copies(recording, tries_again));
  pk_put(&recording->notes, WITHOUT_LINES_NOTE);
  return *tries_again
             ? NULL
             : pk_error_new(
                   "this valgrind cannot read the debug information of a program or library "
                   "that %s uses; build that with -gdwarf-4, or install valgrind 3.20 or later",
                   recording->path);
}

static struct pk_error *review(struct pk_recording *recording, bool *tries_again) {
  PK_AUTO(pk_arguments) logs = pk_recording_list(recording, "log.");
  struct complaints complaints = {0};
  PK_FOR_EACH (log, logs)
    pk_error_free(pk_read_lines(*log, read_log_line, &complaints));
  struct pk_error *error = act_on(recording, &complaints, tries_again);
  pk_buffer_cleanup(&complaints.first);
  return error;
}

static struct pk_error *collect(struct pk_recording *recording) {
  PK_AUTO(pk_arguments) files = pk_recording_list(recording, "callgrind.");
  PK_FOR_EACH (file, files)
    pk_recording_add_file(recording, *file, &(struct pk_settings){0});
  if (!files.size)
    return pk_error_new("callgrind wrote no profile of %s", recording->path);
  pk_note_callgrind_losses(recording);
  return NULL;
}

const struct pk_recorder pk_callgrind_recorder = {.name = "callgrind",
                                                  .importer = "callgrind",
                                                  .is_exact = true,
                                                  .prepare = prepare,
                                                  .review = review,
                                                  .collect = collect};
