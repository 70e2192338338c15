// Totals per process, and which of them holds up the others. A fast rank waits inside a collective,
// which evens out the totals, so imbalance is measured on compute alone.
#include "listings.h"

#include "../trace/runs.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

// People see the arrivals first, where a narrow terminal keeps them.
static const struct pk_column process_columns[] = {
    {"process", "Process", PK_COLUMN_NAME},
    {NULL, "Last to arrive", PK_COLUMN_COUNT},
    {NULL, "Waited", PK_COLUMN_NANOSECONDS},
    {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    {"compute_ns", "Compute", PK_COLUMN_NANOSECONDS},
    {"collective_ns", "Collectives", PK_COLUMN_NANOSECONDS},
    {"imbalance", "Compute/mean", PK_COLUMN_REAL},
    {"copy_ns", "Copies", PK_COLUMN_NANOSECONDS},
    {"api_ns", "HIP calls", PK_COLUMN_NANOSECONDS},
    {"pid", NULL, PK_COLUMN_COUNT},
    {"host", NULL, PK_COLUMN_NAME},
    {"last_arrivals", NULL, PK_COLUMN_COUNT},
    {"wait_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"rank", NULL, PK_COLUMN_COUNT},
};

enum { MAX_COLUMN = 5 };

static const struct pk_column kernel_columns[] = {
    {"name", "Name", PK_COLUMN_NAME},           {"kind", "Kind", PK_COLUMN_NAME},
    {"ranks", "Ranks", PK_COLUMN_COUNT},        {"min_ns", "Min", PK_COLUMN_NANOSECONDS},
    {"mean_ns", "Mean", PK_COLUMN_NANOSECONDS}, {"max_ns", "Max", PK_COLUMN_NANOSECONDS},
    {"imbalance", "Max/mean", PK_COLUMN_REAL},  {"slowest", "Slowest", PK_COLUMN_NAME},
};

struct rank {
  uint64_t kernels;
  pk_u128 compute, collective, copy, api;
};

struct ranks {
  struct pk_roc_trace *trace;
  PK_VECTOR(struct rank) by_process;
  struct pk_idmap kernel_ids; // by name and process
  PK_VECTOR(pk_u128) kernel_totals;
  struct pk_roc_arrivals arrivals;
  struct pk_roc_runs runs;
  uint64_t count; // of the processes that ran kernels
};

static void ranks_cleanup(struct ranks *ranks) {
  free(ranks->by_process.data);
  pk_idmap_cleanup(&ranks->kernel_ids);
  free(ranks->kernel_totals.data);
  pk_roc_arrivals_cleanup(&ranks->arrivals);
  pk_roc_runs_cleanup(&ranks->runs);
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct ranks *ranks = context;
  uint64_t duration = event->end - event->start;
  pk_roc_runs_add(&ranks->runs, event);
  PK_GROW_TO(ranks->by_process, event->process);
  struct rank *rank = &ranks->by_process.data[event->process];
  if (event->kind != PK_ROC_KERNEL) {
    *(event->kind == PK_ROC_COPY ? &rank->copy : &rank->api) += duration;
    return NULL;
  }
  ranks->count += !rank->kernels++;
  bool is_collective = pk_roc_is_collective(&ranks->trace->categories, event->name);
  if (is_collective)
    pk_roc_arrivals_add(&ranks->arrivals, event);
  *(is_collective ? &rank->collective : &rank->compute) += duration;
  uint32_t id = pk_idmap_intern(&ranks->kernel_ids, pk_pair(event->name, event->process));
  PK_GROW_TO(ranks->kernel_totals, id);
  ranks->kernel_totals.data[id] += duration;
  return NULL;
}

// To four decimals.
static struct pk_cell ratio_to_mean(pk_u128 own, pk_u128 total, uint64_t count) {
  double ratio = total ? (double)own * (double)count / (double)total : 1;
  return pk_real_cell((double)(uint64_t)(ratio * 1e4 + 0.5) / 1e4);
}

// Those that hold up the others most come first.
static int compare_ranks(uint32_t a, uint32_t b, const void *context) {
  const struct ranks *ranks = context;
  const struct pk_roc_arrival_totals *arrivals = ranks->arrivals.by_process.data;
  int order = PK_COMPARE(arrivals[b].last_arrivals, arrivals[a].last_arrivals);
  if (!order)
    order = PK_COMPARE(ranks->by_process.data[b].compute, ranks->by_process.data[a].compute);
  return order ? order
               : pk_str_compare(pk_roc_process_label(ranks->trace, a),
                                pk_roc_process_label(ranks->trace, b));
}

static void add_process_rows(const struct ranks *ranks, struct pk_table *rows) {
  const struct pk_roc_trace *trace = ranks->trace;
  pk_u128 compute = 0;
  PK_FOR_EACH (rank, ranks->by_process)
    compute += rank->compute;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(ranks->by_process.size, compare_ranks, ranks);
  for (size_t i = 0; i < ranks->by_process.size; i++) {
    uint32_t id = order[i];
    const struct rank *rank = &ranks->by_process.data[id];
    const struct pk_roc_process *process = pk_roc_process(trace, id);
    const struct pk_roc_arrival_totals *arrivals = &ranks->arrivals.by_process.data[id];
    // Both are unknown if it ran collectives, and no other rank has them.
    bool is_known = arrivals->matched || !rank->collective;
    struct pk_cell last = pk_cell_if(is_known, pk_number_cell(arrivals->last_arrivals));
    struct pk_cell wait = pk_cell_if(is_known, pk_number_cell(arrivals->wait));
    if (rank->kernels)
      PK_ADD_ROW(
          rows, pk_name_cell(pk_roc_process_label(trace, id)), last, wait,
          pk_number_cell(rank->kernels), pk_number_cell(rank->compute + rank->collective),
          pk_number_cell(rank->compute), pk_number_cell(rank->collective),
          ratio_to_mean(rank->compute, compute, ranks->count),
          pk_cell_if(trace->kinds_found & PK_ROC_ONLY(PK_ROC_COPY), pk_number_cell(rank->copy)),
          pk_cell_if(trace->kinds_found & PK_ROC_ONLY(PK_ROC_HIP), pk_number_cell(rank->api)),
          pk_roc_number_cell(process->pid), pk_name_cell(pk_roc_host_name(trace, process->host)),
          last, wait, pk_roc_number_cell(process->rank));
  }
}

// Of one kernel name over the ranks.
struct spread {
  uint64_t ranks, last_arrivals;
  pk_u128 total, min, max;
  uint32_t slowest;
};

// In a collective the slowest rank is the one that comes last most often, and else the one that
// spends least time in it: the others spend theirs waiting.
static void add_to_spread(struct spread *spread, uint32_t process, pk_u128 time, bool is_collective,
                          uint64_t last_arrivals) {
  bool is_slowest = is_collective ? time < spread->min : time > spread->max;
  if (last_arrivals || spread->last_arrivals)
    is_slowest = last_arrivals > spread->last_arrivals;
  if (!spread->ranks || is_slowest) {
    spread->slowest = process;
    spread->last_arrivals = last_arrivals;
  }
  spread->min = spread->ranks++ ? PK_MIN(spread->min, time) : time;
  spread->max = PK_MAX(spread->max, time);
  spread->total += time;
}

// A rank that never ran a kernel spent no time in it.
static void add_kernel_rows(const struct ranks *ranks, struct pk_table *rows) {
  struct pk_roc_trace *trace = ranks->trace;
  PK_AUTO_FREE uint64_t *last_arrivals = PK_NEW(uint64_t, ranks->kernel_totals.size);
  PK_FOR_EACH (series, ranks->arrivals.series)
    last_arrivals[pk_idmap_find(&ranks->kernel_ids, pk_pair(series->name, series->process))] +=
        series->totals.last_arrivals;
  PK_AUTO_VECTOR(struct spread) by_name = {0};
  for (size_t id = 0; id < ranks->kernel_totals.size; id++) {
    uint64_t key = ranks->kernel_ids.keys.data[id];
    uint32_t name = (uint32_t)(key >> 32);
    PK_GROW_TO(by_name, name);
    add_to_spread(&by_name.data[name], (uint32_t)key, ranks->kernel_totals.data[id],
                  pk_roc_is_collective(&trace->categories, name), last_arrivals[id]);
  }
  for (uint32_t name = 0; name < by_name.size; name++) {
    const struct spread *spread = &by_name.data[name];
    if (!spread->ranks)
      continue;
    bool is_collective = pk_roc_is_collective(&trace->categories, name);
    PK_ADD_ROW(rows, pk_roc_text_cell(trace, name),
               pk_name_cell(pk_str_of(is_collective ? "collective" : "compute")),
               pk_number_cell(spread->ranks),
               pk_number_cell(spread->ranks < ranks->count ? 0 : spread->min),
               pk_number_cell(pk_divide_rounded(spread->total, ranks->count)),
               pk_number_cell(spread->max), ratio_to_mean(spread->max, spread->total, ranks->count),
               pk_name_cell(pk_roc_process_label(trace, spread->slowest)));
  }
  pk_table_sort(rows, MAX_COLUMN);
}

void pk_roc_put_straggler(struct pk_buffer *out, const struct pk_roc_trace *trace,
                          const struct pk_roc_arrivals *arrivals) {
  uint32_t straggler = pk_roc_find_straggler(arrivals);
  if (straggler == PK_NO_ID)
    return;
  const struct pk_roc_arrival_totals *all = arrivals->by_process.data, *own = &all[straggler];
  uint32_t waiter = 0;
  for (uint32_t process = 0; process < arrivals->by_process.size; process++)
    waiter = all[process].wait > all[waiter].wait ? process : waiter;
  // All of these may wait for a rank that is missing.
  if (arrivals->ranks < arrivals->world_size)
    pk_put_format(out, "Among these %" PRIu64 " ranks, ", arrivals->ranks);
  else
    pk_put(out, "Straggler: ");
  pk_put_printable(out, pk_roc_process_label(trace, straggler), "");
  pk_put_format(out, " came last to %" PRIu64 " of %" PRIu64 " collective%s; ", own->last_arrivals,
                own->matched, pk_plural(own->matched));
  pk_put_printable(out, pk_roc_process_label(trace, waiter), "");
  pk_put(out, " waited longest, ");
  pk_put_duration(out, (__int128)all[waiter].wait);
  pk_put(out, " in all.\n");
}

void pk_roc_put_arrival_caveats(struct pk_buffer *out, const struct pk_roc_arrivals *arrivals) {
  if (arrivals->ranks && arrivals->ranks < arrivals->world_size)
    pk_put_format(out,
                  "The input has %" PRIu64 " of the job's %" PRIu64
                  " ranks, so the straggler may be missing.\n",
                  arrivals->ranks, arrivals->world_size);
  if (arrivals->largest_offset) {
    pk_put(out, "The ranks' clocks are up to ");
    pk_put_duration(out, arrivals->largest_offset);
    pk_put(out, " apart, which the arrivals allow for.\n");
  }
  if (arrivals->unmatched)
    pk_put_format(out,
                  "No match on the other ranks was found for %" PRIu64 " collective kernel%s.\n",
                  arrivals->unmatched, pk_plural(arrivals->unmatched));
}

struct pk_error *pk_roc_read_ranks(struct pk_roc_trace *trace, enum pk_roc_grouping grouping,
                                   bool warns, struct pk_roc_listing *listing) {
  PK_AUTO(ranks) ranks = {trace};
  unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_ONLY(PK_ROC_HIP);
  PK_TRY(
      pk_roc_scan(trace, &(struct pk_roc_query){kinds, PK_ROC_EVERYTHING, 0, add_event, &ranks}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_KERNEL)));
  pk_roc_runs_settle(&ranks.runs, trace);
  pk_roc_warn_of_runs(&ranks.runs);
  pk_roc_arrivals_match(&ranks.arrivals, trace, &ranks.runs);
  bool by_kernel = grouping == PK_ROC_BY_KERNEL;
  listing->rows = by_kernel ? PK_TABLE(kernel_columns) : PK_TABLE(process_columns);
  (by_kernel ? add_kernel_rows : add_process_rows)(&ranks, &listing->rows);
  pk_roc_put_straggler(&listing->note, trace, &ranks.arrivals);
  if (ranks.count > 1)
    pk_roc_put_arrival_caveats(&listing->note, &ranks.arrivals);
  if (ranks.count > 1 && warns && ranks.arrivals.unmatched)
    pk_note("%" PRIu64 " collective kernel%s found no match on the other ranks",
            ranks.arrivals.unmatched, pk_plural(ranks.arrivals.unmatched));
  return NULL;
}

struct pk_error *pk_roc_report_ranks(struct pk_roc_trace *trace,
                                     const struct pk_roc_report_options *options,
                                     struct pk_output *output) {
  PK_AUTO(pk_roc_listing) listing = {0};
  PK_TRY(pk_roc_read_ranks(trace, (enum pk_roc_grouping)options->grouping,
                           !pk_is_for_people(options->format), &listing));
  return pk_roc_write_listing(&listing, options, output);
}
