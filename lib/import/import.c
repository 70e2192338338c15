// The start of a reading: its filters, its importer, and that importer's settings.
#include "importer.h"

#include "profkit/support/cli/quantity.h"

void pk_import_cleanup(struct pk_import *import) {
  free((void *)import->paths.data);
  PK_FOR_EACH (option, import->setting_options)
    if (option->list)
      free((void *)option->list->data);
  pk_option_vector_cleanup(&import->setting_options);
  free(import->settings);
  pk_error_free(import->step_refusal);
  pk_idmap_cleanup(&import->threads.ids);
  pk_input_close(import->first);
  pk_arena_cleanup(&import->path_texts);
}

static struct pk_error *parse_time(const char *flag, const char *text, uint64_t *time) {
  if (!text || (pk_parse_u64(pk_str_of(text), time) && !*time) || pk_parse_duration(text, time))
    return NULL;
  return pk_error_new("%s: '%s' is not a time from the first event, such as 1.5s or 200ns", flag,
                      text);
}

static struct pk_error *parse_filters(struct pk_import *import) {
  const struct pk_import_options *options = import->options;
  import->period = PK_ALL_TIME;
  PK_TRY(parse_time("--from", options->from, &import->period.from));
  PK_TRY(parse_time("--to", options->to, &import->period.to));
  if (import->period.to <= import->period.from)
    return pk_error_new("--to must lie after --from");
  PK_FOR_EACH (list, options->threads)
    if (!pk_thread_filter_add(&import->threads, *list))
      return pk_error_new("--thread: '%s' is not a list of thread ids", *list);
  return NULL;
}

static struct pk_error *refuse_flag(const struct pk_import *import, const char *flag) {
  return pk_error_new("%s is %s, to which --%s does not apply; leave it out", import->paths.data[0],
                      import->importer->description, flag);
}

static struct pk_error *apply_setting(struct pk_import *import, struct pk_setting setting) {
  const struct pk_option *option = pk_find_option(&import->setting_options, setting.name);
  if (option)
    return pk_option_store(option, setting.value);
  if (strcmp(setting.name, "skip-steps") != 0 && strcmp(setting.name, "step") != 0)
    return refuse_flag(import, setting.name);
  if (!import->step_refusal)
    import->step_refusal = refuse_flag(import, setting.name);
  return NULL;
}

static struct pk_error *apply_settings(struct pk_import *import, const char *executable) {
  const struct pk_importer *importer = import->importer;
  import->settings = pk_alloc(1, importer->settings_size);
  if (importer->list_options)
    importer->list_options(import->settings, &import->setting_options);
  PK_FOR_EACH (setting, import->options->settings)
    if (!executable || strcmp(setting->name, "exe") != 0)
      PK_TRY(apply_setting(import, *setting));
  return executable ? apply_setting(import, (struct pk_setting){"exe", executable}) : NULL;
}

struct pk_error *pk_import_start(struct pk_import *import, struct pk_arguments paths,
                                 const struct pk_import_options *options, const char *executable) {
  *import = (struct pk_import){.options = options, .has_executable = executable};
  PK_FOR_EACH (setting, options->settings)
    import->has_executable |= strcmp(setting->name, "exe") == 0;
  PK_TRY(parse_filters(import));
  PK_TRY(pk_import_find_paths(import, paths));
  if (options->threads.size && !(import->importer->gives & PK_GIVES_THREADS))
    return refuse_flag(import, "thread");
  if ((options->from || options->to) && !(import->importer->gives & PK_GIVES_TIMES))
    return refuse_flag(import, options->from ? "from" : "to");
  return apply_settings(import, executable);
}

struct pk_error *pk_import_finish(const struct pk_import *import) {
  return import->threads.ids.keys.size && !import->threads.has_matched
             ? pk_error_new("--thread: the input has no such thread")
             : NULL;
}
