#include "origins.h"

#include "../scoped_id.h"
#include "profkit/support/base/diagnostics.h"

void pk_roc_origins_cleanup(struct pk_roc_origins *origins) {
  free(origins->markers.data);
  free(origins->has_hip_calls.data);
}

void pk_roc_origins_add_marker(struct pk_roc_origins *origins, const struct pk_roc_trace *trace,
                               const struct pk_roc_event *marker) {
  if (marker->correlation == PK_ROC_NONE)
    return;
  uint32_t scope = pk_roc_process(trace, marker->process)->scope;
  PK_PUSH(origins->markers,
          (struct pk_roc_marker){pk_roc_scoped_id(scope, marker->correlation),
                                 {marker->start, marker->end, marker->thread, marker->process}});
}

struct reading {
  struct pk_roc_origins *origins;
  const struct pk_roc_trace *trace;
};

static struct pk_error *read_marker(void *context, const struct pk_roc_event *marker) {
  struct reading *reading = context;
  pk_roc_origins_add_marker(reading->origins, reading->trace, marker);
  return NULL;
}

struct pk_error *pk_roc_origins_read_markers(struct pk_roc_origins *origins,
                                             struct pk_roc_trace *trace) {
  if (origins->has_read_markers)
    return NULL;
  origins->has_read_markers = true;
  return pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, read_marker,
                                                   &(struct reading){origins, trace}});
}

// Markers share an id where files of several processes were joined. The thread tells them apart.
static int compare_markers(const void *a, const void *b) {
  const struct pk_roc_marker *left = a, *right = b;
  int order = PK_COMPARE(left->id, right->id);
  return order ? order : PK_COMPARE(left->origin.thread, right->origin.thread);
}

static size_t count_markers_up_to(struct pk_roc_origins *origins, const struct pk_roc_marker *key) {
  if (!origins->is_sorted && origins->markers.size)
    qsort(origins->markers.data, origins->markers.size, sizeof *key, compare_markers);
  origins->is_sorted = true;
  size_t low = 0;
  for (size_t high = origins->markers.size; low < high;) {
    size_t middle = (low + high) / 2;
    if (compare_markers(&origins->markers.data[middle], key) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// A marker that cannot have been open at the launch has the id by chance.
static bool take_range(const struct pk_roc_origin *range, struct pk_roc_origin *origin) {
  if (range->start == range->end || range->start > origin->start)
    return false;
  uint64_t thread = range->thread == PK_ROC_NONE ? origin->thread : range->thread;
  *origin = *range;
  origin->thread = thread;
  return true;
}

// With a HIP trace, a new id belongs to a call that was not recorded, and says nothing of ranges.
static bool take_period(const struct pk_roc_origins *origins, const struct pk_roc_marker *before,
                        const struct pk_roc_marker *after, struct pk_roc_origin *origin) {
  uint32_t process = origin->process;
  if (!before || before->origin.process != process || pk_roc_has_hip_calls(origins, process))
    return false;
  uint64_t end = origin->start;
  if (after && after->origin.process == process)
    end = PK_MIN(end, after->origin.start);
  if (end < before->origin.start)
    return false;
  origin->start = before->origin.start;
  origin->end = end;
  origin->is_outside_own_ranges = true;
  return true;
}

bool pk_roc_infer_origin(struct pk_roc_origins *origins, const struct pk_roc_trace *trace,
                         uint64_t correlation, struct pk_roc_origin *origin) {
  if (correlation == PK_ROC_NONE) {
    origins->has_unlinked = true;
    return false;
  }
  uint64_t id = pk_roc_scoped_id(pk_roc_process(trace, origin->process)->scope, correlation);
  size_t place = count_markers_up_to(origins, &(struct pk_roc_marker){id, *origin});
  const struct pk_roc_marker *before = place ? &origins->markers.data[place - 1] : NULL;
  const struct pk_roc_marker *after =
      place < origins->markers.size ? &origins->markers.data[place] : NULL;
  const struct pk_roc_marker *named = before && before->id == id ? before : after;
  if (named && named->id == id && take_range(&named->origin, origin)) {
    origins->has_linked = true;
    return true;
  }
  origins->has_unlinked = true;
  return take_period(origins, before, after, origin);
}

struct pk_error *pk_roc_require_origins(const struct pk_roc_origins *origins,
                                        const struct pk_roc_trace *trace) {
  return origins->markers.size ? NULL : pk_roc_require(trace, PK_ROC_API_CALLS);
}

bool pk_roc_ranges_may_lack_kernels(const struct pk_roc_origins *origins) {
  return (origins->has_unlinked && !origins->has_linked) || origins->may_miss_work;
}

void pk_roc_warn_of_origins(const struct pk_roc_origins *origins) {
  if (origins->has_unlinked && !origins->has_linked)
    pk_warn("no kernel has the correlation id of an API call or a range, so ranges may lack "
            "kernels; the profiler links them with --hip-trace");
  else if (origins->may_miss_work)
    pk_warn("ranges may lack kernels of other threads, whose launch times were not recorded; "
            "rocprofv3 writes them with --hip-trace");
}
