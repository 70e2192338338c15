// Whether a difference between repeated measurements stands out from their noise.
#ifndef PROFKIT_SUPPORT_BASE_SIGNIFICANCE_H
#define PROFKIT_SUPPORT_BASE_SIGNIFICANCE_H

#include "profkit/support/base/memory.h"

// All zeros has no measurements.
struct pk_sample {
  double count, mean, squares; // the last is of the distances from the mean
};

void pk_sample_add(struct pk_sample *sample, double value);

// The standard deviation of the measurements; 0 for fewer than two.
double pk_sample_spread(struct pk_sample sample);

// The one-sided p-value of Welch's t-test for `after` being greater. A side of one measurement is
// taken to vary as the other does; one side must have more.
double pk_p_of_increase(struct pk_sample before, struct pk_sample after);

// Holm's correction for testing many at once, in place.
void pk_correct_p_values(double *p_values, size_t count);

#endif
