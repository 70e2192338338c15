// Where a profile came from and what was done to it. Every output shows this. It names no folder,
// host or user, since people publish their reports. All zeros is empty.
#ifndef PROFKIT_MODEL_PROVENANCE_H
#define PROFKIT_MODEL_PROVENANCE_H

#include "profkit/support/base/buffer.h"

// The figures that are estimated from call counts, because the input has only arcs.
enum pk_estimate {
  PK_ESTIMATED_STACKS = 1,
  PK_ESTIMATED_TOTALS = 2, // of functions and arcs, where they exceed the self cost
  PK_ESTIMATED_SELF = 4,   // after a filter that went by estimated stacks
};

// What a recording has missed, so that some of its figures are lower bounds.
enum pk_shortfall {
  PK_MISSED_RECORDS = 1, // any figure may be too low
  PK_MISSED_CALLERS = 2, // of some costs, so totals may be
  PK_MISSED_EXITS = 4,   // of some calls, so times may be
  PK_MISSED_WORK = 8,    // whole processes or a large part, so no figure can be shown to be low
};

// Each text ends in a NUL.
struct pk_provenance {
  struct pk_buffer title;    // the inputs, such as `a.xray and 2 more`
  struct pk_buffer recorder; // the importer that read the recording itself, such as `xray`
  struct pk_buffer filters;  // as they would be typed
  struct pk_buffer notes;    // a sentence per line on what was scaled, cut or lost
  uint64_t thread_count;     // 0 if the input does not tell
  uint64_t run_count;        // 0 for a single run
  // Of GPU traces, and only with PK_KEEP_RUNS: the processes that ran kernels in one run, and the
  // kernels that calls launched but the trace lacks.
  uint64_t fewest_ranks, most_ranks, lost_kernels;
  uint64_t step_count; // likewise: the most steps that a process has, after filters
  unsigned estimates, shortfalls;
  bool lacks_stacks; // samples do not say who called them, so totals leave out calls
};

void pk_provenance_cleanup(struct pk_provenance *provenance);

static inline const char *pk_provenance_title(const struct pk_provenance *provenance) {
  return pk_buffer_str(&provenance->title).data;
}

// Whether advice on how to run perf applies.
bool pk_provenance_is_of_perf(const struct pk_provenance *provenance);

// Adds a sentence, unless it is there already.
void pk_provenance_note(struct pk_provenance *provenance, const char *format, ...) PK_PRINTF(2);
void pk_provenance_add_filter(struct pk_provenance *provenance, const char *flag,
                              const char *value);

// A sentence that says which figures are estimates, or null.
const char *pk_estimate_notice(unsigned estimates);

// The filters, the notes and the estimates: a sentence per line, each line with its line end.
// `shows_stacks` is false for output that has only functions and arcs.
void pk_put_caveats(struct pk_buffer *out, const struct pk_provenance *provenance,
                    bool shows_stacks);

#endif
