// Writers of timelines, and the cutting of one into a window or into pieces.
#ifndef PROFKIT_EXPORT_TIMELINES_H
#define PROFKIT_EXPORT_TIMELINES_H

#include "profkit/model/focus.h"
#include "profkit/model/scene.h"
#include "profkit/support/output.h"

// Writes one self-contained file. It declares each track and name before its first use.
struct pk_scene_writer {
  void *(*start)(const struct pk_scene *scene, struct pk_buffer *out, void *context);
  void (*put)(void *state, const struct pk_moment *moment);
  void (*finish)(void *state); // and frees it
  bool is_for_perfetto;        // whose display of deep stacks calls for a warning
};

struct pk_cut_options {
  const struct pk_scene_writer *writer;
  void *writer_context;
  const char *path; // null for a writer without output
  enum pk_output_kind kind;
  uint64_t from, to;
  uint64_t piece_size;    // 0 for one file; else NAME.EXT becomes NAME.1.EXT, NAME.2.EXT and so on
  struct pk_focus *focus; // may be null; a slice stays if its own stack does
};

// Becomes the scene's player. A slice that crosses a cut is closed there, and opened again after.
struct pk_cutter;
struct pk_error *pk_cutter_start(struct pk_scene *scene, const struct pk_cut_options *options,
                                 struct pk_cutter **cutter);
// For a cutter with a path. Only now do its pieces replace older files.
struct pk_error *pk_cutter_finish(struct pk_cutter *cutter);
void pk_cutter_cleanup(struct pk_cutter **cutter);

#endif
