#include "state.h"

#include "profkit/support/base/diagnostics.h"

struct pk_error *pk_roc_open(const char *const *paths, size_t count,
                             const struct pk_roc_options *options, struct pk_roc_trace **result) {
  struct pk_roc_trace *trace = *result = PK_NEW(struct pk_roc_trace, 1);
  trace->names = trace->topology.names = pk_strpool_new();
  trace->sources.names = trace->names;
  trace->truncates_kernels = options->truncates_kernels;
  PK_TRY(pk_roc_categories_start(&trace->categories, trace->names, options->categories));
  PK_TRY(pk_roc_step_names_start(&trace->step_names, options->step_pattern));
  PK_TRY(pk_roc_sources_find(&trace->sources, paths, count, options));
  PK_TRY(pk_roc_recordings_find(&trace->recordings, &trace->sources));
  pk_roc_report_omissions(&trace->sources);
  PK_FOR_EACH (recording, trace->recordings.all)
    pk_roc_describe_devices(&trace->topology, *recording);
  return pk_roc_selection_start(trace, options);
}

void pk_roc_close(struct pk_roc_trace *trace) {
  if (!trace)
    return;
  pk_roc_selection_cleanup(&trace->selection);
  pk_roc_categories_cleanup(&trace->categories);
  pk_roc_step_names_cleanup(&trace->step_names);
  pk_roc_event_cache_cleanup(&trace->cache);
  pk_roc_topology_cleanup(&trace->topology);
  pk_roc_recordings_cleanup(&trace->recordings);
  pk_roc_sources_cleanup(&trace->sources);
  pk_remap_cleanup(&trace->kernel_names);
  pk_strpool_free(trace->names);
  free(trace);
}

static unsigned kinds_in(const struct pk_roc_survey *survey) {
  unsigned kinds = 0;
  PK_FOR_EACH (part, survey->parts)
    kinds |= (*part)->kinds;
  return kinds;
}

// Only some files of allocations have rows of scratch memory.
static unsigned main_kinds_in(const struct pk_roc_survey *survey) {
  bool has_allocations = survey->source->content == PK_HOLDS_ALLOCATIONS;
  return kinds_in(survey) & ~(has_allocations ? PK_ROC_ONLY(PK_ROC_SCRATCH) : 0);
}

static void warn_of_later_pass(struct pk_roc_trace *trace, const struct pk_roc_survey *survey,
                               unsigned kinds) {
  PK_FOR_EACH (part, survey->parts)
    if (kinds & (*part)->repeated_kinds && !trace->has_warned_of_passes) {
      pk_warn("left out the traces of later counter passes, which repeat a run; one is in %s",
              survey->source->file->path);
      trace->has_warned_of_passes = true;
    }
}

struct pk_error *pk_roc_scan(struct pk_roc_trace *trace, const struct pk_roc_query *wanted) {
  if (pk_roc_cache_serves(&trace->cache, wanted))
    return pk_roc_scan_cache(trace, wanted);
  struct pk_roc_query query = *wanted;
  unsigned filters = trace->selection.filters & ~query.ignored_filters;
  if (filters & (PK_ROC_BY_RANGE | PK_ROC_BY_STEP))
    query.detail = PK_MAX(query.detail, PK_ROC_LINKS);
  if (filters & (PK_ROC_BY_DEVICE | PK_ROC_BY_TIME))
    query.detail = PK_MAX(query.detail, PK_ROC_PLACES);
  PK_FOR_EACH (survey, trace->recordings.surveys) {
    warn_of_later_pass(trace, survey, wanted->kinds);
    unsigned kinds = kinds_in(survey);
    // A file for one kind records that there was none of it, even if it has no rows.
    if (__builtin_popcount(main_kinds_in(survey)) == 1 && !survey->source->stored.table)
      trace->kinds_found |= main_kinds_in(survey);
    if (wanted->kinds & kinds)
      PK_TRY(pk_roc_read_events(trace, survey, &query));
  }
  return NULL;
}

unsigned pk_roc_kinds_offered(const struct pk_roc_trace *trace) {
  unsigned kinds = 0;
  PK_FOR_EACH (survey, trace->recordings.surveys)
    kinds |= main_kinds_in(survey);
  return kinds;
}

static struct pk_error *refuse_for_pytorch(const char *name, unsigned kinds) {
  const unsigned of_gpu =
      PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_HIP) | PK_ROC_ONLY(PK_ROC_COPY);
  if (!(kinds & (of_gpu | PK_ROC_ONLY(PK_ROC_MARKER))))
    return pk_error_new("PyTorch's traces have no %s records; rocprofv3 writes them with %s", name,
                        pk_roc_kinds[__builtin_ctz(kinds)].flag);
  return pk_error_new("the input has no %s records; PyTorch's profiler writes them with "
                      "ProfilerActivity.%s",
                      name, kinds & of_gpu ? "CUDA" : "CPU");
}

struct pk_error *pk_roc_require(const struct pk_roc_trace *trace, unsigned kinds) {
  if (trace->kinds_found & kinds)
    return NULL;
  const struct pk_roc_kind_info *kind = &pk_roc_kinds[__builtin_ctz(kinds)];
  if (trace->topology.pytorch_recordings == trace->recordings.all.size)
    return refuse_for_pytorch(kinds == PK_ROC_API_CALLS ? "API" : kind->name, kinds);
  return pk_error_new("the input has no %s records; rocprofv3 writes them with %s",
                      kinds == PK_ROC_API_CALLS ? "API" : kind->name, kind->flag);
}

struct pk_str pk_roc_text(const struct pk_roc_trace *trace, uint32_t text) {
  return pk_strpool_get(trace->names, text);
}

const struct pk_roc_process *pk_roc_process(const struct pk_roc_trace *trace, uint32_t process) {
  return &trace->topology.processes.data[process];
}

const struct pk_roc_device *pk_roc_device(const struct pk_roc_trace *trace, uint32_t device) {
  return &trace->topology.devices.data[device];
}

struct pk_str pk_roc_host_name(const struct pk_roc_trace *trace, uint32_t host) {
  return pk_roc_short_host_name(&trace->topology, host);
}

static struct pk_str on_host(const struct pk_roc_trace *trace, uint32_t host, struct pk_str name) {
  PK_AUTO(pk_buffer) label = {0};
  if (trace->topology.hosts_with_processes > 1 && pk_roc_host_name(trace, host).size) {
    pk_put_str(&label, pk_roc_host_name(trace, host));
    pk_put_char(&label, '/');
  }
  pk_put_str(&label, name);
  return pk_roc_text(trace, pk_strpool_intern(trace->names, pk_buffer_str(&label)));
}

struct pk_str pk_roc_process_label(const struct pk_roc_trace *trace, uint32_t id) {
  PK_AUTO(pk_buffer) name = {0};
  pk_roc_put_process_name(&name, &trace->topology, id);
  // Runs in containers often have one pid.
  const struct pk_roc_process *process = pk_roc_process(trace, id);
  if (process->namesakes)
    pk_put_format(&name, " (%u)", process->namesakes + 1);
  return on_host(trace, process->host, pk_buffer_str(&name));
}

struct pk_str pk_roc_device_label(const struct pk_roc_trace *trace, uint32_t id) {
  const struct pk_roc_device *device = pk_roc_device(trace, id);
  return on_host(trace, device->host, pk_roc_text(trace, device->name));
}

uint64_t pk_roc_paused_time(const struct pk_roc_trace *trace, uint32_t id, uint64_t from,
                            uint64_t to) {
  const struct pk_roc_process *process = pk_roc_process(trace, id);
  // The first window that starts after `from`, of those that follow a pause.
  size_t next = 1;
  for (size_t end = process->window_count; next < end;) {
    size_t middle = (next + end) / 2;
    if (process->windows[middle].start <= from)
      next = middle + 1;
    else
      end = middle;
  }
  uint64_t total = 0;
  for (; next < process->window_count && process->windows[next - 1].end < to; next++) {
    uint64_t start = PK_MAX(process->windows[next - 1].end, from),
             end = PK_MIN(process->windows[next].start, to);
    total += start < end ? end - start : 0;
  }
  return total;
}

static int compare_devices(uint32_t a, uint32_t b, const void *context) {
  const struct pk_roc_trace *trace = context;
  const struct pk_roc_device *left = pk_roc_device(trace, a), *right = pk_roc_device(trace, b);
  const struct pk_roc_host *hosts = trace->topology.hosts.data;
  int order = strverscmp(pk_roc_text(trace, hosts[left->host].name).data,
                         pk_roc_text(trace, hosts[right->host].name).data);
  return order ? order
               : strverscmp(pk_roc_text(trace, left->name).data,
                            pk_roc_text(trace, right->name).data);
}

uint32_t *pk_roc_devices_in_order(const struct pk_roc_trace *trace) {
  return pk_sorted_ids(trace->topology.devices.size, compare_devices, trace);
}
