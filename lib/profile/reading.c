#include "reading.h"

#include "profkit/support/quantity.h"

void pk_reading_cleanup(struct pk_reading *reading) {
  pk_input_close(reading->first);
  pk_focus_cleanup(&reading->focus);
  pk_idmap_cleanup(&reading->threads.ids);
}

static struct pk_error *parse_time(const char *flag, const char *text, uint64_t *time) {
  if (!text || (pk_parse_u64(pk_str_of(text), time) && !*time) || pk_parse_duration(text, time))
    return NULL;
  return pk_error_new("%s: '%s' is not a time from the first event, such as 1.5s or 200ns", flag,
                      text);
}

static struct pk_error *refuse_foreign_options(const struct pk_reading *reading) {
  const struct pk_profile_options *options = reading->options;
  const struct {
    const char *flag;
    bool is_given;
    unsigned bit;
  } all[] = {
      {"--exe", options->executable, PK_TAKES_EXE},
      {"--dso-map", options->dso_maps.size, PK_TAKES_DSO_MAP},
      {"--clock", options->clock != PK_ANY_CLOCK, PK_TAKES_CLOCK},
      {"--load-offset", options->load_offset, PK_TAKES_GMON_OPTIONS},
      {"--force", options->forces, PK_TAKES_GMON_OPTIONS},
  };
  for (size_t i = 0; i < PK_COUNT(all); i++)
    if (all[i].is_given && !(reading->family->options & all[i].bit))
      return pk_error_new("%s is %s, to which %s does not apply; leave it out",
                          reading->paths.data[0], reading->family->description, all[i].flag);
  return NULL;
}

struct pk_error *pk_reading_start(struct pk_reading *reading, const struct pk_strpool *names) {
  const struct pk_profile_options *options = reading->options;
  PK_TRY(pk_focus_start(&reading->focus, options->patterns, names));
  reading->to = UINT64_MAX;
  PK_TRY(parse_time("--from", options->from, &reading->from));
  PK_TRY(parse_time("--to", options->to, &reading->to));
  if (reading->to <= reading->from)
    return pk_error_new("--to must lie after --from");
  PK_FOR_EACH (list, options->threads)
    for (struct pk_str rest = pk_str_of(*list); rest.size;) {
      uint64_t thread;
      if (!pk_parse_u64(pk_str_trim(pk_str_take_until(&rest, ',')), &thread))
        return pk_error_new("--thread: '%s' is not a list of thread ids", *list);
      pk_idmap_intern(&reading->threads.ids, thread);
    }
  PK_TRY(pk_find_family(reading));
  if (options->keeps_to_own_thread && reading->family != &pk_rocm_family)
    return pk_error_new("%s is %s, and --own-thread is for ROCm output; leave it out",
                        reading->paths.data[0], reading->family->description);
  if (!reading->family->play && (options->from || options->to || options->threads.size))
    return pk_error_new(
        "%s is %s, which has neither threads nor times for --thread, --from and --to",
        reading->paths.data[0], reading->family->description);
  return refuse_foreign_options(reading);
}

struct pk_error *pk_reading_finish(const struct pk_reading *reading) {
  PK_TRY(pk_focus_finish(&reading->focus));
  return reading->threads.ids.keys.size && !reading->threads.has_matched
             ? pk_error_new("--thread: the input has no such thread")
             : NULL;
}
