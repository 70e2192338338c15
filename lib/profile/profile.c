#include "families.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/quantity.h"

const char *const pk_clock_names[] = {"auto", "gpu", "cpu", NULL};

void pk_profile_options_cleanup(struct pk_profile_options *options) {
  free((void *)options->dso_maps.data);
  free((void *)options->threads.data);
}

static void pk_reading_cleanup(struct pk_reading *reading) {
  pk_idmap_cleanup(&reading->threads.ids);
}

static struct pk_error *parse_time(const char *flag, const char *text, uint64_t *time) {
  if (!text || (pk_parse_u64(pk_str_of(text), time) && !*time) || pk_parse_duration(text, time))
    return NULL;
  return pk_error_new("%s: '%s' is not a time from the first event, such as 1.5s or 200ns", flag,
                      text);
}

static struct pk_error *start_reading(struct pk_reading *reading, const struct pk_family **family) {
  const struct pk_profile_options *options = reading->options;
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
  PK_TRY(pk_find_family(reading, family));
  if (!(*family)->play && (options->from || options->to || options->threads.size))
    return pk_error_new(
        "%s is %s, which has neither threads nor times for --thread, --from and --to",
        reading->paths.data[0], (*family)->description);
  return NULL;
}

static struct pk_error *end_reading(const struct pk_reading *reading,
                                    const struct pk_focus *focus) {
  pk_focus_report_misses(focus);
  return reading->threads.ids.keys.size && !reading->threads.has_matched
             ? pk_error_new("--thread: the input has no such thread")
             : NULL;
}

// The last part of the first path, which may end in a slash.
static const char *make_title(struct pk_arguments paths, struct pk_strpool *names) {
  struct pk_str path = pk_str_of(paths.data[0]);
  while (path.size > 1 && path.data[path.size - 1] == '/')
    path.size--;
  const char *slash = memrchr(path.data, '/', path.size);
  PK_AUTO(pk_buffer) title = {0};
  pk_put_str(&title, slash ? pk_str_between(slash + 1, pk_str_end(path)) : path);
  if (paths.size > 1)
    pk_put_format(&title, " and %zu more", paths.size - 1);
  return pk_strpool_get(names, pk_strpool_intern(names, pk_buffer_str(&title))).data;
}

// Calls whose own stack the filters drop are gathered in one more group.
static struct pk_error *find_latencies(struct pk_costs *costs, struct pk_focus *focus,
                                       unsigned threads) {
  struct pk_error *error = costs->spill_error;
  costs->spill_error = NULL;
  if (error || !costs->durations.by_key.size)
    return error;
  uint32_t dropped = pk_strpool_size(costs->names);
  PK_AUTO_FREE uint32_t *groups = PK_NEW(uint32_t, costs->nodes.size);
  PK_AUTO_FREE unsigned *states = PK_NEW(unsigned, costs->nodes.size);
  for (uint32_t node = 0; node < costs->nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(&costs->tree, node),
             name = pk_calltree_name(&costs->tree, node);
    states[node] = pk_focus_enter(focus, parent == PK_NO_ID ? 0 : states[parent], name);
    groups[node] = pk_focus_keeps(states[node]) ? name : dropped;
  }
  costs->latencies = PK_NEW(struct pk_latency, dropped + 1);
  return pk_latencies_summarize(&costs->durations, groups, threads, costs->latencies);
}

struct pk_error *pk_profile_read_costs(struct pk_arguments paths,
                                       const struct pk_profile_options *options,
                                       struct pk_costs *costs) {
  PK_AUTO(pk_reading) reading = {paths, options};
  PK_AUTO(pk_focus) focus = {0};
  const struct pk_family *family;
  PK_TRY(pk_focus_start(&focus, options->patterns, costs->names));
  PK_TRY(start_reading(&reading, &family));
  costs->title = make_title(paths, costs->names);
  costs->durations.keeps_percentiles = options->wants_latencies;
  PK_TRY(family->read_costs(&reading, costs));
  PK_TRY(find_latencies(costs, &focus, options->common->threads));
  pk_focus_apply(&focus, costs);
  pk_costs_finish(costs);
  return end_reading(&reading, &focus);
}

struct pk_error *pk_profile_play(struct pk_arguments paths,
                                 const struct pk_profile_options *options,
                                 struct pk_cut_options cut) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_reading) reading = {paths, options};
  PK_AUTO(pk_focus) focus = {0};
  PK_AUTO(pk_scene) scene = {names};
  PK_AUTO(pk_cutter) *cutter = NULL;
  const struct pk_family *family;
  PK_TRY(pk_focus_start(&focus, options->patterns, names));
  PK_TRY(start_reading(&reading, &family));
  if (!family->play)
    return pk_error_new("%s is %s, which has no timeline; the formats that work are pprof, folded, "
                        "speedscope, callgrind, dot and svg",
                        paths.data[0], family->description);
  cut.from = reading.from;
  cut.to = reading.to;
  cut.focus = pk_focus_is_used(&focus) ? &focus : NULL;
  PK_TRY(pk_cutter_start(&scene, &cut, &cutter));
  PK_TRY(family->play(&reading, &scene));
  PK_TRY(end_reading(&reading, &focus));
  return pk_cutter_finish(cutter);
}

void pk_warn_of_estimates(const struct pk_costs *costs, bool shows_stacks) {
  if (shows_stacks ? costs->has_estimated_stacks : costs->has_estimated_functions)
    pk_warn("gprof data has only arcs, so stacks are estimated from call counts");
}
