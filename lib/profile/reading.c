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
  if (!reading->family->play && (options->from || options->to || options->threads.size))
    return pk_error_new(
        "%s is %s, which has neither threads nor times for --thread, --from and --to",
        reading->paths.data[0], reading->family->description);
  return NULL;
}

struct pk_error *pk_reading_finish(const struct pk_reading *reading) {
  PK_TRY(pk_focus_finish(&reading->focus));
  return reading->threads.ids.keys.size && !reading->threads.has_matched
             ? pk_error_new("--thread: the input has no such thread")
             : NULL;
}
