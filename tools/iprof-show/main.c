#include "profkit/import/wrong_kind.h"
#include "profkit/iprof/drop_in.h"
#include "profkit/iprof/read.h"
#include "profkit/iprof/report.h"

enum format { TEXT, JSON, YAML };

static struct pk_error *add_cutoffs(struct pk_str list, struct pk_summary *summary) {
  do {
    struct pk_str text = pk_str_trim(pk_str_take_until(&list, ','));
    uint64_t cutoff;
    if (!pk_parse_u64(text, &cutoff) || cutoff > PK_CUTOFF_SCALE)
      return pk_error_new("'%.*s' is no number of millionths", PK_EXCERPT(text));
    if (summary->cutoff_count == PK_MAX_CUTOFFS)
      return pk_error_new("there are more than %d", PK_MAX_CUTOFFS);
    size_t at = summary->cutoff_count++;
    for (; at && summary->cutoffs[at - 1].cutoff > cutoff; at--)
      summary->cutoffs[at] = summary->cutoffs[at - 1];
    summary->cutoffs[at].cutoff = cutoff;
  } while (list.size);
  return NULL;
}

// llvm-profdata passes over these.
static struct pk_error *refuse_idle_options(const struct pk_iprof_show_options *show) {
  bool selects = show->all_functions || show->function;
  bool has_details = show->counts || show->values[PK_IPROF_CALL_TARGETS] ||
                     show->values[PK_IPROF_MEMOP_SIZES] || show->values[PK_IPROF_VTABLES];
  if (!selects && (has_details || show->text))
    return pk_error_new("--counts, --ic-targets, --memop-sizes, --show-vtables and --text go with "
                        "--all-functions or --function");
  const struct pk_threshold usual = PK_DEFAULT_HOT_THRESHOLD;
  if (!show->hot_functions && (show->hot.cutoff != usual.cutoff || show->hot.count != usual.count))
    return pk_error_new("a threshold for hot goes with --hot-func-list");
  if (show->summary.cutoff_count && !show->detailed_summary)
    return pk_error_new("--detailed-summary-cutoffs goes with --detailed-summary");
  return NULL;
}

static struct pk_error *complete_options(struct pk_iprof_show_options *show, int format,
                                         const struct pk_arguments *cutoffs) {
  if (format != TEXT)
    return pk_error_new("%s output is not supported for instr profiles; prof-report has "
                        "--format=json",
                        format == JSON ? "JSON" : "YAML");
  PK_FOR_EACH (list, *cutoffs)
    PK_TRY(pk_error_within(add_cutoffs(pk_str_of(*list), &show->summary),
                           "--detailed-summary-cutoffs"));
  if (show->function && !*show->function)
    show->function = NULL;
  if (show->all_functions && show->function)
    pk_warn("-function argument ignored: showing all functions");
  return NULL;
}

static struct pk_error *run(int argc, char **argv, bool *hands_on) {
  static const char *const formats[] = {"text", "json", "yaml", NULL};
  struct pk_iprof_show_options show = {.hot = PK_DEFAULT_HOT_THRESHOLD};
  PK_AUTO_FREE struct pk_arguments cutoffs = {0};
  int format = TEXT;
  bool ignored;
  const struct pk_option options[] = {
      {"all-functions", 0, NULL, "show every function", .on = &show.all_functions},
      {"function", 0, "TEXT", "show the functions whose name holds this", .text = &show.function},
      {"counts", 0, NULL, "add their counters", .on = &show.counts},
      {"ic-targets", 0, NULL, "add their indirect call targets",
       .on = &show.values[PK_IPROF_CALL_TARGETS]},
      {"memop-sizes", 0, NULL, "add the sizes of their memory operations",
       .on = &show.values[PK_IPROF_MEMOP_SIZES]},
      {"show-vtables", 0, NULL, "add their vtables", .on = &show.values[PK_IPROF_VTABLES]},
      {"text", 0, NULL, "print them in the text format instead", .on = &show.text},
      {"showcs", 0, NULL, "use the context-sensitive records of an IR profile",
       .on = &show.cs_records},
      {"value-cutoff", 0, "N", "pass over functions without a count of N or more",
       .count = &show.value_cutoff},
      {"list-below-cutoff", 0, NULL, "list those instead", .on = &show.list_below_cutoff},
      {"covered", 0, NULL, "print only the names of the functions that ran", .on = &show.covered},
      {"topn", 0, "N", "add the N functions with the largest counts", .count = &show.top},
      {"hot-func-list", 0, NULL, "add the names of the hot functions", .on = &show.hot_functions},
      PK_HOT_THRESHOLD_OPTIONS(show.hot),
      {"detailed-summary", 0, NULL, "add the distribution of counts", .on = &show.detailed_summary},
      {"detailed-summary-cutoffs", 0, "N,N...", "its shares of all counts, in millionths",
       .list = &cutoffs},
      {"binary-ids", 0, NULL, "add the build ids of the programs", .on = &show.binary_ids},
      {"profile-version", 0, NULL, "add the version of the format", .on = &show.version},
      {"temporal-profile-traces", 0, NULL, "add the orders of first calls", .on = &show.traces},
      {"show-format", 0, "FORMAT", "(only text is written)", .choice = &format, .choices = formats},
      {"json", 0, NULL, "refused: prof-report writes JSON", .choice = &format, .chosen = JSON},
      {"instr", 0, NULL, "accepted and implied", .on = &ignored},
  };
  const struct pk_command command = {
      .usage = "[options] PROFILE",
      .summary = "Prints an LLVM instrumentation profile.",
      .examples = "  iprof-show --topn=10 merged.profdata\n"
                  "  iprof-show --function=main --counts --ic-targets merged.profdata\n",
      PK_OPTIONS(options),
      .operands = {1, 1, "give one profile, or - for standard input"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_iprof) profile = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  PK_TRY(complete_options(&show, format, &cutoffs));
  if (!common.is_drop_in)
    PK_TRY(refuse_idle_options(&show));
  struct pk_error *error = pk_iprof_load(common.operands.data[0], common.recover, &profile);
  *hands_on = pk_iprof_needs_llvm(error) && pk_iprof_can_hand_on(&common, &common.operands);
  if (error && error->unrecognized.size && common.is_drop_in)
    pk_put_format(&error->cause,
                  "note: Perhaps you forgot to use the --sample or --memory option?");
  PK_TRY(error);
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_iprof_show(&profile, &show, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_iprof_main(run, argc, argv, pk_tool_exit_status); }
