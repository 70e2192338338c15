#include "profkit/profile/exports.h"

#include "profkit/export/costs.h"
#include "profkit/export/pages.h"

static struct pk_error *write_flame_graph(const struct pk_costs *costs, struct pk_output *output) {
  return pk_write_svg(costs, NULL, output);
}

static const struct export {
  const char *name, *extensions[4];
  const struct pk_scene_writer *timeline_writer;
  pk_costs_writer *write;
  enum pk_output_kind kind;
  bool shows_stacks;
} exports[PK_EXPORTS] = {
    {"perfetto", {".pftrace", ".perfetto", ".perfetto-trace"}, &pk_perfetto_writer},
    {"chrome", {".json"}, &pk_chrome_writer},
    {"pprof", {".pprof", ".pb.gz", ".pprof.gz"}, NULL, pk_write_pprof, PK_OUTPUT_BINARY, true},
    {"folded", {".folded", ".collapsed"}, NULL, pk_write_folded, PK_OUTPUT_TEXT, true},
    {"speedscope",
     {".speedscope.json", ".speedscope"},
     NULL,
     pk_write_speedscope,
     PK_OUTPUT_TEXT,
     true},
    {"callgrind", {".callgrind"}, NULL, pk_write_callgrind},
    {"dot", {".dot", ".gv"}, NULL, pk_write_dot},
    {"svg", {".svg"}, NULL, write_flame_graph, PK_OUTPUT_TEXT, true},
};

void pk_list_exports(const char **names) {
  for (size_t i = 0; i < PK_EXPORTS; i++)
    names[i] = exports[i].name;
  names[PK_EXPORTS] = NULL;
}

// The longest extension wins.
int pk_export_for_path(const char *path) {
  int found = -1;
  size_t longest = 0, size = strlen(path);
  for (int i = 0; i < PK_EXPORTS; i++)
    for (const char *const *extension = exports[i].extensions; *extension; extension++) {
      size_t length = strlen(*extension);
      if (length > longest && length <= size && strcasecmp(path + size - length, *extension) == 0) {
        found = i;
        longest = length;
      }
    }
  return found;
}

struct pk_error *pk_profile_export(struct pk_arguments paths,
                                   const struct pk_profile_options *options, int format,
                                   uint64_t piece_size) {
  const struct export *export = &exports[format];
  const char *path = options->common->output;
  if (piece_size && !export->timeline_writer)
    return pk_error_new("--split is for the timelines perfetto and chrome");
  if (piece_size && strcmp(path, "-") == 0)
    return pk_error_new("--split needs a name for its files; give one with -o");
  if (export->timeline_writer)
    return pk_profile_play(
        paths, options,
        (struct pk_cut_options){export->timeline_writer, .path = path, .piece_size = piece_size});
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_costs) costs = {names};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open(path, export->kind, &output));
  PK_TRY(pk_profile_read_costs(paths, options, &costs));
  pk_warn_of_estimates(&costs, export->shows_stacks);
  PK_TRY(export->write(&costs, output));
  return pk_output_commit(output);
}
