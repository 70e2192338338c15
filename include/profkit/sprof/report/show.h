// A profile for people to read. A view borrows the profile and does not change it.
#ifndef PROFKIT_SPROF_REPORT_SHOW_H
#define PROFKIT_SPROF_REPORT_SHOW_H

#include "profkit/sprof/summary.h"
#include "profkit/support/io/input.h"
#include "profkit/support/io/output.h"

struct pk_sprof_view {
  const struct pk_sprof *profile;
  struct pk_sprof_frames frames; // those to show, ranked
  bool demangle;
  const struct pk_sprof_summary_options *summary;
  struct pk_output *output;
  unsigned threads;
};

// These give llvm-profdata's text. A `top` of 0 stands for all.
struct pk_error *pk_sprof_show_frames(const struct pk_sprof_view *view);
struct pk_error *pk_sprof_show_symbol_list(const struct pk_sprof_view *view);
void pk_sprof_show_cutoffs(const struct pk_sprof_view *view);
struct pk_error *pk_sprof_show_hot_functions(const struct pk_sprof_view *view, uint64_t top);
// A format that has no sections is an error if `is_strict`, and else gets only a warning.
struct pk_error *pk_sprof_show_sections(struct pk_input *input, bool is_strict,
                                        struct pk_output *output);

// llvm-profdata's JSON, with contexts, checksums, attributes and vtables where there are any.
struct pk_error *pk_sprof_show_json(const struct pk_sprof_view *view);

// The totals and the hottest functions. As CSV or JSON, only the functions.
struct pk_error *pk_sprof_show_overview(const struct pk_sprof_view *view, uint64_t top, int format);

#endif
