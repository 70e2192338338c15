// Whether noise could explain a rise. There are two kinds: runs differ from each other, and a
// sampled figure is a count of chance events.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_NOISE_H
#define PROFKIT_LIB_ANALYSIS_GATE_NOISE_H

#include "sides.h"

struct pk_rise {
  struct pk_figures before, after; // `before` includes the work that has moved here
  double sample_weight;            // 0 unless the figure is sampled
  double margin;                   // the rise is to be shown to exceed this
};

// The chance that noise alone makes such a rise. NAN if each side has only one run.
double pk_rise_p_value(const struct pk_rise *rise);

// Whether every new run has doubled, by more than sampling explains. That needs no repeats.
bool pk_rise_is_very_large(const struct pk_rise *rise, double alpha);

// The further runs on each side after which the p-value would be below `alpha`, if the averages and
// the spreads stay; at most PK_RUN_LIMIT.
unsigned pk_rise_runs_needed(const struct pk_rise *rise, double alpha);

// An amount that the true rise is unlikely to exceed.
double pk_rise_upper_bound(const struct pk_rise *rise);

#endif
