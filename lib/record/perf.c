// Samples CPU time with the user's perf. The clock works on every machine, virtual ones included.
#include "recorder.h"

#include "profkit/support/cli/console.h"
#include "profkit/support/io/programs.h"
#include "profkit/support/io/reader.h"

#include <elf.h>
#include <elfutils/libdw.h>

// Notes name the file, which the user never sees.
#define FILE_NAME "the recording"

enum { DEFAULT_FREQUENCY = 1999 };

// The largest function stands for the program's own code, as start-up code always has such rules.
static bool has_rules_for_unwinding(const struct pk_object *object) {
  const struct pk_symbol *largest = NULL;
  PK_FOR_EACH (symbol, object->symbols)
    if (symbol->type == PK_SYMBOL_FUNCTION && strcmp(symbol->name, "_start") != 0 &&
        (!largest || symbol->size > largest->size))
      largest = symbol;
  if (!largest || pk_object_find_section(object, ".debug_frame"))
    return true;
  Dwarf_CFI *rules = dwarf_getcfi_elf(object->elf);
  Dwarf_Frame *frame = NULL;
  bool is_covered = rules && dwarf_cfi_addrframe(rules, largest->address, &frame) == 0;
  free(frame);
  dwarf_cfi_end(rules);
  return is_covered;
}

// Even where a program keeps frame pointers, the system's libraries mostly do not. So copies of the
// stack are unwound wherever that is possible.
static const char *choose_call_graph(const struct pk_object *object) {
  bool can_unwind = !object || ((object->machine == EM_X86_64 || object->machine == EM_AARCH64) &&
                                has_rules_for_unwinding(object));
  return can_unwind ? "dwarf,32768" : "fp";
}

// Older releases lack some of these flags, and a user may lock only so much memory. Compression
// shrinks the copies of the stack, and a larger buffer loses fewer samples on a busy machine.
static const char *const flag_sets[][4] = {
    {"--no-bpf-event", "-z", "--mmap-pages=8M"},
    {"--no-bpf-event", "-z"},
    {"--no-bpf-event"},
    {NULL},
};

static void set_words(struct pk_recording *recording, const char *perf, const char *const *flags,
                      const char *output) {
  const struct pk_record_options *options = recording->options;
  struct pk_arguments *words = &recording->launch.words;
  words->size = 0;
  PK_ADD_WORDS(
      *words, perf, "record", "--no-buildid", "--no-buildid-cache", "-e", "cpu-clock", "-F",
      pk_recording_text(recording, "%u",
                        options->frequency ? options->frequency : DEFAULT_FREQUENCY),
      "--call-graph",
      options->call_graph ? options->call_graph : choose_call_graph(recording->program.object),
      "-o", output);
  for (; *flags; flags++)
    PK_PUSH(*words, *flags);
}

static struct pk_error *keep_first_words(void *context, struct pk_str line) {
  enum { ENOUGH = 60 };
  struct pk_buffer *words = context;
  if (words->size < ENOUGH)
    pk_put_format(words, "%s%.*s", words->size ? " " : "", PK_EXCERPT(line));
  return NULL;
}

static struct pk_error *explain_refusal(const char *messages) {
  PK_AUTO(pk_buffer) words = {0};
  pk_error_free(pk_read_lines(messages, keep_first_words, &words));
  return pk_error_new("perf cannot record here (%s); permit it with `sysctl "
                      "kernel.perf_event_paranoid=2`, and in a container with `--cap-add=PERFMON`",
                      words.size ? words.data : "it gives no cause");
}

static struct pk_error *prepare(struct pk_recording *recording) {
  PK_AUTO_FREE char *found = pk_find_program("perf");
  if (!found)
    return pk_error_new("perf is not on PATH; install linux-perf, linux-tools or perf");
  const char *perf = pk_recording_text(recording, "%s", found);
  const char *trial = pk_recording_text(recording, "%s/trial.data", recording->folder);
  const char *messages = pk_recording_text(recording, "%s/trial.txt", recording->folder);
  for (size_t i = 0; i < PK_COUNT(flag_sets); i++) {
    int status;
    set_words(recording, perf, flag_sets[i], trial);
    PK_ADD_WORDS(recording->launch.words, "--", "/bin/sh", "-c", ":");
    uint64_t start = pk_now_ns();
    PK_TRY(pk_launch_run_quietly(&recording->launch, messages, &status));
    recording->overhead_ns = pk_now_ns() - start;
    if (status)
      continue;
    set_words(recording, perf, flag_sets[i],
              pk_recording_text(recording, "%s/" FILE_NAME, recording->run_folder));
    PK_ADD_WORDS(recording->launch.words, "--quiet", "--");
    return NULL;
  }
  return explain_refusal(messages);
}

static struct pk_error *collect(struct pk_recording *recording) {
  pk_recording_add_file(recording,
                        pk_recording_text(recording, "%s/" FILE_NAME, recording->run_folder),
                        &(struct pk_settings){0});
  return NULL;
}

// With -z, perf can end while its compressor still holds the last few samples.
const struct pk_recorder pk_perf_recorder = {.may_cut_its_files = true,
                                             .stops_with_program = true,
                                             .name = "perf",
                                             .importer = "perf",
                                             .prepare = prepare,
                                             .collect = collect};
