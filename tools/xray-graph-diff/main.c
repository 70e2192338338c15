#include "profkit/import/wrong_kind.h"
#include "profkit/support/cli/pipe_copies.h"
#include "profkit/xray/report/reports.h"

// What the command line says about both logs, or about one.
struct choices {
  const char *map, *keep_going, *deduce;
  struct pk_arguments dso_maps;
};

enum { BOTH = 2 };

#define LOG_OPTIONS(suffix, short_suffix, choices, which)                                          \
  {"instr-map" suffix,       0, "FILE", "the program or map of " which, .text = &(choices).map,    \
   .alias = "m" short_suffix},                                                                     \
      {"dso-map" suffix, 0, "ID=FILE", "a shared library of " which, .list = &(choices).dso_maps}, \
      {"keep-going" suffix,                                                                        \
       0,                                                                                          \
       NULL,                                                                                       \
       "go on after a stray record in " which,                                                     \
       .text = &(choices).keep_going,                                                              \
       .alias = "k" short_suffix},                                                                 \
  {                                                                                                \
    "deduce-sibling-calls" suffix, 0, NULL, "let exits close inner frames in " which,              \
        .text = &(choices).deduce, .alias = "d" short_suffix                                       \
  }

struct settings {
  struct choices choices[3];
  struct pk_xray_names names[2];
};

static void settings_cleanup(struct settings *settings) {
  for (size_t i = 0; i < PK_COUNT(settings->choices); i++)
    free((void *)settings->choices[i].dso_maps.data);
  for (size_t i = 0; i < PK_COUNT(settings->names); i++)
    pk_xray_names_cleanup(&settings->names[i]);
}

static bool is_on(const char *own, const char *shared) {
  const char *value = own ? own : shared;
  return value && strcmp(value, "true") == 0;
}

static struct pk_error *prepare_log(struct settings *settings, size_t log,
                                    struct pk_xray_report_options *report) {
  const struct choices *own = &settings->choices[log], *shared = &settings->choices[BOTH];
  const struct pk_arguments *dso_maps = own->dso_maps.size ? &own->dso_maps : &shared->dso_maps;
  report->names = &settings->names[log];
  report->names->map_path = own->map ? own->map : shared->map;
  PK_APPEND(report->names->dso_maps, dso_maps->data, dso_maps->size);
  report->keep_going = is_on(own->keep_going, shared->keep_going);
  report->deduce_sibling_calls = is_on(own->deduce, shared->deduce);
  return pk_xray_names_load(report->names);
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(settings) settings = {0};
  struct pk_xray_graph_layout layout = {.name_limit = PK_XRAY_LABEL_LIMIT};
  const struct pk_option options[] = {
      LOG_OPTIONS("", "", settings.choices[BOTH], "both logs"),
      LOG_OPTIONS("-1", "1", settings.choices[0], "the first log"),
      LOG_OPTIONS("-2", "2", settings.choices[1], "the second log"),
      {"exe", 0, "FILE", "the same as -m", .text = &settings.choices[BOTH].map},
      {"old-exe", 0, "FILE", "the same as -m1", .text = &settings.choices[0].map},
      {"new-exe", 0, "FILE", "the same as -m2", .text = &settings.choices[1].map},
      PK_XRAY_STATISTIC_OPTION("edge-label", 'e', layout.edge_label),
      PK_XRAY_STATISTIC_OPTION("vertex-label", 'v', layout.vertex_label),
      PK_XRAY_STATISTIC_OPTION("edge-color", 'c', layout.edge_color),
      PK_XRAY_STATISTIC_OPTION("vertex-color", 'b', layout.vertex_color),
      {"vertex-label-trun", 't', "N", "cut names to N bytes (default: 40)",
       .integer = &layout.name_limit},
  };
  const struct pk_command command = {
      .usage = "[options] OLD_LOG NEW_LOG",
      .summary = "Prints the change between two call graphs for Graphviz. Functions join by name.",
      .examples = "  xray-graph-diff -m1 old/app -m2 new/app -v sum -b sum OLD NEW | dot -Tsvg\n",
      PK_OPTIONS(options),
      .operands = {2, 2, "give two logs"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_AUTO(pk_pipe_copies) copies = {0};
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  PK_TRY(pk_copy_pipes(&copies, &settings.choices[BOTH].map, &settings.choices[BOTH].dso_maps));
  struct pk_xray_report_options reports[] = {{.common = &common}, {.common = &common}};
  for (size_t log = 0; log < PK_COUNT(reports); log++)
    PK_TRY(prepare_log(&settings, log, &reports[log]));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_xray_write_graph_diff(common.operands.data, reports, &layout, output));
  for (size_t log = 0; log < PK_COUNT(reports); log++)
    PK_TRY(pk_xray_names_check(reports[log].names));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }
