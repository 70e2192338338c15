// Gathers yajl's tokens into the values that a query takes.
#include "profkit/support/codec/json.h"

#include "json_plain.h"
#include "profkit/support/base/vectors.h"
#include "profkit/support/io/reader.h"

#include <yajl/yajl_parse.h>

enum { WINDOW = 1 << 18, DEPTH_LIMIT = 1000, SIZE_LIMIT = 64 << 20 };

struct parser {
  struct pk_input *input;
  const struct pk_json_query *query;
  yajl_handle yajl;
  struct pk_reader reader;
  struct pk_error *error;

  unsigned depth, entered; // open arrays and objects: all, and those that the query has entered
  bool has_array_root, has_new_token;
  bool is_in_array;     // the innermost value that the query has entered is an array
  uint64_t taken_until; // the offset after the last value that was taken

  // The value that is being taken. Keys and texts lie in `texts` in turn, and get their pointers
  // when it is whole.
  PK_VECTOR(struct pk_json) values;
  struct pk_id_vector open; // indexes in `values`
  struct pk_buffer texts;
  size_t key_size; // of the key at the end of `texts` that awaits its value
};

static void parser_cleanup(struct parser *parser) {
  yajl_free(parser->yajl);
  pk_reader_cleanup(&parser->reader);
  free(parser->values.data);
  pk_id_vector_cleanup(&parser->open);
  pk_buffer_cleanup(&parser->texts);
}

static uint64_t current_offset(const struct parser *parser) {
  uint64_t offset = pk_reader_offset(&parser->reader) + yajl_get_bytes_consumed(parser->yajl);
  return PK_MIN(offset, parser->input->size);
}

struct pk_error *pk_json_locate(const struct pk_input *input, uint64_t offset,
                                struct pk_error *error) {
  struct pk_str head = pk_buffer_str(&input->head);
  bool has_lines = head.size && memchr(head.data, '\n', head.size - 1);
  return (has_lines ? pk_input_on_line : pk_input_at_offset)(input, offset, error);
}

static struct pk_error *locate(const struct parser *parser, struct pk_error *error) {
  return pk_json_locate(parser->input, PK_MAX(current_offset(parser), 1) - 1, error);
}

// yajl goes on if a callback returns true.
static bool go_on_unless(struct parser *parser, struct pk_error *error) {
  parser->error = error;
  return !error;
}

static struct pk_error *refuse_size(void) {
  return pk_error_new("a JSON value takes more than %d MB", SIZE_LIMIT >> 20);
}

static bool hand_over(struct parser *parser) {
  const char *at = parser->texts.data;
  PK_FOR_EACH (value, parser->values) {
    value->key.data = at;
    value->text.data = pk_str_end(value->key);
    at = pk_str_end(value->text);
  }
  parser->values.size = parser->texts.size = 0;
  parser->taken_until = current_offset(parser);
  return go_on_unless(parser, parser->query->take(parser->query->context, parser->values.data));
}

static bool is_taken(struct parser *parser, enum pk_json_type type) {
  if (parser->depth > parser->entered)
    return false;
  parser->has_array_root |= !parser->depth && type == PK_JSON_ARRAY;
  enum pk_json_choice choice = parser->query->choose(parser->query->context, parser->depth,
                                                     pk_buffer_str(&parser->texts), type);
  if (choice == PK_JSON_ENTER && type >= PK_JSON_ARRAY) {
    parser->entered++;
    parser->is_in_array = type == PK_JSON_ARRAY;
  }
  return choice == PK_JSON_TAKE;
}

static inline bool add_value(struct parser *parser, enum pk_json_type type, struct pk_str text) {
  bool is_container = type >= PK_JSON_ARRAY, takes = parser->open.size || is_taken(parser, type);
  parser->has_new_token = true;
  if (is_container && ++parser->depth > DEPTH_LIMIT)
    return go_on_unless(parser, pk_error_new("JSON nests more than %d levels deep", DEPTH_LIMIT));
  if (!takes) {
    parser->texts.size = parser->key_size = 0;
    return true;
  }
  if (is_container)
    PK_PUSH(parser->open, (uint32_t)parser->values.size);
  PK_PUSH(parser->values,
          (struct pk_json){.key.size = parser->key_size, .text.size = text.size, .type = type});
  parser->key_size = 0;
  pk_put_str(&parser->texts, text);
  if (parser->texts.size + parser->values.size * sizeof(struct pk_json) > SIZE_LIMIT)
    return go_on_unless(parser, refuse_size());
  return parser->open.size || hand_over(parser);
}

static int on_null(void *parser) { return add_value(parser, PK_JSON_LITERAL, PK_STR("null")); }

static int on_boolean(void *parser, int is_true) {
  return add_value(parser, PK_JSON_LITERAL, is_true ? PK_STR("true") : PK_STR("false"));
}

static int on_number(void *parser, const char *text, size_t size) {
  return add_value(parser, PK_JSON_NUMBER, (struct pk_str){text, size});
}

static int on_string(void *parser, const unsigned char *text, size_t size) {
  return add_value(parser, PK_JSON_STRING, (struct pk_str){(const char *)text, size});
}

static int on_object(void *parser) { return add_value(parser, PK_JSON_OBJECT, PK_STR("")); }
static int on_array(void *parser) { return add_value(parser, PK_JSON_ARRAY, PK_STR("")); }

static int on_key(void *context, const unsigned char *text, size_t size) {
  struct parser *parser = context;
  pk_put_bytes(&parser->texts, text, size);
  parser->key_size = size;
  return true;
}

static int on_end(void *context) {
  struct parser *parser = context;
  parser->depth--;
  parser->has_new_token = true;
  parser->is_in_array &= parser->entered <= parser->depth;
  parser->entered = PK_MIN(parser->entered, parser->depth);
  if (!parser->open.size)
    return true;
  uint32_t index = parser->open.data[--parser->open.size];
  parser->values.data[index].descendants = (uint32_t)parser->values.size - index - 1;
  return parser->open.size || hand_over(parser);
}

static void *allocate(void *context, size_t size) {
  (void)context;
  return pk_realloc(NULL, size, 1);
}

static void *reallocate(void *context, void *memory, size_t size) {
  (void)context;
  return pk_realloc(memory, size, 1);
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

// Whether yajl has stopped at the bracket of `,]`, and only the file's closing brackets follow.
static bool is_at_last_comma(const struct parser *parser) {
  const struct pk_reader *reader = &parser->reader;
  size_t consumed = yajl_get_bytes_consumed(parser->yajl);
  if (!parser->query->allows_open_end || !parser->depth || parser->depth > parser->entered ||
      parser->key_size || !consumed || reader->end_offset < reader->limit)
    return false;
  const char *rest = reader->at + consumed;
  return rest[-1] == ']' && rest + strspn(rest, "} \t\r\n") == reader->end;
}

static struct pk_error *describe_failure(struct parser *parser) {
  if (parser->error)
    return locate(parser, parser->error);
  unsigned char *message = yajl_get_error(parser->yajl, false, NULL, 0);
  struct pk_str cause = pk_str_of((const char *)message);
  pk_str_take_until(&cause, ':');
  cause = pk_str_trim(pk_str_take_until(&cause, '\n'));
  struct pk_error *error = pk_error_new("not valid JSON: %.*s", PK_EXCERPT(cause));
  yajl_free_error(parser->yajl, message);
  return locate(parser, error);
}

static struct pk_error *finish(struct parser *parser) {
  if (!parser->depth)
    return yajl_complete_parse(parser->yajl) == yajl_status_ok ? NULL : describe_failure(parser);
  if (parser->query->allows_open_end && parser->has_array_root && parser->depth == 1)
    return NULL;
  return pk_input_cut_short(parser->input, parser->input->size - parser->taken_until,
                            locate(parser, pk_error_new("the JSON is cut short")));
}

// After an item of an array, yajl is in the same state however many more it does not get to see.
static struct pk_error *take_plain_items(struct parser *parser) {
  const struct pk_json_query *query = parser->query;
  struct pk_reader *reader = &parser->reader;
  if (!parser->is_in_array || parser->taken_until != pk_reader_offset(reader))
    return NULL;
  struct pk_json_plain item;
  for (const char *end; (end = pk_json_parse_next_plain(reader->at, &item));) {
    if (query->choose(query->context, parser->depth, PK_STR(""), PK_JSON_OBJECT) != PK_JSON_TAKE)
      break;
    reader->at = end;
    parser->taken_until = pk_reader_offset(reader);
    struct pk_error *error = query->take(query->context, item.values);
    if (error)
      return pk_json_locate(parser->input, parser->taken_until - 1, error);
  }
  return NULL;
}

// As far as the next object may end.
static size_t measure_piece(const struct parser *parser) {
  const struct pk_reader *reader = &parser->reader;
  const char *brace = memchr(reader->at, '}', pk_reader_available(reader));
  return brace ? (size_t)(brace + 1 - reader->at) : pk_reader_available(reader);
}

struct pk_error *pk_json_read(struct pk_input *input, const struct pk_json_query *query) {
  static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                           .yajl_boolean = on_boolean,
                                           .yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_end,
                                           .yajl_start_array = on_array,
                                           .yajl_end_array = on_end};
  yajl_alloc_funcs allocator = {.malloc = allocate, .realloc = reallocate, .free = release};
  PK_AUTO(parser) parser = {input, query, yajl_alloc(&callbacks, &allocator, &parser)};
  // Names are bytes, and each writer makes them valid UTF-8 where its format needs that.
  yajl_config(parser.yajl, yajl_dont_validate_strings, 1);
  struct pk_reader *reader = &parser.reader;
  pk_reader_start(reader, input, 0, input->size, WINDOW);
  // yajl scans an unfinished token again with each window, so windows double while one lasts.
  for (size_t unfinished = 0; pk_reader_remaining(reader);) {
    if (unfinished >= SIZE_LIMIT)
      return locate(&parser, refuse_size());
    PK_TRY(pk_reader_need(reader, PK_MAX(unfinished, 1)));
    size_t size = unfinished ? pk_reader_available(reader) : measure_piece(&parser);
    parser.has_new_token = false;
    if (yajl_parse(parser.yajl, (const unsigned char *)reader->at, size) != yajl_status_ok)
      return !parser.error && is_at_last_comma(&parser) ? NULL : describe_failure(&parser);
    unfinished = parser.has_new_token ? 0 : unfinished + size;
    reader->at += size;
    PK_TRY(take_plain_items(&parser));
  }
  return finish(&parser);
}
