// NAME:TOTAL:HEAD                  or [NAME:LOCATION @ LEAF]:TOTAL:HEAD
//  LOCATION: COUNT CALLEE:COUNT...
//  LOCATION: vtables NAME:COUNT...
//  LOCATION: NAME:TOTAL            an inlinee; its own lines are indented further
//  !CFGChecksum: N                 and !Attributes: N, !Flat
#include "formats.h"

#include "name_queue.h"
#include "profkit/support/io/reader.h"
#include "text_scan.h"

enum { WINDOW_SIZE = 1 << 17, QUEUED_NAMES = 128 };

struct open_frame {
  size_t index;
  size_t indent, child_indent;
  size_t last_child;
  uint64_t lowest_key; // of a next child that is surely in order
  bool has_metadata;
};

struct parser {
  struct pk_sprof_batch *batch;
  PK_VECTOR(struct open_frame) stack;
  struct pk_sprof_name_queue queue;
  struct pk_reader reader;
  struct pk_buffer line_copy;
  char indent_character; // of the function at hand, or 0
  bool has_plain_name, has_wide_hash;
};

static void parser_cleanup(struct parser *parser) {
  free(parser->stack.data);
  pk_sprof_name_queue_cleanup(&parser->queue);
  pk_reader_cleanup(&parser->reader);
  pk_buffer_cleanup(&parser->line_copy);
}

// Every line that the parser sees ends in '\n'.
static struct pk_str rest_of_line(const char *at) {
  return pk_str_trim_end(pk_str_between(at, rawmemchr(at, '\n')));
}

static struct pk_error *bad_line(const char *message, const char *line) {
  return pk_error_new("%s%.*s", message, PK_EXCERPT(rest_of_line(line)));
}

static struct pk_error *bad_body_line(const char *line) {
  return bad_line("Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*', found ", line);
}

static bool parse_hash(struct pk_str name, uint64_t *hash) {
  if (pk_str_starts_with(name, PK_STR(PK_SPROF_HASH_PREFIX)))
    name = pk_str_skip(name, strlen(PK_SPROF_HASH_PREFIX));
  return pk_parse_u64(name, hash);
}

static inline void queue_name(struct parser *parser, struct pk_str name, uint64_t target) {
  if (PK_UNLIKELY(!parser->has_plain_name)) {
    uint64_t hash = 0;
    parser->has_plain_name = !parse_hash(name, &hash);
    parser->has_wide_hash |= hash > UINT32_MAX;
  }
  PK_PUSH(parser->queue.texts, name);
  PK_PUSH(parser->queue.targets, target);
}

static void queue_call(struct parser *parser, struct pk_str name, uint64_t location) {
  queue_name(parser, name, parser->queue.calls.size | PK_SPROF_TO_CALL);
  PK_PUSH(parser->queue.calls,
          (struct pk_sprof_call){0, pk_sprof_line(location), pk_sprof_discriminator(location)});
}

static void queue_order(struct parser *parser, size_t first, size_t second) {
  PK_PUSH(parser->queue.orders,
          (struct pk_sprof_queued_order){parser->batch->functions.size - 1, first, second});
}

static void close_frames(struct parser *parser, size_t remaining) {
  while (parser->stack.size > remaining)
    pk_sprof_close_frame(&parser->batch->entries, parser->stack.data[--parser->stack.size].index);
}

static bool parse_context(struct parser *parser, struct pk_str text) {
  if (text.data[text.size - 1] != ']')
    return false;
  text = (struct pk_str){text.data + 1, text.size - 2};
  uint64_t location = 0;
  for (const char *separator; (separator = pk_sprof_find_call_separator(text));) {
    struct pk_str caller = pk_str_trim(pk_str_between(text.data, separator));
    if (!pk_sprof_take_short_call_location(&caller, &location))
      return false;
    queue_call(parser, caller, location);
    text = pk_str_between(separator + 3, pk_str_end(text));
  }
  text = pk_str_trim(text);
  if (!pk_sprof_take_call_location(&text, &location) || !text.size)
    return false;
  queue_call(parser, text, 0);
  return true;
}

static struct pk_error *parse_header(struct parser *parser, struct pk_str line) {
  struct pk_sprof_batch *batch = parser->batch;
  struct pk_sprof_name_queue *queue = &parser->queue;
  close_frames(parser, 0);
  if (queue->texts.size >= QUEUED_NAMES) {
    pk_sprof_name_queue_flush(queue, batch);
    pk_sprof_batch_condense(batch, PK_SPROF_LAST_GIVEN_ATTRIBUTES);
  }
  size_t first_call = queue->calls.size;
  struct pk_str key = line;
  uint64_t total, head;
  bool is_context = line.data[0] == '[';
  if (!pk_sprof_take_short_last_count(&key, &head) || !pk_sprof_take_short_last_count(&key, &total))
    return bad_line("Expected 'mangled_name:NUM:NUM', found ", line.data);
  if (is_context && !parse_context(parser, key))
    return bad_line("Expected '[name:NUM[.NUM] @ name]:NUM:NUM', found ", line.data);
  if (is_context && queue->calls.size - first_call > PK_SPROF_MAX_DEPTH)
    return pk_sprof_too_deep("a context");
  if (batch->functions.size && is_context != batch->traits.is_context_sensitive)
    return pk_error_new("cannot merge CS profile with non-CS profile");
  batch->traits.is_context_sensitive = is_context;

  size_t frame = pk_sprof_open_frame(&batch->entries, 0, 0, total);
  if (!is_context)
    queue_name(parser, key, frame);
  PK_PUSH(queue->keys, (struct pk_sprof_queued_key){frame, queue->calls.size});
  PK_SPROF_DETAILS(&batch->entries.data[frame]).head = head;
  PK_PUSH(batch->functions, (struct pk_sprof_function){.frame = frame});
  PK_PUSH(parser->stack, (struct open_frame){.index = frame});
  parser->indent_character = 0;
  return NULL;
}

static struct pk_error *ambiguous_indentation(const char *line) {
  return bad_line("The indentation does not show which function this belongs to: ", line);
}

// A line belongs to the innermost frame that is indented less. Any width will do, as long as
// inlinees line up with their siblings.
static inline struct pk_error *find_owner(struct parser *parser, const char *line, size_t indent) {
  if (PK_UNLIKELY(!parser->stack.size))
    return bad_line("Expected 'mangled_name:NUM:NUM', found ", line);
  size_t depth = parser->stack.size;
  while (parser->stack.data[depth - 1].indent >= indent)
    depth--;
  struct open_frame *owner = &parser->stack.data[depth - 1];
  if (PK_UNLIKELY(depth < parser->stack.size && indent != owner->child_indent))
    return ambiguous_indentation(line);
  close_frames(parser, depth);
  if (!owner->child_indent)
    owner->child_indent = indent;
  return NULL;
}

static inline void note_child(struct parser *parser, size_t child) {
  struct pk_sprof_batch *batch = parser->batch;
  struct open_frame *owner = &PK_LAST(parser->stack);
  uint64_t key = batch->entries.data[child].key;
  if (PK_UNLIKELY(key < owner->lowest_key)) {
    if (key & PK_SPROF_INLINEE && key + 1 == owner->lowest_key)
      queue_order(parser, owner->last_child, child);
    else
      PK_LAST(batch->functions).is_disordered = true;
  }
  owner->lowest_key = key + 1;
  owner->last_child = child;
}

static bool parse_targets(struct parser *parser, struct pk_str text, uint64_t key) {
  while (text.size) {
    struct pk_str name;
    uint64_t count = 0;
    if (!pk_sprof_take_target(&text, &name, &count))
      return false;
    queue_name(parser, name, parser->batch->entries.size);
    pk_sprof_add_leaf(&parser->batch->entries, key, 0, count);
  }
  return true;
}

static struct pk_error *parse_metadata(struct parser *parser, const char *line,
                                       struct pk_str text) {
  struct pk_sprof_batch *batch = parser->batch;
  struct open_frame *owner = &PK_LAST(parser->stack);
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(&batch->entries.data[owner->index]);
  struct pk_str word = pk_str_take_until(&text, ':');
  uint64_t value;
  bool has_value = pk_sprof_scan_count(pk_str_trim(text).data, &value) == pk_str_end(text);
  if (has_value && pk_str_equal(word, PK_STR("!CFGChecksum"))) {
    details->checksum = value;
    batch->traits.is_probe_based = true;
  } else if (has_value && value <= UINT32_MAX && pk_str_equal(word, PK_STR("!Attributes"))) {
    details->attributes = (uint32_t)value;
    batch->traits.is_preinlined |= (value & PK_SPROF_SHOULD_BE_INLINED) != 0;
  } else if (text.size || !pk_str_equal(word, PK_STR("!Flat"))) {
    return bad_line("Cannot parse metadata: ", line);
  }
  owner->has_metadata = true;
  return NULL;
}

// The parts of a line after `LOCATION: `, which is trimmed.
static struct pk_error *parse_body(struct parser *parser, const char *line, struct pk_str text,
                                   uint64_t location) {
  struct pk_sprof_entries *entries = &parser->batch->entries;
  size_t body = entries->size;
  uint64_t count;
  const char *at = pk_sprof_scan_count(text.data, &count);
  if (!at || (at < pk_str_end(text) && !pk_is_blank(*at)))
    return bad_body_line(line);
  pk_sprof_add_leaf(entries, location, 0, count);
  if (!parse_targets(parser, pk_str_trim(pk_str_between(at, pk_str_end(text))),
                     location | PK_SPROF_CALLEE)) {
    entries->size = body;
    return bad_body_line(line);
  }
  note_child(parser, body);
  if (entries->size > body + 2)
    queue_order(parser, body + 1, entries->size);
  return NULL;
}

static struct pk_error *parse_vtables(struct parser *parser, const char *line, struct pk_str text,
                                      uint64_t location) {
  size_t first = parser->batch->entries.size;
  if (!parse_targets(parser, pk_str_trim(text), location | PK_SPROF_VTABLE)) {
    parser->batch->entries.size = first;
    return bad_line("Expected 'vtables [mangled_vtable:NUM]+', found ", line);
  }
  PK_LAST(parser->batch->functions).is_disordered = true;
  return NULL;
}

static struct pk_error *parse_inlinee(struct parser *parser, const char *line, size_t indent,
                                      struct pk_str text, uint64_t location) {
  uint64_t total;
  if (!pk_sprof_take_short_last_count(&text, &total))
    return bad_body_line(line);
  if (indent != PK_LAST(parser->stack).child_indent)
    return ambiguous_indentation(line);
  if (parser->stack.size > PK_SPROF_MAX_DEPTH)
    return pk_sprof_too_deep("inlining");
  size_t frame =
      pk_sprof_open_frame(&parser->batch->entries, location | PK_SPROF_INLINEE, 0, total);
  queue_name(parser, text, frame);
  note_child(parser, frame);
  PK_PUSH(parser->stack, (struct open_frame){.index = frame, .indent = indent});
  return NULL;
}

// A line that starts with a location, at `start`.
static inline struct pk_error *parse_child(struct parser *parser, const char *line,
                                           const char *start, const char **next) {
  uint64_t location, count;
  unsigned stops;
  const char *at = pk_sprof_scan_short_location(start, &location, &stops);
  if (PK_UNLIKELY(!at || *at != ':'))
    return bad_body_line(line);
  if (PK_UNLIKELY(PK_LAST(parser->stack).has_metadata))
    return bad_line("Found non-metadata after metadata: ", line);
  // Most lines hold only a count.
  const char *end = pk_sprof_scan_short_count(start, stops, &count);
  if (end && *end == '\n') {
    pk_sprof_add_leaf(&parser->batch->entries, location, 0, count);
    note_child(parser, parser->batch->entries.size - 1);
    *next = end + 1;
    return NULL;
  }

  end = rawmemchr(at, '\n');
  *next = end + 1;
  struct pk_str text = pk_str_trim(pk_str_between(at + 1, end));
  // llvm-profdata writes an inlinee's hash without a prefix.
  bool is_hashed_inlinee =
      !parser->has_plain_name && text.data[strspn(text.data, "0123456789")] == ':';
  if (pk_is_digit(text.data[0]) && !is_hashed_inlinee)
    return parse_body(parser, line, text, location);
  if (pk_str_starts_with(text, PK_STR("vtables ")))
    return parse_vtables(parser, line, pk_str_skip(text, strlen("vtables ")), location);
  return parse_inlinee(parser, line, (size_t)(start - line), text, location);
}

// Parses a line, unless it is a child's. Then `*start` is where its location starts, and else null.
static struct pk_error *parse_other_line(struct parser *parser, const char **line_start,
                                         const char **start, const char **next) {
  const char *line = *line_start, *end = rawmemchr(line, '\n');
  *start = NULL;
  *next = end + 1;
  // Files that were joined with `cat` keep their byte-order marks.
  if (PK_UNLIKELY(pk_str_starts_with(pk_str_between(line, end), PK_STR("\xef\xbb\xbf"))))
    *line_start = line += 3;
  struct pk_str text = pk_str_trim(pk_str_between(line, end));
  size_t indent = (size_t)(text.data - line);
  if (!text.size || text.data[0] == '#')
    return NULL;
  if (!indent)
    return parse_header(parser, text);

  if (!parser->indent_character)
    parser->indent_character = line[0];
  for (size_t i = 0; i < indent; i++)
    if (PK_UNLIKELY(line[i] != parser->indent_character))
      return bad_line("Tabs and spaces are mixed in this function's indentation: ", line);
  PK_TRY(find_owner(parser, line, indent));
  if (text.data[0] == '!')
    return parse_metadata(parser, line, text);
  *start = text.data;
  return NULL;
}

static inline struct pk_error *parse_line(struct parser *parser, const char *line,
                                          const char **next) {
  const char *start = pk_sprof_skip_spaces(line);
  size_t indent = (size_t)(start - line);
  if (!indent || !pk_is_digit(*start) ||
      (parser->indent_character && parser->indent_character != ' ')) {
    const char *own_line = line, *own_start;
    PK_TRY(parse_other_line(parser, &own_line, &own_start, next));
    if (!own_start)
      return NULL;
    line = own_line;
    start = own_start;
  } else if (!parser->indent_character || indent != PK_LAST(parser->stack).child_indent) {
    parser->indent_character = ' ';
    PK_TRY(find_owner(parser, line, indent));
  }
  return parse_child(parser, line, start, next);
}

// On an error, `*line` is the line at fault.
static struct pk_error *parse_lines(struct parser *parser, const char **line, const char *end) {
  const char *at = *line, *nul = memchr(at, '\0', (size_t)(end - at));
  if (nul) {
    const char *newline = memrchr(at, '\n', (size_t)(nul - at));
    end = newline ? newline + 1 : at;
  }
  struct pk_error *error = NULL;
  for (const char *next = at; at < end; at = next) {
    error = parse_line(parser, at, &next);
    if (PK_UNLIKELY(error))
      break;
  }
  *line = at;
  pk_sprof_name_queue_flush(&parser->queue, parser->batch);
  return nul && !error ? pk_error_new("a NUL byte cannot stand in a text profile") : error;
}

// For a line that does not end in '\n'.
static struct pk_error *parse_copied_line(struct parser *parser) {
  struct pk_str text;
  PK_TRY(pk_reader_line(&parser->reader, &text));
  struct pk_buffer *copy = &parser->line_copy;
  copy->size = 0;
  pk_put_str(copy, text);
  pk_put_char(copy, '\n');
  memset(pk_buffer_reserve(copy, PK_READER_SLACK), 0, PK_READER_SLACK);
  const char *line = copy->data;
  return parse_lines(parser, &line, copy->data + copy->size);
}

// Reads up to the input's end, or to a binary profile that follows.
static struct pk_error *parse_file(struct parser *parser, struct pk_sprof_source *source) {
  struct pk_input *input = source->input;
  struct pk_reader *reader = &parser->reader;
  pk_reader_start(reader, input, source->offset, input->size, WINDOW_SIZE);
  bool is_text = source->offset || pk_sprof_is_text(pk_buffer_str(&input->head), input->newline);
  source->offset = input->size;
  while (pk_reader_remaining(reader)) {
    struct pk_str lines;
    PK_TRY(pk_reader_peek_lines(reader, &lines));
    char last = lines.data[lines.size - 1];
    uint64_t start = pk_reader_offset(reader), offset = start;
    struct pk_error *error;
    if (last == '\n') {
      error = parse_lines(parser, &reader->at, pk_str_end(lines));
      offset = pk_reader_offset(reader);
    } else {
      error = parse_copied_line(parser);
    }
    if (!error)
      continue;
    bool is_next = pk_sprof_has_magic(pk_str_skip(lines, offset - start));
    if (is_next || (!is_text && !parser->batch->functions.size)) {
      source->offset = offset;
      pk_error_free(error);
      break;
    }
    if (last == input->newline)
      return pk_input_on_line(input, offset, error);
    pk_put_format(&error->message, "; the last line is cut short");
    return pk_input_cut_short(input, input->size - offset, pk_input_on_line(input, offset, error));
  }
  return NULL;
}

bool pk_sprof_is_text(struct pk_str head, char newline) {
  while (head.size) {
    struct pk_str line = pk_str_trim(pk_str_take_until(&head, newline));
    uint64_t entries, total;
    if (line.size && line.data[0] != '#')
      return pk_sprof_take_last_count(&line, &entries) && pk_sprof_take_last_count(&line, &total) &&
             !pk_str_contains(line, PK_STR("\0"));
  }
  return false;
}

static uint32_t name_as_hash(void *names, uint32_t name) {
  uint64_t hash = 0;
  parse_hash(pk_sprof_name(names, name), &hash);
  return pk_sprof_intern_hash(names, hash);
}

struct pk_error *pk_sprof_read_text(struct pk_sprof_source *source, struct pk_sprof_batch *batch) {
  PK_AUTO(parser) parser = {.batch = batch};
  PK_TRY(parse_file(&parser, source));
  close_frames(&parser, 0);
  if (!batch->functions.size)
    return pk_sprof_unrecognized(source->input);
  // No symbol is a number, so a profile of nothing but numbers is the text of an MD5 profile.
  batch->traits.is_md5 = !parser.has_plain_name && parser.has_wide_hash;
  if (batch->traits.is_md5)
    pk_sprof_batch_rename(batch, name_as_hash, (void *)batch->names);
  return NULL;
}
