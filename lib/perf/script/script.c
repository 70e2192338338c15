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
};

struct parser {
  const struct pk_perf_profile_options *options;
  struct pk_profile *profile;
  struct pk_reader reader;
  uint64_t first_time, sample_count;

  // What follows the address is parsed once.
  struct pk_strpool *frame_texts, *events;
  PK_VECTOR(struct known_frame) known_frames;
  struct pk_id_vector columns; // by event
  struct pk_idmap names;       // a symbol and a module
  struct pk_id_vector name_functions;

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
  free(parser->frames.data);
}

// A JIT compiler's code is listed under the path of its map.
static struct pk_str name_module(struct pk_str path) {
  const char *slash = memrchr(path.data, '/', path.size);
  struct pk_str name = slash ? pk_str_between(slash + 1, pk_str_end(path)) : path;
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

static uint32_t add_location(struct parser *parser, struct known_frame frame) {
  struct pk_functions *functions = parser->profile->functions;
  uint32_t id = pk_idmap_intern(&parser->names, pk_pair(frame.symbol, frame.module));
  if (id == parser->name_functions.size) {
    struct pk_function_key key = {pk_text(functions, frame.symbol),
                                  .module = pk_text(functions, frame.module)};
    PK_PUSH(parser->name_functions, frame.symbol ? pk_functions_add(functions, &key)
                                                 : pk_perf_add_whole_module(functions, key.module));
  }
  return pk_profile_add_location(
      parser->profile,
      (struct pk_location){parser->name_functions.data[id], .is_inlined = frame.is_inlined});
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
      node = pk_profile_child(profile, node, add_location(parser, parser->frames.data[i].known));
  pk_profile_add(profile, node, parser->column, parser->weight);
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
  if (pk_take_script_address(&header->rest, &address))
    add_frame(parser, address, header->rest);
  return NULL;
}

// Other fields, such as source lines and registers, come on indented lines of their own.
static struct pk_error *read_line(struct parser *parser, struct pk_str line) {
  struct pk_script_header header;
  struct pk_str text = line;
  uint64_t address;
  bool is_frame = parser->is_open && pk_take_script_address(&text, &address);
  if (!pk_str_trim(line).size || *line.data == '#' ||
      pk_str_starts_with(line, PK_STR("PERF_RECORD_")))
    return NULL;
  if (!(is_frame && *line.data == '\t') && pk_parse_script_header(line, &header))
    return start_sample(parser, &header);
  if (is_frame) {
    parser->frames.size = parser->has_chain ? parser->frames.size : 0;
    parser->has_chain = true;
    add_frame(parser, address, text);
  } else if (parser->sample_count && !pk_is_blank(*line.data)) {
    return pk_error_new("this is neither a sample nor a frame of `perf script`");
  }
  return NULL;
}

// A title may come first.
bool pk_perf_recognize_script(struct pk_str head) {
  enum { MOST_OTHER_LINES = 3 };
  struct pk_script_header header;
  uint64_t address;
  char newline = memchr(head.data, '\n', head.size) ? '\n' : '\r';
  for (unsigned others = 0; head.size && others <= MOST_OTHER_LINES;) {
    struct pk_str line = pk_str_trim(pk_str_take_until(&head, newline));
    if (!line.size || *line.data == '#' || pk_str_contains(line, PK_STR("PERF_RECORD_")))
      continue;
    struct pk_str rest = head, next = PK_STR("");
    while (rest.size && !next.size)
      next = pk_str_trim(pk_str_take_until(&rest, newline));
    if (pk_parse_script_header(line, &header) &&
        (pk_take_script_address(&header.rest, &address) || pk_take_script_address(&next, &address)))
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
  while (pk_reader_remaining(&parser.reader)) {
    uint64_t offset = pk_reader_offset(&parser.reader);
    struct pk_str line;
    PK_TRY(pk_reader_line(&parser.reader, &line));
    PK_TRY(pk_input_on_line(input, offset, read_line(&parser, line)));
  }
  finish_sample(&parser);
  return parser.sample_count
             ? NULL
             : pk_error_new("%s has no sample of `perf script`; each needs a time, or a "
                            "thread and an event",
                            input->name);
}
