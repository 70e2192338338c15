// What reports, diffs and gates say about their figures, and how they show them.
#ifndef PROFKIT_ANALYSIS_CAPTIONS_H
#define PROFKIT_ANALYSIS_CAPTIONS_H

#include "profkit/import/profiles.h"
#include "profkit/model/costs.h"
#include "profkit/support/table/table.h"

static inline enum pk_column_type pk_cost_column_type(const struct pk_costs *costs) {
  if (costs->is_time)
    return PK_COLUMN_NANOSECONDS;
  return costs->column->unit == PK_UNIT_BYTES ? PK_COLUMN_BYTES : PK_COLUMN_COUNT;
}

// The cell is missing if the text is not known.
static inline struct pk_cell pk_text_cell(const struct pk_functions *functions, uint32_t text) {
  return pk_cell_if(text != PK_NO_TEXT, pk_name_cell(pk_text(functions, text)));
}

// Such as `1.25 ms`, `4.00 KiB` or `300`.
void pk_put_cost(struct pk_buffer *out, const struct pk_costs *costs, uint64_t cost);

// A line of printable text that says what is measured, and its total.
void pk_put_heading(struct pk_buffer *out, const struct pk_costs *costs);

// Writes the lines that a table opens with, if the format is for people.
void pk_put_opening(struct pk_buffer *out, int format, const struct pk_buffer *lines);

// What --exe names, or null.
const char *pk_shared_executable(const struct pk_import_options *options);

// These add a note to the provenance of every profile. Where the output has no place for notes, as
// in CSV and JSON, `has_captions` is false and the note goes to the diagnostics.

void pk_tell(struct pk_profiles *profiles, bool has_captions, const char *sentence);
// Names the other events of the input, unless --event has made the choice.
void pk_tell_of_events(struct pk_profiles *profiles, bool has_captions);
// For a comparison of CPU time with wall time. It says nothing of any other.
void pk_tell_of_clocks(struct pk_profiles *profiles, bool has_captions);
// If a profile is of an XRay log in which tracing itself is most of the time.
void pk_tell_of_tracing(struct pk_profiles *profiles, bool has_captions);
// For a comparison in which neither side has a program of its own, since a wrong one cannot always
// be detected. It says nothing without --exe.
void pk_tell_of_shared_executable(struct pk_profiles *profiles, bool has_captions);

#endif
