// Costs and calls are those of the analysis by symbol. An analysis by source line only says how
// they are divided within a function, so no figure of a function depends on the lines.
#include "profkit/gmon/analysis/costs.h"

#include "functions.h"
#include "profkit/model/stack_estimate.h"
#include "profkit/object/source_path.h"

#include <math.h>

// The samples or calls of a source line.
struct line {
  uint32_t symbol;
  uint32_t callee; // a symbol, or PK_NO_ID for samples
  uint64_t weight;
  const struct pk_gmon_symbol *row;
};

struct converter {
  const struct pk_gmon_analysis *analysis;
  struct pk_symbolizer *symbolizer;
  struct pk_module *module;
  struct pk_str module_name;
  struct pk_cost_graph graph;
  uint32_t column;
  double scale;             // from samples to costs
  uint32_t *functions;      // by symbol of the program
  struct pk_remap vertices; // by symbol

  PK_VECTOR(struct line) lines;
  PK_VECTOR(struct pk_keyed) line_ids; // sorted by symbol and callee
  struct pk_id_vector frames;
};

static void converter_cleanup(struct converter *converter) {
  pk_module_close(converter->module);
  pk_symbolizer_close(converter->symbolizer);
  pk_cost_graph_cleanup(&converter->graph);
  free(converter->functions);
  pk_remap_cleanup(&converter->vertices);
  free(converter->lines.data);
  free(converter->line_ids.data);
  pk_id_vector_cleanup(&converter->frames);
}

static uint64_t to_cost(const struct converter *converter, double samples) {
  double cost = samples * converter->scale;
  return cost < 1.8e19 ? (uint64_t)round(cost) : UINT64_MAX;
}

// The rows for wide bins and for code without a symbol have nothing but their name.
static uint32_t add_function(struct converter *converter, uint32_t id) {
  const struct pk_gmon_symbols *symbols = &converter->analysis->symbols;
  const struct pk_gmon_symbol *row = &symbols->data[id];
  struct pk_profile *profile = converter->graph.profile;
  if (id < symbols->sorted_count)
    return converter->functions[id];
  if (row->is_joint)
    pk_provenance_note(&profile->provenance,
                       "The histogram cannot tell apart the functions in a row such as <a | b>: "
                       "their samples are in that row, not in their own.");
  return pk_functions_add(
      profile->functions,
      &(struct pk_function_key){.name = pk_str_of(row->name), .module = converter->module_name});
}

static uint32_t find_vertex(struct converter *converter, uint32_t symbol) {
  uint32_t vertex = pk_remap_get(&converter->vertices, symbol);
  if (vertex != PK_NO_ID)
    return vertex;
  struct pk_vertex new = {.function = add_function(converter, symbol), .root_parent = PK_NO_ID};
  return pk_remap_set(&converter->vertices, symbol,
                      pk_cost_graph_add_vertex(&converter->graph, new));
}

static void list_line(struct converter *converter, struct line line) {
  line.symbol = pk_gmon_symbol_at(&converter->analysis->symbols, line.row->address);
  if (!line.weight || line.symbol == PK_NO_ID)
    return;
  PK_PUSH(converter->line_ids,
          (struct pk_keyed){pk_pair(line.symbol, line.callee), converter->lines.size});
  PK_PUSH(converter->lines, line);
}

static void list_lines(struct converter *converter, const struct pk_gmon_analysis *by_line) {
  const struct pk_gmon_symbol *rows = by_line->symbols.data;
  for (size_t row = 0; row < by_line->symbols.size; row++)
    list_line(converter, (struct line){.callee = PK_NO_ID,
                                       .weight = to_cost(converter, by_line->nodes.data[row].time),
                                       .row = &rows[row]});
  PK_FOR_EACH (arc, by_line->graph.arcs) {
    uint32_t callee = pk_gmon_symbol_at(&converter->analysis->symbols, rows[arc->callee].address);
    if (callee != PK_NO_ID)
      list_line(converter,
                (struct line){.callee = callee, .weight = arc->count, .row = &rows[arc->caller]});
  }
  pk_sort_keyed(converter->line_ids.data, converter->line_ids.size);
}

// Sets `frames`. Without a row, or for one that stands for several lines, the line is not known.
static void locate(struct converter *converter, uint32_t vertex, const struct pk_gmon_symbol *row) {
  struct pk_profile *profile = converter->graph.profile;
  struct pk_location_ids found = {0};
  if (row && !row->is_joint)
    found = pk_module_add_locations(converter->module, profile, row->address);
  struct pk_location outermost = {0};
  if (found.size) {
    outermost = pk_profile_location(profile, found.data[0]);
    outermost.file = pk_location_file(profile, outermost);
  }
  // Of several symbols at one address, gprof may choose another than the symbolizer.
  outermost.function = converter->graph.vertices.data[vertex].function;
  converter->frames.size = 0;
  PK_PUSH(converter->frames, pk_profile_add_location(profile, outermost));
  for (size_t i = 1; pk_profile_adds_inlined_frames(profile) && i < found.size; i++)
    PK_PUSH(converter->frames, found.data[i]);
}

static void add_site(struct converter *converter, struct line line, uint64_t amount) {
  struct pk_cost_graph *graph = &converter->graph;
  if (!amount)
    return;
  uint32_t vertex = find_vertex(converter, line.symbol);
  uint32_t callee = line.callee == PK_NO_ID ? PK_NO_ID : find_vertex(converter, line.callee);
  locate(converter, vertex, line.row);
  uint32_t site =
      pk_cost_graph_add_site(graph, vertex, callee, converter->frames.data, converter->frames.size);
  if (callee == PK_NO_ID)
    pk_cost_graph_add(graph, site, converter->column, amount);
  else
    graph->sites.data[site].calls = amount;
}

// Divides a symbol's self cost, or its calls of the callee, among its lines.
static void add_sites(struct converter *converter, uint32_t symbol, uint32_t callee,
                      uint64_t amount) {
  const struct pk_keyed *ids = converter->line_ids.data;
  uint64_t key = pk_pair(symbol, callee);
  size_t end = pk_count_keys_up_to(ids, converter->line_ids.size, key), first = end;
  struct pk_shares shares = {amount};
  for (; first && ids[first - 1].key == key; first--)
    shares.weights =
        pk_add_capped(shares.weights, converter->lines.data[ids[first - 1].value].weight);
  if (first == end)
    add_site(converter, (struct line){.symbol = symbol, .callee = callee}, amount);
  for (; first < end; first++) {
    struct line line = converter->lines.data[ids[first].value];
    add_site(converter, line, pk_shares_take(&shares, line.weight));
  }
}

static void add_graph(struct converter *converter) {
  const struct pk_gmon_analysis *analysis = converter->analysis;
  double time = 0;
  for (uint32_t symbol = 0; symbol < analysis->symbols.size; symbol++) {
    // Rounding the running sum keeps the total exact.
    uint64_t before = to_cost(converter, time);
    time += analysis->nodes.data[symbol].time;
    add_sites(converter, symbol, PK_NO_ID, to_cost(converter, time) - before);
  }
  PK_FOR_EACH (arc, analysis->graph.arcs)
    add_sites(converter, arc->caller, arc->callee, arc->count);
}

struct pk_error *pk_gmon_add_to_profile(struct pk_gmon_analysis *analysis, unsigned threads,
                                        struct pk_profile *profile) {
  const struct pk_object *object = analysis->symbols.object;
  bool is_time = analysis->clock.unit.abbreviation == 's';
  PK_AUTO(pk_gmon_analysis) by_line = {0};
  PK_AUTO(converter) converter = {
      .analysis = analysis,
      .symbolizer = pk_symbolizer_open(object, NULL),
      .module_name = pk_str_of(pk_source_base_name(object->input->name)),
      .graph = {.profile = profile, .has_calls = analysis->profile->arcs.size},
      .scale = is_time ? 1e9 / analysis->clock.rate : 1,
  };
  converter.module = pk_module_open(converter.symbolizer, profile->functions, converter.module_name,
                                    profile->details);
  profile->has_optional_inlining = true;
  struct pk_column_key time = {PK_STR("time"), PK_UNIT_NANOSECONDS, "CPU", .is_default = true};
  struct pk_column_key samples = {PK_STR("samples"), .is_default = true};
  PK_TRY(pk_profile_add_column(profile, is_time ? time : samples, &converter.column));
  profile->columns.data[converter.column].sample_weight = to_cost(&converter, 1);
  if (profile->details & PK_KEEP_LINES) {
    struct pk_gmon_analysis_options options = {
        .symbols = {.by_line = true, .may_lack_lines = true}};
    PK_TRY(pk_gmon_analyze(analysis->profile, object, &options, &by_line));
    list_lines(&converter, &by_line);
  }
  pk_callgraph_merge_arcs(&analysis->graph, (uint32_t)analysis->symbols.size);
  converter.functions =
      pk_gmon_add_functions(analysis, converter.module, profile->functions, threads);
  add_graph(&converter);
  pk_estimate_stacks(&converter.graph);
  return NULL;
}
