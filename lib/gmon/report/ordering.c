// A link order by call-chain clustering (C3; Ottoni and Maher, "Optimizing Function Placement for
// Large-Scale Data-Center Applications", CGO 2017). Hottest first, each function's cluster is put
// behind that of its most frequent caller; clusters then go by heat per byte.
#include "reports.h"

#include "../read/nm.h"
#include "profkit/support/base/strpool.h"

enum { CLUSTER_LIMIT = 1 << 20 }; // bytes; beyond this, neighbours share no page or cache

struct cluster {
  uint32_t leader;     // another function of its cluster, or itself if it is the first
  uint32_t next, last; // the following function; and for a leader, the final one
  uint64_t size;
  double heat;
};

static uint32_t find_leader(struct cluster *clusters, uint32_t function) {
  while (clusters[function].leader != function)
    function = clusters[function].leader = clusters[clusters[function].leader].leader;
  return function;
}

static int compare_heat(uint32_t a, uint32_t b, const void *context) {
  const struct cluster *clusters = context;
  return PK_COMPARE(clusters[b].heat, clusters[a].heat);
}

static int compare_density(uint32_t a, uint32_t b, const void *context) {
  const struct cluster *clusters = context;
  return PK_COMPARE(clusters[b].heat / (double)clusters[b].size,
                    clusters[a].heat / (double)clusters[a].size);
}

// Heat is a function's share of the samples plus its share of the calls, so that a run too short
// for samples still gives an order. Lines and labels count for their function.
static struct cluster *start_clusters(const struct pk_gmon_analysis *analysis) {
  double all_calls = 1;
  PK_FOR_EACH (arc, analysis->graph.arcs)
    all_calls += (double)arc->count;
  struct cluster *clusters = PK_NEW(struct cluster, analysis->symbols.size);
  for (uint32_t i = 0, function = 0; i < analysis->symbols.size; i++) {
    const struct pk_gmon_symbol *symbol = &analysis->symbols.data[i];
    const struct pk_gmon_node *node = &analysis->nodes.data[i];
    function = symbol->is_function ? i : function;
    clusters[i] = (struct cluster){.leader = function, .next = PK_NO_ID, .last = i, .size = 1};
    clusters[function].size += symbol->end - symbol->address;
    clusters[function].heat += node->time / (analysis->total_time + 1) +
                               ((double)node->calls + (double)node->self_calls) / all_calls;
  }
  return clusters;
}

static void join_caller(const struct pk_gmon_analysis *analysis, struct cluster *clusters,
                        uint32_t function) {
  struct pk_ids arcs = pk_id_list(&analysis->graph.incoming, function);
  struct pk_arc best = {0};
  PK_FOR_EACH (id, arcs) {
    const struct pk_arc *arc = &analysis->graph.arcs.data[*id];
    if (arc->caller != function && arc->count > best.count)
      best = *arc;
  }
  uint32_t head = find_leader(clusters, best.caller);
  struct cluster *front = &clusters[head], *back = &clusters[function];
  if (!best.count || back->leader != function || head == function ||
      front->size + back->size > CLUSTER_LIMIT)
    return;
  back->leader = head;
  clusters[front->last].next = function;
  front->last = back->last;
  front->size += back->size;
  front->heat += back->heat;
}

// Every function's name once; those that never ran come last, by address.
static struct pk_strpool *order_names(const struct pk_gmon_analysis *analysis) {
  const struct pk_gmon_symbols *symbols = &analysis->symbols;
  PK_AUTO_FREE struct cluster *clusters = start_clusters(analysis);
  PK_AUTO_FREE uint32_t *by_heat = pk_sorted_ids(symbols->size, compare_heat, clusters);
  for (size_t i = 0; i < symbols->size; i++)
    join_caller(analysis, clusters, by_heat[i]);
  PK_AUTO_FREE uint32_t *by_density = pk_sorted_ids(symbols->size, compare_density, clusters);

  struct pk_strpool *names = pk_strpool_new();
  for (size_t i = 0; i < symbols->size; i++) {
    if (clusters[by_density[i]].leader != by_density[i])
      continue;
    for (uint32_t member = by_density[i]; member != PK_NO_ID; member = clusters[member].next) {
      const struct pk_gmon_symbol *symbol = &symbols->data[member];
      if (symbol->is_function && symbol->end > symbol->address)
        pk_strpool_intern(names, pk_str_of(symbol->name));
    }
  }
  return names;
}

static struct pk_error *write_names(const struct pk_strpool *names, struct pk_output *output) {
  for (uint32_t id = 0; id < pk_strpool_size(names); id++) {
    pk_put_str(&output->pending, pk_strpool_get(names, id));
    pk_put_char(&output->pending, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_gmon_write_function_order(struct pk_gmon_report *report) {
  PK_AUTO(pk_strpool) *names = order_names(report->analysis);
  return write_names(names, report->output);
}

struct file_order {
  struct pk_strpool *functions, *files;
  PK_VECTOR(struct pk_keyed) definitions; // a function's place, and its file
};

static void file_order_cleanup(struct file_order *order) {
  pk_strpool_free(order->functions);
  pk_strpool_free(order->files);
  free(order->definitions.data);
}

static void add_definition(void *context, const struct pk_nm_entry *entry) {
  struct file_order *order = context;
  if (entry->file.size)
    PK_PUSH(order->definitions, (struct pk_keyed){pk_strpool_intern(order->functions, entry->name),
                                                  pk_strpool_intern(order->files, entry->file)});
}

// A file stands where its first function would.
struct pk_error *pk_gmon_write_file_order(struct pk_gmon_report *report) {
  PK_AUTO(file_order) order = {order_names(report->analysis), pk_strpool_new()};
  PK_TRY(pk_read_nm(report->options->function_map, add_definition, &order));
  if (!order.definitions.size)
    return pk_error_new("%s: no line names a file; make the map with nm -A",
                        report->options->function_map);
  pk_sort_keyed(order.definitions.data, order.definitions.size);
  PK_AUTO(pk_strpool) *files = pk_strpool_new();
  PK_FOR_EACH (definition, order.definitions)
    pk_strpool_intern(files, pk_strpool_get(order.files, (uint32_t)definition->value));
  return write_names(files, report->output);
}
