#include "profkit/import/profiles.h"

#include "importer.h"
#include "profkit/model/call_adder.h"
#include "profkit/model/labels.h"
#include "profkit/model/matching.h"
#include "profkit/model/rewrite.h"
#include "profkit/model/sinks.h"
#include "profkit/support/base/diagnostics.h"

void pk_profiles_cleanup(struct pk_profiles *profiles) {
  PK_FOR_EACH (profile, *profiles)
    pk_profile_cleanup(profile);
  free(profiles->data);
  pk_focus_cleanup(&profiles->focus);
  pk_functions_cleanup(&profiles->functions);
  pk_pipe_copies_cleanup(&profiles->pipes);
  pk_error_free(profiles->step_refusal);
  pk_id_vector_cleanup(&profiles->first_paths);
}

// Takes the last part off a path, which may end in slashes.
static struct pk_str take_last_part(struct pk_str *path) {
  while (path->size > 1 && path->data[path->size - 1] == '/')
    path->size--;
  struct pk_str part = pk_str_base_name(*path);
  path->size -= PK_MIN(part.size + 1, path->size);
  return part;
}

static void put_title(struct pk_buffer *out, struct pk_arguments paths) {
  struct pk_str path = pk_str_of(paths.data[0]), name = take_last_part(&path);
  pk_put_format(out, "%.*s", (int)name.size, name.data);
  if (paths.size > 1)
    pk_put_format(out, " and %zu more", paths.size - 1);
}

static void describe_import(const struct pk_import_options *options, struct pk_arguments paths,
                            struct pk_provenance *provenance) {
  put_title(&provenance->title, paths);
  for (size_t i = 0; i < PK_PICK; i++)
    if (options->patterns[i] && *options->patterns[i])
      pk_provenance_add_filter(provenance, pk_focus_flags[i], options->patterns[i]);
  PK_FOR_EACH (list, options->threads)
    pk_provenance_add_filter(provenance, "thread", *list);
  if (options->from)
    pk_provenance_add_filter(provenance, "from", options->from);
  if (options->to)
    pk_provenance_add_filter(provenance, "to", options->to);
}

static struct pk_error *add_up_timeline(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(pk_timeline) timeline = {profile->functions};
  PK_AUTO(pk_adding_sink) sink = {0};
  PK_TRY(pk_adding_sink_start(&sink, &timeline, profile, import->period));
  PK_TRY(import->importer->emit(import, &timeline));
  return pk_adding_sink_finish(&sink);
}

static struct pk_error *take_error(struct pk_error **owner) {
  struct pk_error *error = *owner;
  *owner = NULL;
  return error;
}

static bool may_drop_threads(const struct pk_import_options *options) {
  return options->patterns[PK_FOCUS] || options->patterns[PK_IGNORE] ||
         options->patterns[PK_HIDE] || options->from || options->to;
}

struct pk_error *pk_profiles_append(struct pk_profiles *profiles, struct pk_arguments titles) {
  const struct pk_import_options *options = profiles->options;
  if (!profiles->size) {
    profiles->functions = pk_functions_start();
    profiles->functions.keeps_mangled = options->keeps_mangled;
    PK_TRY(pk_focus_start(&profiles->focus, options->patterns, &profiles->functions));
  }
  unsigned details = profiles->details | (may_drop_threads(options) ? PK_RECOUNT_THREADS : 0);
  PK_PUSH(*profiles, (struct pk_profile){&profiles->functions, details, options->event,
                                         .slowest = {profiles->slowest_limit, &profiles->focus}});
  PK_PUSH(profiles->first_paths, pk_intern_text(&profiles->functions, pk_str_of(titles.data[0])));
  describe_import(options, titles, &PK_LAST(*profiles).provenance);
  return NULL;
}

// `executable` is for this input alone. Otherwise --exe may be for others too.
struct source {
  struct pk_arguments paths;
  const struct pk_import_options *options;
  const char *executable;
  bool is_one_of_several;
};

static struct pk_error *read_source(struct pk_profiles *profiles, struct source source) {
  struct pk_profile *profile = &PK_LAST(*profiles);
  profiles->source_count++;
  PK_AUTO(pk_import) import = {0};
  PK_TRY(pk_import_start(&import, source.paths, source.options, source.executable));
  if (import.step_refusal && !source.is_one_of_several)
    return take_error(&import.step_refusal);
  if (import.step_refusal) {
    pk_error_free(profiles->step_refusal);
    profiles->step_refusal = take_error(&import.step_refusal);
    profiles->stepless_count++;
  }
  import.shares_executable = source.is_one_of_several && !source.executable;
  if (!profile->provenance.recorder.size)
    pk_put_format(&profile->provenance.recorder, "%s", import.importer->name);
  PK_TRY((import.importer->read ? import.importer->read : add_up_timeline)(&import, profile));
  PK_TRY(pk_error_within(pk_check_run_count(profile->provenance.run_count), "%s",
                         source.paths.data[0]));
  return pk_import_finish(&import);
}

struct pk_error *pk_profiles_extend(struct pk_profiles *profiles, struct pk_arguments paths,
                                    const struct pk_import_options *options) {
  return read_source(profiles, (struct source){paths, options});
}

struct pk_error *pk_profiles_read(struct pk_profiles *profiles, struct pk_arguments paths) {
  PK_TRY(pk_profiles_append(profiles, paths));
  return pk_profiles_extend(profiles, paths, profiles->options);
}

// A file that a flag names is read for each profile, and a pipe gives its bytes only once.
static struct pk_error *copy_pipes(struct pk_profiles *profiles, const char **executable) {
  struct pk_import_options *options = profiles->options;
  PK_FOR_EACH (setting, options->settings) {
    const struct pk_option *option = pk_find_option(pk_import_flags(options), setting->name);
    const char *path = pk_option_file(option, setting->value);
    if (path)
      PK_TRY(pk_copy_pipe(&profiles->pipes, &setting->value, path));
  }
  return *executable ? pk_copy_pipe(&profiles->pipes, executable, *executable) : NULL;
}

struct pk_error *pk_profiles_read_each(struct pk_profiles *profiles, struct pk_arguments paths,
                                       const char *executable) {
  PK_TRY(copy_pipes(profiles, &executable));
  PK_FOR_EACH (path, paths) {
    struct source source = {{path, 1}, profiles->options, executable, .is_one_of_several = true};
    PK_TRY(pk_profiles_append(profiles, source.paths));
    PK_TRY(read_source(profiles, source));
  }
  return NULL;
}

void pk_profiles_tell_titles_apart(struct pk_profiles *profiles) {
  struct pk_buffer *titles[] = {&profiles->data[0].provenance.title,
                                &profiles->data[1].provenance.title};
  bool are_equal = pk_str_equal(pk_buffer_str(titles[0]), pk_buffer_str(titles[1]));
  struct pk_str paths[2], parts[2];
  for (size_t i = 0; i < 2; i++)
    paths[i] = pk_text(&profiles->functions, profiles->first_paths.data[i]);
  size_t depth = 0;
  do {
    parts[0] = take_last_part(&paths[0]);
    parts[1] = take_last_part(&paths[1]);
    depth++;
  } while (pk_str_equal(parts[0], parts[1]) && (paths[0].size || paths[1].size));
  if (!are_equal && (depth == 1 || pk_str_equal(parts[0], parts[1])))
    return;
  for (size_t i = 0; i < 2; i++) {
    struct pk_buffer title = {0};
    if (pk_str_equal(parts[0], parts[1]))
      pk_put(&title, i ? "new " : "old ");
    else if (parts[i].size)
      pk_put_format(&title, "%.*s/%s", (int)parts[i].size, parts[i].data, depth > 2 ? "…/" : "");
    pk_put_format(&title, "%s", titles[i]->data);
    pk_buffer_cleanup(titles[i]);
    *titles[i] = title;
  }
}

struct pk_error *pk_profiles_read_runs(struct pk_profiles *profiles, struct pk_arguments paths,
                                       const char *executable) {
  if (paths.size == 1)
    return pk_profiles_read_each(profiles, paths, executable);
  PK_TRY(copy_pipes(profiles, &executable));
  PK_TRY(pk_profiles_append(profiles, paths));
  struct pk_profile *profile = &PK_LAST(*profiles);
  PK_FOR_EACH (path, paths) {
    pk_profile_start_run(profile);
    PK_TRY(read_source(
        profiles,
        (struct source){{path, 1}, profiles->options, executable, .is_one_of_several = true}));
    pk_profile_end_run(profile);
  }
  return NULL;
}

static void finish_reading(const struct pk_import_options *options, struct pk_profile *profile) {
  pk_profile_end_run(profile);
  if (options->from || options->to)
    pk_profile_prune(profile);
  if (options->common->recover) {
    pk_provenance_add_filter(&profile->provenance, "recover", NULL);
    profile->provenance.shortfalls |= PK_MISSED_RECORDS;
  }
}

static void label_used_functions(struct pk_profiles *profiles) {
  PK_AUTO_FREE bool *is_listed = PK_NEW(bool, profiles->functions.size);
  PK_AUTO(pk_id_vector) used = {0};
  PK_FOR_EACH (profile, *profiles) {
    PK_AUTO(pk_id_vector) own = pk_profile_list_functions(profile);
    PK_FOR_EACH (id, own) {
      if (!is_listed[*id])
        PK_PUSH(used, *id);
      is_listed[*id] = true;
    }
  }
  pk_functions_label(&profiles->functions, &used);
}

struct pk_error *pk_profiles_finish(struct pk_profiles *profiles,
                                    enum pk_function_identity identity) {
  if (profiles->step_refusal && profiles->stepless_count == profiles->source_count)
    return take_error(&profiles->step_refusal);
  if (profiles->step_refusal)
    pk_note("a saved profile has no steps, so --skip-steps leaves it as it was saved");
  for (size_t i = profiles->finished_count; i < profiles->size; i++)
    finish_reading(profiles->options, &profiles->data[i]);
  pk_profiles_name_hashes(profiles->data, profiles->size);
  if (identity == PK_ACROSS_BUILDS)
    pk_profiles_match(profiles->data, profiles->size);
  if (pk_functions_have_namesakes(&profiles->functions))
    label_used_functions(profiles);
  profiles->focus.matches.size = 0;
  for (; profiles->finished_count < profiles->size; profiles->finished_count++) {
    struct pk_profile *profile = &profiles->data[profiles->finished_count];
    pk_focus_apply(&profiles->focus, profile);
    pk_profile_recount_threads(profile);
    pk_slowest_settle(profile);
    if (!profiles->focus.patterns[PK_PICK])
      continue;
    PK_AUTO(pk_id_vector) functions = pk_profile_list_functions(profile);
    PK_FOR_EACH (function, functions)
      pk_focus_picks(&profiles->focus, *function);
  }
  return pk_focus_finish(&profiles->focus);
}

static struct pk_error *check_timeline(const struct pk_import *import, const char *alternatives) {
  if (!import->importer->emit)
    return pk_error_new("%s is %s, which has no timeline; %s", import->paths.data[0],
                        import->importer->description, alternatives);
  return import->options->event ? pk_error_new("--event is for costs, not for a timeline") : NULL;
}

struct pk_error *pk_import_timeline(struct pk_arguments paths,
                                    const struct pk_import_options *options,
                                    const struct pk_timeline_consumer *consumer) {
  PK_AUTO(pk_functions) functions = pk_functions_start();
  functions.keeps_mangled = options->keeps_mangled;
  PK_AUTO(pk_focus) focus = {0};
  PK_AUTO(pk_import) import = {0};
  PK_TRY(pk_focus_start(&focus, options->patterns, &functions));
  PK_TRY(pk_import_start(&import, paths, options, NULL));
  PK_TRY(take_error(&import.step_refusal));
  PK_TRY(check_timeline(&import, consumer->alternatives));

  PK_AUTO(pk_provenance) provenance = {0};
  PK_AUTO(pk_buffer) description = {0};
  describe_import(options, paths, &provenance);
  pk_put_format(&description, "The timeline of %s.\n", pk_provenance_title(&provenance));
  pk_put_caveats(&description, &provenance, true);

  PK_AUTO(pk_timeline) timeline = {&functions};
  PK_TRY(
      consumer->start(consumer->context, &timeline, pk_buffer_str(&description), &timeline.sink));
  PK_AUTO(pk_clipper) clipper = pk_clipper_start(import.period, timeline.sink);
  if (!pk_is_all_time(import.period))
    timeline.sink = &clipper.sink;
  PK_AUTO(pk_filter_sink) filter = pk_filter_sink_start(&focus, timeline.sink);
  if (pk_focus_changes_stacks(&focus))
    timeline.sink = &filter.sink;
  PK_TRY(import.importer->emit(&import, &timeline));
  PK_TRY(pk_focus_finish(&focus));
  PK_TRY(pk_import_finish(&import));
  return consumer->finish(consumer->context);
}
