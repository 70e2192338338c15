#include "profkit/analysis/exports.h"

#include "profkit/analysis/captions.h"
#include "profkit/import/profiles.h"
#include "profkit/support/base/diagnostics.h"

struct timeline_export {
  struct pk_split_options options;
  struct pk_splitter *splitter;
};

static void timeline_export_cleanup(struct timeline_export *export) {
  pk_splitter_cleanup(&export->splitter);
}

static struct pk_error *start_timeline(void *context, const struct pk_timeline *timeline,
                                       struct pk_str description, struct pk_sink **sink) {
  struct timeline_export *export = context;
  export->options.description = description;
  PK_TRY(pk_splitter_start(timeline, &export->options, &export->splitter));
  *sink = pk_splitter_sink(export->splitter);
  return NULL;
}

static struct pk_error *finish_timeline(void *context) {
  return pk_splitter_finish(((struct timeline_export *)context)->splitter);
}

static struct pk_error *export_timeline(struct pk_arguments paths,
                                        const struct pk_import_options *options,
                                        const struct pk_export *format, uint64_t piece_size) {
  PK_AUTO(timeline_export) export = {{.writer = format->timeline_writer,
                                      .path = options->common->output,
                                      .kind = format->kind,
                                      .piece_size = piece_size}};
  PK_AUTO(pk_buffer) alternatives = {0};
  pk_put(&alternatives, "the formats that work are ");
  pk_put_export_names(&alternatives, false);
  return pk_import_timeline(paths, options,
                            &(struct pk_timeline_consumer){.start = start_timeline,
                                                           .finish = finish_timeline,
                                                           .context = &export,
                                                           .alternatives = alternatives.data});
}

static void warn_of_estimates(const struct pk_profile *profile, bool shows_stacks) {
  unsigned estimates = profile->provenance.estimates;
  if (shows_stacks ? estimates : estimates & ~(unsigned)PK_ESTIMATED_STACKS)
    pk_warn("stacks are estimated, since there are only arcs in %s",
            pk_provenance_title(&profile->provenance));
}

struct pk_error *pk_export_profile(struct pk_profiles *profiles, const struct pk_export *format,
                                   struct pk_output *output) {
  if (!(format->details & PK_KEEP_ALL_COLUMNS))
    pk_tell_of_events(profiles, format->shows_caveats);
  PK_AUTO(pk_costs) costs = {0};
  unsigned parts = format->shows_stacks ? PK_COSTS_IN_ORDER : PK_COSTS_IN_ORDER | PK_COSTS_ARCS;
  PK_TRY(pk_costs_add_up(&costs, profiles->data, parts, profiles->options->common->threads));
  if (!format->shows_caveats)
    warn_of_estimates(profiles->data, format->shows_stacks);
  return format->write_costs(&costs, output);
}

static struct pk_error *export_costs(struct pk_arguments paths, struct pk_import_options *options,
                                     const struct pk_export *format) {
  PK_AUTO(pk_output) *output = NULL;
  PK_AUTO(pk_profiles) profiles = {options, format->details};
  PK_TRY(pk_output_open_as_named(options->common->output, format->kind, &output));
  PK_TRY(pk_profiles_read(&profiles, paths));
  PK_TRY(pk_profiles_finish(&profiles, PK_WITHIN_BUILD));
  PK_TRY(pk_export_profile(&profiles, format, output));
  return pk_output_commit(output);
}

struct pk_error *pk_export_inputs(struct pk_arguments paths, struct pk_import_options *options,
                                  int format, uint64_t piece_size) {
  const struct pk_export *export = pk_exports[format];
  if (piece_size && !export->timeline_writer) {
    struct pk_error *error = pk_error_new("--split is for the timelines ");
    pk_put_export_names(&error->message, true);
    return error;
  }
  if (piece_size && strcmp(options->common->output, "-") == 0)
    return pk_error_new("--split needs a name for its files; give one with -o");
  return export->timeline_writer ? export_timeline(paths, options, export, piece_size)
                                 : export_costs(paths, options, export);
}
