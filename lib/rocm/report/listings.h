// The rows of the reports that `summary` and the HTML page draw on too.
#ifndef PROFKIT_LIB_ROCM_REPORT_LISTINGS_H
#define PROFKIT_LIB_ROCM_REPORT_LISTINGS_H

#include "../trace/activity/activity.h"
#include "../trace/activity/arrivals.h"
#include "profkit/model/stats.h"
#include "report.h"

// All zeros is empty. The texts of the rows last as long as the trace.
struct pk_roc_listing {
  struct pk_table rows;
  struct pk_buffer note; // for people: a printable sentence per line
};

static inline void pk_roc_listing_cleanup(struct pk_roc_listing *listing) {
  pk_table_cleanup(&listing->rows);
  pk_buffer_cleanup(&listing->note);
}

static inline struct pk_error *pk_roc_write_listing(const struct pk_roc_listing *listing,
                                                    const struct pk_roc_report_options *options,
                                                    struct pk_output *output) {
  PK_TRY(pk_table_write_top(&listing->rows, options->top, options->format, output));
  if (pk_is_for_people(options->format) && listing->note.size) {
    pk_put_char(&output->pending, '\n');
    pk_put_caption(&output->pending, options->format, pk_buffer_str(&listing->note));
  }
  return NULL;
}

// Of the steps that the filters keep, but for one that the end of the recording cut short.
struct pk_roc_step_medians {
  uint64_t count, outliers;
  uint64_t processes; // that have such steps
  uint64_t duration, gpu, busy;
};

struct pk_roc_step_medians pk_roc_find_step_medians(const struct pk_roc_steps *steps);
void pk_roc_list_steps(const struct pk_roc_trace *trace, const struct pk_roc_steps *steps,
                       struct pk_roc_listing *listing);

// The columns of `categories`, whose rows are sorted by time.
enum { PK_CATEGORY_NAME, PK_CATEGORY_KERNELS, PK_CATEGORY_TOTAL, PK_CATEGORY_SHARE };

void pk_roc_list_categories(struct pk_roc_trace *trace, const struct pk_stats *kernels,
                            struct pk_roc_listing *listing);
// The same, after a scan of its own.
struct pk_error *pk_roc_read_categories(struct pk_roc_trace *trace, struct pk_roc_listing *listing);

struct pk_roc_idle_cause_words {
  const char *key, *label, *phrase;
};

extern const struct pk_roc_idle_cause_words pk_roc_idle_causes[PK_IDLE_CAUSES];

// Added up over all devices.
struct pk_roc_idle_totals {
  uint64_t devices; // that ran kernels
  pk_u128 span, idle, exposed_communication;
  pk_u128 by_cause[PK_IDLE_CAUSES];
};

struct pk_roc_idle_totals pk_roc_add_up_idle(const struct pk_roc_activity *activity);
// Such as `89% idle, mostly waiting for the host to launch`.
void pk_roc_put_idle_finding(struct pk_buffer *out, const struct pk_roc_idle_totals *totals);
void pk_roc_list_idle(const struct pk_roc_trace *trace, const struct pk_roc_activity *activity,
                      struct pk_roc_listing *listing);

// A sentence with its line end, or nothing if there is no straggler.
void pk_roc_put_straggler(struct pk_buffer *out, const struct pk_roc_trace *trace,
                          const struct pk_roc_arrivals *arrivals);
// Sentences on missing ranks, clocks that differ and kernels without a match, where there are any.
void pk_roc_put_arrival_caveats(struct pk_buffer *out, const struct pk_roc_arrivals *arrivals);
// `warns` is for output that has no place for the listing's note.
struct pk_error *pk_roc_read_ranks(struct pk_roc_trace *trace, enum pk_roc_grouping grouping,
                                   bool warns, struct pk_roc_listing *listing);

// What the host did in a gap, for people: a call, or words that say that no call covers most of it.
struct pk_cell pk_roc_gap_cause_cell(const struct pk_roc_trace *trace,
                                     const struct pk_roc_gap *gap);

// A whole percentage, which is 0% or 100% only if that is exact.
static inline void pk_roc_put_share(struct pk_buffer *out, pk_u128 part, pk_u128 whole) {
  uint64_t percent = whole ? (uint64_t)((100 * part + whole / 2) / whole) : 0;
  if (part && !percent)
    pk_put(out, "<1");
  else if (part < whole && percent == 100)
    pk_put(out, ">99");
  else
    pk_put_u64(out, percent);
  pk_put_char(out, '%');
}

#endif
