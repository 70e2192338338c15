#include "profkit/support/base/significance.h"

#include "profkit/support/base/sort.h"

#include <math.h>

void pk_sample_add(struct pk_sample *sample, double value) {
  double distance = value - sample->mean;
  sample->mean += distance / ++sample->count;
  sample->squares += distance * (value - sample->mean);
}

double pk_sample_spread(struct pk_sample sample) {
  return sample.count < 2 ? 0 : sqrt(sample.squares / (sample.count - 1));
}

// The regularised incomplete beta function, as a hypergeometric series. Taking the nearer end makes
// its terms fall from the start.
static double incomplete_beta(double x, double a, double b) {
  if (x <= 0)
    return 0;
  if (x > (a + 1) / (a + b + 2))
    return 1 - incomplete_beta(1 - x, b, a);
  double sum = 0, term = 1;
  for (unsigned n = 0; term > sum * 1e-15; n++) {
    sum += term;
    term *= x * (a + b + n) / (a + 1 + n);
  }
  return sum / a * exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
}

double pk_p_of_increase(struct pk_sample before, struct pk_sample after) {
  double variance, freedom;
  if (before.count < 2 || after.count < 2) {
    freedom = before.count + after.count - 2;
    variance = (before.squares + after.squares) / freedom * (1 / before.count + 1 / after.count);
  } else {
    double first = before.squares / (before.count - 1) / before.count;
    double second = after.squares / (after.count - 1) / after.count;
    variance = first + second;
    freedom = variance * variance /
              (first * first / (before.count - 1) + second * second / (after.count - 1));
  }
  double increase = after.mean - before.mean;
  if (variance <= 0)
    return increase > 0 ? 0 : 1;
  double tail =
      incomplete_beta(freedom / (freedom + increase * increase / variance), freedom / 2, 0.5) / 2;
  return increase > 0 ? tail : 1 - tail;
}

static int compare_p_values(uint32_t a, uint32_t b, const void *context) {
  const double *p_values = context;
  return PK_COMPARE(p_values[a], p_values[b]);
}

void pk_correct_p_values(double *p_values, size_t count) {
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_p_values, p_values);
  double floor = 0;
  for (size_t rank = 0; rank < count; rank++)
    floor = p_values[order[rank]] =
        fmin(1, fmax(floor, p_values[order[rank]] * (double)(count - rank)));
}
