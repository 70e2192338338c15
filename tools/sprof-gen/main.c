#include "profkit/import/wrong_kind.h"
#include "profkit/profgen/generator.h"
#include "profkit/sprof/format/write.h"

struct settings {
  struct pk_profgen_options generate;
  struct pk_sprof_summary_options summary;
  struct pk_sprof_write_options write;
  const char *density_threshold;
  bool skips_symbolization;
  bool wants_disassembly;
  const char *data_access_trace;
};

static void settings_cleanup(struct settings *settings) {
  free((void *)settings->generate.recordings.data);
  free((void *)settings->generate.scripts.data);
  free((void *)settings->generate.unsymbolized.data);
}

static struct pk_error *check_inputs(const struct settings *settings) {
  const struct pk_profgen_options *options = &settings->generate;
  if (settings->wants_disassembly)
    return pk_error_new("--show-disassembly-only is not supported; `llvm-objdump -dl` lists the "
                        "code with its lines");
  if (settings->data_access_trace)
    return pk_error_new("--data-access-perftrace is not supported: vtable counts are not made");
  if (!options->binary)
    return pk_error_new("--binary must name the program or library that was recorded");
  bool has_samples =
      options->recordings.size || options->scripts.size || options->unsymbolized.size;
  if (!has_samples && !options->sample_profile)
    return pk_error_new("No input file specified. Give --perfdata, --perfscript, "
                        "--unsymbolized-profile or --llvm-sample-profile");
  if (options->sample_profile && (has_samples || settings->skips_symbolization))
    return pk_error_new("--llvm-sample-profile goes with no other input, nor with "
                        "--skip-symbolization; sprof-merge adds up profiles");
  return NULL;
}

// llvm-profgen warns of an option that needs extbinary, or passes over it.
static struct pk_error *require_extbinary(const struct settings *settings, bool is_drop_in,
                                          bool *option, const char *name) {
  if (!*option || settings->write.format == PK_SPROF_EXTBINARY)
    return NULL;
  if (!is_drop_in)
    return pk_error_new("-%s goes with --format=extbinary", name);
  pk_warn("%s is ignored. Specify --format=extbinary to enable it", name);
  *option = false;
  return NULL;
}

static struct pk_error *complete_settings(struct settings *settings,
                                          const struct pk_common_options *common) {
  struct pk_profgen_options *options = &settings->generate;
  PK_APPEND(options->recordings, common->operands.data, common->operands.size);
  PK_TRY(check_inputs(settings));
  PK_TRY(require_extbinary(settings, common->is_drop_in, &settings->write.use_md5, "-use-md5"));
  PK_TRY(require_extbinary(settings, common->is_drop_in, &options->lists_symbols,
                           "-populate-profile-symbol-list"));
  char *end;
  options->density_threshold = strtod(settings->density_threshold, &end);
  if (end == settings->density_threshold || *end)
    return pk_error_new("--profile-density-threshold: '%s' is not a number",
                        settings->density_threshold);
  if (options->density_cutoff > PK_CUTOFF_SCALE)
    return pk_error_new("--profile-density-cutoff-hot is in millionths, so at most 1000000");
  if (!options->contexts.cold_depth)
    return pk_error_new("--csprof-max-cold-context-depth must be at least 1");
  // GCC's format has neither contexts nor probes, and its totals are the sums of its lines.
  options->is_for_gcc = settings->write.format == PK_SPROF_GCC && !settings->skips_symbolization;
  options->ignores_stacks |= options->is_for_gcc;
  options->ignores_probes |= options->is_for_gcc;
  options->contexts.updates_totals |= options->is_for_gcc;
  options->recover = common->recover;
  options->threads = settings->write.threads = common->threads;
  options->contexts.summary = settings->write.summary = &settings->summary;
  return NULL;
}

static struct pk_error *write_profile(struct settings *settings, struct pk_output *output,
                                      struct pk_profgen_outcome *outcome) {
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pk_sprof) profile = {&names};
  PK_TRY(pk_profgen_make_profile(&settings->generate, &profile, outcome));
  if (settings->write.format == PK_SPROF_GCC) {
    settings->write.gcc_version = outcome->gcc_version;
    if (!outcome->gcc_version)
      pk_warn("gcc did not build %s, so the profile has version *704, which only clang reads",
              settings->generate.binary);
  }
  bool is_lossy;
  return pk_sprof_write(&profile, &settings->write, output, &is_lossy);
}

// The report goes to standard output, as llvm-profgen's does, unless the profile is there.
static struct pk_error *print_report(struct pk_str report, const struct pk_common_options *common) {
  if (!report.size)
    return NULL;
  if (strcmp(common->output, "-") == 0 && !common->is_drop_in) {
    while (report.size) {
      struct pk_str line = pk_str_take_until(&report, '\n');
      pk_notify("%.*s", PK_EXCERPT(line));
    }
    return NULL;
  }
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open("-", PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_output_write(output, report));
  return pk_output_commit(output);
}

static struct pk_error *generate(struct settings *settings,
                                 const struct pk_common_options *common) {
  PK_TRY(complete_settings(settings, common));
  bool is_text = settings->skips_symbolization || settings->write.format == PK_SPROF_TEXT;
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_open_output(common, is_text ? PK_OUTPUT_TEXT : PK_OUTPUT_BINARY, &output));
  PK_AUTO(pk_profgen_outcome) outcome = {0};
  if (settings->skips_symbolization)
    PK_TRY(pk_profgen_write_unsymbolized(&settings->generate, output, &outcome));
  else
    PK_TRY(write_profile(settings, output, &outcome));
  PK_TRY(print_report(pk_buffer_str(&outcome.report), common));
  PK_TRY(pk_output_commit(output));
  if (!common->is_drop_in || outcome.is_estimated)
    pk_note("made %s", outcome.summary.data);
  return NULL;
}

static struct pk_error *run(int argc, char **argv) {
  static const char *const formats[] = {[PK_SPROF_EXTBINARY] = "extbinary",
                                        [PK_SPROF_TEXT] = "text",
                                        [PK_SPROF_BINARY] = "binary",
                                        [PK_SPROF_GCC] = "gcc",
                                        NULL};
  PK_AUTO(settings) settings = {
      .generate = {.takes_functions_from_symbols = true,
                   .pid = -1,
                   .uses_offsets = true,
                   .contexts = PK_DEFAULT_CONTEXT_OPTIONS,
                   .density_cutoff = 990000},
      .summary = PK_SPROF_DEFAULT_SUMMARY,
      .density_threshold = "50",
  };
  struct pk_profgen_options *making = &settings.generate;
  bool ignored;
  const char *ignored_text;
  const struct pk_option options[] = {
      {"binary", 0, "FILE", "the program or library that was recorded", .text = &making->binary,
       .alias = "exe"},
      {"debug-binary", 0, "FILE", "its debug information, if that is apart",
       .text = &making->debug_binary},
      {"dwp", 0, "FILE", "its package of split DWARF (default: BINARY.dwp)", .text = &making->dwp},
      {"perfdata", 0, "FILE", "a recording; several add up", .list = &making->recordings,
       .alias = "pd"},
      {"perfscript", 0, "FILE", "from perf script --show-mmap-events -F ip,brstack",
       .list = &making->scripts, .alias = "ps"},
      {"unsymbolized-profile", 0, "FILE", "from --skip-symbolization or simpleperf",
       .list = &making->unsymbolized, .alias = "up"},
      {"llvm-sample-profile", 0, "FILE", "a profile, to which only the last steps are applied",
       .text = &making->sample_profile},
      {"pid", 0, "N", "use only this process", .integer = &making->pid},
      {"kernel", 0, NULL, "the binary is the kernel", .on = &making->is_kernel},
      {"ignore-stack-samples", 0, NULL, "make no contexts although samples have stacks",
       .on = &making->ignores_stacks},
      {"use-dwarf-correlation", 0, NULL, "count by lines although the binary has probes",
       .on = &making->ignores_probes},
      {"load-function-from-symbol", 0, NULL,
       "with probes, take functions from symbols too (the default)",
       .on = &making->takes_functions_from_symbols},

      {"format", 0, "FORMAT", "(default: extbinary)", .choice = &settings.write.format,
       .choices = formats},
      {"use-md5", 0, NULL, "store hashes instead of names", .on = &settings.write.use_md5},
      {"populate-profile-symbol-list", 0, NULL, "list all of the binary's functions",
       .on = &making->lists_symbols},
      {"skip-symbolization", 0, NULL, "write the counts of ranges and branches",
       .on = &settings.skips_symbolization},
      {"use-offset", 0, NULL, "count those addresses from the start of the code (the default)",
       .on = &making->uses_offsets},
      {"use-first-loadable-segment-as-base", 0, NULL, "count them from the first segment",
       .on = &making->counts_from_first_segment},
      {"fill-zero-for-all-funcs", 0, NULL, "give functions without samples counts of 0",
       .on = &making->contexts.fills_all_functions},
      {"update-total-samples", 0, NULL, "make a total the sum of its lines",
       .on = &making->contexts.updates_totals},
      {"trim-cold-profile", 0, NULL, "drop cold functions or contexts",
       .on = &making->contexts.trims_cold},
      PK_SPROF_SUMMARY_OPTIONS(settings.summary),

      {"show-density", 0, NULL, "print the count per line in hot functions",
       .on = &making->shows_density},
      {"profile-density-threshold", 0, "X", "warn below this density (default: 50)",
       .text = &settings.density_threshold},
      {"profile-density-cutoff-hot", 0, "N",
       "those functions make up N millionths (default: 990000)", .number = &making->density_cutoff},
      {"show-detailed-warning", 0, NULL, "warn of each bad range, stack and function",
       .on = &making->warns_in_detail},
      {"show-mmap-events", 0, NULL, "print where the binary was mapped", .on = &making->shows_maps},

      {"show-disassembly-only", 0, NULL, "not supported", .on = &settings.wants_disassembly},
      {"data-access-perftrace", 0, "FILE", "not supported", .text = &settings.data_access_trace},
      {"disassemble-functions", 0, "NAMES", "accepted and ignored", .text = &ignored_text},
      {"show-source-locations", 0, NULL, "accepted and ignored", .on = &ignored},
      {"show-pseudo-probe", 0, NULL, "accepted and ignored", .on = &ignored},
      {"show-canonical-fname", 0, NULL, "accepted and ignored", .on = &ignored},
      {"color", 0, NULL, "accepted and ignored", .on = &ignored},
      {"print-options", 0, NULL, "accepted and ignored", .on = &ignored,
       .alias = "print-all-options"},
  };
  PK_AUTO(pk_option_vector) context_flags = {0};
  pk_add_context_flags(&context_flags, &making->contexts);
  const struct pk_command command = {
      .usage = "[options] --binary=PROGRAM [RECORDING...]",
      .summary = "Makes a sample profile (AutoFDO, CSSPGO) for clang or gcc from perf recordings.",
      .examples = "  sprof-gen --binary=app perf.data -o app.afdo\n"
                  "  sprof-gen --binary=app --format=gcc monday.data tuesday.data -o app.gcov\n"
                  "  sprof-gen --binary=app --perfscript=perf.txt --format=text | less\n",
      PK_OPTIONS(options),
      .shared_options = &context_flags,
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  return generate(&settings, &common);
}

int main(int argc, char **argv) {
  // No flag is hidden, so LLVM's other forms of help are all the same.
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
    struct pk_str flag = pk_str_of(argv[i] + strspn(argv[i], "-"));
    if (argv[i][0] == '-' && (pk_str_equal(flag, PK_STR("help-hidden")) ||
                              pk_str_starts_with(flag, PK_STR("help-list"))))
      argv[i] = (char *)"--help";
  }
  return pk_tool_exit_status(run(argc, argv));
}
