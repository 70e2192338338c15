#include "reading.h"

#include "profkit/support/diagnostics.h"

const char *const pk_clock_names[] = {"auto", "gpu", "cpu", NULL};

void pk_profile_options_cleanup(struct pk_profile_options *options) {
  free((void *)options->dso_maps.data);
  free((void *)options->threads.data);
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

void pk_series_add(struct pk_series *series, struct pk_arguments paths) {
  PK_APPEND(series->paths, paths.data, paths.size);
  PK_APPEND(series->sources, paths.data, paths.size);
}

struct pk_error *pk_series_keep_pipe(struct pk_series *series, const char **path) {
  return pk_copy_pipes(&series->pipes, path, &(struct pk_arguments){0});
}

void pk_series_cleanup(struct pk_series *series) {
  free((void *)series->paths.data);
  free((void *)series->sources.data);
  pk_pipe_copies_cleanup(&series->pipes);
  pk_idmap_cleanup(&series->hashes);
  free((void *)series->symbols.data);
  pk_arena_cleanup(&series->symbol_texts);
}

static struct pk_error *read_next(struct pk_series *series, size_t count,
                                  const struct pk_profile_options *options,
                                  struct pk_costs *costs) {
  size_t first = series->next;
  series->next += count;
  PK_AUTO(pk_reading) reading = {{series->sources.data + first, count}, options, series};
  PK_TRY(pk_reading_start(&reading, costs->names));
  costs->title = make_title((struct pk_arguments){series->paths.data + first, count}, costs->names);
  costs->durations.keeps_percentiles = options->wants_latencies;
  PK_TRY(reading.family->read_costs(&reading, costs));
  PK_TRY(find_latencies(costs, &reading.focus, options->common->threads));
  pk_focus_apply(&reading.focus, costs);
  pk_costs_finish(costs);
  return pk_reading_finish(&reading);
}

struct pk_error *pk_series_read(struct pk_series *series, const char *executable,
                                struct pk_costs *costs) {
  if (!series->next)
    PK_TRY(pk_copy_pipes(&series->pipes, &series->options->executable, &series->options->dso_maps));
  struct pk_profile_options options = *series->options;
  options.executable = executable ? executable : options.executable;
  return read_next(series, 1, &options, costs);
}

struct pk_error *pk_profile_read_costs(struct pk_arguments paths,
                                       const struct pk_profile_options *options,
                                       struct pk_costs *costs) {
  PK_AUTO(pk_series) series = {0};
  pk_series_add(&series, paths);
  return read_next(&series, paths.size, options, costs);
}

void pk_warn_of_estimates(const struct pk_costs *costs, bool shows_stacks) {
  if (shows_stacks ? costs->has_estimated_stacks : costs->has_estimated_functions)
    pk_warn("gprof data has only arcs, so stacks are estimated from call counts");
}
