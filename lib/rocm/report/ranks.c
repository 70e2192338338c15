// Totals per process, and how unevenly the work is spread. A fast rank waits inside a collective,
// which evens out the totals, so imbalance is measured on compute alone.
#include "report.h"

static const struct pk_column process_columns[] = {
    {"process", "Process", PK_COLUMN_NAME},
    {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    {"compute_ns", "Compute", PK_COLUMN_NANOSECONDS},
    {"collective_ns", "Collectives", PK_COLUMN_NANOSECONDS},
    {"imbalance", "Compute/mean", PK_COLUMN_REAL},
    {"copy_ns", "Copies", PK_COLUMN_NANOSECONDS},
    {"api_ns", "HIP calls", PK_COLUMN_NANOSECONDS},
    {"pid", NULL, PK_COLUMN_COUNT},
    {"host", NULL, PK_COLUMN_NAME},
};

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
  uint64_t count; // of the processes that ran kernels
};

static void ranks_cleanup(struct ranks *ranks) {
  free(ranks->by_process.data);
  pk_idmap_cleanup(&ranks->kernel_ids);
  free(ranks->kernel_totals.data);
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct ranks *ranks = context;
  uint64_t duration = event->end - event->start;
  PK_GROW_TO(ranks->by_process, event->process);
  struct rank *rank = &ranks->by_process.data[event->process];
  if (event->kind != PK_ROC_KERNEL) {
    *(event->kind == PK_ROC_COPY ? &rank->copy : &rank->api) += duration;
    return NULL;
  }
  ranks->count += !rank->kernels++;
  bool is_collective = pk_roc_is_collective(pk_roc_text(ranks->trace, event->name).data);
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

static void add_process_rows(const struct ranks *ranks, struct pk_table *rows) {
  const struct pk_roc_trace *trace = ranks->trace;
  pk_u128 compute = 0;
  PK_FOR_EACH (rank, ranks->by_process)
    compute += rank->compute;
  for (uint32_t id = 0; id < ranks->by_process.size; id++) {
    const struct rank *rank = &ranks->by_process.data[id];
    const struct pk_roc_process *process = pk_roc_process(trace, id);
    if (rank->kernels)
      PK_ADD_ROW(
          rows, pk_name_cell(pk_roc_process_label(trace, id)), pk_number_cell(rank->kernels),
          pk_number_cell(rank->compute + rank->collective), pk_number_cell(rank->compute),
          pk_number_cell(rank->collective), ratio_to_mean(rank->compute, compute, ranks->count),
          pk_cell_if(trace->kinds_found & PK_ROC_ONLY(PK_ROC_COPY), pk_number_cell(rank->copy)),
          pk_cell_if(trace->kinds_found & PK_ROC_ONLY(PK_ROC_HIP), pk_number_cell(rank->api)),
          pk_roc_number_cell(process->pid), pk_name_cell(pk_roc_host_name(trace, process->host)));
  }
  pk_table_sort(rows, 3);
}

// A rank that never ran a kernel spent no time in it.
static void add_kernel_rows(const struct ranks *ranks, struct pk_table *rows) {
  struct spread {
    uint64_t ranks;
    pk_u128 total, min, max;
    uint32_t slowest;
  };
  const struct pk_roc_trace *trace = ranks->trace;
  PK_AUTO_VECTOR(struct spread) by_name = {0};
  for (size_t id = 0; id < ranks->kernel_totals.size; id++) {
    uint64_t key = ranks->kernel_ids.keys.data[id];
    pk_u128 time = ranks->kernel_totals.data[id];
    PK_GROW_TO(by_name, key >> 32);
    struct spread *spread = &by_name.data[key >> 32];
    if (!spread->ranks || time > spread->max)
      spread->slowest = (uint32_t)key;
    spread->min = spread->ranks++ ? PK_MIN(spread->min, time) : time;
    spread->max = PK_MAX(spread->max, time);
    spread->total += time;
  }
  for (uint32_t name = 0; name < by_name.size; name++) {
    const struct spread *spread = &by_name.data[name];
    bool is_collective = pk_roc_is_collective(pk_roc_text(trace, name).data);
    if (spread->ranks)
      PK_ADD_ROW(rows, pk_roc_text_cell(trace, name),
                 pk_name_cell(pk_str_of(is_collective ? "collective" : "compute")),
                 pk_number_cell(spread->ranks),
                 pk_number_cell(spread->ranks < ranks->count ? 0 : spread->min),
                 pk_number_cell(pk_divide_rounded(spread->total, ranks->count)),
                 pk_number_cell(spread->max),
                 ratio_to_mean(spread->max, spread->total, ranks->count),
                 pk_name_cell(pk_roc_process_label(trace, spread->slowest)));
  }
  pk_table_sort(rows, 5);
}

struct pk_error *pk_roc_report_ranks(struct pk_roc_trace *trace,
                                     const struct pk_roc_report_options *options,
                                     struct pk_output *output) {
  PK_AUTO(ranks) ranks = {trace};
  unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_ONLY(PK_ROC_HIP);
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){kinds, PK_ROC_PLACES, 0, add_event, &ranks}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_KERNEL)));
  bool by_kernel = options->grouping == PK_ROC_BY_KERNEL;
  PK_AUTO(pk_table) rows = by_kernel ? PK_TABLE(kernel_columns) : PK_TABLE(process_columns);
  (by_kernel ? add_kernel_rows : add_process_rows)(&ranks, &rows);
  return pk_table_write_top(&rows, options->top, options->format, output);
}
