// Runs the iprof and sprof tools, and hands everything else to LLVM's own llvm-profdata.
#include "profkit/iprof/drop_in.h"
#include "profkit/llvm/bridge.h"
#include "profkit/support/cli/dispatch.h"
#include "profkit/support/cli/process.h"
#include "profkit/support/cli/status_line.h"

#include <sys/stat.h>
#include <unistd.h>

pk_tool_main iprof_merge_main, iprof_show_main, iprof_overlap_main;
pk_tool_main sprof_merge_main, sprof_show_main, sprof_overlap_main;

// In these lists of flags, one that takes a value ends in `=`.

// With these, a call for instrumentation profiles needs LLVM: for MemProf, for correlation, or to
// add samples.
static const char flags_for_llvm[] = "memory profiled-binary= binary-file= debug-info= debuginfod "
                                     "correlate= supplement-instr-with-sample=";

// The rest hold the flags that llvm-profdata 22 accepts and does nothing for.
static const char ignored_by_all[] =
    "color correlate= debug-file-directory= print-all-options print-options "
    "max-debug-info-correlation-warnings= memprof-full-schema memprof-random-hotness "
    "memprof-random-hotness-seed= memprof-version= instr-prof-cold-threshold= "
    "suppl-min-size-threshold= zero-counter-threshold=";

static const char ignored_without_samples[] =
    "extbinary-write-vtable-type-prof fs-discriminator-pass= generate-merged-base-profiles "
    "profile-isfs profile-summary-cold-count= profile-summary-contextless "
    "profile-summary-cutoff-cold=";

static const struct subcommand {
  const char *name;
  bool is_sample;
  pk_tool_main *tool;
  const char *ignored;
} subcommands[] = {
    {"merge", false, iprof_merge_main,
     "compress-all-sections convert-sample-profile-layout= drop-profile-symbol-list "
     "gen-partial-profile output-size-limit= prof-sym-list= sample-frame-depth-for-cold-context= "
     "sample-merge-cold-context sample-trim-cold-context split-layout use-md5 "
     "profile-summary-cutoff-hot= profile-summary-hot-count="},
    {"show", false, iprof_show_main, "show-prof-sym-list show-sec-info-only write-prev-version"},
    {"overlap", false, iprof_overlap_main,
     "similarity-cutoff= write-prev-version profile-summary-cutoff-hot= "
     "profile-summary-hot-count="},
    {"merge", true, sprof_merge_main,
     "binary-file= debug-info= debuginfod keep-vtable-symbols profiled-binary= sparse "
     "temporal-profile-max-trace-length= temporal-profile-trace-reservoir-size= "
     "write-prev-version"},
    {"show", true, sprof_show_main,
     "binary-ids covered detailed-summary-cutoffs= extbinary-write-vtable-type-prof "
     "generate-merged-base-profiles ic-targets list-below-cutoff memop-sizes profile-version "
     "profiled-binary= show-vtables showcs temporal-profile-traces text value-cutoff= "
     "write-prev-version"},
    {"overlap", true, sprof_overlap_main,
     "cs extbinary-write-vtable-type-prof generate-merged-base-profiles write-prev-version"},
};

// The command line, with the content of @FILEs in their place.
struct command_line {
  struct pk_arguments words;
  struct pk_arena strings;
  bool is_sample, needs_llvm;
};

static void command_line_cleanup(struct command_line *line) {
  free((void *)line->words.data);
  pk_arena_cleanup(&line->strings);
}

// Without its dashes; empty for a word that is no flag.
static const char *flag_of(const char *word) {
  return word[0] == '-' ? word + strspn(word, "-") : "";
}

// How many words the flag takes up if it is in the list; else 0.
static size_t measure_flag(const char *list, const char *flag) {
  struct pk_str name = {flag, strcspn(flag, "=")};
  for (struct pk_str rest = pk_str_of(list); rest.size;) {
    struct pk_str listed = pk_str_take_until(&rest, ' ');
    bool takes_value = pk_str_drop_suffix(&listed, "=");
    if (pk_str_equal(listed, name))
      return takes_value && !flag[name.size] ? 2 : 1;
  }
  return 0;
}

static void add_word(void *context, int id, const char *word) {
  (void)id;
  struct command_line *line = context;
  PK_PUSH(line->words, pk_arena_copy(&line->strings, pk_str_of(word)).data);
  const char *flag = flag_of(word);
  if (strcmp(flag, "sample") == 0 || strcmp(flag, "instr") == 0 || strcmp(flag, "memory") == 0)
    line->is_sample = flag[0] == 's';
  line->needs_llvm |= measure_flag(flags_for_llvm, flag) > 0;
}

static int run(const struct subcommand *subcommand, const struct pk_arguments *words) {
  PK_AUTO_VECTOR(const char *) kept = {0};
  PK_APPEND(kept, words->data, 2);
  bool has_flags_left = true;
  for (size_t at = kept.size; at < words->size;) {
    const char *word = words->data[at];
    has_flags_left &= strcmp(word, "--") != 0;
    const char *flag = has_flags_left ? flag_of(word) : "";
    const char *lists[] = {subcommand->ignored, ignored_by_all,
                           subcommand->is_sample ? "" : ignored_without_samples};
    size_t ignored = 0;
    for (size_t i = 0; i < PK_COUNT(lists) && !ignored; i++)
      ignored = measure_flag(lists[i], flag);
    if (!ignored)
      PK_PUSH(kept, measure_flag("help-hidden help-list help-list-hidden", flag) ? "--help" : word);
    at += PK_MAX(ignored, 1);
  }
  return pk_dispatch(subcommand->tool, (int)kept.size, (char **)kept.data);
}

static bool names_pipe_of_arguments(char **argv) {
  struct stat status;
  for (; *argv; argv++)
    if (**argv == '@' && stat(*argv + 1, &status) == 0 && !S_ISREG(status.st_mode))
      return true;
  return false;
}

// It returns only on failure.
static struct pk_error *hand_on(char **argv, struct command_line *line) {
  PK_AUTO(pk_buffer) program = {0};
  if (!pk_find_llvm_profdata(&program)) {
    struct pk_error *error =
        pk_error_new("there is no other llvm-profdata on PATH to hand this call to");
    error->hint = "profkit's has merge, show and overlap, without MemProf, correlation and "
                  "--supplement-instr-with-sample";
    return error;
  }
  PK_PUSH(line->words, NULL);
  if (names_pipe_of_arguments(argv))
    argv = (char **)line->words.data;
  argv[0] = program.data;
  pk_status_line_stop();
  execv(program.data, argv);
  return pk_error_from_errno("%s", program.data);
}

static const char help[] =
    "usage: llvm-profdata merge|show|overlap [options]\n\n"
    "Runs iprof-merge, iprof-show or iprof-overlap, and with --sample the sprof tools.\n"
    "Any other call goes to the next llvm-profdata on PATH.\n";

int main(int argc, char **argv) {
  PK_AUTO(command_line) line = {0};
  pk_llvm_expand_arguments(argc, argv, add_word, &line);
  // By `show --version`, scripts learn the release of LLVM.
  line.needs_llvm |= line.words.size == 3 && measure_flag("version", flag_of(line.words.data[2]));
  const char *first = line.words.size > 1 ? line.words.data[1] : "";
  for (size_t i = 0; i < PK_COUNT(subcommands) && (line.is_sample || !line.needs_llvm); i++) {
    if (strcmp(first, subcommands[i].name) != 0 || subcommands[i].is_sample != line.is_sample)
      continue;
    int status = run(&subcommands[i], &line.words);
    return status == PK_IPROF_HAND_ON ? pk_exit_status(hand_on(argv, &line)) : status;
  }
  PK_AUTO(pk_buffer) program = {0};
  const char *last = line.words.size > 1 ? PK_LAST(line.words) : NULL;
  bool asks_about_tool = !last || measure_flag("h help version", flag_of(last));
  if (strcmp(first, "--describe=man") == 0 || (asks_about_tool && !pk_find_llvm_profdata(&program)))
    return pk_exit_status(pk_answer_without_subcommand(last, help));
  return pk_exit_status(hand_on(argv, &line));
}
