// NAME:TOTAL:HEAD                  or [NAME:LOCATION @ LEAF]:TOTAL:HEAD
//  LOCATION: COUNT CALLEE:COUNT...
//  LOCATION: vtables NAME:COUNT...
//  LOCATION: NAME:TOTAL            an inlinee; its own lines are indented further
//  !CFGChecksum: N                 and !Attributes: N, !Flat
#include "formats.h"

#include "profkit/sprof/format/text_syntax.h"
#include "profkit/support/io/reader.h"

enum { WINDOW_SIZE = 1 << 17 };

struct open_frame {
  size_t index;
  size_t indent, child_indent;
  size_t last_child; // 0 before the first
  bool has_metadata;
};

struct parser {
  struct pk_sprof_batch *batch;
  PK_VECTOR(struct open_frame) stack;
  PK_VECTOR(struct pk_sprof_call) calls;
  struct pk_reader reader;
  struct pk_buffer line_copy;
  char indent_character; // of the function at hand, or 0
  bool has_plain_name, has_wide_hash;
};

static void parser_cleanup(struct parser *parser) {
  free(parser->stack.data);
  free(parser->calls.data);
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

static uint32_t intern(struct parser *parser, struct pk_str name) {
  if (PK_UNLIKELY(!parser->has_plain_name)) {
    uint64_t hash = 0;
    parser->has_plain_name = !parse_hash(name, &hash);
    parser->has_wide_hash |= hash > UINT32_MAX;
  }
  return pk_strpool_intern(parser->batch->names->symbols, name);
}

static void close_frames(struct parser *parser, size_t remaining) {
  while (parser->stack.size > remaining)
    pk_sprof_close_frame(&parser->batch->entries, parser->stack.data[--parser->stack.size].index);
}

static bool split_header(struct pk_str line, struct pk_str *key, uint64_t *total, uint64_t *head) {
  *key = line;
  return pk_sprof_take_last_count(key, head) && pk_sprof_take_last_count(key, total);
}

static bool parse_context(struct parser *parser, struct pk_str text) {
  if (text.data[text.size - 1] != ']')
    return false;
  text = (struct pk_str){text.data + 1, text.size - 2};
  parser->calls.size = 0;
  uint64_t location = 0;
  for (const char *separator; (separator = pk_sprof_find_call_separator(text));) {
    struct pk_str caller = pk_str_trim(pk_str_between(text.data, separator));
    if (!pk_sprof_take_call_location(&caller, &location))
      return false;
    uint32_t name = intern(parser, caller);
    PK_PUSH(parser->calls, (struct pk_sprof_call){name, pk_sprof_line(location),
                                                  pk_sprof_discriminator(location)});
    text = pk_str_between(separator + 3, pk_str_end(text));
  }
  text = pk_str_trim(text);
  if (!pk_sprof_take_call_location(&text, &location) || !text.size)
    return false;
  uint32_t leaf = intern(parser, text);
  PK_PUSH(parser->calls, (struct pk_sprof_call){.name = leaf});
  return true;
}

static struct pk_error *parse_header(struct parser *parser, struct pk_str line) {
  struct pk_sprof_batch *batch = parser->batch;
  struct pk_str key;
  uint64_t total, head;
  bool is_context = line.data[0] == '[';
  if (!split_header(line, &key, &total, &head))
    return bad_line("Expected 'mangled_name:NUM:NUM', found ", line.data);
  if (is_context && !parse_context(parser, key))
    return bad_line("Expected '[name:NUM[.NUM] @ name]:NUM:NUM', found ", line.data);
  if (is_context && parser->calls.size > PK_SPROF_MAX_DEPTH)
    return pk_sprof_too_deep("a context");
  if (batch->functions.size && is_context != batch->traits.is_context_sensitive)
    return pk_error_new("cannot merge CS profile with non-CS profile");
  batch->traits.is_context_sensitive = is_context;

  uint32_t name = is_context ? PK_LAST(parser->calls).name : intern(parser, key);
  uint32_t id = is_context
                    ? pk_sprof_intern_context(batch->names, parser->calls.data, parser->calls.size)
                    : name;
  close_frames(parser, 0);
  pk_sprof_batch_condense(batch, PK_SPROF_LAST_GIVEN_ATTRIBUTES);
  size_t frame = pk_sprof_open_frame(&batch->entries, id, name, total);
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
  if (PK_UNLIKELY(owner->last_child &&
                  pk_sprof_compare_entries(batch->names, &batch->entries.data[owner->last_child],
                                           &batch->entries.data[child]) >= 0))
    PK_LAST(batch->functions).is_disordered = true;
  owner->last_child = child;
}

static bool parse_targets(struct parser *parser, struct pk_str text, uint64_t key) {
  while (text.size) {
    struct pk_str name;
    uint64_t count;
    if (!pk_sprof_take_target(&text, &name, &count))
      return false;
    pk_sprof_add_leaf(&parser->batch->entries, key, intern(parser, name), count);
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
  bool has_value = pk_parse_u64(pk_str_trim(text), &value);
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
  const char *at = pk_scan_u64(text.data, &count);
  if (!at || (at < pk_str_end(text) && !pk_is_blank(*at)))
    return bad_body_line(line);
  pk_sprof_add_leaf(entries, location, 0, count);
  if (!parse_targets(parser, pk_str_trim(pk_str_between(at, pk_str_end(text))),
                     location | PK_SPROF_CALLEE)) {
    entries->size = body;
    return bad_body_line(line);
  }
  note_child(parser, body);
  if (!pk_sprof_sort_callees(entries, body + 1))
    PK_LAST(parser->batch->functions).is_disordered = true;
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
  if (!pk_sprof_take_last_count(&text, &total))
    return bad_body_line(line);
  if (indent != PK_LAST(parser->stack).child_indent)
    return ambiguous_indentation(line);
  if (parser->stack.size > PK_SPROF_MAX_DEPTH)
    return pk_sprof_too_deep("inlining");
  size_t frame = pk_sprof_open_frame(&parser->batch->entries, location | PK_SPROF_INLINEE,
                                     intern(parser, text), total);
  note_child(parser, frame);
  PK_PUSH(parser->stack, (struct open_frame){.index = frame, .indent = indent});
  return NULL;
}

static struct pk_error *parse_any_line(struct parser *parser, const char *line, const char **next) {
  const char *end = rawmemchr(line, '\n');
  *next = end + 1;
  // Files that were joined with `cat` keep their byte-order marks.
  if (PK_UNLIKELY(pk_str_starts_with(pk_str_between(line, end), PK_STR("\xef\xbb\xbf"))))
    line += 3;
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

  uint64_t location;
  const char *at = pk_sprof_scan_location(text.data, &location);
  if (!at || *at != ':')
    return bad_body_line(line);
  if (PK_LAST(parser->stack).has_metadata)
    return bad_line("Found non-metadata after metadata: ", line);
  text = pk_str_trim(pk_str_between(at + 1, pk_str_end(text)));
  // llvm-profdata writes an inlinee's hash without a prefix.
  bool is_hashed_inlinee =
      !parser->has_plain_name && text.data[strspn(text.data, "0123456789")] == ':';
  if (pk_is_digit(text.data[0]) && !is_hashed_inlinee)
    return parse_body(parser, line, text, location);
  if (pk_str_starts_with(text, PK_STR("vtables ")))
    return parse_vtables(parser, line, pk_str_skip(text, strlen("vtables ")), location);
  return parse_inlinee(parser, line, indent, text, location);
}

// Most lines are `LOCATION: COUNT`, under a frame that already has a line. Returns the first other.
static const char *parse_plain_lines(struct parser *parser, const char *line, const char *end) {
  if (parser->indent_character != ' ')
    return line;
  struct open_frame *owner = &PK_LAST(parser->stack);
  while (line < end && !owner->has_metadata) {
    const char *at = line;
    while (*at == ' ')
      at++;
    uint64_t location, count;
    size_t indent = (size_t)(at - line);
    if (indent != (owner->child_indent ? owner->child_indent : owner->indent + 1) ||
        !(at = pk_sprof_scan_location(at, &location)) || at[0] != ':' || at[1] != ' ' ||
        !(at = pk_scan_u64(at + 2, &count)) || *at != '\n')
      break;
    owner->child_indent = indent;
    pk_sprof_add_leaf(&parser->batch->entries, location, 0, count);
    note_child(parser, parser->batch->entries.size - 1);
    line = at + 1;
  }
  return line;
}

// On an error, `*line` is the line at fault.
static struct pk_error *parse_lines(struct parser *parser, const char **line, const char *end) {
  const char *nul = memchr(*line, '\0', (size_t)(end - *line));
  for (const char *next; (*line = parse_plain_lines(parser, *line, end)) < end; *line = next) {
    if (PK_UNLIKELY(nul && nul < (const char *)rawmemchr(*line, '\n')))
      return pk_error_new("a NUL byte cannot stand in a text profile");
    PK_TRY(parse_any_line(parser, *line, &next));
  }
  return NULL;
}

// For a line that does not end in '\n'.
static struct pk_error *parse_copied_line(struct parser *parser) {
  struct pk_str text;
  PK_TRY(pk_reader_line(&parser->reader, &text));
  struct pk_buffer *copy = &parser->line_copy;
  copy->size = 0;
  pk_put_str(copy, text);
  pk_put_char(copy, '\n');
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
    struct pk_str line = pk_str_trim(pk_str_take_until(&head, newline)), key;
    uint64_t total, head_count;
    if (line.size && line.data[0] != '#')
      return split_header(line, &key, &total, &head_count) && !pk_str_contains(key, PK_STR("\0"));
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
