#include "profkit/analysis/page.h"

#include "profkit/analysis/captions.h"
#include "profkit/analysis/views.h"
#include "profkit/support/base/diagnostics.h"

enum { HOT_FUNCTIONS = 100, SLOWEST_CALLS = 10 };

static struct pk_view_options source_view(const struct pk_page_options *options, int sort) {
  return (struct pk_view_options){.view = PK_VIEW_SOURCE,
                                  .format = PK_REPORT_JSON,
                                  .sort = sort,
                                  .top = HOT_FUNCTIONS,
                                  .depth = UINT64_MAX,
                                  .source_folders = options->source_folders};
}

struct pk_error *pk_page_prepare(const struct pk_page_options *options,
                                 struct pk_profiles *profiles) {
  if (options->source_folders.size && !options->embeds_source)
    return pk_error_new("--source-dir has no effect on a page without --source; add that");
  struct pk_view_options view = source_view(options, PK_SORT_SELF);
  PK_TRY(pk_view_prepare(&view, profiles));
  profiles->details = PK_KEEP_SOURCE | PK_KEEP_USUAL_FRAMES | PK_KEEP_THREADS |
                      PK_KEEP_ALL_COLUMNS | PK_KEEP_CALLERS | PK_KEEP_UTILIZATION |
                      PK_KEEP_DURATIONS | PK_KEEP_SLOWEST_BY_FUNCTION;
  profiles->slowest_limit = SLOWEST_CALLS;
  return NULL;
}

static void drop_repeated_lines(struct pk_source_lines *lines) {
  PK_AUTO(pk_idmap) parts = {0};
  PK_AUTO(pk_idmap) seen = {0};
  PK_FOR_EACH (line, *lines) {
    uint32_t part = pk_idmap_intern(&parts, pk_pair(line->function, line->file));
    // A new line's id is the count of those that were kept before it, and so its new place.
    size_t kept = seen.keys.size;
    if (pk_idmap_intern(&seen, pk_pair(part, line->number)) == kept)
      lines->data[kept] = *line;
  }
  lines->size = seen.keys.size;
}

// A function is hot if it is among the costliest in any event, by itself or in total.
static struct pk_error *gather_source(const struct pk_page_options *options,
                                      struct pk_profiles *profiles, const char *reference,
                                      struct pk_source_lines *lines) {
  const struct pk_profile *profile = &PK_LAST(*profiles);
  for (uint32_t column = 0; column < profile->columns.size; column++) {
    PK_AUTO(pk_costs) costs = {0};
    pk_costs_add_up_column(&costs, profile, column, 0);
    for (int sort = PK_SORT_SELF; sort <= PK_SORT_TOTAL; sort++) {
      struct pk_view_options view = source_view(options, sort);
      PK_TRY(pk_error_within(pk_view_excerpt_source(&view, profiles, &costs, reference, lines),
                             "--source"));
    }
    drop_repeated_lines(lines);
  }
  return NULL;
}

// The page says what is wrong beside each function, so one warning is enough.
static void warn_of_files(const struct pk_functions *functions,
                          const struct pk_source_lines *lines) {
  PK_AUTO(pk_idmap) files = {0};
  const char *first = NULL;
  PK_FOR_EACH (line, *lines) {
    if (line->number)
      continue;
    pk_idmap_intern(&files, line->file);
    first = first ? first : pk_text(functions, line->text).data;
  }
  if (files.keys.size > 1)
    pk_warn("%s (%zu source files are missing or changed)", first, files.keys.size);
  else if (first)
    pk_warn("%s", first);
}

struct pk_error *pk_page_write_costs(const struct pk_page_options *options,
                                     struct pk_profiles *profiles, struct pk_page page,
                                     const char *executable, struct pk_output *output) {
  PK_AUTO(pk_source_lines) source = {0};
  if (options->embeds_source) {
    const char *input = pk_text(&profiles->functions, PK_LAST(profiles->first_paths)).data;
    executable = executable ? executable : pk_shared_executable(profiles->options);
    // The flag keeps paths too, so it has an effect even on an input without lines.
    struct pk_error *lack =
        gather_source(options, profiles, executable ? executable : input, &source);
    if (lack)
      pk_warn("%s", lack->message.data);
    pk_error_free(lack);
    warn_of_files(&profiles->functions, &source);
    page.source = &source;
  }
  return pk_write_html(&page, output);
}

struct pk_error *pk_page_write(const struct pk_page_options *options, struct pk_profiles *profiles,
                               struct pk_output *output) {
  PK_AUTO(pk_costs) costs = {0};
  PK_TRY(pk_costs_add_up(&costs, profiles->data, 0, profiles->options->common->threads));
  return pk_page_write_costs(options, profiles, (struct pk_page){&costs}, NULL, output);
}
