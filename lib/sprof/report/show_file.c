#include "profkit/sprof/report/show_file.h"

#include "profkit/sprof/query.h"
#include "profkit/support/table/table.h"

enum { OVERVIEW_ROWS = 10 };

static struct pk_error *show_dump(const char *path, const struct pk_sprof_show_options *options,
                                  struct pk_sprof_view view) {
  PK_AUTO(pk_sprof_frames) chosen = {0};
  if (options->function) {
    PK_FOR_EACH (frame, view.frames)
      if (pk_sprof_key_matches(view.profile, *frame, options->function))
        PK_PUSH(chosen, *frame);
    if (!chosen.size)
      return pk_error_new(
          "%s: function '%s' not found in the profile; give its mangled name in full", path,
          options->function);
    view.frames = chosen;
  }
  return (options->format == PK_REPORT_JSON ? pk_sprof_show_json : pk_sprof_show_frames)(&view);
}

static struct pk_error *show_sections(const char *path, const struct pk_sprof_show_options *options,
                                      struct pk_output *output) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, options->read.recover, &input));
  return pk_sprof_show_sections(input, options->is_strict, output);
}

struct pk_error *pk_sprof_show_file(const char *path, const struct pk_sprof_show_options *options,
                                    struct pk_output *output) {
  if (options->sections)
    return show_sections(path, options, output);
  bool hot_functions = options->hot_functions || (options->top && !options->overview);
  struct pk_sprof_read_options read = options->read;
  if (!hot_functions && !options->overview && !options->cutoffs)
    read.only_function = options->function;
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pk_sprof) profile = {&names};
  PK_TRY(pk_sprof_load(&path, 1, &read, options->threads, &profile));
  if (options->is_strict)
    PK_TRY(pk_sprof_check_read_options(&read, profile.traits.is_flow_sensitive));
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(&profile);
  struct pk_sprof_view view = {.profile = &profile,
                               .frames = frames,
                               .demangle = options->demangle,
                               .summary = &options->summary,
                               .output = output,
                               .threads = options->threads};
  if (options->overview)
    PK_TRY(pk_sprof_show_overview(&view, options->top ? options->top : OVERVIEW_ROWS,
                                  options->format));
  if (!options->overview || options->function)
    PK_TRY(show_dump(path, options, view));
  if (options->symbol_list)
    PK_TRY(pk_sprof_show_symbol_list(&view));
  if (options->cutoffs)
    pk_sprof_show_cutoffs(&view);
  return hot_functions ? pk_sprof_show_hot_functions(&view, options->top) : NULL;
}
