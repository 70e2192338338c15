// profile.proto, gzipped. A name's function, location and string all have its number.
#include "profkit/export/formats.h"

#include "profkit/support/base/idmap.h"
#include "profkit/support/codec/protobuf.h"
#include "stacks.h"
#include "text.h"

enum {
  PROFILE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION,
  PROFILE_STRING,
  PROFILE_COMMENT = 13
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4, LINE_FUNCTION = 1, FUNCTION_NAME = 2 };

struct writer {
  const struct pk_costs *costs;
  struct pk_buffer *message;
  struct pk_idmap frames;
  uint64_t strings;
};

static void writer_cleanup(struct writer *writer) { pk_idmap_cleanup(&writer->frames); }

static uint64_t add_string(struct writer *writer, struct pk_str text) {
  pk_proto_text(writer->message, PROFILE_STRING, text);
  return writer->strings++;
}

static void put_type(struct writer *writer, const char *name, const char *unit) {
  uint64_t name_id = add_string(writer, pk_str_of(name)),
           unit_id = add_string(writer, pk_str_of(unit));
  size_t type = pk_proto_begin(writer->message, PROFILE_TYPE);
  pk_proto_number(writer->message, TYPE_NAME, name_id);
  pk_proto_number(writer->message, TYPE_UNIT, unit_id);
  pk_proto_end(writer->message, type);
}

static void put_head(struct writer *writer) {
  const struct pk_costs *costs = writer->costs;
  struct pk_buffer *out = writer->message;
  add_string(writer, PK_STR(""));
  if (costs->has_calls)
    put_type(writer, "calls", "count");
  put_type(writer, costs->column->name, costs->is_time ? "nanoseconds" : "count");
  if (pk_costs_estimates(costs))
    pk_proto_number(out, PROFILE_COMMENT, add_string(writer, PK_STR(PK_ESTIMATE_NOTICE)));
  uint64_t title = add_string(writer, pk_str_of(costs->title));
  size_t mapping = pk_proto_begin(out, PROFILE_MAPPING);
  pk_proto_number(out, ID, 1);
  pk_proto_number(out, MAPPING_FILE, title);
  pk_proto_number(out, MAPPING_HAS_FUNCTIONS, true);
  pk_proto_end(out, mapping);
}

// The id of both the function and its location.
static uint64_t find_frame(struct writer *writer, uint32_t name) {
  struct pk_buffer *out = writer->message;
  size_t count = writer->frames.keys.size;
  uint64_t id = pk_idmap_intern(&writer->frames, name) + UINT64_C(1);
  if (id <= count)
    return id;
  struct pk_str text = pk_costs_label(writer->costs, name);
  uint64_t string = add_string(writer, text.size ? text : PK_STR("(unnamed)"));
  size_t function = pk_proto_begin(out, PROFILE_FUNCTION);
  pk_proto_number(out, ID, id);
  pk_proto_number(out, FUNCTION_NAME, string);
  pk_proto_end(out, function);
  size_t location = pk_proto_begin(out, PROFILE_LOCATION);
  pk_proto_number(out, ID, id);
  pk_proto_number(out, LOCATION_MAPPING, 1);
  size_t line = pk_proto_begin(out, LOCATION_LINE);
  pk_proto_number(out, LINE_FUNCTION, id);
  pk_proto_end(out, line);
  pk_proto_end(out, location);
  return id;
}

static struct pk_error *write_pprof(const struct pk_costs *costs, struct pk_output *output) {
  PK_TRY(pk_check_stack_frames(costs, true));
  if (costs->total > INT64_MAX)
    return pk_error_new("pprof cannot hold a total of 2^63 or more");
  PK_AUTO(writer) writer = {costs, &output->pending};
  pk_output_compress(output);
  put_head(&writer);
  struct pk_buffer *out = writer.message;
  PK_AUTO_VECTOR(uint64_t) path = {0};
  PK_FOR_EACH (id, costs->preorder) {
    struct pk_cost cost = costs->nodes.data[*id].cost;
    path.size = costs->nodes.data[*id].depth;
    PK_PUSH(path, find_frame(&writer, pk_node_function(costs->profile, *id)));
    if (!cost.self && !cost.calls)
      continue;
    size_t sample = pk_proto_begin(out, PROFILE_SAMPLE),
           locations = pk_proto_begin(out, SAMPLE_LOCATIONS);
    for (size_t depth = path.size; depth--;)
      pk_put_varint(out, path.data[depth]);
    pk_proto_end(out, locations);
    if (costs->has_calls)
      pk_proto_number(out, SAMPLE_VALUE, PK_MIN(cost.calls, INT64_MAX));
    pk_proto_number(out, SAMPLE_VALUE, cost.self);
    pk_proto_end(out, sample);
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

const struct pk_export pk_pprof_export = {{".pprof", ".pb.gz"},
                                          .write_costs = write_pprof,
                                          .kind = PK_OUTPUT_BINARY,
                                          .shows_stacks = true};
