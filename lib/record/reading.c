// Adds the files of a run to a profile.
#include "recorder.h"

#include "profkit/support/base/caller.h"

// An importer's messages are about files and flags that the user never sees here. What matters of
// them is also in the profile's notes.
static void drop_message(void *context, enum pk_severity severity, struct pk_str message) {
  (void)context, (void)severity, (void)message;
}

static struct pk_error *read_part(const struct pk_recording *recording,
                                  const struct pk_run_part *part, struct pk_profiles *profiles) {
  struct pk_import_options options = *profiles->options;
  PK_AUTO(pk_settings) settings = {0};
  PK_FOR_EACH (setting, part->settings)
    PK_PUSH(settings, *setting);
  PK_FOR_EACH (setting, options.settings)
    PK_PUSH(settings, *setting);
  options.settings = settings;
  struct pk_common_options common = *options.common;
  common.recover |= recording->recorder->may_cut_its_files;
  options.common = &common;
  options.format = recording->recorder->importer;
  struct pk_caller quiet = *pk_current_caller();
  quiet.show_message = drop_message;
  PK_AUTO(pk_caller_scope) scope = {pk_set_caller(&quiet)};
  return pk_profiles_extend(profiles, part->paths, &options);
}

// Later runs would repeat the notes of the first with slightly other figures.
static void settle_notes(const struct pk_recording *recording, struct pk_provenance before,
                         struct pk_provenance *provenance) {
  if (before.run_count && before.shortfalls == provenance->shortfalls && provenance->notes.size) {
    provenance->notes.size = before.notes.size;
    provenance->notes.data[before.notes.size] = 0;
  }
  for (struct pk_str rest = pk_buffer_str(&recording->notes); rest.size;) {
    struct pk_str note = pk_str_take_until(&rest, '\n');
    pk_provenance_note(provenance, "%.*s", (int)note.size, note.data);
  }
  provenance->shortfalls |= recording->shortfalls;
}

struct pk_error *pk_recording_add_run(struct pk_recording *recording, struct pk_profiles *profiles,
                                      bool is_apart) {
  if (is_apart || !profiles->size)
    PK_TRY(pk_profiles_append(profiles, (struct pk_arguments){&recording->path, 1}));
  struct pk_profile *profile = &PK_LAST(*profiles);
  struct pk_provenance before = profile->provenance;
  pk_profile_start_run(profile);
  PK_FOR_EACH (part, recording->parts)
    PK_TRY(read_part(recording, part, profiles));
  pk_profile_end_run(profile);
  settle_notes(recording, before, &profile->provenance);
  return NULL;
}

struct pk_error *pk_recording_files(const struct pk_recording *recording,
                                    struct pk_import_options *options, struct pk_arguments *paths) {
  if (recording->parts.size > 1)
    return pk_error_new("a timeline is of one program, and %zu ran", recording->parts.size);
  *paths = recording->parts.data->paths;
  PK_FOR_EACH (setting, recording->parts.data->settings)
    PK_PUSH(options->settings, *setting);
  return NULL;
}
