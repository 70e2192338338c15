// Each counter pass runs the whole program again, so only the first keeps its other events. A pass
// is known by its set of counters.
#include "recordings.h"

#define KERNELS PK_ROC_ONLY(PK_ROC_KERNEL)
#define COUNTERS PK_ROC_ONLY(PK_ROC_COUNTER)

// 0 for a part without rows.
static uint64_t pass_of(const struct pk_roc_part *part) {
  uint64_t pass = part->rows ? part->source->counter_columns : 0;
  PK_FOR_EACH (name, part->counters.keys)
    pass += pk_roc_counter_mark(*name);
  return pass;
}

static struct pk_error *find_counters(struct pk_roc_recordings *recordings) {
  size_t count = 0;
  PK_ROC_FOR_EACH_PART(part, recordings)
  count += ((*part)->kinds & COUNTERS) != 0;
  PK_FOR_EACH (survey, recordings->surveys) {
    bool counts = false;
    PK_FOR_EACH (part, survey->parts)
      counts |= ((*part)->kinds & COUNTERS) != 0;
    if (count > 1 && counts && survey->source->content == PK_HOLDS_COUNTERS)
      PK_TRY(pk_roc_survey_whole(recordings->sources, survey, NULL, NULL));
  }
  return NULL;
}

struct pk_error *pk_roc_choose_pass(struct pk_roc_recordings *recordings) {
  PK_TRY(find_counters(recordings));
  pk_roc_place_new_parts(recordings);
  bool has_trace = false;
  PK_ROC_FOR_EACH_PART(part, recordings)
  has_trace |= ((*part)->kinds & (KERNELS | COUNTERS)) == KERNELS;
  PK_AUTO_FREE bool *is_later = PK_NEW(bool, recordings->all.size);
  uint64_t first_pass = 0;
  PK_ROC_FOR_EACH_PART(each, recordings) {
    struct pk_roc_part *part = *each;
    if (!(part->kinds & COUNTERS))
      continue;
    uint64_t pass = pass_of(part);
    first_pass = first_pass ? first_pass : pass;
    is_later[part->recording->id] |= pass && pass != first_pass;
    // Counter files give the kernels' times only if no trace does.
    if (has_trace || pass != first_pass)
      part->kinds = COUNTERS;
  }
  // The only kernel trace stays, whichever pass it came with.
  bool has_kernels_elsewhere = false;
  PK_ROC_FOR_EACH_PART(part, recordings)
  has_kernels_elsewhere |= (*part)->kinds & KERNELS && !is_later[(*part)->recording->id];
  PK_ROC_FOR_EACH_PART(each, recordings) {
    struct pk_roc_part *part = *each;
    if (has_kernels_elsewhere && part->kinds && is_later[part->recording->id]) {
      part->repeated_kinds = part->kinds & PK_ROC_TIMED_KINDS;
      part->kinds &= ~part->repeated_kinds;
    }
  }
  return NULL;
}
