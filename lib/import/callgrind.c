// The files of callgrind, and of cachegrind, which has no calls. After a header come these lines:
//
//   ob=, fl=, fn=           the module, file and function of what follows
//   fi=, fe=                the file of the lines that follow, where code was inlined
//   POSITIONS COSTS         a self cost; a position may be +N, -N or * from the last such line
//   cob=, cfi=, cfl=, cfn=  the callee of the next call; by default in the same module and file
//   calls=COUNT POSITIONS   a call, whose site and inclusive cost are on the next line
//   jump=, jcnd=, jfi=, jfn=  a jump, which has no cost
//
// A name may be written as `(ID) NAME`, and after that as `(ID)`.
#include "importer.h"

#include "callgrind_builder.h"
#include "callgrind_header.h"
#include "profkit/export/callgrind_marks.h"
#include "profkit/model/stack_estimate.h"
#include "profkit/support/io/reader.h"

#include <ctype.h>
#include <inttypes.h>

// Of a module or a file, only `spelling` is set.
struct names {
  struct pk_idmap ids;
  PK_VECTOR(struct pk_callgrind_function) by_id;
};

// One file.
struct parser {
  struct pk_import *import;
  struct pk_callgrind_builder *builder;
  struct pk_callgrind_header header;
  struct names modules, files, functions;

  // Of the part.
  bool is_in_body, has_ended, keeps_thread;

  uint32_t module, function_file, file; // texts
  uint32_t self_file;                   // that of the function's latest self cost
  struct pk_callgrind_function function, callee;
  uint32_t latest_definition;          // in `functions`, or PK_NO_ID
  uint32_t callee_module, callee_file; // texts, or PK_NO_ID for the default
  uint32_t vertex, self_site;          // PK_NO_ID until they are needed
  uint64_t positions[PK_CALLGRIND_POSITION_LIMIT];

  // Of the call whose cost line comes next.
  bool is_in_call, is_uncounted;
  uint64_t calls;
  uint32_t callee_line;
};

static void names_cleanup(struct names *names) {
  pk_idmap_cleanup(&names->ids);
  free(names->by_id.data);
}

static void parser_cleanup(struct parser *parser) {
  pk_callgrind_header_cleanup(&parser->header);
  names_cleanup(&parser->modules);
  names_cleanup(&parser->files);
  names_cleanup(&parser->functions);
}

// Numbers. A line is always followed by a byte that is no digit.

static const char *scan_hexadecimal(const char *at, uint64_t *value) {
  const char *start = at;
  for (*value = 0; isxdigit((unsigned char)*at); at++) {
    if (*value >> 60)
      return NULL;
    *value = *value << 4 | (uint64_t)(pk_is_digit(*at) ? *at - '0' : (*at | ' ') - 'a' + 10);
  }
  return at == start ? NULL : at;
}

static inline bool take_separator(struct pk_str *rest, const char *at) {
  const char *end = pk_str_end(*rest);
  if (!at || (at < end && !pk_is_blank(*at)))
    return false;
  while (at < end && pk_is_blank(*at))
    at++;
  *rest = pk_str_between(at, end);
  return true;
}

static inline const char *scan_number(const char *at, uint64_t *value) {
  return at[0] == '0' && at[1] == 'x' ? scan_hexadecimal(at + 2, value) : pk_scan_u64(at, value);
}

static inline bool take_number(struct pk_str *rest, uint64_t *value) {
  return rest->size && take_separator(rest, scan_number(rest->data, value));
}

// Updates `positions`, and gives the source line or 0.
static inline bool take_positions(const struct pk_callgrind_header *header, struct pk_str *rest,
                                  uint64_t *positions, uint32_t *line) {
  for (unsigned i = 0; i < header->address_count + !header->lacks_lines; i++) {
    int sign = rest->size ? rest->data[0] : 0;
    uint64_t number = 0;
    bool is_relative = sign == '+' || sign == '-' || sign == '*';
    const char *at = rest->data + is_relative;
    if (!rest->size || !take_separator(rest, sign == '*' ? at : scan_number(at, &number)))
      return false;
    positions[i] = (is_relative ? positions[i] : 0) + (sign == '-' ? -number : number);
  }
  uint64_t last = header->lacks_lines ? 0 : positions[header->address_count];
  *line = last <= UINT32_MAX ? (uint32_t)last : 0;
  return true;
}

// Names

// Callgrind appends the depth of a recursion, from '2 on, and then with --separate-callers the
// callers. An apostrophe after one of these characters starts a lifetime in a name from Rust.
static void split_suffixes(struct parser *parser, struct pk_callgrind_function *function) {
  struct pk_functions *functions = parser->header.profile->functions;
  struct pk_str text = pk_text(functions, function->spelling);
  const char *at = strchr(text.data, '\'');
  while (at && (at == text.data || strchr("<& (,", at[-1])))
    at = strchr(at + 1, '\'');
  function->name = function->spelling;
  if (!at || !at[1] || parser->header.writer == PK_PROFKIT)
    return;
  struct pk_str rest = pk_str_between(at + 1, pk_str_end(text));
  uint64_t depth;
  function->is_recursive = pk_parse_u64(pk_str_take_until(&rest, '\''), &depth);
  parser->builder->graph.marks_recursion |= function->is_recursive;
  if (function->is_recursive || parser->header.writer == PK_CALLGRIND)
    function->name = pk_intern_text(functions, pk_str_between(text.data, at));
}

static struct pk_error *read_name(struct parser *parser, struct names *names, struct pk_str text,
                                  struct pk_callgrind_function *name) {
  uint64_t number = 0;
  const char *end = text.size && text.data[0] == '(' ? scan_number(text.data + 1, &number) : NULL;
  bool has_id = end && *end == ')';
  if (has_id)
    text = pk_str_trim(pk_str_between(end + 1, pk_str_end(text)));
  uint32_t id = has_id ? pk_idmap_intern(&names->ids, number) : PK_NO_ID;
  if (has_id && !text.size) {
    if (id == names->by_id.size)
      return pk_error_new("the name (%" PRIu64 ") is used before it is defined", number);
    *name = names->by_id.data[id];
    return NULL;
  }
  bool is_function = names == &parser->functions;
  if (is_function && !text.size)
    text = PK_STR("???");
  else if (!is_function && pk_str_equal(text, PK_STR("???")))
    text.size = 0;
  *name = (struct pk_callgrind_function){
      .spelling = pk_intern_text(parser->header.profile->functions, text)};
  if (is_function)
    split_suffixes(parser, name);
  if (has_id) {
    PK_GROW_TO(names->by_id, id);
    names->by_id.data[id] = *name;
  }
  if (is_function)
    parser->latest_definition = id;
  return NULL;
}

static struct pk_error *read_path(struct parser *parser, struct names *names, struct pk_str text,
                                  uint32_t *path) {
  struct pk_callgrind_function name = {0};
  PK_TRY(read_name(parser, names, text, &name));
  *path = name.spelling;
  return NULL;
}

// The body

static struct pk_error *enter_body(struct parser *parser) {
  struct pk_callgrind_header *header = &parser->header;
  PK_TRY(pk_callgrind_add_columns(header));
  PK_FOR_EACH (event, header->events)
    event->is_wanted = pk_cost_graph_wants(&parser->builder->graph, event->column);
  if (parser->import->threads.ids.keys.size && !header->labels.has_thread)
    return pk_error_new("--thread needs a profile that was recorded with --separate-threads=yes");
  parser->keeps_thread = pk_keeps_thread(&parser->import->threads, header->labels.thread);
  if (parser->keeps_thread)
    pk_callgrind_enter_thread(parser->builder, header->labels);
  parser->builder->graph.marks_recursion |= header->writer == PK_PROFKIT;
  parser->vertex = parser->self_site = PK_NO_ID;
  parser->is_in_body = true;
  parser->has_ended = false;
  return NULL;
}

static uint32_t find_vertex(struct parser *parser, struct pk_callgrind_function function,
                            uint32_t module, uint32_t file) {
  function.module = module;
  function.file = file;
  return pk_callgrind_add_vertex(parser->builder, &function, parser->header.writer == PK_PROFKIT);
}

static struct pk_error *need_vertex(struct parser *parser) {
  if (!parser->function.spelling)
    return pk_error_new("expected 'fn=' before the first cost");
  if (parser->vertex == PK_NO_ID)
    parser->vertex = find_vertex(parser, parser->function, parser->module, parser->function_file);
  return NULL;
}

static uint32_t add_calls(struct parser *parser, uint32_t caller, uint32_t callee, uint32_t line,
                          uint64_t calls) {
  struct pk_cost_graph *graph = &parser->builder->graph;
  uint32_t site = pk_callgrind_add_site(parser->builder, caller, callee, parser->file, line);
  graph->has_calls |= !parser->header.lacks_calls;
  graph->sites.data[site].calls = pk_add_capped(graph->sites.data[site].calls, calls);
  return site;
}

static struct pk_error *find_site(struct parser *parser, uint32_t line, uint32_t *site) {
  struct pk_profile *profile = parser->header.profile;
  PK_TRY(need_vertex(parser));
  if (!parser->is_in_call) {
    if (parser->vertex == PK_OUTSIDE)
      return NULL;
    *site = pk_callgrind_add_site(parser->builder, parser->vertex, PK_NO_ID, parser->file, line);
    parser->self_site = profile->details & PK_KEEP_LINES ? PK_NO_ID : *site;
    return NULL;
  }
  // Callgrind leaves out `cfi=` as if an `fi=` just before the call had not been written.
  uint32_t usual_file = parser->header.writer == PK_CALLGRIND ? parser->self_file : parser->file;
  uint32_t callee =
      find_vertex(parser, parser->callee,
                  parser->callee_module == PK_NO_ID ? parser->module : parser->callee_module,
                  parser->callee_file == PK_NO_ID ? usual_file : parser->callee_file);
  if (callee == PK_OUTSIDE)
    return pk_error_new("the caller of roots cannot be called");
  struct pk_function *function =
      &profile->functions->data[parser->builder->graph.vertices.data[callee].function];
  if (!function->line)
    function->line = parser->callee_line;
  *site = add_calls(parser, parser->vertex, callee, line, parser->calls);
  return NULL;
}

static struct pk_error *read_cost_line(struct parser *parser, struct pk_str rest) {
  struct pk_callgrind_header *header = &parser->header;
  uint32_t line = 0, site = parser->is_in_call ? PK_NO_ID : parser->self_site;
  if (!take_positions(header, &rest, parser->positions, &line))
    return pk_error_new("expected a position, not '%.*s'", PK_EXCERPT(rest));
  if (site == PK_NO_ID && parser->keeps_thread && (rest.size || parser->is_in_call))
    PK_TRY(find_site(parser, line, &site));
  for (struct pk_callgrind_event *event = header->events.data; rest.size; event++) {
    uint64_t cost = 0;
    if (event == header->events.data + header->events.size)
      return pk_error_new("there are more costs than the %zu that 'events:' names",
                          header->events.size);
    // Cachegrind's format has a dot for an event that cannot happen here.
    if (!take_number(&rest, &cost) && !(*rest.data == '.' && take_separator(&rest, rest.data + 1)))
      return pk_error_new("expected a whole number from 0 to 2^64-1, not '%.*s'", PK_EXCERPT(rest));
    if (!event->is_wanted || !cost)
      continue;
    event->sum += parser->is_in_call ? 0 : cost;
    if (site != PK_NO_ID)
      pk_cost_graph_add(&parser->builder->graph, site, event->column, cost);
  }
  if (parser->is_in_call) {
    parser->callee_module = parser->callee_file = PK_NO_ID;
    parser->is_in_call = false;
  } else {
    parser->self_file = parser->file;
  }
  return NULL;
}

// Some writers leave out the target, or add numbers after it.
static struct pk_error *read_call(struct parser *parser, struct pk_str rest) {
  uint64_t target[PK_CALLGRIND_POSITION_LIMIT];
  memcpy(target, parser->positions, sizeof target);
  if (!parser->callee.spelling)
    return pk_error_new("expected 'cfn=' before 'calls='");
  if (!take_number(&rest, &parser->calls))
    return pk_error_new("expected a number of calls, not '%.*s'", PK_EXCERPT(rest));
  if (!take_positions(&parser->header, &rest, target, &parser->callee_line))
    parser->callee_line = 0;
  if (parser->is_uncounted || parser->header.lacks_calls)
    parser->calls = 0;
  parser->is_uncounted = false;
  parser->is_in_call = true;
  return NULL;
}

// Packs a key of up to four letters, for a switch.
#define KEY(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

static struct pk_error *read_assignment(struct parser *parser, struct pk_str key,
                                        struct pk_str value) {
  if (pk_str_equal(key, PK_STR("calls")))
    return read_call(parser, value);
  uint32_t packed = 0, unused = 0;
  for (size_t i = 0; key.size <= 4 && i < key.size; i++)
    packed |= (uint32_t)key.data[i] << 8 * i;
  switch (packed) {
  case KEY('o', 'b', 0, 0):
    return read_path(parser, &parser->modules, value, &parser->module);
  case KEY('f', 'l', 0, 0):
    PK_TRY(read_path(parser, &parser->files, value, &parser->function_file));
    parser->file = parser->function_file;
    return NULL;
  case KEY('f', 'i', 0, 0):
  case KEY('f', 'e', 0, 0):
    return read_path(parser, &parser->files, value, &parser->file);
  case KEY('f', 'n', 0, 0):
    parser->vertex = parser->self_site = PK_NO_ID;
    parser->file = parser->self_file = parser->function_file;
    return read_name(parser, &parser->functions, value, &parser->function);
  case KEY('c', 'o', 'b', 0):
    return read_path(parser, &parser->modules, value, &parser->callee_module);
  case KEY('c', 'f', 'i', 0):
  case KEY('c', 'f', 'l', 0):
    return read_path(parser, &parser->files, value, &parser->callee_file);
  case KEY('c', 'f', 'n', 0):
    return read_name(parser, &parser->functions, value, &parser->callee);
  // A jump's target may define a name that is used later.
  case KEY('j', 'f', 'i', 0):
    return read_path(parser, &parser->files, value, &unused);
  case KEY('j', 'f', 'n', 0):
    return read_path(parser, &parser->functions, value, &unused);
  case KEY('j', 'u', 'm', 'p'):
  case KEY('j', 'c', 'n', 'd'):
    return NULL;
  default:
    return pk_error_new("'%.*s=' is not part of the callgrind format", PK_EXCERPT(key));
  }
}

static void rename_latest_function(struct parser *parser, struct pk_str rest) {
  if (parser->latest_definition >= parser->functions.by_id.size)
    return;
  struct pk_callgrind_function *function = &parser->functions.by_id.data[parser->latest_definition];
  uint64_t variant = 0;
  function->is_outside = !take_number(&rest, &variant);
  function->variant = (uint32_t)variant;
  function->name = pk_intern_text(parser->header.profile->functions, rest);
  if (parser->function.spelling == function->spelling)
    parser->function = *function;
  if (parser->callee.spelling == function->spelling)
    parser->callee = *function;
}

static struct pk_error *read_own_comment(struct parser *parser, struct pk_str line) {
  uint64_t number = 0;
  if (pk_callgrind_take(&line, PK_CALLGRIND_UNCOUNTED)) {
    parser->is_uncounted = true;
  } else if (pk_callgrind_take(&line, PK_CALLGRIND_STANDS_FOR)) {
    rename_latest_function(parser, line);
  } else if (pk_callgrind_take(&line, PK_CALLGRIND_ROOT_CALLS) && take_number(&line, &number) &&
             parser->keeps_thread) {
    PK_TRY(need_vertex(parser));
    if (parser->vertex != PK_OUTSIDE)
      add_calls(parser, PK_OUTSIDE, parser->vertex, 0, number);
  }
  return NULL;
}

// Callgrind's own `summary:` comes before the costs, and may exceed them.
static void check_totals(struct parser *parser, struct pk_str totals) {
  PK_FOR_EACH (event, parser->header.events) {
    uint64_t total = 0;
    if (take_number(&totals, &total) && event->is_wanted && total != event->sum)
      pk_provenance_note(&parser->header.profile->provenance,
                         "The costs in the input do not add up to the totals that it states.");
    event->sum = 0;
  }
  parser->has_ended = true;
}

static struct pk_error *read_header_line(struct parser *parser, struct pk_str line) {
  bool summary_ends = parser->is_in_body || parser->header.writer == PK_CACHEGRIND;
  if (pk_callgrind_take(&line, "totals:") ||
      (summary_ends && pk_callgrind_take(&line, "summary:"))) {
    if (!parser->is_in_body)
      PK_TRY(enter_body(parser));
    if (parser->header.writer != PK_OTHER_WRITER)
      check_totals(parser, line);
    return NULL;
  }
  parser->is_in_body = parser->has_ended = false;
  return pk_callgrind_read_header_line(&parser->header, line);
}

static struct pk_error *read_line(struct parser *parser, struct pk_str line) {
  if (!line.size)
    return NULL;
  char first = line.data[0];
  if (first == '#')
    return parser->header.writer == PK_PROFKIT && parser->is_in_body
               ? read_own_comment(parser, line)
               : NULL;
  bool is_cost = pk_is_digit(first) || first == '+' || first == '-' || first == '*';
  if (!is_cost && parser->is_in_call)
    return pk_error_new("expected the cost of the call on the line before");
  struct pk_str key = {line.data};
  while (key.size < line.size && line.data[key.size] >= 'a' && line.data[key.size] <= 'z')
    key.size++;
  if (!is_cost && !(key.size && line.data[key.size] == '='))
    return pk_is_callgrind_header_line(line)
               ? read_header_line(parser, line)
               : pk_error_new("'%.*s' is not part of the callgrind format", PK_EXCERPT(line));
  if (PK_UNLIKELY(!parser->is_in_body))
    PK_TRY(enter_body(parser));
  if (is_cost)
    return read_cost_line(parser, line);
  return read_assignment(parser, key, pk_str_trim(pk_str_skip(line, key.size + 1)));
}

static struct pk_error *report_cut(struct pk_input *input, uint64_t lost) {
  struct pk_error *error = pk_error_new("the file is cut short before its totals");
  return pk_input_cut_short(input, lost, pk_input_on_line(input, input->size - lost, error));
}

// Gives the size of a last line that has no line end, if the file is cut short in it.
static struct pk_error *read_lines(struct parser *parser, struct pk_input *input, uint64_t *lost) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, input->size, 1 << 18);
  while (pk_reader_remaining(&reader)) {
    struct pk_str lines = {0};
    PK_TRY(pk_reader_peek_lines(&reader, &lines));
    for (; lines.size; reader.at = lines.data) {
      struct pk_str line = pk_str_take_until(&lines, input->newline);
      if (pk_str_end(line) == lines.data && !parser->has_ended &&
          parser->header.writer != PK_OTHER_WRITER && !pk_is_callgrind_header_line(line)) {
        *lost = line.size;
        return NULL;
      }
      struct pk_error *error = read_line(parser, pk_str_trim(line));
      if (error)
        return pk_input_on_line(input, pk_reader_offset(&reader), error);
    }
  }
  return NULL;
}

static struct pk_error *read_file(struct pk_import *import, struct pk_input *input,
                                  struct pk_callgrind_builder *builder) {
  PK_AUTO(parser) parser = {.import = import,
                            .builder = builder,
                            .header = {builder->graph.profile},
                            .callee_module = PK_NO_ID,
                            .callee_file = PK_NO_ID};
  uint64_t lost = 0;
  PK_TRY(pk_input_decode_text(input));
  // With --separate-threads, callgrind leaves an empty file beside those of the threads.
  if (!input->size && import->paths.size > 1)
    return NULL;
  PK_TRY(read_lines(&parser, input, &lost));
  if (parser.is_in_call || (parser.header.writer != PK_OTHER_WRITER && !parser.has_ended))
    PK_TRY(report_cut(input, lost));
  return parser.is_in_body ? NULL : pk_error_within(enter_body(&parser), "%s", input->name);
}

static struct pk_error *read_callgrind(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(pk_callgrind_builder) builder = {.graph = {.profile = profile, .has_totals = true},
                                           .threads = pk_strpool_new()};
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_input_blame_change(input, read_file(import, input, &builder)));
    PK_TRY(pk_profile_finish_input(profile, input->name));
    pk_input_report_loss(input);
  }
  if (!profile->columns.size)
    return pk_error_new("%s: the file is empty, as are the others", import->paths.data[0]);
  pk_callgrind_add_roots(&builder);
  pk_estimate_stacks(&builder.graph);
  return NULL;
}

// Cachegrind writes no mark, but starts with header lines, of which one is `events:`.
static enum pk_confidence probe(const struct pk_probe *probe) {
  char newline = pk_str_contains(probe->head, PK_STR("\n")) ? '\n' : '\r';
  for (struct pk_str rest = probe->head; rest.size;) {
    struct pk_str line = pk_str_trim(pk_str_take_until(&rest, newline));
    if (pk_callgrind_take(&line, "# callgrind format") ||
        (pk_callgrind_take(&line, "events:") && line.size && !pk_is_digit(*line.data)))
      return PK_SURE;
    if (line.size && line.data[0] != '#' && !pk_is_callgrind_header_line(line))
      break;
  }
  return PK_NOT_MINE;
}

const struct pk_importer pk_callgrind_importer = {
    .name = "callgrind",
    .description = "a profile from callgrind or cachegrind",
    .advice = "this is a profile from callgrind or cachegrind; prof-report reads it",
    .probe = probe,
    .gives = PK_GIVES_THREADS,
    .read = read_callgrind,
};
