#include "profkit/sprof/show_file.h"

#include "profkit/sprof/query.h"
#include "profkit/support/table.h"

enum { OVERVIEW_ROWS = 10 };

static struct pk_error *show_dump(const char *path, const struct pk_sprof_show_options *options,
                                  struct pk_sprof_view view) {
  PK_AUTO(pk_sprof_frames) chosen = {0};
  if (options->function) {
    PK_FOR_EACH (frame, view.frames)
      if (pk_sprof_key_matches(view.profile, *frame, options->function))
        PK_PUSH(chosen, *frame);
    if (!chosen.size)
      return pk_error_new("%s: function '%s' not found in the profile", path, options->function);
    view.frames = chosen;
  }
  return (options->is_json ? pk_sprof_show_json : pk_sprof_show_frames)(&view);
}

static struct pk_error *show_sections(const char *path, bool recover, struct pk_output *output) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, recover, &input));
  return pk_sprof_show_sections(input, output);
}

struct pk_error *pk_sprof_show_file(const char *path, const struct pk_sprof_show_options *options,
                                    struct pk_output *output) {
  if (options->sections)
    return show_sections(path, options->read.recover, output);
  bool hot_functions = options->hot_functions || (options->top && !options->overview);
  struct pk_sprof_read_options read = options->read;
  if (!hot_functions && !options->overview)
    read.only_function = options->function;
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pk_sprof) profile = {&names};
  PK_TRY(pk_sprof_load(&path, 1, &read, options->threads, &profile));
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(&profile);
  struct pk_sprof_view view = {&profile,          frames, options->demangle,
                               &options->summary, output, options->threads};
  if (options->overview)
    PK_TRY(pk_sprof_show_overview(&view, options->top ? options->top : OVERVIEW_ROWS,
                                  options->is_json ? PK_REPORT_JSON : options->overview_format));
  if (!options->overview || options->function)
    PK_TRY(show_dump(path, options, view));
  if (options->symbol_list)
    PK_TRY(pk_sprof_show_symbol_list(&view));
  if (options->cutoffs)
    pk_sprof_show_cutoffs(&view);
  return hot_functions ? pk_sprof_show_hot_functions(&view, options->top) : NULL;
}
