#include "profkit/support/codec/json_walk.h"

#include "profkit/support/codec/json.h"
#include "profkit/support/io/pipeline.h"

enum {
  WINDOW = 1 << 16,
  VALUE_LIMIT = 64 << 20,
  CHUNK_SIZE = 1 << 19,
  CHUNK_MARGIN = 1 << 13, // read beyond a chunk, where its last item usually ends
  LOOK_BACK = 256,
  SKIPPED_LEVELS = 8, // below these, a value that is skipped must fit the limit
};

struct pk_json_walk pk_json_walk_start(const struct pk_input *input) {
  struct pk_json_walk walk = {.value_limit = VALUE_LIMIT};
  pk_reader_start(&walk.reader, input, 0, input->size, WINDOW);
  return walk;
}

void pk_json_walk_cleanup(struct pk_json_walk *walk) {
  pk_reader_cleanup(&walk->reader);
  pk_buffer_cleanup(&walk->key);
  pk_error_free(walk->error);
}

static void fail(struct pk_json_walk *walk, const char *at, struct pk_error *error) {
  walk->error = error;
  walk->error_offset = walk->reader.end_offset - (uint64_t)(walk->reader.end - at);
}

static bool has_all(const struct pk_json_walk *walk) {
  return walk->reader.end_offset == walk->reader.limit;
}

static bool need(struct pk_json_walk *walk, size_t size) {
  if (!walk->error) {
    walk->error = pk_reader_need(&walk->reader, size);
    walk->is_unreadable = walk->error;
  }
  return !walk->error;
}

static struct pk_json_cursor cursor_of(const struct pk_json_walk *walk) {
  return (struct pk_json_cursor){.at = walk->reader.at, .end = walk->reader.end};
}

static void fail_to_find(struct pk_json_walk *walk, const char *at, const char *expected) {
  if (walk->error)
    return;
  walk->is_cut_short = at == walk->reader.end;
  fail(walk, at,
       walk->is_cut_short ? pk_error_new("the JSON is cut short")
                          : pk_error_new("not valid JSON: expected %s", expected));
}

char pk_json_walk_peek(struct pk_json_walk *walk) {
  while (pk_reader_remaining(&walk->reader) && need(walk, 1)) {
    struct pk_json_cursor cursor = cursor_of(walk);
    char next = pk_json_peek(&cursor);
    walk->reader.at = cursor.at;
    if (cursor.at < cursor.end)
      return next;
  }
  return 0;
}

void pk_json_walk_read(struct pk_json_walk *walk, pk_json_value_reader *read, void *context) {
  for (size_t wanted = 1; need(walk, wanted);) {
    struct pk_json_cursor cursor = cursor_of(walk);
    // A number that reaches the end may go on, unlike a value that a bracket or quote closes.
    struct pk_error *error = read(context, &cursor);
    bool is_open = cursor.at == cursor.end && !cursor.fault && !strchr("]}\":", cursor.end[-1]);
    if (is_open)
      pk_json_fail(&cursor, "more");
    if (!cursor.fault) {
      if (error)
        fail(walk, walk->reader.at, error);
      walk->reader.at = cursor.at;
      return;
    }
    pk_error_free(error);
    size_t size = pk_reader_available(&walk->reader);
    if (cursor.fault < cursor.end || has_all(walk))
      fail_to_find(walk, cursor.fault, cursor.expected);
    else if (size >= walk->value_limit)
      fail(walk, walk->reader.at,
           pk_error_new("a JSON value takes more than %d MB", VALUE_LIMIT >> 20));
    wanted = PK_MIN(2 * size, walk->value_limit);
  }
}

static struct pk_error *pass_value(void *context, struct pk_json_cursor *cursor) {
  (void)context;
  pk_json_value(cursor);
  return NULL;
}

static void skip_levels(struct pk_json_walk *walk, unsigned levels) {
  char next = pk_json_walk_peek(walk);
  if (levels && next == '[') {
    PK_JSON_WALK_ITEMS (walk)
      skip_levels(walk, levels - 1);
  } else if (levels && next == '{') {
    PK_JSON_WALK_MEMBERS (key, walk)
      skip_levels(walk, levels - 1);
  } else {
    pk_json_walk_read(walk, pass_value, NULL);
  }
}

void pk_json_walk_skip(struct pk_json_walk *walk) { skip_levels(walk, SKIPPED_LEVELS); }

static bool take(struct pk_json_walk *walk, char wanted) {
  bool is_next = pk_json_walk_peek(walk) == wanted;
  walk->reader.at += is_next;
  return is_next;
}

bool pk_json_walk_open(struct pk_json_walk *walk, char opening) {
  if (take(walk, opening))
    return !take(walk, pk_json_closing(opening));
  pk_json_walk_skip(walk);
  return false;
}

// A writer that adds an item at a time may leave a comma after the last.
bool pk_json_walk_has_more(struct pk_json_walk *walk, char opening) {
  bool has_comma = take(walk, ',');
  if (take(walk, pk_json_closing(opening)))
    return false;
  if (!has_comma)
    fail_to_find(walk, walk->reader.at, opening == '{' ? "',' or '}'" : "',' or ']'");
  return !walk->error;
}

static struct pk_error *copy_key(void *context, struct pk_json_cursor *cursor) {
  struct pk_buffer *copy = context;
  struct pk_str key;
  copy->size = 0;
  if (pk_json_key(cursor, &key))
    pk_put_str(copy, key);
  return NULL;
}

bool pk_json_walk_key(struct pk_json_walk *walk, struct pk_str *key) {
  pk_json_walk_read(walk, copy_key, &walk->key);
  *key = pk_buffer_str(&walk->key);
  return !walk->error;
}

// An array is read in chunks of the file, each of which takes the items that start in it. A thread
// guesses where the first of these is. The guess is checked in order, and if it was wrong, the
// chunk is read again.
struct array {
  struct pk_json_walk *walk;
  const struct pk_json_batches *batches;
  uint64_t begin, next; // the offsets of its first item, and of what follows the committed ones
};

struct chunk {
  struct pk_json_walk walk;
  const struct pk_json_batches *batches;
  void *batch;
  uint64_t first; // 0 unless the chunk has been read from there without an error
  bool is_last;
};

static void release_chunk(void *scratch) {
  struct chunk *chunk = scratch;
  pk_json_walk_cleanup(&chunk->walk);
  if (chunk->batch)
    chunk->batches->release(chunk->batch);
  free(chunk->batch);
}

static void turn_to(const struct array *array, struct chunk *chunk, uint64_t offset,
                    size_t value_limit) {
  const struct pk_reader *whole = &array->walk->reader;
  pk_error_free(chunk->walk.error);
  chunk->walk.error = NULL;
  chunk->walk.is_cut_short = false;
  chunk->walk.value_limit = value_limit;
  pk_reader_start(&chunk->walk.reader, whole->input, offset, whole->limit,
                  CHUNK_SIZE + CHUNK_MARGIN);
}

static void read_items(const struct array *array, struct chunk *chunk, uint64_t end) {
  const struct pk_json_batches *batches = chunk->batches = array->batches;
  struct pk_json_walk *walk = &chunk->walk;
  if (!chunk->batch)
    chunk->batch = pk_alloc(1, batches->batch_size);
  batches->begin(batches->context, chunk->batch);
  do {
    pk_json_walk_read(walk, batches->read, chunk->batch);
    chunk->is_last = !pk_json_walk_has_more(walk, '[');
  } while (!chunk->is_last && (pk_reader_offset(&walk->reader) < end || !pk_json_walk_peek(walk)));
}

static const char *before_space(const char *at, const char *begin) {
  while (at > begin && (unsigned char)at[-1] <= ' ')
    at--;
  return at;
}

// Moves to the first object after LOOK_BACK bytes that follows an object and a comma.
static bool guess_first_item(struct pk_reader *reader) {
  const char *begin = reader->at;
  if (pk_reader_available(reader) < LOOK_BACK)
    return false;
  for (const char *at = begin + LOOK_BACK; (at = memchr(at, '{', (size_t)(reader->end - at)));
       at++) {
    const char *comma = before_space(at, begin + 2) - 1;
    if (*comma == ',' && before_space(comma, begin + 1)[-1] == '}') {
      reader->at = at;
      return true;
    }
  }
  return false;
}

static uint64_t start_of(const struct array *array, size_t chunk) {
  return array->begin + (uint64_t)chunk * CHUNK_SIZE;
}

static struct pk_error *read_on_guess(void *context, struct pk_job *job) {
  const struct array *array = context;
  struct chunk *chunk = job->scratch;
  chunk->first = 0;
  turn_to(array, chunk, start_of(array, job->index) - (job->index ? LOOK_BACK : 0), CHUNK_SIZE);
  if (!need(&chunk->walk, CHUNK_SIZE) || (job->index && !guess_first_item(&chunk->walk.reader)))
    return NULL;
  uint64_t first = pk_reader_offset(&chunk->walk.reader);
  read_items(array, chunk, start_of(array, job->index + 1));
  chunk->first = chunk->walk.error ? 0 : first;
  return NULL;
}

static struct pk_error *commit_chunk(void *context, struct pk_job *job) {
  struct array *array = context;
  struct chunk *chunk = job->scratch;
  struct pk_json_walk *walk = array->walk;
  uint64_t end = start_of(array, job->index + 1);
  if (array->next >= end)
    return NULL;
  if (chunk->first != array->next) {
    turn_to(array, chunk, array->next, VALUE_LIMIT);
    read_items(array, chunk, end);
  }
  array->next = pk_reader_offset(&chunk->walk.reader);
  job->last = chunk->is_last;
  PK_TRY(array->batches->commit(array->batches->context, chunk->batch));
  walk->error = chunk->walk.error;
  walk->error_offset = chunk->walk.error_offset;
  walk->is_cut_short = chunk->walk.is_cut_short;
  walk->is_unreadable = chunk->walk.is_unreadable;
  chunk->walk.error = NULL;
  return NULL;
}

void pk_json_walk_batches(struct pk_json_walk *walk, const struct pk_json_batches *batches) {
  if (!pk_json_walk_open(walk, '[') || walk->error)
    return;
  uint64_t begin = pk_reader_offset(&walk->reader);
  struct array array = {.walk = walk, .batches = batches, .begin = begin, .next = begin};
  struct pk_error *error = pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_on_guess, PK_IN_PARALLEL}, {commit_chunk, PK_IN_ORDER}},
      .context = &array,
      .job_count = pk_reader_remaining(&walk->reader) / CHUNK_SIZE + 1,
      .scratch_size = sizeof(struct chunk),
      .release_scratch = release_chunk,
      .threads = batches->threads,
      .useful_threads = 16});
  pk_reader_skip(&walk->reader, array.next - begin);
  if (error) {
    walk->error = error;
    walk->is_unreadable = true;
  }
}

struct pk_error *pk_json_walk_finish(struct pk_json_walk *walk, struct pk_input *input) {
  if (pk_reader_remaining(&walk->reader))
    fail_to_find(walk, walk->reader.at, "the end of the file");
  struct pk_error *error = walk->error;
  walk->error = NULL;
  if (!error || walk->is_unreadable)
    return error;
  error = pk_json_locate(input, walk->error_offset - walk->is_cut_short, error);
  return walk->is_cut_short ? pk_input_cut_short(input, pk_reader_remaining(&walk->reader), error)
                            : error;
}
