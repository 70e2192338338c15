#include "recorder.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/cli/console.h"
#include "profkit/support/cli/standard_input.h"
#include "profkit/support/io/folder.h"
#include "profkit/support/io/programs.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int pk_split_command(int argc, char **argv, struct pk_arguments *command) {
  int own = 1;
  while (own < argc && strcmp(argv[own], "--") != 0)
    own++;
  if (own < argc)
    *command = (struct pk_arguments){(const char **)argv + own + 1, (size_t)(argc - own - 1)};
  return own;
}

const char *pk_recording_text(struct pk_recording *recording, const char *format, ...) {
  PK_AUTO(pk_buffer) text = {0};
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(&text, format, arguments);
  va_end(arguments);
  return pk_arena_copy(&recording->texts, pk_buffer_str(&text)).data;
}

void pk_recording_note(struct pk_recording *recording, unsigned shortfall, const char *sentence) {
  if (!(recording->earlier_shortfalls & shortfall))
    pk_warn("%s", sentence);
  pk_put_format(&recording->notes, "%s\n", sentence);
  recording->shortfalls |= shortfall;
}

static void forget_parts(struct pk_recording *recording) {
  PK_FOR_EACH (part, recording->parts) {
    pk_arguments_cleanup(&part->paths);
    pk_settings_cleanup(&part->settings);
  }
  recording->parts.size = 0;
}

void pk_recording_close(struct pk_recording *recording) {
  if (!recording)
    return;
  forget_parts(recording);
  free(recording->parts.data);
  pk_program_cleanup(&recording->program);
  pk_launch_cleanup(&recording->launch);
  pk_arena_cleanup(&recording->texts);
  pk_buffer_cleanup(&recording->notes);
  if (recording->preloaded >= 0)
    close(recording->preloaded);
  free(recording);
}

static struct pk_error *find_program(struct pk_recording *recording) {
  const char *name = recording->command.data[0];
  PK_AUTO_FREE char *path = pk_find_program(name);
  if (!path && access(name, F_OK) == 0 && !strchr(name, '/'))
    return pk_error_new("%s is not on PATH; for the file in this folder, write ./%s", name, name);
  if (!path)
    return access(name, F_OK) == 0 ? pk_error_new("%s is not a program that may be run", name)
                                   : pk_error_from_errno("%s", name);
  recording->path = pk_recording_text(recording, "%s", path);
  recording->program = pk_program_open(path);
  return NULL;
}

struct pk_error *pk_recording_open(const struct pk_record_options *options,
                                   struct pk_arguments command, struct pk_recording **opened) {
  struct pk_recording *recording = *opened = PK_NEW(struct pk_recording, 1);
  *recording = (struct pk_recording){options, command, .preloaded = -1};
  PK_TRY(find_program(recording));
  recording->folder = mkdtemp((char *)pk_recording_text(recording, "%s/XXXXXX", options->folder));
  if (!recording->folder)
    return pk_error_from_errno("%s", options->folder);
  recording->run_folder = pk_recording_text(recording, "%s/run", recording->folder);
  PK_TRY(pk_choose_recorder(recording));
  if ((options->call_graph || options->frequency) && recording->recorder != &pk_perf_recorder)
    return pk_error_new("--call-graph and --frequency are for --with=perf");
  // Under any recorder, a program that is built with -pg would write into the working folder.
  PK_PUSH(recording->launch.variables,
          pk_recording_text(recording, "GMON_OUT_PREFIX=%s/gmon", recording->run_folder));
  recording->path_word = recording->launch.words.size;
  PK_APPEND(recording->launch.words, command.data, command.size);
  recording->launch.words.data[recording->path_word] = recording->path;
  return NULL;
}

const char *pk_recording_recorder(const struct pk_recording *recording) {
  return recording->recorder->name;
}

bool pk_recording_is_exact(const struct pk_recording *recording) {
  return recording->recorder->is_exact;
}

uint64_t pk_recording_elapsed_ns(const struct pk_recording *recording) {
  return recording->elapsed_ns;
}

static struct pk_error *launch_once(struct pk_recording *recording, int *status) {
  const struct pk_record_options *options = recording->options;
  pk_folder_remove(recording->run_folder);
  if (mkdir(recording->run_folder, 0700) != 0)
    return pk_error_from_errno("%s", recording->run_folder);
  struct pk_streams streams = {STDIN_FILENO, options->output, STDERR_FILENO};
  if (options->repeats)
    PK_TRY(pk_repeat_input(&streams.input));
  uint64_t start = pk_now_ns();
  struct pk_error *error = pk_launch_run(&recording->launch, streams, status);
  uint64_t elapsed = pk_now_ns() - start;
  recording->elapsed_ns += elapsed - PK_MIN(recording->overhead_ns, elapsed);
  if (options->repeats)
    close(streams.input);
  return error;
}

static uint64_t cpu_ns_of_children(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  struct timeval sum;
  timeradd(&usage.ru_utime, &usage.ru_stime, &sum);
  return (uint64_t)sum.tv_sec * 1000000000 + (uint64_t)sum.tv_usec * 1000;
}

// A shell often leaves a process behind that has done next to nothing.
static bool may_have_missed_orphans(const struct pk_recording *recording) {
  enum { NOTABLE_NS = 10 * 1000 * 1000 };
  uint64_t before = cpu_ns_of_children();
  if (!pk_launch_wait_for_orphans(&recording->launch))
    return true;
  return recording->recorder->stops_with_program && cpu_ns_of_children() - before > NOTABLE_NS;
}

struct pk_error *pk_recording_run(struct pk_recording *recording) {
  forget_parts(recording);
  int status = 0;
  for (bool tries_again = true; tries_again;) {
    tries_again = false;
    PK_TRY(launch_once(recording, &status));
    if (recording->recorder->review)
      PK_TRY(recording->recorder->review(recording, &tries_again));
  }
  const char *name = recording->command.data[0];
  if (WIFSIGNALED(status))
    return pk_error_new("%s failed: %s", name, strsignal(WTERMSIG(status)));
  if (status)
    return pk_error_new("%s failed with exit status %d", name, WEXITSTATUS(status));
  recording->earlier_shortfalls = recording->shortfalls;
  if (may_have_missed_orphans(recording))
    pk_recording_note_loss(
        recording, "The program did not wait for all its processes, so work may be missing.");
  return recording->recorder->collect(recording);
}

struct listing {
  struct pk_recording *recording;
  const char *prefix;
  struct pk_arguments paths;
};

static struct pk_error *list_file(void *context, const char *path, enum pk_found found) {
  struct listing *listing = context;
  struct stat status;
  (void)found;
  if (pk_str_starts_with(pk_str_of(basename(path)), pk_str_of(listing->prefix)) &&
      stat(path, &status) == 0 && status.st_size)
    PK_PUSH(listing->paths, pk_recording_text(listing->recording, "%s", path));
  return NULL;
}

struct pk_arguments pk_recording_list(struct pk_recording *recording, const char *prefix) {
  struct listing listing = {recording, prefix};
  pk_error_free(pk_folder_walk(recording->run_folder, NULL, list_file, &listing));
  return listing.paths;
}

static bool are_equal(const struct pk_settings *a, const struct pk_settings *b) {
  for (size_t i = 0; i < PK_MIN(a->size, b->size); i++)
    if (strcmp(a->data[i].value, b->data[i].value) != 0)
      return false;
  return a->size == b->size;
}

void pk_recording_add_file(struct pk_recording *recording, const char *path,
                           const struct pk_settings *settings) {
  size_t part = 0;
  while (part < recording->parts.size &&
         !are_equal(&recording->parts.data[part].settings, settings))
    part++;
  if (part == recording->parts.size) {
    PK_PUSH(recording->parts, (struct pk_run_part){0});
    PK_FOR_EACH (setting, *settings)
      PK_PUSH(PK_LAST(recording->parts).settings, *setting);
  }
  PK_PUSH(recording->parts.data[part].paths, path);
}

struct pk_error *pk_recording_check_spares(const struct pk_recording *recording, const char *path) {
  PK_TRY(pk_output_check_spares(path, recording->path));
  for (size_t i = 1; i < recording->command.size; i++)
    PK_TRY(pk_output_check_spares(path, recording->command.data[i]));
  return pk_output_check_spares(path, "-");
}
