#include "../state.h"

struct pk_error *pk_roc_step_names_start(struct pk_roc_step_names *names, const char *pattern) {
  names->given = pattern;
  if (!pattern)
    return NULL;
  return pk_error_within(pk_pattern_new(pattern, PK_PATTERN_PERL, &names->pattern), "--step");
}

void pk_roc_step_names_cleanup(struct pk_roc_step_names *names) {
  pk_pattern_free(names->pattern);
  free(names->verdicts.data);
}

static bool is_step_name(const struct pk_roc_step_names *names, struct pk_str name) {
  return names->pattern ? pk_pattern_matches(names->pattern, name.data)
                        : pk_roc_is_profiler_step(name);
}

bool pk_roc_is_step(struct pk_roc_trace *trace, const struct pk_roc_event *range) {
  struct pk_roc_step_names *names = &trace->step_names;
  PK_GROW_TO(names->verdicts, range->name);
  int8_t *verdict = &names->verdicts.data[range->name];
  if (!*verdict)
    *verdict = is_step_name(names, pk_roc_text(trace, range->name)) ? 1 : -1;
  return *verdict > 0 && range->start < range->end;
}

void pk_roc_steps_cleanup(struct pk_roc_steps *steps) {
  free(steps->all.data);
  PK_FOR_EACH (starts, steps->by_process)
    pk_roc_spans_cleanup(starts);
  free(steps->by_process.data);
  pk_roc_origins_cleanup(&steps->origins);
}

struct reading {
  struct pk_roc_trace *trace;
  struct pk_roc_steps *steps;
};

static struct pk_error *add_range(void *context, const struct pk_roc_event *range) {
  const unsigned kernel_filters = PK_ROC_BY_NAME | PK_ROC_BY_DEVICE | PK_ROC_BY_RANGE;
  struct reading *reading = context;
  if (pk_roc_is_step(reading->trace, range))
    PK_PUSH(reading->steps->all, (struct pk_roc_step){.start = range->start,
                                                      .end = range->end,
                                                      .name = range->name,
                                                      .process = range->process,
                                                      .is_selected = pk_roc_selects(
                                                          reading->trace, range, kernel_filters)});
  return NULL;
}

// By start, and outer ones first.
static int compare_steps(uint32_t a, uint32_t b, const void *context) {
  const struct pk_roc_step *all = context;
  int order = PK_COMPARE(all[a].start, all[b].start);
  return order ? order : PK_COMPARE(all[b].end, all[a].end);
}

static void keep_outermost(struct pk_roc_steps *steps) {
  size_t count = steps->all.size;
  PK_AUTO_FREE struct pk_roc_step *ranges = steps->all.data;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_steps, ranges);
  memset(&steps->all, 0, sizeof steps->all);
  for (size_t i = 0; i < count; i++) {
    const struct pk_roc_step *range = &ranges[order[i]];
    PK_GROW_TO(steps->by_process, range->process);
    struct pk_roc_spans *starts = &steps->by_process.data[range->process];
    if (starts->size && range->end <= steps->all.data[PK_LAST(*starts).value].end)
      continue;
    PK_PUSH(*starts, (struct pk_keyed){range->start, steps->all.size});
    PK_PUSH(steps->all, *range);
  }
}

struct pk_error *pk_roc_steps_read(struct pk_roc_trace *trace, struct pk_roc_steps *steps) {
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, add_range,
                                                   &(struct reading){trace, steps}}));
  PK_TRY(pk_error_within(pk_pattern_check(trace->step_names.pattern), "--step"));
  keep_outermost(steps);
  if (steps->all.size || !trace->step_names.given)
    return NULL;
  PK_TRY(pk_error_within(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_MARKER)), "--step"));
  return pk_error_new("--step: no range matches '%s'; `roc-csv stats --kind=marker` lists them",
                      trace->step_names.given);
}

struct pk_error *pk_roc_require_steps(const struct pk_roc_steps *steps) {
  if (steps->all.size)
    return NULL;
  return pk_error_new("the input has no ranges named ProfilerStep#N; call the PyTorch profiler's "
                      "step() under a schedule, or name your own ranges with --step=REGEX");
}

void pk_roc_count_in_step(struct pk_roc_steps *steps, uint32_t step, uint64_t duration) {
  if (step == PK_NO_ID) {
    steps->kernels_outside++;
    steps->gpu_outside += duration;
    return;
  }
  steps->kernels_inside++;
  steps->all.data[step].kernels++;
  steps->all.data[step].gpu += duration;
}

uint32_t pk_roc_find_step(const struct pk_roc_steps *steps, uint32_t process, uint64_t start,
                          uint64_t end) {
  if (process >= steps->by_process.size)
    return PK_NO_ID;
  const struct pk_roc_spans *starts = &steps->by_process.data[process];
  size_t begun = pk_count_keys_up_to(starts->data, starts->size, start);
  if (!begun)
    return PK_NO_ID;
  uint32_t index = (uint32_t)starts->data[begun - 1].value;
  uint64_t step_end = steps->all.data[index].end;
  return start < step_end && end <= step_end ? index : PK_NO_ID;
}
