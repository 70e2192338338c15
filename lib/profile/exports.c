#include "profkit/profile/exports.h"

#include "reading.h"

static struct pk_error *export_timeline(struct pk_arguments paths,
                                        const struct pk_profile_options *options,
                                        const struct pk_export *format, uint64_t piece_size) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_reading) reading = {paths, options};
  PK_AUTO(pk_scene) scene = {names};
  PK_AUTO(pk_cutter) *cutter = NULL;
  PK_TRY(pk_reading_start(&reading, names));
  if (!reading.family->play) {
    struct pk_error *error =
        pk_error_new("%s is %s, which has no timeline; the formats that work are ", paths.data[0],
                     reading.family->description);
    pk_put_export_names(&error->message, false);
    return error;
  }
  struct pk_cut_options cut = {format->timeline_writer,
                               .path = options->common->output,
                               .kind = format->kind,
                               .from = reading.from,
                               .to = reading.to,
                               .piece_size = piece_size,
                               .focus = pk_focus_is_used(&reading.focus) ? &reading.focus : NULL};
  PK_TRY(pk_cutter_start(&scene, &cut, &cutter));
  PK_TRY(reading.family->play(&reading, &scene));
  PK_TRY(pk_reading_finish(&reading));
  return pk_cutter_finish(cutter);
}

static struct pk_error *export_costs(struct pk_arguments paths,
                                     const struct pk_profile_options *options,
                                     const struct pk_export *format) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_costs) costs = {names};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open_as_named(options->common->output, format->kind, &output));
  PK_TRY(pk_profile_read_costs(paths, options, &costs));
  pk_warn_of_estimates(&costs, format->shows_stacks);
  PK_TRY(format->write_costs(&costs, output));
  return pk_output_commit(output);
}

struct pk_error *pk_profile_export(struct pk_arguments paths,
                                   const struct pk_profile_options *options, int format,
                                   uint64_t piece_size) {
  const struct pk_export *export = pk_exports[format];
  if (piece_size && !export->timeline_writer) {
    struct pk_error *error = pk_error_new("--split is for the timelines ");
    pk_put_export_names(&error->message, true);
    return error;
  }
  if (export->timeline_writer && options->clock != PK_ANY_CLOCK)
    return pk_error_new("--clock is for costs; a timeline shows both the host and the GPU");
  if (piece_size && strcmp(options->common->output, "-") == 0)
    return pk_error_new("--split needs a name for its files; give one with -o");
  return export->timeline_writer ? export_timeline(paths, options, export, piece_size)
                                 : export_costs(paths, options, export);
}
