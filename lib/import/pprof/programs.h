// The programs and libraries that --exe names, for the addresses that a pprof file leaves without a
// function. They are opened only when there is such an address, so that one --exe can go with both
// a saved profile and a new recording. Memory: what symbolize/module.h needs for each.
#ifndef PROFKIT_LIB_IMPORT_PPROF_PROGRAMS_H
#define PROFKIT_LIB_IMPORT_PPROF_PROGRAMS_H

#include "file.h"
#include "profkit/support/cli/options.h"
#include "profkit/symbolize/module.h"

struct pk_pprof_settings {
  struct pk_arguments executables;
  bool forces;
};

struct pk_pprof_program {
  struct pk_input *input;
  struct pk_object *object;
  struct pk_symbolizer *symbolizer;
  struct pk_module *module;
  bool has_named;
};

// Starts as all zeros but for the first three, which it borrows.
struct pk_pprof_programs {
  const struct pk_pprof_settings *settings;
  const struct pk_pprof_file *file;
  struct pk_profile *profile;

  PK_VECTOR(struct pk_pprof_program) opened;
  struct pk_remap by_mapping;
};

void pk_pprof_programs_cleanup(struct pk_pprof_programs *programs);

// Warns of each program that has named no address.
void pk_pprof_warn_of_unused_programs(const struct pk_pprof_programs *programs);

// As pk_module_add_locations. There are none if no program names the address.
struct pk_error *pk_pprof_symbolize(struct pk_pprof_programs *programs,
                                    const struct pk_pprof_location *location,
                                    struct pk_location_ids *ids);

#endif
