// What a sample profile is made from, and how.
#ifndef PROFKIT_PROFGEN_OPTIONS_H
#define PROFKIT_PROFGEN_OPTIONS_H

#include "profkit/profgen/context_options.h"

// A path is null if it was not given.
struct pk_profgen_options {
  const char *binary, *debug_binary, *dwp;
  bool ignores_probes;
  bool takes_functions_from_symbols; // where a program with probes has no debug information
  bool is_for_gcc;                   // which knows a function by its symbol

  struct pk_arguments recordings, scripts, unsymbolized; // all of these add up
  const char *sample_profile;
  int pid; // negative for all processes
  bool is_kernel, ignores_stacks, recover;
  bool uses_offsets, counts_from_first_segment; // the addresses of an unsymbolized profile

  struct pk_context_options contexts;
  bool lists_symbols;
  double density_threshold;
  unsigned density_cutoff; // in millionths
  bool shows_density, shows_maps, warns_in_detail;
  unsigned threads;
};

#endif
