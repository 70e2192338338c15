#include "profkit/support/codec/yaml.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/io/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <resolv.h>
#include <strings.h>
#include <yaml.h>

// libyaml holds a whole value in memory, and compares each %TAG with all before it. The largest
// value is a payload of 16 MB with every byte escaped.
enum { VALUE_LIMIT = 80 << 20, TAG_LIMIT = 100, BUILT_IN_TAGS = 2 };

struct pk_yaml {
  yaml_parser_t parser;
  yaml_event_t event;
  struct pk_reader reader;
  struct pk_error *read_error;
  uint64_t event_offset; // how far the input had been read at the last event
  size_t line;           // of the node or problem at hand, from 0
};

void pk_put_yaml_scalar(struct pk_buffer *out, struct pk_str text) {
  if (pk_is_utf8(text)) {
    PK_AUTO_FREE char *scalar = pk_llvm_yaml_scalar(text.data, text.size);
    pk_put(out, scalar);
    return;
  }
  pk_put(out, "!!binary ");
  size_t room = text.size / 3 * 4 + 8;
  char *base64 = pk_buffer_reserve(out, room);
  pk_buffer_commit(out, base64 + b64_ntop((const u_char *)text.data, text.size, base64, room));
}

static struct pk_error *check_limits(const struct pk_yaml *yaml) {
  if (pk_reader_offset(&yaml->reader) - yaml->event_offset > VALUE_LIMIT)
    return pk_error_new("a value is longer than %d MB", VALUE_LIMIT >> 20);
  if (yaml->parser.tag_directives.top - yaml->parser.tag_directives.start >
      TAG_LIMIT + BUILT_IN_TAGS)
    return pk_error_new("more than %d %%TAG directives", TAG_LIMIT);
  return NULL;
}

// LLVM leaves DEL as it is inside double quotes, where libyaml takes only its escape.
static int feed_parser(void *context, unsigned char *into, size_t room, size_t *size) {
  struct pk_yaml *yaml = context;
  struct pk_reader *reader = &yaml->reader;
  yaml->read_error =
      pk_error_within(check_limits(yaml), "%s:%zu", reader->input->name, yaml->line + 1);
  if (!yaml->read_error)
    yaml->read_error = pk_reader_need(reader, 1);
  if (yaml->read_error)
    return 0;
  struct pk_str rest = {reader->at, PK_MIN(pk_reader_available(reader), room - 4)};
  size_t offered = rest.size;
  struct pk_str text = pk_str_take_until(&rest, '\x7f');
  char *end = pk_copy((char *)into, text);
  if (text.size < offered)
    end = pk_copy(end, PK_STR("\\x7F"));
  reader->at = rest.data;
  *size = (size_t)(end - (char *)into);
  return 1;
}

static struct pk_error *advance(struct pk_yaml *yaml) {
  yaml_event_delete(&yaml->event);
  yaml->event_offset = pk_reader_offset(&yaml->reader);
  if (yaml_parser_parse(&yaml->parser, &yaml->event)) {
    yaml->line = yaml->event.start_mark.line;
    return NULL;
  }
  if (yaml->parser.error == YAML_MEMORY_ERROR)
    pk_out_of_memory();
  yaml->line = yaml->parser.problem_mark.line;
  return pk_error_new("invalid YAML: %s", yaml->parser.problem);
}

static bool is_empty(const struct pk_yaml *yaml) {
  return yaml->event.type == YAML_SCALAR_EVENT && !yaml->event.data.scalar.length;
}

static struct pk_error *expect(const struct pk_yaml *yaml, yaml_event_type_t type) {
  if (yaml->event.type == type)
    return NULL;
  if (yaml->event.type == YAML_ALIAS_EVENT)
    return pk_error_new("aliases are not read; write the value out");
  return pk_error_new("expected %s", type == YAML_SCALAR_EVENT          ? "a single value"
                                     : type == YAML_MAPPING_START_EVENT ? "keys and values"
                                                                        : "a list");
}

static struct pk_error *get_scalar(const struct pk_yaml *yaml, struct pk_str *text) {
  PK_TRY(expect(yaml, YAML_SCALAR_EVENT));
  *text =
      (struct pk_str){(const char *)yaml->event.data.scalar.value, yaml->event.data.scalar.length};
  return NULL;
}

static struct pk_error *read_stream(struct pk_yaml *yaml, pk_yaml_item_reader *read_root,
                                    void *context) {
  bool has_root = false;
  while (yaml->event.type != YAML_STREAM_END_EVENT) {
    bool starts_document = yaml->event.type == YAML_DOCUMENT_START_EVENT;
    PK_TRY(advance(yaml));
    if (!starts_document || is_empty(yaml))
      continue;
    if (has_root)
      return pk_error_new("a second document starts here; give one per file");
    has_root = true;
    PK_TRY(read_root(yaml, context));
  }
  return has_root ? NULL : pk_error_new("the document is empty");
}

static struct pk_error *locate(struct pk_yaml *yaml, struct pk_input *input,
                               struct pk_error *error) {
  uint64_t last_line = UINT64_MAX;
  if (error && !yaml->read_error && !pk_reader_remaining(&yaml->reader))
    yaml->read_error = pk_input_find_line(input, input->size, &last_line);
  if (yaml->read_error) {
    pk_error_free(error);
    return yaml->read_error;
  }
  if (yaml->parser.error == YAML_READER_ERROR)
    return pk_input_on_line(input, PK_MIN(yaml->parser.problem_offset, input->size), error);
  if (yaml->line + 1 < last_line)
    return pk_error_within(error, "%s:%zu", input->name, yaml->line + 1);
  return pk_input_cut_short(
      input, 0,
      pk_error_within(error, "%s:%" PRIu64 ": text is cut short", input->name, last_line));
}

struct pk_error *pk_yaml_read_document(struct pk_input *input, pk_yaml_item_reader *read_root,
                                       void *context) {
  struct pk_yaml yaml = {0};
  if (!yaml_parser_initialize(&yaml.parser))
    pk_out_of_memory();
  pk_reader_start(&yaml.reader, input, 0, input->size, 1 << 16);
  yaml_parser_set_input(&yaml.parser, feed_parser, &yaml);
  struct pk_error *error = locate(&yaml, input, read_stream(&yaml, read_root, context));
  yaml_event_delete(&yaml.event);
  yaml_parser_delete(&yaml.parser);
  pk_reader_cleanup(&yaml.reader);
  return error;
}

struct pk_error *pk_yaml_read_mapping(struct pk_yaml *yaml, const struct pk_yaml_key *keys,
                                      size_t key_count, pk_yaml_value_reader *read_value,
                                      void *context) {
  PK_TRY(expect(yaml, YAML_MAPPING_START_EVENT));
  uint64_t seen = 0;
  size_t last_line = yaml->line;
  for (;;) {
    PK_TRY(advance(yaml));
    if (yaml->event.type == YAML_MAPPING_END_EVENT)
      break;
    struct pk_str name;
    PK_TRY(get_scalar(yaml, &name));
    size_t key = 0;
    while (key < key_count && !pk_str_equal(keys[key].name, name))
      key++;
    if (key == key_count || seen >> key & 1)
      return pk_error_new("%s key '%.*s'", key == key_count ? "unknown" : "repeated",
                          PK_EXCERPT(name));
    seen |= UINT64_C(1) << key;
    PK_TRY(advance(yaml));
    PK_TRY(read_value(yaml, key, context));
    last_line = yaml->line;
  }
  for (size_t key = 0; key < key_count; key++) {
    if (keys[key].required && !(seen >> key & 1)) {
      yaml->line = last_line;
      return pk_error_new("missing required key '%s'", keys[key].name.data);
    }
  }
  return NULL;
}

struct pk_error *pk_yaml_read_sequence(struct pk_yaml *yaml, pk_yaml_item_reader *read_item,
                                       void *context) {
  if (is_empty(yaml))
    return NULL;
  PK_TRY(expect(yaml, YAML_SEQUENCE_START_EVENT));
  for (;;) {
    PK_TRY(advance(yaml));
    if (yaml->event.type == YAML_SEQUENCE_END_EVENT)
      return NULL;
    PK_TRY(read_item(yaml, context));
  }
}

struct pk_error *pk_yaml_read_string(struct pk_yaml *yaml, struct pk_buffer *text) {
  struct pk_str scalar;
  PK_TRY(get_scalar(yaml, &scalar));
  text->size = 0;
  pk_put_str(text, scalar);
  const char *tag = (const char *)yaml->event.data.scalar.tag;
  if (!tag || strcmp(tag, "tag:yaml.org,2002:binary") != 0)
    return NULL;
  int size = b64_pton(scalar.data, (u_char *)text->data, text->size);
  if (size < 0)
    return pk_error_new("'%.*s' is not base64", PK_EXCERPT(scalar));
  text->size = (size_t)size;
  return NULL;
}

struct pk_error *pk_yaml_read_bool(struct pk_yaml *yaml, bool *value) {
  static const char *const words[] = {"false", "true", "no", "yes", "n", "y", "off", "on"};
  struct pk_str text;
  PK_TRY(get_scalar(yaml, &text));
  for (size_t i = 0; i < PK_COUNT(words); i++) {
    *value = i % 2;
    if (strcasecmp(text.data, words[i]) == 0)
      return NULL;
  }
  return pk_error_new("'%.*s' is not true or false", PK_EXCERPT(text));
}

// As in LLVM, a prefix of 0x, 0b, 0o or 0 selects the base. `text` ends in a NUL.
static bool parse_unsigned(struct pk_str text, uint64_t *value) {
  if (text.size < 2 || text.data[0] != '0')
    return pk_parse_u64(text, value);
  char letter = (char)(text.data[1] | 0x20);
  const char *digits = text.data + (pk_is_digit(letter) ? 1 : 2);
  int base = letter == 'x' ? 16 : letter == 'b' ? 2 : letter == 'o' || pk_is_digit(letter) ? 8 : 0;
  char *end;
  errno = 0;
  *value = strtoull(digits, &end, base);
  return base && *digits >= '0' && !errno && end == pk_str_end(text);
}

struct pk_error *pk_yaml_read_unsigned(struct pk_yaml *yaml, uint64_t max, uint64_t *value) {
  struct pk_str text;
  PK_TRY(get_scalar(yaml, &text));
  if (!parse_unsigned(text, value) || *value > max)
    return pk_error_new("'%.*s' is not a whole number from 0 to %" PRIu64, PK_EXCERPT(text), max);
  return NULL;
}

struct pk_error *pk_yaml_read_i32(struct pk_yaml *yaml, int32_t *value) {
  struct pk_str text;
  PK_TRY(get_scalar(yaml, &text));
  bool is_negative = text.data[0] == '-';
  uint64_t magnitude;
  if (!parse_unsigned(pk_str_skip(text, is_negative), &magnitude) ||
      magnitude > (uint64_t)INT32_MAX + is_negative)
    return pk_error_new("'%.*s' is not a whole number of 32 bits", PK_EXCERPT(text));
  *value = (int32_t)(is_negative ? 0 - magnitude : magnitude);
  return NULL;
}

struct pk_error *pk_yaml_read_choice(struct pk_yaml *yaml, const struct pk_str *names, size_t count,
                                     size_t *choice) {
  struct pk_str text;
  PK_TRY(get_scalar(yaml, &text));
  for (*choice = 0; *choice < count; ++*choice)
    if (pk_str_equal(names[*choice], text))
      return NULL;
  struct pk_error *error = pk_error_new("'%.*s' is not one of", PK_EXCERPT(text));
  for (size_t i = 0; i < count; i++)
    pk_put_format(&error->message, "%s %s", i ? "," : "", names[i].data);
  return error;
}
