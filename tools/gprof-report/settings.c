#include "settings.h"

#include "profkit/gmon/read/demangle.h"
#include "profkit/support/table/table.h"

enum { DEFAULT_INDEX_WIDTH = 80, DEFAULT_MIN_COUNT = 1, DEFAULT_TABLE_LENGTH = 10 };

void settings_cleanup(struct settings *settings) {
  pk_common_options_cleanup(&settings->common);
  pk_gmon_spec_vector_cleanup(&settings->analysis.specs);
  free((void *)settings->report.source_folders.data);
}

static void add_spec(struct settings *settings, const char *text, enum pk_gmon_list list,
                     bool excludes) {
  PK_PUSH(settings->analysis.specs, (struct pk_gmon_spec){text, list, excludes});
}

// Each report has a letter that includes and one that excludes. Bare, the second turns it off.
static void choose_report(void *context, char letter, const char *spec) {
  static const char letters[] = "pPqQAJCZ";
  struct settings *settings = context;
  size_t index = (size_t)(strchr(letters, letter == 'B' ? 'q' : letter) - letters);
  enum pk_gmon_list list = (enum pk_gmon_list)(index / 2);
  bool excludes = index % 2;
  if (spec)
    add_spec(settings, spec, list, excludes);
  settings->mentioned_reports |= 1U << list;
  if (excludes && !spec)
    settings->report.reports &= ~(1U << list);
  else
    settings->report.reports |= 1U << list;
}

static void choose_symbols(void *context, char letter, const char *spec) {
  struct settings *settings = context;
  settings->filters_graph |= letter == 'e' || letter == 'f';
  if (letter == 'k')
    add_spec(settings, spec, PK_GMON_ARCS, true);
  if (strchr("eEfF", letter))
    add_spec(settings, spec, PK_GMON_GRAPH, letter == 'e' || letter == 'E');
  if (strchr("nNEF", letter))
    add_spec(settings, spec, PK_GMON_TIME, letter == 'N' || letter == 'E');
}

#define REPORT(name, letter, help)                                                                 \
  {name, letter, "SPEC", help, .call = choose_report, .is_optional = true}
#define SYMBOLS(name, letter, value, help) {name, letter, value, help, .call = choose_symbols}

static void add_default_operands(struct pk_arguments *operands) {
  if (operands->size == 0)
    PK_PUSH(*operands, "a.out");
  if (operands->size == 1)
    PK_PUSH(*operands, "gmon.out");
}

// Only a sum may take the place of a profile.
static struct pk_error *check_output(const struct settings *settings) {
  const struct pk_common_options *common = &settings->common;
  PK_TRY(pk_output_check_spares(common->output, settings->report.function_map));
  if (settings->writes_sum && !settings->report.reports && !settings->report.function_map)
    return pk_output_check_spares(common->output, common->operands.data[0]);
  return pk_check_output_spares_operands(common);
}

static struct pk_error *check_options_apply(const struct settings *settings) {
  const struct pk_gmon_report_options *report = &settings->report;
  bool has_default_reports = !report->reports && !settings->writes_sum;
  unsigned possible_reports = has_default_reports ? ~settings->mentioned_reports : report->reports;
  bool has_graph = possible_reports & PK_GMON_GRAPH_REPORT;
  bool has_index = has_graph && report->format == PK_REPORT_TABLE && !report->traditional;
  bool has_source = report->reports & PK_GMON_SOURCE_REPORT;
  const char *source = "annotated source (-A)";
  const struct {
    const char *flag;
    bool is_given, applies;
    const char *purpose;
  } uses[] = {
      {"-I", report->source_folders.size != 0, has_source, source},
      {"-y", report->writes_files, has_source, source},
      {"-m", report->min_count != DEFAULT_MIN_COUNT, has_source, source},
      {"-t", report->table_length != DEFAULT_TABLE_LENGTH, has_source, source},
      {"-x", report->marks_all_lines, has_source && report->by_line,
       "annotated source by line (-A -l)"},
      {"-w", report->index_width != DEFAULT_INDEX_WIDTH, has_index,
       "the call graph's index (-q, without -T or --format)"},
      {"-e or -f", settings->filters_graph, has_graph, "the call graph (-q)"},
  };
  for (size_t i = 0; i < PK_COUNT(uses); i++)
    if (uses[i].is_given && !uses[i].applies)
      return pk_error_new("%s is for %s; leave it out", uses[i].flag, uses[i].purpose);
  return NULL;
}

static struct pk_error *finish(struct settings *settings) {
  struct pk_gmon_report_options *report = &settings->report;
  if (report->reports & PK_GMON_FUNCTION_ORDER && report->function_map)
    return pk_error_new("Only one of --function-ordering and --file-ordering may be specified.");
  report->reports |= report->function_map ? PK_GMON_FILE_ORDER : 0;
  bool has_other_reports =
      report->reports & ~(unsigned)(PK_GMON_FLAT_REPORT | PK_GMON_GRAPH_REPORT);
  bool writes_only_sum = settings->writes_sum && !report->reports;
  if (report->format < 0 && (has_other_reports || writes_only_sum))
    report->format = PK_REPORT_TABLE;
  report->format = pk_choose_format(&settings->common, report->format, pk_report_format_names);
  if (report->format != PK_REPORT_TABLE && has_other_reports)
    return pk_error_new("--format gives only the flat profile and the arcs");
  if (report->format != PK_REPORT_TABLE && writes_only_sum)
    return pk_error_new("--format does not apply to the sum; add -p or -q for a report");
  if (report->traditional)
    report->demangling = PK_DEMANGLE_NONE;
  settings->analysis.symbols.demangling = report->demangling;
  report->by_line = settings->analysis.symbols.by_line;
  settings->files.threads = report->threads = settings->common.threads;
  settings->files.recover = settings->common.recover;
  return settings->common.is_drop_in ? NULL : check_options_apply(settings);
}

struct pk_error *settings_parse(struct settings *settings, int argc, char **argv) {
  static const char *const layouts[] = {"auto", "magic", "bsd", "4.4bsd", NULL};
  struct pk_gmon_report_options *report = &settings->report;
  struct pk_gmon_symbol_options *symbols = &settings->analysis.symbols;
  *report = (struct pk_gmon_report_options){
      .format = -1,
      .index_width = DEFAULT_INDEX_WIDTH,
      .min_count = DEFAULT_MIN_COUNT,
      .table_length = DEFAULT_TABLE_LENGTH,
  };
  const char *ignored;
  bool shows_files = false, orders_functions = false;
  const struct pk_option options[] = {
      REPORT("flat-profile", 'p', "print the flat profile, or only SPEC's rows"),
      REPORT("no-flat-profile", 'P', "leave it out, or only SPEC's rows"),
      REPORT("graph", 'q', "print the call graph, or that of SPEC and all below it"),
      REPORT("no-graph", 'Q', "leave it out, or only SPEC's entries"),
      {NULL, 'B', NULL, "the same as -q", .call = choose_report},
      REPORT("annotated-source", 'A', "print the source with call counts"),
      REPORT("no-annotated-source", 'J', "leave it out, or only SPEC's counts"),
      REPORT("exec-counts", 'C', "print call counts by file and line"),
      REPORT("no-exec-counts", 'Z', "leave them out, or only SPEC's"),
      {"function-ordering", 'r', NULL, "print a link order of functions", .on = &orders_functions},
      {"file-ordering", 'R', "MAP", "print one of files; MAP is the output of nm -A",
       .text = &report->function_map},
      {"file-info", 'i', NULL, "count the records in each profile", .on = &shows_files},
      {"sum", 's', NULL, "write the sum of the profiles to gmon.sum", .on = &settings->writes_sum},
      {"format", 0, "FORMAT", "for the flat profile and the arcs", .choice = &report->format,
       .choices = pk_report_format_names},

      SYMBOLS("time", 'n', "SPEC", "count only the time of SPEC and all below it in the graph"),
      SYMBOLS("no-time", 'N', "SPEC", "do not count SPEC's time in the graph"),
      SYMBOLS(NULL, 'e', "SPEC", "as -QSPEC, without choosing a report"),
      SYMBOLS(NULL, 'E', "SPEC", "as -e and -N"),
      SYMBOLS(NULL, 'f', "SPEC", "as -qSPEC, without choosing a report"),
      SYMBOLS(NULL, 'F', "SPEC", "as -f and -n"),
      SYMBOLS(NULL, 'k', "FROM/TO", "drop these arcs"),
      {"line", 'l', NULL, "report on source lines", .on = &symbols->by_line},
      {"no-static", 'a', NULL, "count local symbols as part of the one before",
       .on = &symbols->drops_locals},
      {"ignore-non-functions", 'D', NULL, "do that only for local labels",
       .on = &symbols->drops_local_labels},
      {"static-call-graph", 'c', NULL, "add calls that are in the code but never ran",
       .on = &settings->analysis.adds_static_calls},
      {"external-symbol-table", 'S', "FILE", "take symbols from the output of nm",
       .text = &symbols->table_path},
      {"file-format", 'O', "LAYOUT", "of the profiles and of gmon.sum",
       .choice = &settings->files.layout, .choices = layouts},
      {"load-offset", 0, "ADDRESS", "how far the program was moved when it was loaded",
       .address = &settings->files.load_offset},
      {"force", 0, NULL, "report even if the profile does not fit the executable",
       .on = &settings->force},

      {"brief", 'b', NULL, "print no legends", .on = &report->brief},
      {"display-unused-functions", 'z', NULL, "also list functions without time or calls",
       .on = &report->show_unused},
      {"traditional", 'T', NULL, "use the BSD style", .on = &report->traditional},
      {"width", 'w', "N", "width of the index (default: 80)", .number = &report->index_width},
      {"inline-file-names", 0, NULL, "add file and line to names", .on = &report->shows_locations},
      {"print-path", 'L', NULL, "show files with their folders", .on = &report->shows_full_paths},
      {"demangle", 0, "STYLE", "(default: auto)", .choice = &report->demangling,
       .choices = pk_demangling_names, .is_optional = true},
      {"no-demangle", 0, NULL, "leave names mangled", .choice = &report->demangling,
       .chosen = PK_DEMANGLE_NONE},
      {"directory-path", 'I', "FOLDERS", "where to look for source files",
       .list = &report->source_folders},
      {"separate-files", 'y', NULL, "write annotated source to FILE-ann",
       .on = &report->writes_files},
      {"all-lines", 'x', NULL, "with -l, mark every line that has code",
       .on = &report->marks_all_lines},
      {"min-count", 'm', "N", "mark lines that ran fewer times with ##### (default: 1)",
       .count = &report->min_count},
      {"table-length", 't', "N", "how many top lines to list (default: 10)",
       .number = &report->table_length},
      {"debug", 'd', "LEVEL", "accepted and ignored", .text = &ignored, .is_optional = true},
  };
  const struct pk_command command = {
      .usage = "[options] [EXECUTABLE [PROFILE...]]",
      .summary =
          "Prints GNU gprof's reports for a program built with -pg. Several profiles are\n"
          "added up. The defaults are a.out and gmon.out. A SPEC is NAME, FILE, FILE:NAME or\n"
          "FILE:LINE; for -q and -Q it may be FROM/TO.",
      .examples = "  gprof-report ./app gmon.out\n"
                  "  gprof-report -b -qparse ./app gmon.out.*\n"
                  "  gprof-report -l -p --format=csv ./app gmon.out\n",
      .syntax = PK_SYNTAX_GNU,
      .starts_with_program = true,
      PK_OPTIONS(options),
      .may_replace_operands = true,
      .context = settings,
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &settings->common));
  report->reports |=
      (shows_files ? PK_GMON_FILE_INFO : 0U) | (orders_functions ? PK_GMON_FUNCTION_ORDER : 0U);
  add_default_operands(&settings->common.operands);
  PK_TRY(check_output(settings));
  return finish(settings);
}
