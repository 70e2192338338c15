// A sampled profile for each thread, the costliest first, with a sample per stack.
// Memory: the nodes and the functions again.
#include "profkit/export/formats.h"

#include "profkit/support/base/escape.h"
#include "profkit/support/base/sort.h"
#include "stacks.h"

#include <inttypes.h>

struct writer {
  const struct pk_costs *costs;
  struct pk_output *output;
  struct pk_buffer caption; // what is measured, and the caveats
  struct pk_idmap frames;   // numbers the functions
  // Threads are known by the number of their set of roots.
  struct pk_id_vector threads; // by node
  struct pk_u64_vector totals; // by thread
};

static void writer_cleanup(struct writer *writer) {
  pk_buffer_cleanup(&writer->caption);
  pk_idmap_cleanup(&writer->frames);
  pk_id_vector_cleanup(&writer->threads);
  pk_u64_vector_cleanup(&writer->totals);
}

static void put_caption(struct pk_buffer *out, const struct pk_costs *costs) {
  PK_AUTO(pk_buffer) caveats = {0};
  pk_put_caveats(&caveats, &costs->profile->provenance, true);
  pk_put_costs_heading(out, costs);
  pk_put(out, caveats.size ? "." : "");
  for (struct pk_str rest = pk_buffer_str(&caveats); rest.size;) {
    pk_put_char(out, ' ');
    pk_put_str(out, pk_str_take_until(&rest, '\n'));
  }
}

static void put_frames(struct writer *writer) {
  const struct pk_costs *costs = writer->costs;
  const struct pk_functions *functions = costs->profile->functions;
  struct pk_buffer *out = &writer->output->pending;
  PK_FOR_EACH (node, costs->preorder) {
    size_t count = writer->frames.keys.size;
    uint32_t id = pk_node_function(costs->profile, *node);
    if (pk_idmap_intern(&writer->frames, id) < count)
      continue;
    pk_put(out, count ? ",\n{\"name\":" : "\n{\"name\":");
    pk_put_json_string(out, pk_costs_label(costs, id));
    if (functions->data[id].file) {
      pk_put(out, ",\"file\":");
      pk_put_json_string(out, pk_text(functions, functions->data[id].file));
    }
    if (functions->data[id].line)
      pk_put_format(out, ",\"line\":%u", functions->data[id].line);
    pk_put_char(out, '}');
  }
}

static void find_threads(struct writer *writer) {
  const struct pk_calltree *tree = &writer->costs->profile->tree;
  for (uint32_t node = 0; node < pk_calltree_size(tree); node++) {
    uint32_t parent = pk_calltree_parent(tree, node);
    uint32_t thread =
        parent == PK_NO_ID ? pk_calltree_root_set(tree, node) : writer->threads.data[parent];
    PK_PUSH(writer->threads, thread);
    pk_add_value_at(&writer->totals, thread, writer->costs->nodes.data[node].cost.self);
  }
}

static uint64_t thread_key(uint32_t node, const void *context) {
  return ((const struct writer *)context)->threads.data[node];
}

static uint64_t descending_total_key(uint32_t node, const void *context) {
  return ~((const struct writer *)context)->totals.data[thread_key(node, context)];
}

// Such as `Thread 12 worker, process 7: `, or nothing.
static void put_thread(struct pk_buffer *out, const struct pk_profile *profile, uint32_t thread) {
  struct pk_labels labels = pk_profile_labels(profile, thread);
  if (labels.has_thread)
    pk_put_format(out, "Thread %" PRIu64, labels.thread);
  if (labels.thread_name)
    pk_put_format(out, "%s %s", out->size ? "" : "Thread",
                  pk_text(profile->functions, labels.thread_name).data);
  size_t thread_size = out->size;
  const char *process = thread_size ? ", process" : "Process";
  if (labels.process)
    pk_put_format(out, "%s %" PRIu64, process, labels.process);
  if (labels.process_name)
    pk_put_format(out, "%s %s", out->size > thread_size ? "" : process,
                  pk_text(profile->functions, labels.process_name).data);
  pk_put(out, out->size ? ": " : "");
}

static void put_profile_head(struct writer *writer, uint32_t thread) {
  static const char *const units[] = {
      [PK_UNIT_COUNT] = "none", [PK_UNIT_NANOSECONDS] = "nanoseconds", [PK_UNIT_BYTES] = "bytes"};
  const struct pk_costs *costs = writer->costs;
  PK_AUTO(pk_buffer) name = {0};
  put_thread(&name, costs->profile, thread);
  // speedscope shows the file's name only in the window's title, so an estimate is marked here too.
  const char *notice = pk_estimate_notice(pk_costs_estimates(costs));
  if (name.size)
    pk_put_format(&name, "%s%s%s", costs->measure.data, notice ? ". " : "", notice ? notice : "");
  else
    pk_put_str(&name, pk_buffer_str(&writer->caption));
  struct pk_buffer *out = &writer->output->pending;
  pk_put(out, "{\"type\":\"sampled\",\"name\":");
  pk_put_json_string(out, pk_buffer_str(&name));
  pk_put_format(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64,
                units[costs->column->unit], pk_value_at(&writer->totals, thread));
}

// The nodes are those of the thread, in preorder.
static struct pk_error *put_profile(struct writer *writer, uint32_t thread, const uint32_t *nodes,
                                    size_t count) {
  const struct pk_costs *costs = writer->costs;
  struct pk_buffer *out = &writer->output->pending;
  PK_AUTO(pk_id_vector) path = {0};
  PK_AUTO(pk_buffer) weights = {0};
  put_profile_head(writer, thread);
  pk_put(out, ",\"samples\":[");
  for (size_t i = 0; i < count; i++) {
    const struct pk_cost_node *node = &costs->nodes.data[nodes[i]];
    path.size = node->depth;
    PK_PUSH(path, pk_idmap_find(&writer->frames, pk_node_function(costs->profile, nodes[i])));
    if (!node->cost.self)
      continue;
    pk_put(out, weights.size ? ",\n[" : "\n[");
    for (size_t depth = 0; depth < path.size; depth++) {
      pk_put_u64(out, path.data[depth]);
      pk_put_char(out, depth + 1 < path.size ? ',' : ']');
    }
    pk_put(&weights, weights.size ? "," : "");
    pk_put_u64(&weights, node->cost.self);
    PK_TRY(pk_output_drain(writer->output));
  }
  pk_put(out, "],\n\"weights\":[");
  pk_put_str(out, pk_buffer_str(&weights));
  pk_put(out, "]}");
  return NULL;
}

static struct pk_error *put_profiles(struct writer *writer) {
  PK_AUTO(pk_id_vector) nodes = {0};
  PK_APPEND(nodes, writer->costs->preorder.data, writer->costs->preorder.size);
  if (!nodes.size)
    return put_profile(writer, 0, NULL, 0);
  find_threads(writer);
  pk_sort_ids_by_key(nodes.data, nodes.size, thread_key, writer);
  pk_sort_ids_by_key(nodes.data, nodes.size, descending_total_key, writer);
  for (size_t first = 0, end = 0; first < nodes.size; first = end) {
    uint32_t thread = writer->threads.data[nodes.data[first]];
    while (end < nodes.size && writer->threads.data[nodes.data[end]] == thread)
      end++;
    pk_put(&writer->output->pending, first ? ",\n" : "");
    PK_TRY(put_profile(writer, thread, nodes.data + first, end - first));
  }
  return NULL;
}

static struct pk_error *write_speedscope(const struct pk_costs *costs, struct pk_output *output) {
  PK_TRY(pk_check_stack_frames(costs, pk_has_self_cost));
  PK_AUTO(writer) writer = {.costs = costs, .output = output};
  struct pk_buffer *out = &output->pending;
  put_caption(&writer.caption, costs);
  pk_put(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
              "\"exporter\":\"profkit\",\"name\":");
  pk_put_json_string(out, pk_buffer_str(&writer.caption));
  pk_put(out, ",\"shared\":{\"frames\":[");
  put_frames(&writer);
  pk_put(out, "]},\n\"profiles\":[");
  PK_TRY(put_profiles(&writer));
  pk_put(out, "]}\n");
  return NULL;
}

const struct pk_export pk_speedscope_export = {.extensions = {".speedscope.json", ".speedscope"},
                                               .write_costs = write_speedscope,
                                               .details = PK_KEEP_FILES | PK_KEEP_THREADS,
                                               .shows_stacks = true};
