// Finds a module whose code one run has in a single row such as `[app]`, while another run has its
// functions. Those would all seem new or gone. Memory: a few figures per run and module.
#ifndef PROFKIT_ANALYSIS_NAMING_H
#define PROFKIT_ANALYSIS_NAMING_H

#include "profkit/model/metric.h"

// Parts of a run's whole.
struct pk_naming_shares {
  double self, total; // of several functions, the sum and the greatest
  bool is_present;
};

struct pk_module_naming {
  struct pk_naming_shares named, unnamed;
};

struct pk_run_naming {
  const char *title;
  PK_VECTOR(struct pk_module_naming) modules; // may be short
};

// All zeros is empty. Modules go by their base names, since builds lie in different folders.
struct pk_naming {
  struct pk_strpool *modules;
  PK_VECTOR(struct pk_run_naming) runs;
};

void pk_naming_cleanup(struct pk_naming *naming);
void pk_naming_add_run(struct pk_naming *naming, const struct pk_costs *costs);

struct pk_naming_question {
  size_t run, other;
  int metric;
  double floor;     // a part of the whole, up to which costs do not matter
  const char *flag; // that gives `run` its program
};

// Fails if `run` lacks names that `other` has.
struct pk_error *pk_naming_check(const struct pk_naming *naming,
                                 struct pk_naming_question question);

#endif
