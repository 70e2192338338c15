// Durations per call path, in ticks: the ten largest or all of them, in llvm-xray's layouts or as
// rows.
#include "calls.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/fragments.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/table/table.h"
#include "stack_order.h"

#include <inttypes.h>

enum { TOP_COUNT = 10, NAME_WIDTH = 60, PREFETCH_DISTANCE = 16 };

struct tally {
  uint64_t count, sum;
};

// For a flame graph, `leaf` takes every call, with its self time.
struct node {
  struct tally leaf, inner;
};

struct stacks {
  const struct pk_xray_stack_layout *layout;
  struct pk_xray_calls calls;
  PK_VECTOR(struct node) nodes;
  bool overflow;
  struct pk_fragments names;
  struct pk_output *output;
  struct pk_id_vector rows; // the nodes to list, in a format other than llvm-xray's
};

static void stacks_cleanup(struct stacks *stacks) {
  pk_xray_calls_cleanup(&stacks->calls);
  free(stacks->nodes.data);
  pk_id_vector_cleanup(&stacks->rows);
  pk_fragments_cleanup(&stacks->names);
}

static struct pk_error *take_calls(void *context, const struct pk_call *calls, size_t count) {
  struct stacks *stacks = context;
  bool is_flame = stacks->layout->is_flame, overflow = false;
  for (size_t i = 0; i < count; i++) {
    if (i + PREFETCH_DISTANCE < count && calls[i + PREFETCH_DISTANCE].node < stacks->nodes.size)
      pk_prefetch(&stacks->nodes.data[calls[i + PREFETCH_DISTANCE].node]);
    PK_GROW_TO(stacks->nodes, calls[i].node);
    struct node *node = &stacks->nodes.data[calls[i].node];
    struct tally *tally = (calls[i].is_leaf | is_flame) ? &node->leaf : &node->inner;
    tally->count++;
    tally->sum =
        pk_add_saturating(tally->sum, is_flame ? calls[i].self_time : calls[i].duration, &overflow);
  }
  stacks->overflow |= overflow;
  return NULL;
}

static void forget_calls(void *context) {
  struct stacks *stacks = context;
  stacks->nodes.size = 0;
  stacks->overflow = false;
}

static struct pk_error *report_stray(const struct pk_xray_calls *calls,
                                     const struct pk_xray_record *record, const char *path) {
  (void)path;
  PK_AUTO(pk_buffer) name = {0};
  pk_xray_put_name(&name, calls->options->names, record->function);
  struct pk_error *error =
      pk_error_verbatim("Found record {FuncId: \"%.*s\", ThreadId: \"%" PRIu32
                        "\", RecordType: \"Fn Exit\"} with no matching function entry",
                        (int)name.size, name.data, record->thread);
  if (!calls->options->keep_going)
    return error;
  pk_notify("%s", error->message.data);
  pk_error_free(error);
  return NULL;
}

static void format_name(const void *context, uint64_t name, struct pk_buffer *out) {
  const struct stacks *stacks = context;
  int32_t id = pk_xray_function_id(&stacks->calls.call_events, (uint32_t)name);
  bool joins_names = stacks->layout->format != PK_REPORT_TABLE || stacks->layout->is_flame;
  pk_xray_put_short_name(out, stacks->calls.options->names, id, joins_names ? SIZE_MAX : NAME_WIDTH,
                         NAME_WIDTH - 3);
  // Readers split a stack at semicolons.
  for (size_t i = 0; joins_names && i < out->size; i++)
    out->data[i] = out->data[i] == ';' ? ':' : out->data[i];
}

static struct pk_str get_name(struct stacks *stacks, uint32_t node) {
  uint32_t name = pk_calltree_name(&stacks->calls.tree, node);
  return pk_fragments_get(&stacks->names, name, format_name, stacks);
}

// The functions from the leaf outwards.
static struct pk_id_vector list_path(const struct stacks *stacks, uint32_t leaf) {
  struct pk_id_vector path = {0};
  for (uint32_t node = leaf; node != PK_NO_ID; node = pk_calltree_parent(&stacks->calls.tree, node))
    PK_PUSH(path, node);
  path.size -= stacks->calls.has_tree_per_thread;
  return path;
}

static struct pk_error *write_path(struct stacks *stacks, uint32_t leaf) {
  struct pk_buffer *out = &stacks->output->pending;
  PK_AUTO(pk_id_vector) path = list_path(stacks, leaf);
  pk_put_format(out, "%-5s %-60s %12s %16s\n", "lvl", "function", "count", "sum");
  for (size_t level = 0; level < path.size; level++) {
    uint32_t node = path.data[path.size - 1 - level];
    struct tally tally =
        node == leaf ? stacks->nodes.data[node].leaf : stacks->nodes.data[node].inner;
    pk_put_format(out, "#%-4zu %-60s %12" PRIu64 " %16" PRIu64 "\n", level,
                  get_name(stacks, node).data, tally.count, tally.sum);
    PK_TRY(pk_output_drain(stacks->output));
  }
  pk_put_char(out, '\n');
  return NULL;
}

// Fills `top` with the largest figures and their nodes, and returns how many there are.
static size_t find_top(const struct stacks *stacks, const uint32_t *walk, size_t count, bool by_sum,
                       struct pk_keyed top[TOP_COUNT + 1]) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++) {
    struct tally leaf = stacks->nodes.data[walk[i]].leaf;
    if (!leaf.count)
      continue;
    // Of equal entries, the one walked later comes first.
    struct pk_keyed entry = {by_sum ? leaf.sum : leaf.count, walk[i]};
    size_t place = size;
    for (; place && top[place - 1].key <= entry.key; place--)
      top[place] = top[place - 1];
    top[place] = entry;
    size = PK_MIN(size + 1, TOP_COUNT);
  }
  return size;
}

static struct pk_error *write_top(struct stacks *stacks, const uint32_t *walk, size_t count,
                                  bool by_sum) {
  struct pk_keyed top[TOP_COUNT + 1];
  size_t size = find_top(stacks, walk, count, by_sum, top);
  struct pk_buffer *out = &stacks->output->pending;
  pk_put_format(out, "Top 10 Stacks by leaf %s:\n\n", by_sum ? "sum" : "count");
  for (size_t i = 0; i < size; i++) {
    pk_put_format(out, "%s: %" PRIu64 "\n", by_sum ? "Sum" : "Count", top[i].key);
    PK_TRY(write_path(stacks, (uint32_t)top[i].value));
  }
  pk_put_char(out, '\n');
  return NULL;
}

static struct pk_error *write_summary(struct stacks *stacks, const uint32_t *walk, size_t count) {
  size_t unique = 0;
  for (size_t i = 0; i < count; i++)
    unique += stacks->nodes.data[walk[i]].leaf.count > 0;
  pk_put_format(&stacks->output->pending, "\nUnique Stacks: %zu\n", unique);
  PK_TRY(write_top(stacks, walk, count, true));
  return write_top(stacks, walk, count, false);
}

// Where in the walk the tree that starts at `first` ends.
static size_t find_tree_end(const struct pk_calltree *tree, const uint32_t *walk, size_t first) {
  size_t end = first + 1;
  while (end < pk_calltree_size(tree) && pk_calltree_parent(tree, walk[end]) != PK_NO_ID)
    end++;
  return end;
}

static struct pk_error *write_thread_summaries(struct stacks *stacks, const uint32_t *walk) {
  const struct pk_calltree *tree = &stacks->calls.tree;
  for (size_t first = 0, end; first < pk_calltree_size(tree); first = end) {
    end = find_tree_end(tree, walk, first);
    if (end == first + 1)
      continue;
    pk_put_format(&stacks->output->pending, "Thread %" PRIu32 ":\n",
                  pk_calltree_name(tree, walk[first]));
    PK_TRY(write_summary(stacks, walk + first, end - first));
    pk_put_char(&stacks->output->pending, '\n');
  }
  return NULL;
}

static int compare_rows(uint32_t a, uint32_t b, const void *context) {
  const struct node *nodes = context;
  int by_sum = PK_COMPARE(nodes[b].leaf.sum, nodes[a].leaf.sum);
  return by_sum ? by_sum : PK_COMPARE(a, b);
}

// Adds the stacks of both top lists, or all of them, each once and the longest first.
static void add_rows(struct stacks *stacks, const uint32_t *walk, size_t count) {
  PK_AUTO(pk_id_vector) chosen = {0};
  if (stacks->layout->all_stacks) {
    PK_APPEND(chosen, walk, count);
  } else {
    for (int by_sum = 0; by_sum < 2; by_sum++) {
      struct pk_keyed top[TOP_COUNT + 1];
      for (size_t i = find_top(stacks, walk, count, by_sum, top); i--;)
        PK_PUSH(chosen, (uint32_t)top[i].value);
    }
  }
  pk_sort_ids(chosen.data, chosen.size, compare_rows, stacks->nodes.data);
  for (size_t i = 0; i < chosen.size; i++)
    if (stacks->nodes.data[chosen.data[i]].leaf.count &&
        (!i || chosen.data[i] != chosen.data[i - 1]))
      PK_PUSH(stacks->rows, chosen.data[i]);
}

struct row_context {
  struct stacks *stacks;
  struct pk_buffer *text;
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  struct stacks *stacks = ((const struct row_context *)context)->stacks;
  struct pk_buffer *text = ((const struct row_context *)context)->text;
  const struct pk_calltree *tree = &stacks->calls.tree;
  uint32_t leaf = stacks->rows.data[row];
  PK_AUTO(pk_id_vector) path = list_path(stacks, leaf);
  text->size = 0;
  for (size_t i = path.size; i--;) {
    pk_put_str(text, get_name(stacks, path.data[i]));
    pk_put(text, i ? ";" : "");
  }
  uint32_t root = pk_calltree_parent(tree, PK_LAST(path));
  cells[0] = pk_name_cell(pk_buffer_str(text));
  cells[1] = pk_number_cell(stacks->nodes.data[leaf].leaf.count);
  cells[2] = pk_number_cell(stacks->nodes.data[leaf].leaf.sum);
  if (root != PK_NO_ID)
    cells[3] = pk_number_cell(pk_calltree_name(tree, root));
}

static struct pk_error *write_rows(struct stacks *stacks, const uint32_t *walk) {
  static const struct pk_column columns[] = {
      {"stack", "Stack", PK_COLUMN_NAME},
      {"calls", "Calls", PK_COLUMN_COUNT},
      {"total_ticks", "Ticks", PK_COLUMN_COUNT},
      {"thread", "Thread", PK_COLUMN_COUNT},
  };
  const struct pk_calltree *tree = &stacks->calls.tree;
  for (size_t first = 0, end; first < pk_calltree_size(tree); first = end) {
    end = stacks->layout->per_thread ? find_tree_end(tree, walk, first) : pk_calltree_size(tree);
    add_rows(stacks, walk + first, end - first);
  }
  PK_AUTO(pk_buffer) text = {0};
  const struct pk_table table = {
      .columns = columns,
      .column_count = PK_COUNT(columns) - !stacks->calls.has_tree_per_thread,
      .row_count = stacks->rows.size,
      .fill_row = fill_row,
      .context = &(struct row_context){stacks, &text},
  };
  return pk_table_write(&table, stacks->layout->format, stacks->output);
}

static struct pk_error *write_flame(struct stacks *stacks, const uint32_t *walk) {
  const struct pk_calltree *tree = &stacks->calls.tree;
  struct pk_buffer *out = &stacks->output->pending;
  PK_AUTO(pk_buffer) path = {0};
  PK_AUTO_VECTOR(struct pk_keyed) ancestors = {0}; // a node, and where its path ends
  for (size_t i = 0; i < pk_calltree_size(tree); i++) {
    uint32_t node = walk[i], parent = pk_calltree_parent(tree, node);
    while (ancestors.size && PK_LAST(ancestors).key != parent)
      ancestors.size--;
    path.size = ancestors.size ? PK_LAST(ancestors).value : 0;
    bool is_thread = stacks->calls.has_tree_per_thread && parent == PK_NO_ID;
    if (is_thread)
      pk_put_format(&path, "thread_%" PRIu32, pk_calltree_name(tree, node));
    else
      pk_put_str(&path, get_name(stacks, node));
    pk_put_char(&path, ';');
    PK_PUSH(ancestors, (struct pk_keyed){node, path.size});
    if (is_thread)
      continue;
    struct tally tally = stacks->nodes.data[node].leaf;
    pk_put_str(out, pk_buffer_str(&path));
    pk_put_char(out, ' ');
    pk_put_u64(out, stacks->layout->counts_calls ? tally.count : tally.sum);
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(stacks->output));
  }
  return NULL;
}

static struct pk_error *replay_file(struct stacks *stacks, const char *path) {
  const struct pk_xray_report_options *options = stacks->calls.options;
  PK_AUTO(pk_xray_log) *log = NULL;
  // A log that may be left out must be known to be sound before any of it counts.
  struct pk_error *error = (options->keep_going ? pk_xray_log_open : pk_xray_log_open_unchecked)(
      path, options->common->recover, options->common->threads, &log);
  if (!error)
    return pk_xray_replay_log(&stacks->calls, log, PK_XRAY_AS_RECORDED);
  if (!options->keep_going)
    return error;
  pk_warn("%s; this log is left out", error->message.data);
  pk_error_free(error);
  return NULL;
}

struct pk_error *pk_xray_write_stacks(const struct pk_arguments *paths,
                                      const struct pk_xray_report_options *options,
                                      const struct pk_xray_stack_layout *layout,
                                      struct pk_output *output) {
  PK_AUTO(stacks) stacks = {
      .layout = layout,
      .calls = {options, .replayer = {{PK_EXIT_UNWINDS_FULLY}, &stacks.calls.tree},
                .has_tree_per_thread = !layout->aggregate_threads, .take = take_calls,
                .forget = forget_calls, .context = &stacks, .report_stray = report_stray},
      .output = output,
  };
  PK_FOR_EACH (path, *paths)
    PK_TRY(replay_file(&stacks, *path));
  pk_xray_finish_replay(&stacks.calls, PK_LAST(*paths));
  if (stacks.overflow)
    pk_warn("some sums exceed 64 bits, and are shown as the largest number that fits");

  const struct pk_calltree *tree = &stacks.calls.tree;
  size_t count = pk_calltree_size(tree), functions = 0;
  for (uint32_t node = 0; node < count; node++)
    functions += layout->aggregate_threads || pk_calltree_parent(tree, node) != PK_NO_ID;
  if (!functions)
    return pk_error_verbatim("No instrumented calls were accounted in the input file.");
  PK_GROW_TO(stacks.nodes, count - 1);
  PK_AUTO_FREE uint32_t *walk = pk_xray_order_stacks(tree, stacks.calls.has_tree_per_thread);
  if (layout->is_flame)
    return write_flame(&stacks, walk);
  if (layout->format != PK_REPORT_TABLE)
    return write_rows(&stacks, walk);
  return layout->per_thread ? write_thread_summaries(&stacks, walk)
                            : write_summary(&stacks, walk, count);
}
