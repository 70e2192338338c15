// What the two halves of prof-check share: main.c judges files, and run.c records what it judges.
#ifndef PROFKIT_TOOLS_PROF_CHECK_CHECK_H
#define PROFKIT_TOOLS_PROF_CHECK_CHECK_H

#include "profkit/analysis/gate.h"
#include "profkit/record/recording.h"

struct check {
  struct pk_common_options common;
  struct pk_import_options import;
  struct pk_gate_options options;
  struct pk_arguments baselines;
  const char *old_executable;
  int format;

  bool runs_program, updates;
  struct pk_arguments command;
  struct pk_record_options record;
  const char *old_program, *max_time, *saved_profile;
  unsigned runs; // 0 for as many as it takes

  struct pk_buffer folder; // for the recorders
  struct pk_profiles profiles;
  struct pk_gate *gate;
};

// Records the program, and leaves the gate with its judgement of that. The baselines have been
// read.
struct pk_error *check_program(struct check *check);

// Records the program into the baseline.
struct pk_error *update_baseline(struct check *check);

#endif
