// The whole profile as gzipped profile.proto; pprof_fields.h has the layout. Everything is written
// before its first use, so that --recover can read a file that was cut short.
// Memory: the functions, and the distinct chains of inlined calls.
#include "profkit/export/formats.h"

#include "profkit/export/pprof_fields.h"
#include "profkit/support/codec/protobuf.h"
#include "stacks.h"

#include <inttypes.h>

// What pprof calls a location: one of ours, and those that it is inlined into.
struct chain {
  uint32_t outer; // a chain, or PK_NO_ID
  uint32_t location, length;
  uint32_t id; // in the file; 0 until it is written
};

PK_DEFINE_VECTOR(chain_vector, struct chain)

struct writer {
  const struct pk_profile *profile;
  struct pk_functions *functions;
  struct pk_buffer *out;
  struct pk_buffer message; // is put together here while what it refers to is written
  struct pk_idmap strings, modules, function_ids, chain_ids;
  struct chain_vector chains;
  uint32_t location_count;
};

static void writer_cleanup(struct writer *writer) {
  pk_buffer_cleanup(&writer->message);
  pk_idmap_cleanup(&writer->strings);
  pk_idmap_cleanup(&writer->modules);
  pk_idmap_cleanup(&writer->function_ids);
  pk_idmap_cleanup(&writer->chain_ids);
  chain_vector_cleanup(&writer->chains);
}

static void put_unless_zero(struct pk_buffer *out, unsigned field, uint64_t value) {
  if (value)
    pk_proto_number(out, field, value);
}

static void put_bytes(struct pk_buffer *out, unsigned field, struct pk_str bytes) {
  size_t start = pk_proto_begin(out, field);
  pk_put_str(out, bytes);
  pk_proto_end(out, start);
}

static void flush_message(struct writer *writer, unsigned field) {
  put_bytes(writer->out, field, pk_buffer_str(&writer->message));
  writer->message.size = 0;
}

// The find_* functions give an index or id in the file, and write the entry when it is new.

static uint32_t find_text(struct writer *writer, uint32_t text) {
  size_t count = writer->strings.keys.size;
  uint32_t index = pk_idmap_intern(&writer->strings, text);
  if (index == count)
    pk_proto_text(writer->out, PK_PPROF_STRING, pk_text(writer->functions, text));
  return index;
}

static uint32_t find_string(struct writer *writer, const char *string) {
  return find_text(writer, pk_intern_text(writer->functions, pk_str_of(string)));
}

// The flags keep pprof from looking for the module in order to add names.
static uint32_t find_mapping(struct writer *writer, uint32_t module) {
  size_t count = writer->modules.keys.size;
  uint32_t id = pk_idmap_intern(&writer->modules, module) + 1;
  if (id <= count)
    return id;
  uint32_t file = find_text(writer, module);
  size_t start = pk_proto_begin(writer->out, PK_PPROF_MAPPING);
  pk_proto_number(writer->out, PK_PPROF_ID, id);
  put_unless_zero(writer->out, PK_PPROF_MAPPING_FILE, file);
  for (unsigned flag = PK_PPROF_MAPPING_HAS_FUNCTIONS; flag <= PK_PPROF_MAPPING_HAS_INLINING;
       flag++)
    pk_proto_number(writer->out, flag, true);
  pk_proto_end(writer->out, start);
  return id;
}

// pprof merges functions by name, so it gets the label. It would cut the parameters off a name that
// equals its symbol. Its lines have no file, so a function has an entry for each `other_file`.
static uint32_t find_entry(struct writer *writer, uint32_t function_id, uint32_t other_file,
                           uint32_t main_entry) {
  size_t count = writer->function_ids.keys.size;
  uint32_t id = pk_idmap_intern(&writer->function_ids, pk_pair(function_id, other_file)) + 1;
  if (id <= count)
    return id;
  const struct pk_function *function = &writer->functions->data[function_id];
  struct pk_str name = pk_text(writer->functions, function->name);
  uint32_t label =
      function->label ? find_text(writer, function->label) : find_string(writer, "(unnamed)");
  uint32_t symbol = function->symbol == function->name ? 0 : find_text(writer, function->symbol);
  uint32_t file = find_text(writer, other_file ? other_file : function->file);

  struct pk_buffer *out = writer->out;
  size_t start = pk_proto_begin(out, PK_PPROF_FUNCTION);
  pk_proto_number(out, PK_PPROF_ID, id);
  pk_proto_number(out, PK_PPROF_FUNCTION_NAME, label);
  put_unless_zero(out, PK_PPROF_FUNCTION_SYMBOL, symbol);
  put_unless_zero(out, PK_PPROF_FUNCTION_FILE, file);
  put_unless_zero(out, PK_PPROF_FUNCTION_LINE, other_file ? 0 : function->line);
  if (function->label != function->name || !name.size || !pk_is_utf8(name))
    put_bytes(out, PK_PPROF_FUNCTION_EXACT_NAME, name);
  put_unless_zero(out, PK_PPROF_FUNCTION_VARIANT, function->variant);
  put_unless_zero(out, PK_PPROF_FUNCTION_IS_HASH, function->is_hash);
  put_unless_zero(out, PK_PPROF_FUNCTION_PART_OF, main_entry);
  pk_proto_end(out, start);
  return id;
}

static uint32_t find_function(struct writer *writer, struct pk_location location) {
  uint32_t id = find_entry(writer, location.function, PK_NO_TEXT, 0);
  return location.file ? find_entry(writer, location.function, location.file, id) : id;
}

static uint32_t module_of(const struct writer *writer, uint32_t location) {
  return writer->functions->data[pk_profile_location(writer->profile, location).function].module;
}

static uint32_t add_chain(struct writer *writer, uint32_t outer, uint32_t location) {
  uint32_t chain = pk_idmap_intern(&writer->chain_ids, pk_pair(outer, location));
  if (chain == writer->chains.size) {
    uint32_t length = outer == PK_NO_ID ? 1 : writer->chains.data[outer].length + 1;
    PK_PUSH(writer->chains, (struct chain){.outer = outer, .location = location, .length = length});
  }
  return chain;
}

static bool continues_chain(const struct writer *writer, uint32_t outer, uint32_t location) {
  const struct chain *chain = &writer->chains.data[outer];
  return pk_profile_location(writer->profile, location).is_inlined &&
         module_of(writer, location) == module_of(writer, chain->location) &&
         chain->length < PK_PPROF_FRAMES_PER_BYTE;
}

static uint32_t find_location(struct writer *writer, uint32_t innermost) {
  struct chain *chains = writer->chains.data;
  if (chains[innermost].id)
    return chains[innermost].id;
  uint32_t mapping = find_mapping(writer, module_of(writer, chains[innermost].location));
  struct pk_buffer *message = &writer->message;
  pk_proto_number(message, PK_PPROF_ID, ++writer->location_count);
  pk_proto_number(message, PK_PPROF_LOCATION_MAPPING, mapping);
  struct pk_location location = {0};
  for (uint32_t chain = innermost; chain != PK_NO_ID; chain = chains[chain].outer) {
    location = pk_profile_location(writer->profile, chains[chain].location);
    size_t start = pk_proto_begin(message, PK_PPROF_LOCATION_LINE);
    pk_proto_number(message, PK_PPROF_LINE_FUNCTION, find_function(writer, location));
    put_unless_zero(message, PK_PPROF_LINE_NUMBER, location.line);
    pk_proto_end(message, start);
  }
  put_unless_zero(message, PK_PPROF_LOCATION_IS_INLINED, location.is_inlined);
  flush_message(writer, PK_PPROF_LOCATION);
  chains[innermost].id = writer->location_count;
  return writer->location_count;
}

static void put_comment(struct writer *writer, const char *format, ...) PK_PRINTF(2);
static void put_comment(struct writer *writer, const char *format, ...) {
  PK_AUTO(pk_buffer) text = {0};
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(&text, format, arguments);
  va_end(arguments);
  pk_proto_number(writer->out, PK_PPROF_COMMENT, find_string(writer, text.data));
}

static void put_count(struct writer *writer, const char *start, uint64_t count) {
  if (count)
    put_comment(writer, "%s%" PRIu64, start, count);
}

static void describe_column(struct writer *writer, const struct pk_value_column *column) {
  if (column->clock)
    put_comment(writer, PK_PPROF_CLOCK "%s: %s", column->name, column->clock);
  if (column->is_exact)
    put_comment(writer, PK_PPROF_EXACT "%s", column->name);
  if (column->sample_weight)
    put_comment(writer, PK_PPROF_WEIGHT "%s: %" PRIu64, column->name, column->sample_weight);
}

static void put_comments(struct writer *writer) {
  const struct pk_profile *profile = writer->profile;
  const struct pk_provenance *provenance = &profile->provenance;
  put_comment(writer, PK_PPROF_MARK PK_PPROF_VERSION);
  if (writer->functions->keeps_mangled)
    put_comment(writer, PK_PPROF_MANGLED);
  if (profile->has_optional_inlining)
    put_comment(writer, PK_PPROF_OPTIONAL_INLINING);
  put_comment(writer, PK_PPROF_RECORDER "%s", pk_buffer_str(&provenance->recorder).data);
  PK_FOR_EACH (column, profile->columns)
    describe_column(writer, column);
  put_count(writer, PK_PPROF_THREADS, provenance->thread_count);
  put_count(writer, PK_PPROF_RUNS, provenance->run_count);
  put_count(writer, PK_PPROF_FEWEST_RANKS, provenance->fewest_ranks);
  put_count(writer, PK_PPROF_MOST_RANKS, provenance->most_ranks);
  put_count(writer, PK_PPROF_STEPS, provenance->step_count);
  put_count(writer, PK_PPROF_LOST_KERNELS, provenance->lost_kernels);
  if (provenance->filters.size)
    put_comment(writer, PK_PPROF_FILTERS "%s", provenance->filters.data);
  for (struct pk_str rest = pk_buffer_str(&provenance->notes); rest.size;) {
    struct pk_str note = pk_str_take_until(&rest, '\n');
    put_comment(writer, PK_PPROF_NOTE "%.*s", (int)note.size, note.data);
  }
  for (size_t i = 0; i < PK_COUNT(pk_pprof_estimates); i++)
    if (provenance->estimates & pk_pprof_estimates[i].estimate)
      put_comment(writer, "%s", pk_pprof_estimates[i].comment);
  for (size_t i = 0; i < PK_COUNT(pk_pprof_shortfalls); i++)
    if (provenance->shortfalls & pk_pprof_shortfalls[i].shortfall)
      put_comment(writer, "%s", pk_pprof_shortfalls[i].comment);
  if (provenance->lacks_stacks)
    put_comment(writer, PK_PPROF_NO_STACKS);
  if (profile->has_recorded_totals)
    put_comment(writer, PK_PPROF_RECORDED_TOTALS);
}

static void put_types(struct writer *writer, const struct pk_value_column *chosen) {
  static const char *const units[] = {
      [PK_UNIT_COUNT] = "count", [PK_UNIT_NANOSECONDS] = "nanoseconds", [PK_UNIT_BYTES] = "bytes"};
  PK_FOR_EACH (column, writer->profile->columns) {
    pk_proto_number(&writer->message, PK_PPROF_TYPE_NAME, find_string(writer, column->name));
    pk_proto_number(&writer->message, PK_PPROF_TYPE_UNIT, find_string(writer, units[column->unit]));
    if (column->alias)
      pk_proto_number(&writer->message, PK_PPROF_TYPE_ALIAS, find_string(writer, column->alias));
    flush_message(writer, PK_PPROF_SAMPLE_TYPE);
  }
  pk_proto_number(writer->out, PK_PPROF_DEFAULT_TYPE, find_string(writer, chosen->name));
}

// Leaves the message open for its totals.
static void start_arc(struct writer *writer, const struct pk_recorded_arc *arc) {
  uint32_t caller =
      arc->caller == PK_NO_ID ? 0 : find_location(writer, add_chain(writer, PK_NO_ID, arc->caller));
  uint32_t callee = find_function(writer, (struct pk_location){.function = arc->callee});
  uint32_t mapping = find_mapping(writer, writer->functions->data[arc->callee].module);
  struct pk_buffer *message = &writer->message;
  put_unless_zero(message, PK_PPROF_ARC_CALLER, caller);
  pk_proto_number(message, PK_PPROF_ARC_CALLEE, callee);
  pk_proto_number(message, PK_PPROF_ARC_CALLEE_MAPPING, mapping);
  put_unless_zero(message, PK_PPROF_ARC_CALLS, arc->calls);
  put_unless_zero(message, PK_PPROF_ARC_RUN, arc->run);
}

static void put_arc(struct writer *writer, uint32_t id) {
  const struct pk_profile *profile = writer->profile;
  start_arc(writer, &profile->arcs.data[id]);
  if (profile->has_recorded_totals)
    PK_FOR_EACH (column, profile->columns)
      pk_proto_number(&writer->message, PK_PPROF_ARC_TOTALS, pk_value_at(&column->arc_totals, id));
  flush_message(writer, PK_PPROF_ARC);
}

static void put_latencies(struct writer *writer, const struct pk_costs *costs, uint32_t run) {
  for (size_t entry = 0; entry < writer->function_ids.keys.size; entry++) {
    uint64_t key = writer->function_ids.keys.data[entry];
    uint32_t function = (uint32_t)(key >> 32);
    struct pk_latency latency = pk_costs_latency(costs, run, function);
    if (!latency.calls || (uint32_t)key != PK_NO_TEXT)
      continue;
    start_arc(writer, &(struct pk_recorded_arc){
                          .caller = PK_NO_ID,
                          .callee = function,
                          .calls = latency.calls,
                          .run = writer->profile->provenance.run_count ? run + 1 : 0});
    pk_proto_number(&writer->message, PK_PPROF_ARC_TOTALS, latency.min);
    for (size_t i = 0; i < PK_PERCENTILES; i++)
      pk_proto_number(&writer->message, PK_PPROF_ARC_TOTALS, latency.percentiles[i]);
    pk_proto_number(&writer->message, PK_PPROF_ARC_TOTALS, latency.max);
    flush_message(writer, PK_PPROF_LATENCY);
  }
}

static void put_label(struct writer *writer, struct pk_buffer *out, const char *key, unsigned field,
                      uint64_t value) {
  size_t start = pk_proto_begin(out, PK_PPROF_SAMPLE_LABEL);
  pk_proto_number(out, PK_PPROF_LABEL_KEY, find_string(writer, key));
  pk_proto_number(out, field, value);
  pk_proto_end(out, start);
}

static void put_labels(struct writer *writer, struct pk_buffer *out, struct pk_labels labels) {
  if (labels.has_thread)
    put_label(writer, out, PK_PPROF_THREAD, PK_PPROF_LABEL_NUMBER, labels.thread);
  if (labels.thread_name)
    put_label(writer, out, PK_PPROF_THREAD_NAME, PK_PPROF_LABEL_TEXT,
              find_text(writer, labels.thread_name));
  if (labels.process)
    put_label(writer, out, PK_PPROF_PROCESS, PK_PPROF_LABEL_NUMBER, labels.process);
  if (labels.process_name)
    put_label(writer, out, PK_PPROF_PROCESS_NAME, PK_PPROF_LABEL_TEXT,
              find_text(writer, labels.process_name));
  if (labels.run)
    put_label(writer, out, PK_PPROF_RUN, PK_PPROF_LABEL_NUMBER, labels.run);
}

// `path` has a chain for each depth, and those that the next one continues are left out.
static void put_sample(struct writer *writer, uint32_t node, const struct pk_id_vector *path,
                       struct pk_str labels) {
  for (size_t depth = path->size; depth; depth -= writer->chains.data[path->data[depth - 1]].length)
    find_location(writer, path->data[depth - 1]);
  struct pk_buffer *out = writer->out;
  size_t sample = pk_proto_begin(out, PK_PPROF_SAMPLE);
  size_t locations = pk_proto_begin(out, PK_PPROF_SAMPLE_LOCATIONS);
  for (size_t depth = path->size; depth; depth -= writer->chains.data[path->data[depth - 1]].length)
    pk_put_uleb(out, writer->chains.data[path->data[depth - 1]].id);
  pk_proto_end(out, locations);
  size_t values = pk_proto_begin(out, PK_PPROF_SAMPLE_VALUES);
  PK_FOR_EACH (column, writer->profile->columns)
    pk_put_uleb(out, PK_MIN(pk_value_at(&column->self, node), INT64_MAX));
  pk_proto_end(out, values);
  pk_put_str(out, labels);
  pk_proto_end(out, sample);
}

// A leaf has a sample even without a value, since nothing else would keep it.
static bool has_sample(const struct pk_costs *costs, size_t place) {
  const uint32_t *node = &costs->preorder.data[place];
  PK_FOR_EACH (column, costs->profile->columns)
    if (pk_value_at(&column->self, *node))
      return true;
  return node == &PK_LAST(costs->preorder) ||
         costs->nodes.data[node[1]].depth <= costs->nodes.data[*node].depth;
}

static struct pk_error *put_samples(struct writer *writer, const struct pk_costs *costs,
                                    struct pk_output *output) {
  const struct pk_calltree *tree = &writer->profile->tree;
  PK_AUTO(pk_id_vector) path = {0};
  PK_AUTO(pk_buffer) labels = {0};
  for (size_t place = 0; place < costs->preorder.size; place++) {
    uint32_t node = costs->preorder.data[place], location = pk_calltree_name(tree, node);
    path.size = costs->nodes.data[node].depth;
    if (!path.size) {
      labels.size = 0;
      put_labels(writer, &labels,
                 pk_profile_labels(writer->profile, pk_calltree_root_set(tree, node)));
    }
    bool continues = path.size && continues_chain(writer, PK_LAST(path), location);
    uint32_t chain = add_chain(writer, continues ? PK_LAST(path) : PK_NO_ID, location);
    PK_PUSH(path, chain);
    if (has_sample(costs, place))
      put_sample(writer, node, &path, pk_buffer_str(&labels));
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

// pprof adds values up in signed numbers.
static struct pk_error *check_totals(const struct pk_profile *profile) {
  PK_FOR_EACH (column, profile->columns) {
    uint64_t total = 0;
    PK_FOR_EACH (value, column->self)
      total = pk_add_capped(total, *value);
    if (total > INT64_MAX && strcmp(column->name, PK_CALLS) != 0)
      return pk_error_new("pprof cannot hold a total of 2^63 or more");
  }
  return NULL;
}

static struct pk_error *write_pprof(const struct pk_costs *costs, struct pk_output *output) {
  const struct pk_profile *profile = costs->profile;
  PK_TRY(pk_check_stack_frames(costs, has_sample));
  PK_TRY(check_totals(profile));
  pk_output_compress(output);
  PK_AUTO(writer)
  writer = {.profile = profile, .functions = profile->functions, .out = &output->pending};
  find_text(&writer, PK_NO_TEXT);
  put_types(&writer, costs->column);
  put_comments(&writer);
  // Without any mapping, pprof complains that it lacks the program.
  if (!costs->nodes.size)
    find_mapping(&writer, PK_NO_TEXT);
  for (uint32_t arc = 0; arc < profile->arcs.size; arc++) {
    put_arc(&writer, arc);
    PK_TRY(pk_output_drain(output));
  }
  PK_TRY(put_samples(&writer, costs, output));
  for (uint32_t run = 0; costs->latencies && run < pk_profile_run_count(profile); run++)
    put_latencies(&writer, costs, run);
  return NULL;
}

const struct pk_export pk_pprof_export = {.extensions = {".pprof", ".pb.gz"},
                                          .write_costs = write_pprof,
                                          .kind = PK_OUTPUT_BINARY,
                                          .details = PK_KEEP_WHOLE,
                                          .shows_stacks = true,
                                          .shows_caveats = true};
