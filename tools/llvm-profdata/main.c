// Runs the sprof tools for sample profiles, and hands everything else to LLVM's own llvm-profdata.
#include "profkit/llvm/bridge.h"
#include "profkit/support/cli/dispatch.h"
#include "profkit/support/cli/options.h"
#include "profkit/support/cli/process.h"

pk_tool_main sprof_merge_main, sprof_show_main, sprof_overlap_main;

// These lists hold the flags that llvm-profdata 22 accepts with --sample and does nothing for. One
// that takes a value ends in `=`.
static const char ignored_by_all[] =
    "color correlate= debug-file-directory= print-all-options print-options write-prev-version";

static const struct subcommand {
  const char *name;
  pk_tool_main *tool;
  const char *ignored;
} subcommands[] = {
    {"merge", sprof_merge_main,
     "binary-file= debug-info= debuginfod instr-prof-cold-threshold= keep-vtable-symbols "
     "max-debug-info-correlation-warnings= memprof-full-schema memprof-random-hotness "
     "memprof-random-hotness-seed= memprof-version= profiled-binary= sparse "
     "suppl-min-size-threshold= temporal-profile-max-trace-length= "
     "temporal-profile-trace-reservoir-size= zero-counter-threshold="},
    {"show", sprof_show_main,
     "binary-ids covered detailed-summary-cutoffs= extbinary-write-vtable-type-prof "
     "generate-merged-base-profiles ic-targets list-below-cutoff "
     "max-debug-info-correlation-warnings= memop-sizes profile-version profiled-binary= "
     "show-vtables showcs temporal-profile-traces text value-cutoff="},
    {"overlap", sprof_overlap_main,
     "cs extbinary-write-vtable-type-prof generate-merged-base-profiles"},
};

// The command line, with the content of @FILEs in their place.
struct command_line {
  struct pk_arguments words;
  struct pk_arena strings;
  bool is_sample;
};

static void command_line_cleanup(struct command_line *line) {
  free((void *)line->words.data);
  pk_arena_cleanup(&line->strings);
}

// Without its dashes; empty for a word that is no flag.
static const char *flag_of(const char *word) {
  return word[0] == '-' ? word + strspn(word, "-") : "";
}

static void add_word(void *context, int id, const char *word) {
  (void)id;
  struct command_line *line = context;
  PK_PUSH(line->words, pk_arena_copy(&line->strings, pk_str_of(word)).data);
  const char *flag = flag_of(word);
  if (strcmp(flag, "sample") == 0 || strcmp(flag, "instr") == 0 || strcmp(flag, "memory") == 0)
    line->is_sample = flag[0] == 's';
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

static int run(const struct subcommand *subcommand, struct pk_arguments *words) {
  size_t kept = 2;
  bool has_flags_left = true;
  for (size_t at = kept; at < words->size;) {
    const char *word = words->data[at];
    has_flags_left &= strcmp(word, "--") != 0;
    const char *flag = has_flags_left ? flag_of(word) : "";
    size_t ignored = measure_flag(subcommand->ignored, flag) + measure_flag(ignored_by_all, flag);
    if (!ignored)
      words->data[kept++] =
          measure_flag("help-hidden help-list help-list-hidden", flag) ? "--help" : word;
    at += PK_MAX(ignored, 1);
  }
  return pk_dispatch(subcommand->tool, (int)kept, (char **)words->data);
}

int main(int argc, char **argv) {
  PK_AUTO(command_line) line = {0};
  pk_llvm_expand_arguments(argc, argv, add_word, &line);
  for (size_t i = 0; i < PK_COUNT(subcommands) && line.is_sample; i++)
    if (strcmp(line.words.data[1], subcommands[i].name) == 0)
      return run(&subcommands[i], &line.words);
  struct pk_error *error = pk_dispatch_to_next_on_path("llvm-profdata", argv);
  error->hint = "profkit's takes only merge, show and overlap with --sample";
  return pk_exit_status(error);
}
