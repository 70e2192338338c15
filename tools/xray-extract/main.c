#include "profkit/import/wrong_kind.h"
#include "profkit/xray/log/dump.h"

// llvm-xray names the file on one line, and gives the cause on the next.
static struct pk_error *in_reference_words(struct pk_error *error, const char *path) {
  if (!error)
    return NULL;
  struct pk_error *outer = pk_error_verbatim("Cannot extract instrumentation map from '%s'.", path);
  const char *cause = error->message.data;
  if (strncmp(cause, path, strlen(path)) == 0 && strncmp(cause + strlen(path), ": ", 2) == 0)
    cause += strlen(path) + 2;
  pk_put_format(&outer->cause, "%s", cause);
  outer->hint = error->hint;
  pk_put_str(&outer->unrecognized, pk_buffer_str(&error->unrecognized));
  pk_error_free(error);
  return outer;
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_xray_names) names = {.as_numbers = true};
  const struct pk_option options[] = {
      {"symbolize", 's', NULL, "add the functions' names", .off = &names.as_numbers},
      PK_XRAY_DEMANGLE_OPTIONS(names),
  };
  const struct pk_command command = {
      .usage = "[options] PROGRAM",
      .summary =
          "Prints the XRay instrumentation map of a program, library or object file as YAML.",
      .examples = "  xray-extract -s ./app -o app.map.yaml\n",
      PK_OPTIONS(options),
      .starts_with_program = true,
      .operands = {1, 1, "give one program"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  const char *path = common.operands.data[0];
  PK_TRY(in_reference_words(pk_xray_map_open(path, &names.maps[0]), path));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_xray_write_map(&names, output));
  PK_TRY(pk_xray_names_check(&names));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }
