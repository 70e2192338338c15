#include "counted_kernels.h"

#include "dispatches.h"

#include <math.h>

struct conversion {
  const char *counter;
  const struct pk_roc_query *query;
  bool is_found;
  const char *similar;          // a counter whose name starts with the wanted one
  PK_VECTOR(double) remainders; // by kernel name, so that rounding keeps each kernel's total
};

static void conversion_cleanup(struct conversion *conversion) { free(conversion->remainders.data); }

static bool is_chosen(void *context, struct pk_str name) {
  struct conversion *conversion = context;
  if (!conversion->similar && strcasestr(name.data, conversion->counter) == name.data)
    conversion->similar = name.data;
  if (conversion->is_found || strcasecmp(name.data, conversion->counter) != 0)
    return false;
  conversion->is_found = true;
  return true;
}

static struct pk_error *give_kernel(void *context, const struct pk_roc_dispatch *dispatch,
                                    const struct pk_roc_reading *readings, size_t count) {
  (void)count;
  struct conversion *conversion = context;
  if (!(readings->value >= 0 && readings->value < 0x1p63))
    return pk_error_new("--event: a dispatch has %g for %.100s, which is no count", readings->value,
                        conversion->counter);
  PK_GROW_TO(conversion->remainders, dispatch->name);
  double *remainder = &conversion->remainders.data[dispatch->name];
  double whole = floor(readings->value + *remainder + 0.5);
  *remainder += readings->value - whole;
  struct pk_roc_event kernel = {.kind = PK_ROC_KERNEL,
                                .name = dispatch->name,
                                .end = whole > 0 ? (uint64_t)whole : 0,
                                .process = dispatch->process,
                                .device = dispatch->device,
                                .correlation = dispatch->correlation,
                                .thread = dispatch->thread};
  return conversion->query->take(conversion->query->context, &kernel);
}

static struct pk_error *refuse_missing(const struct pk_roc_trace *trace,
                                       const struct conversion *conversion) {
  struct pk_str place = pk_str_of(trace->recordings.all.data[0]->home->path);
  const char *slash = strrchr(place.data, '/');
  if (slash && trace->sources.files.size > 1)
    place = pk_str_between(place.data, slash);
  struct pk_error *error = pk_error_new("--event: there is no counter '%.100s' in %.*s",
                                        conversion->counter, (int)place.size, place.data);
  if (conversion->similar)
    pk_put_format(&error->message, ", but there is %.100s", conversion->similar);
  pk_put_format(&error->message, "; `roc-csv counters` lists them");
  return error;
}

struct pk_error *pk_roc_scan_counted_kernels(struct pk_roc_trace *trace, const char *counter,
                                             const struct pk_roc_query *query) {
  PK_AUTO(conversion) conversion = {counter, query};
  PK_AUTO(pk_roc_dispatch_scan) scan = {is_chosen, give_kernel, &conversion};
  PK_TRY(pk_roc_scan_dispatches(trace, &scan));
  if (!conversion.is_found)
    return refuse_missing(trace, &conversion);
  if (scan.counters.data[0].is_rate)
    return pk_error_new("--event: %.100s is a rate, and does not add up; `roc-csv counters "
                        "--by=kernel` gives its mean",
                        counter);
  return NULL;
}
