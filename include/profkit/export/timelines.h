// Writers of timelines, and the sink that gives them their files.
#ifndef PROFKIT_EXPORT_TIMELINES_H
#define PROFKIT_EXPORT_TIMELINES_H

#include "profkit/model/timeline.h"
#include "profkit/support/io/output.h"

// Writes one self-contained file. It declares each track and name before its first use.
struct pk_timeline_writer {
  // `description` is lines of text on where the timeline came from.
  void *(*start)(const struct pk_timeline *timeline, struct pk_str description,
                 struct pk_buffer *out);
  void (*put)(void *state, const struct pk_event *event);
  void (*finish)(void *state); // and frees it
};

struct pk_split_options {
  const struct pk_timeline_writer *writer;
  struct pk_str description;
  const char *path;
  enum pk_output_kind kind;
  uint64_t piece_size; // 0 for one file; else NAME.EXT becomes NAME.1.EXT, NAME.2.EXT and so on
};

// The last sink of a timeline that is written. A slice that crosses from one piece to the next is
// closed in the first, and opened again in the second. Memory: the open slices, if there are
// pieces.
struct pk_splitter;

struct pk_error *pk_splitter_start(const struct pk_timeline *timeline,
                                   const struct pk_split_options *options,
                                   struct pk_splitter **splitter);
struct pk_sink *pk_splitter_sink(struct pk_splitter *splitter);
// Only now do its pieces replace older files.
struct pk_error *pk_splitter_finish(struct pk_splitter *splitter);
void pk_splitter_cleanup(struct pk_splitter **splitter);

#endif
