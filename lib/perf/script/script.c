// The text of `perf script`, whose frames perf has already named.
#include "../profile/shared.h"
#include "lines.h"
#include "profkit/support/io/reader.h"

// The kernel, and perf's unwinder, stop at this many frames.
enum { MOST_FRAMES = 127, WINDOW = 1 << 18 };

struct known_frame {
  uint32_t symbol, module; // texts
  bool is_inlined;
};

struct frame {
  uint64_t address;
  struct known_frame known;
  uint32_t file, line;
};

struct parser {
  const struct pk_perf_profile_options *options;
  struct pk_profile *profile;
  struct pk_reader reader;
  uint64_t first_time, sample_count;
  bool has_any_chain;

  // What follows the address is parsed once.
  struct pk_strpool *frame_texts, *events;
  PK_VECTOR(struct known_frame) known_frames;
  struct pk_id_vector columns; // by event
  struct pk_idmap names;       // a symbol and a module
  struct pk_id_vector name_functions;
  struct pk_remap first_functions; // by symbol

  // The sample that is being read.
  bool is_open, is_kept, has_chain;
  struct pk_perf_task task;
  uint32_t column;
  uint64_t weight;
  PK_VECTOR(struct frame) frames; // innermost first
};

static void parser_cleanup(struct parser *parser) {
  pk_reader_cleanup(&parser->reader);
  pk_strpool_free(parser->frame_texts);
  pk_strpool_free(parser->events);
  free(parser->known_frames.data);
  pk_id_vector_cleanup(&parser->columns);
  pk_idmap_cleanup(&parser->names);
  pk_id_vector_cleanup(&parser->name_functions);
  pk_remap_cleanup(&parser->first_functions);
  free(parser->frames.data);
}

// A JIT compiler's code is listed under the path of its map.
static struct pk_str name_module(struct pk_str path) {
  struct pk_str name = pk_str_base_name(path);
  return pk_str_starts_with(name, PK_STR("perf-")) && pk_str_ends_with(name, ".map")
             ? PK_STR("[JIT]")
             : name;
}

static void add_frame(struct parser *parser, uint64_t address, struct pk_str text) {
  uint32_t id = pk_strpool_intern(parser->frame_texts, text);
  if (id == parser->known_frames.size) {
    struct pk_functions *functions = parser->profile->functions;
    struct pk_script_frame frame = pk_parse_script_frame(text);
    PK_PUSH(parser->known_frames,
            (struct known_frame){pk_intern_text(functions, frame.symbol),
                                 pk_intern_text(functions, name_module(frame.module)),
                                 frame.is_inlined});
  }
  // A chain ends at the address 0.
  if (address || parser->known_frames.data[id].symbol)
    PK_PUSH(parser->frames, (struct frame){address, parser->known_frames.data[id]});
}

// perf leaves out the module of some frames, which are then of the first function with that name.
static uint32_t add_function(struct parser *parser, struct known_frame frame) {
  struct pk_functions *functions = parser->profile->functions;
  struct pk_function_key key = {pk_text(functions, frame.symbol),
                                .module = pk_text(functions, frame.module)};
  if (!frame.symbol)
    return pk_functions_add_whole_module(functions, key.module);
  uint32_t first = pk_remap_get(&parser->first_functions, frame.symbol);
  if (first == PK_NO_ID)
    return pk_remap_set(&parser->first_functions, frame.symbol, pk_functions_add(functions, &key));
  if (!frame.module)
    return first;
  pk_functions_settle_module(functions, first, frame.module);
  return pk_functions_add(functions, &key);
}

static uint32_t add_location(struct parser *parser, const struct frame *frame) {
  uint32_t id = pk_idmap_intern(&parser->names, pk_pair(frame->known.symbol, frame->known.module));
  if (id == parser->name_functions.size)
    PK_PUSH(parser->name_functions, add_function(parser, frame->known));
  return pk_profile_add_location(parser->profile,
                                 (struct pk_location){.function = parser->name_functions.data[id],
                                                      .line = frame->line,
                                                      .file = frame->file,
                                                      .is_inlined = frame->known.is_inlined});
}

// An inlined frame has the address and the module of the one outside it. perf also calls a real
// frame inlined if its symbol and its debug information differ in name. Returns the number of real
// frames.
static size_t settle_inlining(struct parser *parser) {
  size_t real_count = 0;
  for (size_t i = parser->frames.size; i--;) {
    struct frame *frame = &parser->frames.data[i];
    frame->known.is_inlined &= i + 1 < parser->frames.size && frame[1].address == frame->address;
    if (frame->known.is_inlined)
      frame->known.module = frame[1].known.module;
    real_count += !frame->known.is_inlined;
  }
  return real_count;
}

static void finish_sample(struct parser *parser) {
  struct pk_profile *profile = parser->profile;
  bool is_wanted = parser->is_open && parser->is_kept;
  parser->is_open = false;
  if (!is_wanted)
    return;
  if (!parser->frames.size)
    PK_PUSH(parser->frames, (struct frame){0});
  uint32_t node = pk_perf_add_task(profile, parser->task);
  if (settle_inlining(parser) == MOST_FRAMES)
    node = pk_profile_child(profile, node, pk_perf_add_cut_root(profile));
  for (size_t i = parser->frames.size; i--;)
    if (parser->options->shows_inlined || !parser->frames.data[i].known.is_inlined)
      node = pk_profile_child(profile, node, add_location(parser, &parser->frames.data[i]));
  pk_profile_add(profile, node, parser->column, parser->weight);
  profile->columns.data[parser->column].sample_weight = parser->weight;
}

static bool is_time_event(struct pk_str event) {
  return pk_str_starts_with(event, PK_STR("cpu-clock")) ||
         pk_str_starts_with(event, PK_STR("task-clock"));
}

static struct pk_error *find_column(struct parser *parser, const struct pk_script_header *header) {
  struct pk_str event = header->event.size ? header->event : PK_STR("samples");
  uint32_t id = pk_strpool_intern(parser->events, event);
  if (id == parser->columns.size) {
    PK_TRY(pk_perf_add_event_column(
        parser->profile, event, header->has_period && is_time_event(event), !id, &parser->column));
    PK_PUSH(parser->columns, parser->column);
  }
  parser->column = parser->columns.data[id];
  return NULL;
}

static struct pk_error *apply_filter(struct parser *parser, const struct pk_script_header *header) {
  struct pk_perf_filter *filter = parser->options->filter;
  if (!header->has_time && !pk_is_all_time(filter->period))
    return pk_error_new(
        "the sample has no time, which --from and --to need; print it with `-F +time`");
  if (header->task.pid < 0 && header->task.tid >= 0 && filter->pids.ids.keys.size)
    return pk_error_new("the sample has no process id, which --pid needs; print it with `-F +pid`");
  parser->first_time = parser->sample_count++ ? parser->first_time : header->time;
  unsigned matches = pk_perf_filter_match(filter, header->task);
  filter->matches |= matches;
  parser->is_kept =
      matches == PK_PERF_MATCHES_ALL && parser->profile->columns.data[parser->column].is_kept &&
      pk_perf_filter_keeps_time(filter, header->time - PK_MIN(header->time, parser->first_time));
  return NULL;
}

static struct pk_error *start_sample(struct parser *parser, struct pk_script_header *header) {
  struct pk_functions *functions = parser->profile->functions;
  finish_sample(parser);
  if (pk_str_starts_with(header->rest, PK_STR("PERF_RECORD_")) ||
      pk_str_starts_with(header->event, PK_STR("PERF_RECORD_")))
    return NULL;
  PK_TRY(find_column(parser, header));
  PK_TRY(apply_filter(parser, header));
  parser->is_open = true;
  parser->has_chain = false;
  parser->task = header->task;
  parser->task.command = pk_text(functions, pk_intern_text(functions, header->task.command));
  parser->weight = header->has_period ? header->period : 1;
  parser->frames.size = 0;
  uint64_t address;
  if (pk_take_sample_address(&header->rest, &address))
    add_frame(parser, address, pk_drop_script_extras(header->rest));
  return NULL;
}

static void add_source(struct parser *parser, struct pk_str line) {
  struct pk_script_source source;
  if (!parser->frames.size || !pk_parse_script_source(line, &source))
    return;
  struct frame *frame = &PK_LAST(parser->frames);
  frame->known.is_inlined |= source.is_inlined;
  frame->line = source.line;
  frame->file = source.line ? pk_intern_text(parser->profile->functions, source.file) : PK_NO_TEXT;
}

// Before a call chain, a thread's name starts its line, and may be such as `#1 worker`. perf's own
// comments have a space after the sign, and may quote a command that looks like a sample.
static bool is_comment(struct pk_str line) {
  struct pk_script_header header;
  return *line.data == '#' &&
         (pk_str_starts_with(line, PK_STR("# ")) || !pk_parse_script_header(line, &header));
}

// Other fields, such as registers, come on indented lines of their own, and source code after `|`.
static struct pk_error *read_line(struct parser *parser, struct pk_str line) {
  struct pk_script_header header;
  struct pk_str text = line;
  uint64_t address;
  bool is_frame = parser->is_open && pk_take_script_address(&text, &address);
  if (!pk_str_trim(line).size || is_comment(line) || *line.data == '|' ||
      pk_str_starts_with(line, PK_STR("PERF_RECORD_")))
    return NULL;
  if (!(is_frame && *line.data == '\t') && pk_parse_script_header(line, &header))
    return start_sample(parser, &header);
  if (is_frame) {
    parser->frames.size = parser->has_chain ? parser->frames.size : 0;
    parser->has_chain = parser->has_any_chain = true;
    add_frame(parser, address, text);
  } else if (parser->sample_count && !pk_is_blank(*line.data)) {
    return pk_error_new("this is neither a sample nor a frame of `perf script`");
  } else {
    add_source(parser, line);
  }
  return NULL;
}

// A last line without its end is taken for whole, unless it lacks the module that the line before
// has.
static bool is_cut_line(struct pk_str line, bool follows_module) {
  struct pk_script_source source;
  line = pk_str_trim(line);
  return follows_module && line.size && !pk_str_ends_with(line, ")") &&
         !pk_parse_script_source(line, &source);
}

// A title may come first.
bool pk_perf_recognize_script(struct pk_str head) {
  enum { MOST_OTHER_LINES = 3 };
  struct pk_script_header header;
  uint64_t address;
  char newline = memchr(head.data, '\n', head.size) ? '\n' : '\r';
  for (unsigned others = 0; head.size && others <= MOST_OTHER_LINES;) {
    struct pk_str line = pk_str_trim(pk_str_take_until(&head, newline));
    if (!line.size || is_comment(line) || pk_str_contains(line, PK_STR("PERF_RECORD_")))
      continue;
    struct pk_str rest = head, next = PK_STR("");
    while (rest.size && !next.size)
      next = pk_str_trim(pk_str_take_until(&rest, newline));
    if (pk_parse_script_header(line, &header) &&
        (pk_take_sample_address(&header.rest, &address) || pk_take_script_address(&next, &address)))
      return true;
    others++;
  }
  return false;
}

struct pk_error *pk_perf_add_script_to_profile(struct pk_input *input,
                                               const struct pk_perf_profile_options *options,
                                               struct pk_profile *profile) {
  PK_AUTO(parser) parser = {options, profile, .frame_texts = pk_strpool_new(),
                            .events = pk_strpool_new()};
  PK_TRY(pk_input_decode_text(input));
  pk_reader_start(&parser.reader, input, 0, input->size, WINDOW);
  for (bool follows_module = false; pk_reader_remaining(&parser.reader);) {
    uint64_t offset = pk_reader_offset(&parser.reader);
    struct pk_str line;
    PK_TRY(pk_reader_line(&parser.reader, &line));
    if (offset + line.size == input->size && is_cut_line(line, follows_module)) {
      parser.is_open &= *line.data != '\t';
      PK_TRY(pk_input_cut_short(
          input, line.size,
          pk_input_on_line(input, offset, pk_error_new("a sample is cut short"))));
      break;
    }
    follows_module = line.size ? pk_str_ends_with(line, ")") : follows_module;
    PK_TRY(pk_input_on_line(input, offset, read_line(&parser, line)));
  }
  profile->provenance.lacks_stacks |= !parser.has_any_chain;
  finish_sample(&parser);
  return parser.sample_count
             ? NULL
             : pk_error_new("%s has no sample of `perf script`; each needs a time, or a "
                            "thread and an event",
                            input->name);
}
