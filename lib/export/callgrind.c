// Each function's self cost by line, followed by its calls. A call's cost leaves out recursive
// calls, so that those into a function add up to its total. Memory: the lines and the call sites.
#include "profkit/export/formats.h"

#include "profkit/export/callgrind_marks.h"
#include "profkit/model/callgraph.h"
#include "profkit/support/base/sort.h"
#include "text.h"

#include <ctype.h>
#include <inttypes.h>

// A self cost or a call, which becomes one cost line.
struct row {
  struct pk_location location; // its function is PK_NO_ID for the call of a root
  uint32_t callee;             // PK_NO_ID for a self cost
  uint64_t calls;
};

// How a function is named. Each of the three has a number of its own.
enum spelling { AS_ITSELF, AS_REENTERED, AS_CALLER_OF_ROOTS };

struct writer {
  const struct pk_costs *costs;
  const struct pk_profile *profile;
  struct pk_buffer *out;
  struct pk_id_vector columns; // the chosen one first

  struct pk_idmap row_ids; // by location and callee
  PK_VECTOR(struct row) rows;
  struct pk_u64_vector values; // by row, and then by place in `columns`
  uint64_t *root_calls;        // by function
  uint32_t *components;        // by function
  bool lists_roots;

  struct pk_idmap module_numbers, file_numbers, function_numbers;
  uint32_t module, function_file, file; // the texts that a reader now assumes
};

static void writer_cleanup(struct writer *writer) {
  pk_id_vector_cleanup(&writer->columns);
  pk_idmap_cleanup(&writer->row_ids);
  free(writer->rows.data);
  pk_u64_vector_cleanup(&writer->values);
  free(writer->root_calls);
  free(writer->components);
  pk_idmap_cleanup(&writer->module_numbers);
  pk_idmap_cleanup(&writer->file_numbers);
  pk_idmap_cleanup(&writer->function_numbers);
}

// Adding up

static void choose_columns(struct writer *writer) {
  const struct pk_profile *profile = writer->profile;
  uint32_t chosen = (uint32_t)(writer->costs->column - profile->columns.data);
  uint32_t calls = pk_profile_find_column(profile, PK_CALLS);
  PK_PUSH(writer->columns, chosen);
  for (uint32_t column = 0; column < profile->columns.size; column++)
    if (column != chosen && column != calls && profile->columns.data[column].is_kept)
      PK_PUSH(writer->columns, column);
}

static uint32_t add_row(struct writer *writer, uint32_t location, uint32_t callee, uint64_t calls) {
  uint32_t id = pk_idmap_intern(&writer->row_ids, pk_pair(location, callee));
  if (id == writer->rows.size) {
    struct row row = {.location = {.function = PK_NO_ID}, .callee = callee};
    if (location != PK_NO_ID)
      row.location = pk_profile_location(writer->profile, location);
    PK_PUSH(writer->rows, row);
    PK_GROW_TO(writer->values, writer->rows.size * writer->columns.size - 1);
  }
  writer->rows.data[id].calls = pk_add_capped(writer->rows.data[id].calls, calls);
  return id;
}

static void add_value(struct writer *writer, uint32_t row, size_t place, uint64_t amount) {
  uint64_t *sum = &writer->values.data[row * writer->columns.size + place];
  *sum = pk_add_capped(*sum, amount);
}

static const struct pk_value_column *column_at(const struct writer *writer, size_t place) {
  return &writer->profile->columns.data[writer->columns.data[place]];
}

static void add_self_costs(struct writer *writer) {
  const struct pk_calltree *tree = &writer->profile->tree;
  for (size_t place = 0; place < writer->columns.size; place++) {
    const struct pk_u64_vector *self = &column_at(writer, place)->self;
    for (uint32_t node = 0; node < self->size; node++)
      if (self->data[node])
        add_value(writer, add_row(writer, pk_calltree_name(tree, node), PK_NO_ID, 0), place,
                  self->data[node]);
  }
}

static void add_recorded_calls(struct writer *writer) {
  for (uint32_t id = 0; id < writer->profile->arcs.size; id++) {
    struct pk_recorded_arc arc = writer->profile->arcs.data[id];
    uint32_t row = add_row(writer, arc.caller, arc.callee, arc.calls);
    for (size_t place = 0; place < writer->columns.size; place++)
      add_value(writer, row, place, pk_value_at(&column_at(writer, place)->arc_totals, id));
  }
}

// Gives the row of each node's call, or PK_NO_ID if that is recursive.
static uint32_t *add_call_rows(struct writer *writer) {
  const struct pk_costs *costs = writer->costs;
  const struct pk_calltree *tree = &writer->profile->tree;
  uint32_t *rows = PK_NEW(uint32_t, costs->nodes.size);
  PK_AUTO_FREE uint32_t *times_on_path = PK_NEW(uint32_t, costs->functions.size);
  PK_AUTO(pk_id_vector) path = {0};
  PK_FOR_EACH (node, costs->preorder) {
    for (; path.size > costs->nodes.data[*node].depth; path.size--)
      times_on_path[PK_LAST(path)]--;
    uint32_t parent = pk_calltree_parent(tree, *node);
    uint32_t function = pk_node_function(writer->profile, *node);
    uint32_t row = add_row(writer, parent == PK_NO_ID ? PK_NO_ID : pk_calltree_name(tree, parent),
                           function, costs->nodes.data[*node].cost.calls);
    rows[*node] = times_on_path[function]++ ? PK_NO_ID : row;
    PK_PUSH(path, function);
  }
  return rows;
}

static void add_calls_of_tree(struct writer *writer) {
  PK_AUTO_FREE uint32_t *rows = add_call_rows(writer);
  for (size_t place = 0; place < writer->columns.size; place++) {
    PK_AUTO(pk_costs) other = {0};
    if (place)
      pk_costs_add_up_column(&other, writer->profile, writer->columns.data[place], 0);
    const struct pk_costs *costs = place ? &other : writer->costs;
    for (size_t node = 0; node < costs->nodes.size; node++)
      if (rows[node] != PK_NO_ID)
        add_value(writer, rows[node], place, costs->nodes.data[node].cost.total);
  }
}

// callgrind_annotate takes the total of a function that has callers from their calls alone, and
// would lose what it costs as a root. So if any root is called, the roots get a caller.
static void find_cycles_and_roots(struct writer *writer) {
  size_t count = writer->costs->functions.size;
  PK_AUTO(pk_callgraph) graph = {0};
  PK_FOR_EACH (row, writer->rows)
    if (row->callee != PK_NO_ID && row->location.function != PK_NO_ID)
      PK_PUSH(graph.arcs, (struct pk_arc){row->location.function, row->callee});
  pk_callgraph_link(&graph, (uint32_t)count);
  writer->components = pk_callgraph_number_components(&graph);
  writer->root_calls = PK_NEW(uint64_t, count);
  PK_FOR_EACH (row, writer->rows) {
    if (row->location.function != PK_NO_ID)
      continue;
    writer->root_calls[row->callee] = row->calls;
    writer->lists_roots |= pk_id_list(&graph.incoming, row->callee).size > 0;
  }
}

// Writing

static void put_event_name(struct writer *writer, struct pk_strpool *taken, size_t place) {
  const struct pk_value_column *column = column_at(writer, place);
  const char *name = column->alias ? column->alias : column->name;
  if (!place && !column->alias)
    name = pk_costs_unit(writer->costs);
  PK_AUTO(pk_buffer) word = {0};
  for (pk_put(&word, isalpha((unsigned char)*name) ? "" : "E"); *name; name++)
    pk_put_char(&word, isalnum((unsigned char)*name) ? *name : '_');
  while (pk_strpool_intern(taken, pk_buffer_str(&word)) < place)
    pk_put_format(&word, "%zu", place + 1);
  pk_put_str(writer->out, pk_buffer_str(&word));
}

static void put_events(struct writer *writer) {
  static const char *const units[] = {
      [PK_UNIT_COUNT] = "", [PK_UNIT_NANOSECONDS] = " (ns)", [PK_UNIT_BYTES] = " (bytes)"};
  struct pk_buffer *out = writer->out;
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  for (size_t place = 0; place < writer->columns.size; place++) {
    PK_AUTO(pk_buffer) measure = {0};
    pk_put_measure(&measure, column_at(writer, place));
    pk_put(out, "event: ");
    put_event_name(writer, names, place);
    pk_put(out, " : ");
    pk_put_on_one_line(out, pk_buffer_str(&measure));
    pk_put_format(out, "%s\n", units[column_at(writer, place)->unit]);
  }
  pk_put(out, "events:");
  for (uint32_t place = 0; place < writer->columns.size; place++)
    pk_put_format(out, " %s", pk_strpool_get(names, place).data);
  pk_put_char(out, '\n');
}

static void put_totals(struct writer *writer, const char *key) {
  pk_put(writer->out, key);
  for (size_t place = 0; place < writer->columns.size; place++) {
    uint64_t sum = 0;
    PK_FOR_EACH (value, column_at(writer, place)->self)
      sum = pk_add_capped(sum, *value);
    pk_put_format(writer->out, " %" PRIu64, sum);
  }
  pk_put_char(writer->out, '\n');
}

static void put_header(struct writer *writer) {
  struct pk_buffer *out = writer->out;
  pk_put(out, "# callgrind format\nversion: 1\ncreator: " PK_CALLGRIND_CREATOR "\ncmd: ");
  pk_put_on_one_line(out, pk_str_of(writer->costs->title));
  pk_put_char(out, '\n');
  PK_AUTO(pk_buffer) caveats = {0};
  pk_put_caveats(&caveats, &writer->profile->provenance, false);
  for (struct pk_str rest = pk_buffer_str(&caveats); rest.size; pk_put_char(out, '\n')) {
    pk_put(out, PK_CALLGRIND_NOTE " ");
    pk_put_str(out, pk_str_take_until(&rest, '\n'));
  }
  pk_put(out, writer->costs->has_calls ? "" : PK_CALLGRIND_NO_CALLS "\n");
  pk_put(out, "positions: line\n");
  put_events(writer);
  put_totals(writer, "summary:");
}

// A name is spelled out the first time, and has only its number after that. True the first time.
static bool put_number(struct pk_buffer *out, const char *key, struct pk_idmap *numbers,
                       uint64_t name) {
  size_t known = numbers->keys.size;
  uint32_t number = pk_idmap_intern(numbers, name);
  pk_put(out, key);
  pk_put(out, "=(");
  pk_put_u64(out, number + 1);
  pk_put(out, number == known ? ") " : ")\n");
  return number == known;
}

static void put_path(struct writer *writer, const char *key, struct pk_idmap *numbers,
                     uint32_t text) {
  if (!put_number(writer->out, key, numbers, text))
    return;
  pk_put_on_one_line(writer->out, text ? pk_text(writer->profile->functions, text) : PK_STR("???"));
  pk_put_char(writer->out, '\n');
}

// Functions go by their labels, since some readers merge those of one name.
static void put_function(struct writer *writer, const char *key, uint32_t id,
                         enum spelling spelling) {
  const struct pk_functions *functions = writer->profile->functions;
  struct pk_buffer *out = writer->out;
  if (!put_number(out, key, &writer->function_numbers, pk_pair(spelling, id)))
    return;
  if (spelling == AS_CALLER_OF_ROOTS) {
    pk_put(out, "(root)\n" PK_CALLGRIND_STANDS_FOR "\n");
    return;
  }
  const struct pk_function *function = &functions->data[id];
  pk_put_on_one_line(out, pk_function_label(functions, id));
  pk_put(out, spelling == AS_REENTERED ? "'2\n" : "\n");
  if (spelling == AS_REENTERED || function->label != function->name || function->variant) {
    pk_put_format(out, PK_CALLGRIND_STANDS_FOR " %" PRIu32 " ", function->variant);
    pk_put_on_one_line(out, pk_function_name(functions, id));
    pk_put_char(out, '\n');
  }
}

static void start_function(struct writer *writer, uint32_t id) {
  struct pk_function function = {0};
  if (id != PK_NO_ID)
    function = writer->profile->functions->data[id];
  pk_put_char(writer->out, '\n');
  if (function.module != writer->module)
    put_path(writer, "ob", &writer->module_numbers, function.module);
  if (function.file != writer->function_file || function.file != writer->file)
    put_path(writer, "fl", &writer->file_numbers, function.file);
  writer->module = function.module;
  writer->function_file = writer->file = function.file;
  put_function(writer, "fn", id, id == PK_NO_ID ? AS_CALLER_OF_ROOTS : AS_ITSELF);
  if (id != PK_NO_ID && writer->root_calls[id] && !writer->lists_roots)
    pk_put_format(writer->out, PK_CALLGRIND_ROOT_CALLS " %" PRIu64 "\n", writer->root_calls[id]);
}

// gprof2dot takes 0/0 for 1, and fails an assertion on a cycle with calls that cost nothing. Those
// go to the name that callgrind gives a function which is entered again, and so leave the cycle.
static enum spelling spell_callee(const struct writer *writer, const struct row *row,
                                  const uint64_t *values) {
  uint32_t caller = row->location.function;
  if (caller == PK_NO_ID || caller == row->callee ||
      writer->components[caller] != writer->components[row->callee])
    return AS_ITSELF;
  for (size_t place = 0; place < writer->columns.size; place++)
    if (values[place])
      return AS_ITSELF;
  return AS_REENTERED;
}

static void put_call(struct writer *writer, const struct row *row, const uint64_t *values) {
  const struct pk_function *callee = &writer->profile->functions->data[row->callee];
  struct pk_buffer *out = writer->out;
  if (callee->module != writer->module)
    put_path(writer, "cob", &writer->module_numbers, callee->module);
  if (callee->file != writer->file || callee->file != writer->function_file)
    put_path(writer, "cfi", &writer->file_numbers, callee->file);
  put_function(writer, "cfn", row->callee, spell_callee(writer, row, values));
  // With a count of 0, readers would take the cost for the caller's own.
  pk_put(out, !row->calls && writer->costs->has_calls ? PK_CALLGRIND_UNCOUNTED "\n" : "");
  pk_put(out, "calls=");
  pk_put_u64(out, PK_MAX(row->calls, 1));
  pk_put_char(out, ' ');
  pk_put_u64(out, callee->line);
  pk_put_char(out, '\n');
}

static void put_row(struct writer *writer, uint32_t id) {
  const struct row *row = &writer->rows.data[id];
  const uint64_t *values = &writer->values.data[id * writer->columns.size];
  uint32_t file = row->location.file ? row->location.file : writer->function_file;
  if (file != writer->file)
    put_path(writer, "fi", &writer->file_numbers, file);
  writer->file = file;
  if (row->callee != PK_NO_ID)
    put_call(writer, row, values);
  pk_put_u64(writer->out, row->location.line);
  for (size_t place = 0; place < writer->columns.size; place++) {
    pk_put_char(writer->out, ' ');
    pk_put_u64(writer->out, values[place]);
  }
  pk_put_char(writer->out, '\n');
}

static int compare_rows(uint32_t left, uint32_t right, const void *rows) {
  const struct row *a = (const struct row *)rows + left, *b = (const struct row *)rows + right;
  if (a->location.function != b->location.function)
    return PK_COMPARE(a->location.function, b->location.function);
  return PK_COMPARE(pk_pair(a->location.file, a->location.line),
                    pk_pair(b->location.file, b->location.line));
}

// A function without a self cost gets a row of zeros, under a key that no other row has.
static void add_empty_functions(struct writer *writer) {
  PK_AUTO_FREE bool *has_self = PK_NEW(bool, writer->costs->functions.size);
  PK_FOR_EACH (row, writer->rows)
    has_self[row->location.function] = true;
  for (uint32_t id = 0; id < writer->costs->functions.size; id++) {
    if (has_self[id] || !writer->costs->functions.data[id].is_present)
      continue;
    pk_idmap_add(&writer->row_ids, pk_pair(id, PK_NO_ID - 1));
    PK_PUSH(writer->rows, (struct row){.location = {.function = id}, .callee = PK_NO_ID});
  }
  PK_GROW_TO(writer->values, writer->rows.size * writer->columns.size);
}

static struct pk_error *write_callgrind(const struct pk_costs *costs, struct pk_output *output) {
  PK_AUTO(writer) writer = {.costs = costs,
                            .profile = costs->profile,
                            .out = &output->pending,
                            .function_file = PK_NO_ID};
  choose_columns(&writer);
  add_self_costs(&writer);
  add_empty_functions(&writer);
  if (costs->profile->has_recorded_totals)
    add_recorded_calls(&writer);
  else
    add_calls_of_tree(&writer);
  find_cycles_and_roots(&writer);

  put_header(&writer);
  const struct row *rows = writer.rows.data;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(writer.rows.size, compare_rows, rows);
  for (size_t i = 0; i < writer.rows.size; i++) {
    uint32_t function = rows[order[i]].location.function;
    if (function == PK_NO_ID && !writer.lists_roots)
      break;
    if (!i || function != rows[order[i - 1]].location.function)
      start_function(&writer, function);
    put_row(&writer, order[i]);
    PK_TRY(pk_output_drain(output));
  }
  put_totals(&writer, "\ntotals:");
  return NULL;
}

const struct pk_export pk_callgrind_export = {
    .extensions = {".callgrind"},
    .write_costs = write_callgrind,
    .details = PK_KEEP_FILES | PK_KEEP_LINES | PK_KEEP_ALL_COLUMNS,
};
