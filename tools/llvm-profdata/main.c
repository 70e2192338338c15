// Runs the sprof tools for sample profiles, and hands everything else to LLVM's own llvm-profdata.
#include "profkit/llvm/bridge.h"
#include "profkit/support/diagnostics.h"
#include "profkit/support/dispatch.h"

pk_tool_main sprof_merge_main, sprof_show_main, sprof_overlap_main;

static const struct {
  const char *name;
  pk_tool_main *tool;
} subcommands[] = {
    {"merge", sprof_merge_main}, {"show", sprof_show_main}, {"overlap", sprof_overlap_main}};

static void note_kind(void *is_sample, int id, const char *argument) {
  (void)id;
  const char *flag = argument + strspn(argument, "-");
  if (flag != argument &&
      (strcmp(flag, "sample") == 0 || strcmp(flag, "instr") == 0 || strcmp(flag, "memory") == 0))
    *(bool *)is_sample = flag[0] == 's';
}

int main(int argc, char **argv) {

  bool is_sample = false;
  pk_llvm_expand_arguments(argc, argv, note_kind, &is_sample);
  for (size_t i = 0; i < PK_COUNT(subcommands) && is_sample; i++)
    if (strcmp(argv[1], subcommands[i].name) == 0)
      return pk_dispatch(subcommands[i].tool, argc, argv);
  struct pk_error *error = pk_dispatch_to_next_on_path("llvm-profdata", argv);
  error->hint = "profkit's takes only merge, show and overlap with --sample";
  return pk_exit_status(error);
}
