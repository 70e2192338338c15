// The table of views, and the checks that one can be given.
#include "lists.h"

#include "profkit/analysis/captions.h"
#include "profkit/model/matching.h"
#include "profkit/support/base/escape.h"

#include <sys/stat.h>

const char *const pk_view_names[] = {"top",    "tree",    "callers", "lines",
                                     "source", "threads", "slowest", NULL};
const char *const pk_sort_key_names[] = {"self",   "total",    "calls", "name", "file",
                                         "thread", "duration", "start", NULL};

enum { SLOWEST_ROWS = 20 };

enum {
  COST_KEYS = 1 << PK_SORT_SELF | 1 << PK_SORT_TOTAL | 1 << PK_SORT_NAME | 1 << PK_SORT_FILE,
  FUNCTION_KEYS = COST_KEYS | 1 << PK_SORT_CALLS,
};

#define COST_FIELDS PK_FIELD_SELF, PK_FIELD_SHARE, PK_FIELD_TOTAL, PK_FIELD_TOTAL_SHARE
#define LAST_FIELDS PK_FIELD_FILE, PK_FIELD_MODULE, PK_FIELD_ESTIMATED
#define LINE_FIELDS PK_FIELD_NAME, PK_FIELD_FILE, PK_FIELD_LINE, PK_FIELD_SELF, PK_FIELD_TOTAL
#define LAST_LINE_FIELDS                                                                           \
  PK_FIELD_SHARE, PK_FIELD_TOTAL_SHARE, PK_FIELD_UNIT, PK_FIELD_MODULE, PK_FIELD_ESTIMATED

static const struct view {
  void (*list)(struct pk_report *report);
  unsigned details, parts; // of the profile, and of its costs
  enum pk_sort_key default_key;
  unsigned keys;
  enum pk_field for_people[PK_FIELDS], for_programs[PK_FIELDS];
} views[] = {
    [PK_VIEW_TOP] = {.list = pk_list_functions,
                     .default_key = PK_SORT_SELF,
                     .keys = FUNCTION_KEYS,
                     .for_people = {PK_FIELD_NAME, COST_FIELDS, PK_FIELD_CALLS},
                     .for_programs = {PK_FIELD_NAME, COST_FIELDS, PK_FIELD_CALLS, PK_FIELD_UNIT,
                                      LAST_FIELDS}},
    [PK_VIEW_TREE] = {.list = pk_list_paths,
                      .parts = PK_COSTS_IN_ORDER,
                      .default_key = PK_SORT_TOTAL,
                      .keys = FUNCTION_KEYS,
                      .for_people = {PK_FIELD_INDENTED_NAME, COST_FIELDS, PK_FIELD_CALLS},
                      .for_programs = {PK_FIELD_NAME, PK_FIELD_CALLER, COST_FIELDS, PK_FIELD_CALLS,
                                       PK_FIELD_UNIT, PK_FIELD_DEPTH, LAST_FIELDS}},
    [PK_VIEW_CALLERS] = {.list = pk_list_callers,
                         .details = PK_KEEP_CALLERS,
                         .parts = PK_COSTS_ARCS,
                         .default_key = PK_SORT_SELF,
                         .keys = FUNCTION_KEYS,
                         .for_people = {PK_FIELD_NAME, PK_FIELD_CALLER, COST_FIELDS,
                                        PK_FIELD_CALLS},
                         .for_programs = {PK_FIELD_NAME, PK_FIELD_CALLER, COST_FIELDS,
                                          PK_FIELD_CALLS, PK_FIELD_UNIT, LAST_FIELDS}},
    [PK_VIEW_LINES] = {.list = pk_list_lines,
                       .details = PK_KEEP_SOURCE,
                       .default_key = PK_SORT_SELF,
                       .keys = COST_KEYS,
                       .for_people = {PK_FIELD_NAME, PK_FIELD_FILE, PK_FIELD_LINE, COST_FIELDS},
                       .for_programs = {LINE_FIELDS, LAST_LINE_FIELDS}},
    [PK_VIEW_SOURCE] = {.list = pk_list_functions,
                        .details = PK_KEEP_SOURCE,
                        .default_key = PK_SORT_SELF,
                        .keys = FUNCTION_KEYS,
                        .for_people = {PK_FIELD_SELF, PK_FIELD_TOTAL, PK_FIELD_LINE, PK_FIELD_TEXT},
                        .for_programs = {LINE_FIELDS, PK_FIELD_TEXT, LAST_LINE_FIELDS}},
    [PK_VIEW_THREADS] = {.list = pk_list_threads,
                         .details = PK_KEEP_THREADS,
                         .default_key = PK_SORT_TOTAL,
                         .keys = 1 << PK_SORT_TOTAL | 1 << PK_SORT_NAME | 1 << PK_SORT_THREAD,
                         .for_people = {PK_FIELD_THREAD, PK_FIELD_THREAD_NAME, PK_FIELD_TOTAL,
                                        PK_FIELD_TOTAL_SHARE, PK_FIELD_PROCESS,
                                        PK_FIELD_PROCESS_NAME},
                         .for_programs = {PK_FIELD_THREAD, PK_FIELD_THREAD_NAME, PK_FIELD_TOTAL,
                                          PK_FIELD_TOTAL_SHARE, PK_FIELD_UNIT, PK_FIELD_PROCESS,
                                          PK_FIELD_PROCESS_NAME}},
    [PK_VIEW_SLOWEST] = {.list = pk_list_slowest,
                         .default_key = PK_SORT_DURATION,
                         .keys = 1 << PK_SORT_DURATION | 1 << PK_SORT_START | 1 << PK_SORT_NAME |
                                 1 << PK_SORT_THREAD,
                         .for_people = {PK_FIELD_NAME, PK_FIELD_DURATION, PK_FIELD_START,
                                        PK_FIELD_END, PK_FIELD_THREAD},
                         .for_programs = {PK_FIELD_NAME, PK_FIELD_DURATION, PK_FIELD_START,
                                          PK_FIELD_THREAD, LAST_FIELDS}},
};

static struct pk_error *check_sort_key(const struct pk_view_options *options) {
  unsigned keys = views[options->view].keys;
  if (options->sort < 0 || keys >> options->sort & 1)
    return NULL;
  struct pk_error *error =
      pk_error_new("--sort=%s does not apply to --view=%s, which sorts by",
                   pk_sort_key_names[options->sort], pk_view_names[options->view]);
  for (unsigned key = 0; keys >> key; key++)
    if (keys >> key & 1)
      pk_put_format(&error->message, " %s%s", pk_sort_key_names[key], keys >> key > 1 ? "," : "");
  return error;
}

struct pk_error *pk_view_prepare(const struct pk_view_options *options,
                                 struct pk_profiles *profiles) {
  PK_TRY(check_sort_key(options));
  if (options->depth != UINT64_MAX && options->view != PK_VIEW_TREE)
    return pk_error_new("--depth is for --view=tree");
  if (!options->depth)
    return pk_error_new("--depth counts levels from 1");
  if (options->source_folders.size && options->view != PK_VIEW_SOURCE)
    return pk_error_new("--source-dir is for --view=source, and for a page with --source");
  struct stat status;
  PK_FOR_EACH (folder, options->source_folders)
    if (stat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
      return pk_error_new("--source-dir: %s is not a folder", *folder);
  profiles->details = views[options->view].details;
  if (!pk_is_for_people(options->format) || options->sort == PK_SORT_FILE)
    profiles->details |= PK_KEEP_FILES;
  if (options->view == PK_VIEW_SLOWEST)
    profiles->slowest_limit = options->top ? options->top : SLOWEST_ROWS;
  return NULL;
}

// An input that times whole functions knows only where they start, which the output has to say.
static struct pk_error *check_lines(struct pk_profile *profile) {
  bool has_lines = false, has_inner_lines = false;
  PK_FOR_EACH (location, profile->locations) {
    has_lines |= location->line != 0;
    has_inner_lines |=
        location->line && location->line != profile->functions->data[location->function].line;
  }
  if (!has_lines)
    return pk_error_new(
        "there are no source lines in %s; record a program that was built with -g, and "
        "name it with --exe if the input takes one",
        pk_provenance_title(&profile->provenance));
  if (!has_inner_lines)
    pk_provenance_note(&profile->provenance, "All costs stand at their function's first line.");
  return NULL;
}

static struct pk_error *check_input(const struct pk_view_options *options,
                                    struct pk_profile *profile, const struct pk_costs *costs) {
  if (options->sort == PK_SORT_CALLS && options->view != PK_VIEW_CALLERS)
    PK_TRY(pk_error_within(pk_metric_check(PK_METRIC_CALLS, costs), "--sort"));
  if (options->view == PK_VIEW_THREADS && !profile->provenance.thread_count && costs->total)
    return pk_error_new("threads are not told apart in %s; record with perf or XRay, or for a GPU "
                        "trace try --clock=cpu",
                        costs->title);
  if (options->view == PK_VIEW_SLOWEST && !profile->has_single_calls)
    return pk_error_new("there are no single calls in %s, since neither samples nor sums have any; "
                        "record a trace, as XRay and rocprofv3 do",
                        costs->title);
  if (options->view == PK_VIEW_SLOWEST && !costs->is_time)
    return pk_error_new("--view=slowest goes by time; leave out --event");
  return views[options->view].details & PK_KEEP_LINES ? check_lines(profile) : NULL;
}

// An address does not say which file lacks its symbols.
static void put_unnamed_share(struct pk_buffer *out, const struct pk_costs *costs) {
  const struct pk_functions *functions = costs->profile->functions;
  PK_AUTO(pk_u64_vector) by_module = {0};
  uint64_t unnamed = 0;
  uint32_t largest = PK_NO_TEXT;
  for (uint32_t id = 0; id < costs->functions.size; id++) {
    uint64_t self = costs->functions.data[id].cost.self;
    if (!self || !pk_is_named_by_address(functions, id))
      continue;
    uint32_t module = functions->data[id].module;
    unnamed = pk_add_capped(unnamed, self);
    pk_add_value_at(&by_module, module, self);
    if (pk_value_at(&by_module, module) > pk_value_at(&by_module, largest))
      largest = module;
  }
  if (unnamed <= costs->total / 100)
    return;
  pk_put_format(out, "%.1f%% has no names, and is shown by address; the largest part is in ",
                100 * (double)unnamed / (double)costs->total);
  pk_put_printable(out, pk_str_base_name(pk_text(functions, largest)), "");
  pk_put(out, ".\n");
}

static void put_caption(const struct pk_view_options *options, const struct pk_costs *costs,
                        struct pk_buffer *out) {
  PK_AUTO(pk_buffer) caption = {0};
  if (options->view == PK_VIEW_SLOWEST) {
    pk_put(&caption, "The longest calls in ");
    pk_put_printable(&caption, pk_str_of(costs->title), "");
    pk_put(&caption, ", by ");
    pk_put_printable(&caption, pk_buffer_str(&costs->measure), "");
    pk_put_char(&caption, '\n');
  } else {
    pk_put_heading(&caption, costs);
  }
  pk_put_caveats(&caption, &costs->profile->provenance, options->view == PK_VIEW_TREE);
  put_unnamed_share(&caption, costs);
  pk_put_opening(out, options->format, &caption);
}

static struct pk_report list_rows(const struct pk_view_options *options,
                                  struct pk_profiles *profiles, const struct pk_costs *costs) {
  const struct view *view = &views[options->view];
  struct pk_report report = {.options = options,
                             .import = profiles->options,
                             .costs = costs,
                             .focus = &profiles->focus,
                             .sort = options->sort < 0 ? view->default_key
                                                       : (enum pk_sort_key)options->sort,
                             .limit = options->top ? options->top : SIZE_MAX};
  view->list(&report);
  return report;
}

struct pk_error *pk_view_excerpt_source(const struct pk_view_options *options,
                                        struct pk_profiles *profiles, const struct pk_costs *costs,
                                        const char *reference, struct pk_source_lines *lines) {
  PK_TRY(check_lines(&PK_LAST(*profiles)));
  PK_AUTO(pk_report) report = list_rows(options, profiles, costs);
  pk_excerpt_source(&report, reference, &profiles->functions, lines);
  return NULL;
}

struct pk_error *pk_view_write(const struct pk_view_options *options, struct pk_profiles *profiles,
                               struct pk_output *output) {
  const struct view *view = &views[options->view];
  bool is_for_people = pk_is_for_people(options->format);
  PK_AUTO(pk_costs) costs = {0};
  PK_TRY(pk_costs_add_up(&costs, profiles->data, view->parts, profiles->options->common->threads));
  PK_TRY(check_input(options, profiles->data, &costs));
  pk_tell_of_events(profiles, is_for_people);
  PK_AUTO(pk_report) report = list_rows(options, profiles, &costs);
  put_caption(options, &costs, &output->pending);
  const enum pk_field *fields = is_for_people ? view->for_people : view->for_programs;
  return options->view == PK_VIEW_SOURCE ? pk_write_source(&report, fields, output)
                                         : pk_write_rows(&report, &report.rows, fields, output);
}
