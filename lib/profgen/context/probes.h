// The pseudo probes that clang's -fpseudo-probe-for-profiling leaves in a program. A probe marks a
// block or a call of the source's control flow graph, and takes no instruction. An address can have
// several probes, and duplicated code repeats a probe at several addresses.
// Memory: the probes of the sampled functions, and while reading, an entry for every function.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_PROBES_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_PROBES_H

#include "../code.h"
#include "profkit/object/address_index.h"
#include "profkit/sprof/names.h"
#include "profkit/support/base/id_set.h"

enum { PK_ENTRY_PROBE = 1 };

struct pk_pseudo_probe {
  uint64_t address;
  uint32_t owner; // an index in `functions`
  uint32_t discriminator;
  uint16_t index;
  bool is_call;
};

// One copy of a function: its own code, or a place where it is inlined.
struct pk_probed_function {
  uint64_t guid, checksum;
  uint32_t name;
  uint32_t caller;    // an index in `functions`, or PK_NO_ID if it is not inlined
  uint32_t call_site; // the index of a probe in the caller, or 0 if that is not known
  uint32_t first_probe, probe_count;
};

struct pk_pseudo_probes {
  PK_VECTOR(struct pk_probed_function) functions; // callers come before their inlinees
  PK_VECTOR(struct pk_pseudo_probe) probes;       // in the order of the file
  struct pk_address_index by_address;             // the values are indexes in `probes`
};

// Reads those of the functions in `sampled`, if the code uses probes. `probes` starts as all zeros.
struct pk_error *pk_pseudo_probes_read(struct pk_code *code, const struct pk_id_set *sampled,
                                       const struct pk_sprof_names *names,
                                       struct pk_pseudo_probes *probes);
void pk_pseudo_probes_cleanup(struct pk_pseudo_probes *probes);

// The entries of `by_address` from `start` up to and including `end`.
struct pk_probe_span {
  const struct pk_keyed *data;
  size_t size;
};

struct pk_probe_span pk_find_probes(const struct pk_pseudo_probes *probes, uint64_t start,
                                    uint64_t end);
// The first call probe at the address, or null.
const struct pk_pseudo_probe *pk_find_call_probe(const struct pk_pseudo_probes *probes,
                                                 uint64_t address);

static inline uint64_t pk_probe_location(const struct pk_pseudo_probe *probe) {
  return pk_sprof_location(probe->index, probe->discriminator);
}

#endif
