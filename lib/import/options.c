#include "importer.h"

void pk_import_options_cleanup(struct pk_import_options *options) {
  free((void *)options->threads.data);
  pk_settings_cleanup(&options->settings);
  pk_option_vector_cleanup(&options->flags);
  pk_arena_cleanup(&options->storage);
}

static const char *describe_formats(struct pk_import_options *options) {
  PK_AUTO(pk_buffer) help = {0};
  for (size_t i = 0; i < PK_IMPORTERS; i++)
    pk_put_format(&help, "%s%s",
                  !i                     ? ""
                  : i + 1 < PK_IMPORTERS ? ", "
                                         : " or ",
                  pk_importers[i]->name);
  pk_put(&help, " (default: by content)");
  return pk_arena_copy(&options->storage, pk_buffer_str(&help)).data;
}

// Their values are only recorded, since it is not known yet which importer will read the input.
static void add_importers_flags(struct pk_import_options *options,
                                const struct pk_importer *importer) {
  PK_AUTO(pk_option_vector) own = {0};
  if (importer->list_options)
    importer->list_options(pk_arena_alloc(&options->storage, importer->settings_size), &own);
  PK_FOR_EACH (option, own)
    if (!pk_find_option(&options->flags, option->name))
      PK_PUSH(options->flags,
              (struct pk_option){option->name, 0, option->value_name, option->help,
                                 .choices = option->choices, .settings = &options->settings});
}

const struct pk_option_vector *pk_import_flags(struct pk_import_options *options) {
  if (options->flags.size)
    return &options->flags;
  const struct pk_option shared[] = {
      {"input-format", 0, "FORMAT", describe_formats(options), .text = &options->format},
      {"event", 0, "NAME", "the value column to use, where the input has several",
       .text = &options->event},
      {"focus", 0, "REGEX", "keep only stacks with a frame that matches",
       .text = &options->patterns[PK_FOCUS]},
      {"ignore", 0, "REGEX", "drop stacks with a frame that matches",
       .text = &options->patterns[PK_IGNORE]},
      {"hide", 0, "REGEX", "take frames that match out of their stacks",
       .text = &options->patterns[PK_HIDE]},
      {"thread", 0, "IDS", "keep only these threads, such as 12,15", .list = &options->threads},
      {"from", 0, "TIME", "start this long after the first event, such as 1.5s",
       .text = &options->from},
      {"to", 0, "TIME", "end this long after it", .text = &options->to},
      {"no-demangle", 0, NULL, "leave names mangled", .on = &options->keeps_mangled},
  };
  PK_APPEND(options->flags, shared, PK_COUNT(shared));
  for (size_t i = 0; i < PK_IMPORTERS; i++)
    add_importers_flags(options, pk_importers[i]);
  return &options->flags;
}

struct pk_error *pk_import_options_set(struct pk_import_options *options, const char *flag,
                                       const char *value) {
  const struct pk_option *option = pk_find_option(pk_import_flags(options), flag);
  if (!option)
    return pk_error_new("there is no option '%s'", flag);
  return pk_option_store(option, value);
}
