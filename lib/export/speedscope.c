// One sampled profile, with a sample per stack.
#include "profkit/export/formats.h"

#include "stacks.h"
#include "text.h"

static void put_frames(const struct pk_costs *costs, struct pk_idmap *frames,
                       struct pk_buffer *out) {
  PK_FOR_EACH (node, costs->preorder) {
    size_t count = frames->keys.size;
    if (pk_idmap_intern(frames, pk_node_function(costs->profile, *node)) < count)
      continue;
    pk_put(out, count ? ",\n{\"name\":" : "\n{\"name\":");
    pk_put_json_string(out, pk_costs_node_label(costs, *node));
    pk_put_char(out, '}');
  }
}

static struct pk_error *put_samples(const struct pk_costs *costs, const struct pk_idmap *frames,
                                    struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  PK_AUTO_VECTOR(uint32_t) path = {0};
  const char *opening = "\n[";
  PK_FOR_EACH (id, costs->preorder) {
    path.size = costs->nodes.data[*id].depth;
    PK_PUSH(path, pk_idmap_find(frames, pk_node_function(costs->profile, *id)));
    if (!costs->nodes.data[*id].cost.self)
      continue;
    pk_put(out, opening);
    opening = ",\n[";
    for (size_t depth = 0; depth < path.size; depth++) {
      pk_put_u64(out, path.data[depth]);
      pk_put_char(out, depth + 1 < path.size ? ',' : ']');
    }
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

static struct pk_error *write_speedscope(const struct pk_costs *costs, struct pk_output *output) {
  PK_TRY(pk_check_stack_frames(costs, false));
  struct pk_buffer *out = &output->pending;
  PK_AUTO(pk_idmap) frames = {0};
  PK_AUTO(pk_buffer) title = {0};
  pk_put_format(&title, "%s%s", costs->title,
                pk_costs_estimates(costs) ? " (" PK_ESTIMATE_NOTICE ")" : "");
  pk_put(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
              "\"exporter\":\"profkit\",\"name\":");
  pk_put_json_string(out, pk_buffer_str(&title));
  pk_put(out, ",\"shared\":{\"frames\":[");
  put_frames(costs, &frames, out);
  pk_put(out, "]},\n\"profiles\":[{\"type\":\"sampled\",\"name\":");
  pk_put_json_string(out, pk_buffer_str(&title));
  pk_put_format(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
                costs->is_time ? "nanoseconds" : "none");
  pk_put_u64(out, costs->total);
  pk_put(out, ",\"samples\":[");
  PK_TRY(put_samples(costs, &frames, output));
  pk_put(out, "],\n\"weights\":[");
  const char *separator = "";
  PK_FOR_EACH (id, costs->preorder)
    if (costs->nodes.data[*id].cost.self) {
      pk_put(out, separator);
      pk_put_u64(out, costs->nodes.data[*id].cost.self);
      separator = ",";
    }
  pk_put(out, "]}]}\n");
  return NULL;
}

const struct pk_export pk_speedscope_export = {
    {".speedscope.json", ".speedscope"}, .write_costs = write_speedscope, .shows_stacks = true};
