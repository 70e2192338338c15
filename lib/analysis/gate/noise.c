#include "noise.h"

#include <math.h>

// How much timings are taken to vary where no side has a second run to show it.
static const double assumed_variation = 0.1;

static struct pk_sample make_sample(double count, double mean, double spread) {
  return (struct pk_sample){count, mean, spread * spread * (count - 1)};
}

// A count of samples has a variance equal to its mean.
static double sampling_p_value(struct pk_sample before, struct pk_sample after, double weight) {
  double variance = weight * (before.mean / before.count + after.mean / after.count);
  return variance > 0 ? erfc((after.mean - before.mean) / sqrt(2 * variance)) / 2 : 0;
}

// A run that is slower still widens the spread, and so would weaken Welch's test. It cannot change
// a test of the fastest runs: of one where the baseline shows the spread, and else of two or more.
static double p_value_of_fastest(struct pk_sample before, const struct pk_figures *after) {
  struct pk_sample fastest = make_sample(1, after->least[0], 0);
  if (before.count > 1)
    return pk_p_of_increase(before, fastest);
  double p_value = 1;
  for (size_t i = 1; i < PK_LEAST_FIGURES && (double)i < after->values.count; i++) {
    pk_sample_add(&fastest, after->least[i]);
    p_value = fmin(p_value, pk_p_of_increase(before, fastest));
  }
  return p_value;
}

double pk_rise_p_value(const struct pk_rise *rise) {
  struct pk_sample before = rise->before.values, after = rise->after.values;
  if (before.count + after.count < 3)
    return NAN;
  double by_sampling = sampling_p_value(before, after, rise->sample_weight);
  before.mean += rise->margin;
  double by_runs = fmin(pk_p_of_increase(before, after), p_value_of_fastest(before, &rise->after));
  return fmax(by_runs, by_sampling);
}

bool pk_rise_is_very_large(const struct pk_rise *rise, double alpha) {
  struct pk_sample before = rise->before.values, fastest = make_sample(1, rise->after.least[0], 0);
  return fastest.mean >= 2 * before.mean && fastest.mean > rise->before.greatest &&
         sampling_p_value(before, fastest, rise->sample_weight) < alpha;
}

static double spread_of(struct pk_sample own, struct pk_sample other) {
  if (own.count > 1 || other.count > 1)
    return pk_sample_spread(own.count > 1 ? own : other);
  return own.mean * assumed_variation;
}

unsigned pk_rise_runs_needed(const struct pk_rise *rise, double alpha) {
  struct pk_sample before = rise->before.values, after = rise->after.values;
  unsigned more = 1;
  for (; more < PK_RUN_LIMIT; more += 1 + more / 20) {
    struct pk_rise later = *rise;
    later.before.values = make_sample(before.count + more, before.mean, spread_of(before, after));
    later.after.values = make_sample(after.count + more, after.mean, spread_of(after, before));
    later.after.least[0] = 0;
    if (pk_rise_p_value(&later) < alpha)
      return more;
  }
  return PK_RUN_LIMIT;
}

double pk_rise_upper_bound(const struct pk_rise *rise) {
  struct pk_sample before = rise->before.values, after = rise->after.values;
  double error = hypot(spread_of(before, after) / sqrt(before.count),
                       spread_of(after, before) / sqrt(after.count));
  return after.mean - before.mean + 2 * error;
}
