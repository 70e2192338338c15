#include "profkit/import/wrong_kind.h"
#include "profkit/iprof/drop_in.h"
#include "profkit/iprof/merge.h"
#include "profkit/iprof/read.h"
#include "profkit/iprof/write.h"
#include "profkit/support/base/diagnostics.h"

enum format { INDEXED, TEXT, GCC };

struct settings {
  struct pk_merge_input_options inputs;
  struct pk_iprof_merge_options merge;
  struct pk_name_filter_options names;
  const char *remapping_file, *release, *assumed_release;
  int format;
  bool is_sparse, writes_previous_version;
};

static void settings_cleanup(struct settings *settings) {
  pk_merge_input_options_cleanup(&settings->inputs);
}

static struct pk_error *make_request(const struct settings *settings, bool is_drop_in,
                                     struct pk_iprof_version_request *request) {
  if (settings->format == GCC)
    return pk_error_new("unknown format is specified: --gcc is for sample profiles");
  if (settings->release && settings->writes_previous_version)
    return pk_error_new("give either --for or --write-prev-version");
  request->flag = settings->release ? "--for" : "--write-prev-version";
  request->ask = is_drop_in ? pk_iprof_ask_llvm_for_version : NULL;
  if (settings->writes_previous_version)
    request->version = PK_IPROF_SINCE_BITMAPS;
  if (settings->release)
    PK_TRY(pk_error_within(pk_iprof_version_of_release(settings->release, &request->version),
                           "--for"));
  if (settings->assumed_release)
    PK_TRY(pk_error_within(
        pk_iprof_version_of_release(settings->assumed_release, &request->assumed), "--assume"));
  request->is_for_coverage = settings->is_sparse;
  if ((request->version || request->assumed) && settings->format == TEXT && !is_drop_in)
    return pk_error_new("%s does not go with --text, which has no version",
                        request->version ? request->flag : "--assume");
  return NULL;
}

static bool can_hand_on(const struct settings *settings, const struct pk_merge_inputs *inputs,
                        const struct pk_common_options *common) {
  struct pk_arguments paths = {0};
  PK_FOR_EACH (input, inputs->list)
    PK_PUSH(paths, input->path);
  // A list on standard input has been read to its end, whatever that is.
  PK_FOR_EACH (list, settings->inputs.lists)
    PK_PUSH(paths, strcmp(*list, "-") == 0 ? "" : *list);
  if (settings->remapping_file && *settings->remapping_file)
    PK_PUSH(paths, settings->remapping_file);
  bool can =
      !settings->release && !settings->assumed_release && pk_iprof_can_hand_on(common, &paths);
  free((void *)paths.data);
  return can;
}

// Whether text loses something of the sum.
static bool judge_text(const struct pk_iprof_sum *sum) {
  if (sum->origin.has_old_mcdc)
    pk_warn("text does not say that its MC/DC data is that of clang 18; give --for=18 when you "
            "merge it");
  return sum->origin.has_old_mcdc || (sum->binary_ids && pk_strpool_size(sum->binary_ids));
}

static struct pk_error *merge(struct settings *settings, const struct pk_common_options *common,
                              struct pk_iprof_sum *sum, bool *hands_on) {
  PK_AUTO(pk_merge_inputs) inputs = {.kind = "instrumentation profile"};
  PK_TRY(pk_merge_inputs_list(&inputs, &settings->inputs, common));
  if (settings->inputs.dump)
    return pk_merge_inputs_dump(&inputs, common);
  struct pk_iprof_version_request request = {0};
  PK_AUTO(pk_name_filter) filter = {0};
  PK_TRY(make_request(settings, common->is_drop_in, &request));
  PK_TRY(pk_name_filter_start(&filter, settings->names));
  if (settings->remapping_file && *settings->remapping_file)
    PK_TRY(pk_iprof_sum_read_remapping(sum, settings->remapping_file));
  bool is_text = settings->format == TEXT, is_lossy = false;
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_open_output(common, is_text ? PK_OUTPUT_TEXT : PK_OUTPUT_BINARY, &output));

  settings->merge.recover = common->recover;
  settings->merge.threads = common->threads;
  settings->merge.is_drop_in = common->is_drop_in;
  settings->merge.stops_for_llvm = can_hand_on(settings, &inputs, common);
  struct pk_error *error = pk_iprof_merge(&inputs, &settings->merge, sum);
  *hands_on = settings->merge.stops_for_llvm && pk_iprof_needs_llvm(error);
  if (*hands_on && inputs.list.size > 1)
    pk_note("%s; so LLVM's llvm-profdata gets the whole merge", error->message.data);
  if (!*hands_on)
    pk_merge_inputs_report_skipped(&inputs);
  PK_TRY(error);

  struct pk_iprof_write_options write = {.threads = common->threads};
  if (is_text)
    is_lossy = judge_text(sum) && !common->is_drop_in;
  else
    PK_TRY(pk_iprof_choose_version(&sum->origin, sum->profile.flags, &request, &write.version,
                                   &is_lossy));
  write.orders_as_llvm18 =
      write.version <= PK_IPROF_SINCE_BITMAPS && !settings->writes_previous_version;
  PK_TRY(pk_error_within(pk_merge_inputs_check_replacement(&inputs, is_lossy),
                         "the result is not complete"));
  PK_TRY(pk_iprof_sum_finish(sum, &filter, settings->is_sparse));
  PK_TRY(is_text ? pk_iprof_write_text(&sum->profile, common->threads, output)
                 : pk_iprof_write_indexed(&sum->profile, &write, output));
  return pk_output_commit(output);
}

static struct pk_error *run(int argc, char **argv, bool *hands_on) {
  PK_AUTO(settings) settings = {0};
  PK_AUTO(pk_iprof_sum) sum = {.reservoir = PK_IPROF_DEFAULT_RESERVOIR};
  bool ignored;
  const struct pk_option options[] = {
      PK_MERGE_INPUT_OPTIONS(settings.inputs, settings.merge.failure_mode),
      PK_REMAPPING_OPTION(settings.remapping_file),
      PK_NAME_FILTER_OPTIONS(settings.names),
      {"sparse", 0, NULL, "drop the functions that never ran", .on = &settings.is_sparse},
      {"keep-vtable-symbols", 0, NULL, "keep the names of vtables", .on = &sum.keeps_vtable_names},
      {"temporal-profile-trace-reservoir-size", 0, "N",
       "traces to keep, as a sample (default: 100)", .count = &sum.reservoir.size},
      {"temporal-profile-max-trace-length", 0, "N", "functions to keep of a trace (default: 10000)",
       .count = &sum.reservoir.max_length},

      {"binary", 0, NULL, "write an indexed profile (the default)", .choice = &settings.format,
       .chosen = INDEXED, .alias = "extbinary"},
      {"text", 0, NULL, "write text", .choice = &settings.format, .chosen = TEXT},
      {"gcc", 0, NULL, "refused: that format is for sample profiles", .choice = &settings.format,
       .chosen = GCC},
      {"for", 0, "LLVM_VERSION", "write for this release (default: the one that made the inputs)",
       .text = &settings.release},
      {"assume", 0, "LLVM_VERSION", "the release that made the inputs, if they do not tell",
       .text = &settings.assumed_release},
      {"write-prev-version", 0, NULL, "write version 11, as LLVM 18 does",
       .on = &settings.writes_previous_version},
      {"instr", 0, NULL, "accepted and implied", .on = &ignored},
  };
  const struct pk_command command = {
      .usage = "[options] PROFILE|DIRECTORY...",
      .summary = "Adds up LLVM instrumentation profiles (PGO, coverage), or converts one.",
      .examples = "  iprof-merge runs/ -o merged.profdata\n"
                  "  iprof-merge --sparse --failure-mode=all --for=19 runs/ -o coverage.profdata\n"
                  "  iprof-merge --text merged.profdata | less\n",
      PK_OPTIONS(options),
      .may_replace_operands = true,
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  return merge(&settings, &common, &sum, hands_on);
}

int main(int argc, char **argv) { return pk_iprof_main(run, argc, argv, pk_tool_exit_status); }
