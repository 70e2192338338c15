// Takes a pk_json_cursor through a file of any size. The caller walks down to its long arrays,
// whose items are then read on several threads. The first error sticks and ends every loop.
// Memory: the largest value that is taken whole, and half a megabyte per thread.
#ifndef PROFKIT_SUPPORT_CODEC_JSON_WALK_H
#define PROFKIT_SUPPORT_CODEC_JSON_WALK_H

#include "profkit/support/codec/json_cursor.h"
#include "profkit/support/io/reader.h"

struct pk_json_walk {
  struct pk_reader reader;
  size_t value_limit;
  struct pk_buffer key;
  struct pk_error *error;
  uint64_t error_offset;
  bool is_cut_short, is_unreadable;
};

// The input is UTF-8.
struct pk_json_walk pk_json_walk_start(const struct pk_input *input);
void pk_json_walk_cleanup(struct pk_json_walk *walk);

// These are like their namesakes for a cursor. A key lasts until the next one.
char pk_json_walk_peek(struct pk_json_walk *walk);
bool pk_json_walk_open(struct pk_json_walk *walk, char opening);
bool pk_json_walk_has_more(struct pk_json_walk *walk, char opening);
bool pk_json_walk_key(struct pk_json_walk *walk, struct pk_str *key);

#define PK_JSON_WALK_ITEMS(walk)                                                                   \
  for (bool has_next_ = pk_json_walk_open(walk, '['); has_next_;                                   \
       has_next_ = pk_json_walk_has_more(walk, '['))

#define PK_JSON_WALK_MEMBERS(key, walk)                                                            \
  for (struct pk_str key = {.size = pk_json_walk_open(walk, '{')};                                 \
       (key).size && pk_json_walk_key(walk, &(key));                                               \
       (key).size = pk_json_walk_has_more(walk, '{'))

// Passes a value of any size.
void pk_json_walk_skip(struct pk_json_walk *walk);

// Passes one value at the cursor. If the cursor then has a fault, it may be called again with more
// of the text, so it must keep nothing. An error gains its place in the file.
typedef struct pk_error *pk_json_value_reader(void *context, struct pk_json_cursor *cursor);

void pk_json_walk_read(struct pk_json_walk *walk, pk_json_value_reader *read, void *context);

// Reads an array in runs of items, each of which gathers its results in a batch.
struct pk_json_batches {
  void *context;
  size_t batch_size; // a batch starts zeroed, and is used for many runs
  // On any thread. A run may be begun again, and its first results must then be forgotten.
  void (*begin)(void *context, void *batch);
  pk_json_value_reader *read; // its context is the batch
  // For one batch at a time, in the order of the file.
  struct pk_error *(*commit)(void *context, void *batch);
  void (*release)(void *batch);
  unsigned threads;
};

void pk_json_walk_batches(struct pk_json_walk *walk, const struct pk_json_batches *batches);

// Gives the walk's error with its place. If the text is cut short, --recover makes that null.
struct pk_error *pk_json_walk_finish(struct pk_json_walk *walk, struct pk_input *input);

#endif
