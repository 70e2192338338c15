// The fields of pprof's profile.proto, and what we add to it so that it holds a whole profile.
// People keep these files as baselines, so nothing here may change its number or meaning.
//
// Our own fields are numbered from 1001, and other readers skip them. They count only in a file
// that has the comment PK_PPROF_MARK. `pprof -proto` keeps comments and drops such fields, so a
// file must make sense without them.
#ifndef PROFKIT_EXPORT_PPROF_FIELDS_H
#define PROFKIT_EXPORT_PPROF_FIELDS_H

#include "profkit/model/provenance.h"

enum {
  PK_PPROF_SAMPLE_TYPE = 1,
  PK_PPROF_SAMPLE,
  PK_PPROF_MAPPING,
  PK_PPROF_LOCATION,
  PK_PPROF_FUNCTION,
  PK_PPROF_STRING,
  PK_PPROF_DROP_FRAMES,
  PK_PPROF_KEEP_FRAMES,
  PK_PPROF_PERIOD_TYPE = 11,
  PK_PPROF_COMMENT = 13,
  PK_PPROF_DEFAULT_TYPE,
  PK_PPROF_ARC = 1001, // repeated: a call that was recorded outside any stack
  PK_PPROF_LATENCY,    // repeated: the durations of a function's calls in one run
};

enum {
  PK_PPROF_TYPE_NAME = 1,
  PK_PPROF_TYPE_UNIT,
  PK_PPROF_TYPE_ALIAS = 1001, // a string: the recorder's own name for it
};

// The locations go from the leaf to the root.
enum { PK_PPROF_SAMPLE_LOCATIONS = 1, PK_PPROF_SAMPLE_VALUES, PK_PPROF_SAMPLE_LABEL };
enum { PK_PPROF_LABEL_KEY = 1, PK_PPROF_LABEL_TEXT, PK_PPROF_LABEL_NUMBER };

// Of a mapping, a location or a function. It is never 0.
enum { PK_PPROF_ID = 1 };

enum {
  PK_PPROF_MAPPING_START = 2,
  PK_PPROF_MAPPING_LIMIT,
  PK_PPROF_MAPPING_OFFSET,
  PK_PPROF_MAPPING_FILE,
  PK_PPROF_MAPPING_BUILD_ID,
  PK_PPROF_MAPPING_HAS_FUNCTIONS,
  PK_PPROF_MAPPING_HAS_FILES,
  PK_PPROF_MAPPING_HAS_LINES,
  PK_PPROF_MAPPING_HAS_INLINING,
};

enum {
  PK_PPROF_LOCATION_MAPPING = 2,
  PK_PPROF_LOCATION_ADDRESS,
  PK_PPROF_LOCATION_LINE,              // repeated: each is inlined into the next
  PK_PPROF_LOCATION_IS_INLINED = 1001, // the last line is inlined too
};

enum { PK_PPROF_LINE_FUNCTION = 1, PK_PPROF_LINE_NUMBER };

// A reader refuses a file whose stacks have many more frames than it has bytes.
enum { PK_PPROF_FRAMES_PER_BYTE = 64 };

enum {
  PK_PPROF_FUNCTION_NAME = 2,
  PK_PPROF_FUNCTION_SYMBOL,
  PK_PPROF_FUNCTION_FILE,
  PK_PPROF_FUNCTION_LINE,
  // Bytes: the name, where field 2 has a label such as `helper (a.c)`, or had to be made UTF-8.
  PK_PPROF_FUNCTION_EXACT_NAME = 1001,
  PK_PPROF_FUNCTION_VARIANT,
  PK_PPROF_FUNCTION_IS_HASH,
  // A function's id: this entry only stands for that one's lines in another file.
  PK_PPROF_FUNCTION_PART_OF,
};

enum {
  PK_PPROF_ARC_CALLER = 1, // a location's id, or 0
  PK_PPROF_ARC_CALLEE,     // a function's id
  PK_PPROF_ARC_CALLEE_MAPPING,
  PK_PPROF_ARC_CALLS,
  PK_PPROF_ARC_TOTALS, // repeated: one for each sample type, or none if they were not recorded
  PK_PPROF_ARC_RUN,
};

// A latency has the fields of an arc without a caller. Its totals are these, in nanoseconds.
enum {
  PK_PPROF_LATENCY_MIN,
  PK_PPROF_LATENCY_MEDIAN,
  PK_PPROF_LATENCY_P90,
  PK_PPROF_LATENCY_P99,
  PK_PPROF_LATENCY_MAX,
  PK_PPROF_LATENCY_FIGURES
};

// The keys of labels.
#define PK_PPROF_THREAD "thread"
#define PK_PPROF_THREAD_NAME "thread_name"
#define PK_PPROF_PROCESS "pid"
#define PK_PPROF_PROCESS_NAME "process_name"
#define PK_PPROF_RUN "run"

// How our comments start. pprof shows all but those with a `#`.
#define PK_PPROF_MARK "# profkit profile " // the version
#define PK_PPROF_VERSION "1"
#define PK_PPROF_MANGLED "# names are mangled"
#define PK_PPROF_OPTIONAL_INLINING "# inlined calls are for views of lines"
#define PK_PPROF_RECORDER "Recorder: "
#define PK_PPROF_CLOCK "Clock of "                 // the sample type, `: `, and the clock
#define PK_PPROF_EXACT "# exact: "                 // the sample type
#define PK_PPROF_WEIGHT "# weight of a sample of " // the sample type, `: `, and the weight
#define PK_PPROF_THREADS "Threads: "
#define PK_PPROF_RUNS "Runs: "
#define PK_PPROF_FEWEST_RANKS "# fewest ranks in a run: "
#define PK_PPROF_STEPS "# steps: "
#define PK_PPROF_MOST_RANKS "# most ranks in a run: "
#define PK_PPROF_LOST_KERNELS "Launched kernels that are missing: "
#define PK_PPROF_FILTERS "Filters: "
#define PK_PPROF_NOTE "Note: "
#define PK_PPROF_NO_STACKS "Totals: without calls, since no stacks were recorded"
#define PK_PPROF_RECORDED_TOTALS "Totals: recorded apart from the stacks; prof-report shows them"

static const struct pk_pprof_estimate {
  enum pk_estimate estimate;
  const char *comment;
} pk_pprof_estimates[] = {
    {PK_ESTIMATED_STACKS, "Estimated: stacks"},
    {PK_ESTIMATED_TOTALS, "Estimated: totals"},
    {PK_ESTIMATED_SELF, "Estimated: self costs"},
};

static const struct pk_pprof_shortfall {
  enum pk_shortfall shortfall;
  const char *comment;
} pk_pprof_shortfalls[] = {
    {PK_MISSED_RECORDS, "# missed: records"},
    {PK_MISSED_CALLERS, "# missed: callers"},
    {PK_MISSED_EXITS, "# missed: exits"},
    {PK_MISSED_WORK, "# missed: work"},
};

#endif
