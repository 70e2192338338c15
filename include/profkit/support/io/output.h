// A tool's output. A regular file is written under a temporary name and takes the place of the old
// one only on commit; anything else is written directly.
#ifndef PROFKIT_SUPPORT_IO_OUTPUT_H
#define PROFKIT_SUPPORT_IO_OUTPUT_H

#include "profkit/support/base/caller.h"
#include "profkit/support/base/error.h"

enum pk_output_kind { PK_OUTPUT_TEXT, PK_OUTPUT_BINARY };

struct pk_output {
  struct pk_buffer pending;    // writers append here, and call pk_output_drain now and then
  int fd;                      // -1 in a counter
  uint64_t written;            // before compression
  struct z_stream_s *deflater; // null unless the output is compressed
  enum pk_screen_use screen_use;
  char *name;
  char *temporary_path, *final_path; // null unless a file is being replaced
  struct pk_output *joined;          // a list of finished files that share this one's fate
};

// "-" is standard output. Binary output to a terminal is refused.
struct pk_error *pk_output_open(const char *path, enum pk_output_kind kind,
                                struct pk_output **output);
// The same, but a name that ends in .gz gets gzip data.
struct pk_error *pk_output_open_as_named(const char *path, enum pk_output_kind kind,
                                         struct pk_output **output);
// Makes it gzip data, if it is not yet. Call this before the first write.
void pk_output_compress(struct pk_output *output);
// Fails if writing `path` would replace the file `input`, which may be "-" or null.
struct pk_error *pk_output_check_spares(const char *path, const char *input);

// An output that only counts what is written to it.
struct pk_output *pk_output_new_counter(void);
// Discards an output that was not committed.
void pk_output_close(struct pk_output *output);
static inline void pk_output_cleanup(struct pk_output **output) { pk_output_close(*output); }

// Writes what is pending and then `bytes`, without copying them.
struct pk_error *pk_output_write(struct pk_output *output, struct pk_str bytes);

static inline struct pk_error *pk_output_drain(struct pk_output *output) {
  return output->pending.size >= 1 << 16 ? pk_output_write(output, PK_STR("")) : NULL;
}

// Writes the text of items 0 to count - 1 in order, formatting them on several threads.
typedef void pk_item_formatter(const void *context, size_t item, struct pk_buffer *out);
struct pk_error *pk_output_items(struct pk_output *output, size_t count, pk_item_formatter *format,
                                 const void *context, unsigned threads);

// For a result of several files. Finishes `*other` and takes it over, with all that was joined to
// it: it replaces its old file when `output` is committed, and else is discarded.
struct pk_error *pk_output_join(struct pk_output *output, struct pk_output **other);

struct pk_error *pk_output_commit(struct pk_output *output);

#endif
