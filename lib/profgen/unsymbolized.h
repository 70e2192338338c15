// An unsymbolized profile: the counts of ranges and branches as text, with hexadecimal addresses.
//
//   [CONTEXT]         only with stacks; what follows is then indented
//   NUMBER            of ranges
//   START-END:COUNT
//   NUMBER            of addresses; only from simpleperf, AutoFDO and timer samples
//   ADDRESS:COUNT
//   NUMBER            of branches
//   FROM->TO:COUNT
//   // build_id: 0xID
//   // PATH           simpleperf names the binary after its tables, and may go on to another
//
// Memory: the counts of one context, and for writing, the labels of all.
#ifndef PROFKIT_LIB_PROFGEN_UNSYMBOLIZED_H
#define PROFKIT_LIB_PROFGEN_UNSYMBOLIZED_H

#include "context/counters.h"
#include "input/counts.h"

// What the addresses are counted from.
uint64_t pk_unsymbolized_base(const struct pk_code *code, const struct pk_profgen_options *options);

struct pk_error *pk_write_unsymbolized(struct pk_context_counters *counters, bool has_contexts,
                                       uint64_t base, struct pk_output *output);

// For timer samples, whose estimated ranges would read back as true counts.
struct pk_error *pk_write_sampled_addresses(const struct pk_counts *hits, uint64_t base,
                                            struct pk_output *output);

#endif
