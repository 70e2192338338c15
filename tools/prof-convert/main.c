#include "profkit/analysis/exports.h"
#include "profkit/import/wrong_kind.h"
#include "profkit/support/cli/quantity.h"

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_import_options) import = {&common};
  const char *split = NULL;
  int format = -1;
  const struct pk_option options[] = {
      {"format", 'f', "FORMAT", "(default: by the output's extension)", .choice = &format,
       .choices = pk_export_names},
      {"split", 0, "SIZE", "cut a timeline into files of at most this size, such as 200M",
       .text = &split},
  };
  const struct pk_command command = {
      .usage = "[options] INPUT...",
      .summary = "Converts XRay logs, sample profiles, gprof data or ROCm output for a viewer.",
      .examples = "  prof-convert --exe=./app xray-log.app.Ab12Cd -o app.pftrace\n"
                  "  prof-convert results/ --from=2s --to=3s -o gpu.json\n"
                  "  prof-convert -f folded app.prof | flamegraph.pl > app.svg\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&import),
      .operands = {1, SIZE_MAX, "name a profile, or - for standard input"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  format = format < 0 ? pk_export_for_path(common.output) : format;
  if (format < 0 && pk_output_name_says(&common, "html"))
    return pk_error_new("prof-report writes the HTML page; run it with the same arguments");
  if (format < 0)
    return pk_error_new(
        "choose a format with -f, or with an extension such as .pftrace, .pprof or .svg");
  uint64_t piece_size = 0;
  if (split && (!pk_parse_size(split, &piece_size) || !piece_size))
    return pk_error_new("--split: '%s' is not a size such as 200M", split);
  return pk_export_inputs(common.operands, &import, format, piece_size);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }
