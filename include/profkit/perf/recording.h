// A perf.data recording: a file, a saved pipe or a directory, perhaps compressed, of any byte
// order.
//
// Opening it makes one pass, which checks the records and takes in all but the samples. Those are
// then read in chunks, in any order and on any thread (samples.h).
// Memory: the events, maps and threads. Compressed records are unpacked to a spool.
#ifndef PROFKIT_PERF_RECORDING_H
#define PROFKIT_PERF_RECORDING_H

#include "profkit/model/provenance.h"
#include "profkit/perf/event.h"
#include "profkit/perf/modules.h"
#include "profkit/perf/processes.h"
#include "profkit/support/io/input.h"

// Whole records, one after another.
struct pk_perf_chunk {
  uint32_t stream;
  uint64_t begin, end;
};

struct pk_perf_recording {
  const char *name;
  bool big_endian, is_pipe;
  const char *machine; // as `uname -m` prints it, or null
  const char *kernel_release;
  const char *folder;    // of a directory recording, or null
  uint64_t branch_depth; // how many branches the processor remembers; 0 if it is not known
  uint64_t modified_ns;  // of the file, since 1970; 0 if it came through a pipe

  PK_VECTOR(struct pk_perf_event) events;
  struct pk_perf_modules modules;
  struct pk_perf_processes processes;
  PK_VECTOR(struct pk_perf_chunk) chunks;

  bool has_times;          // all records have one, so that moments are times
  bool has_counter_values; // a sample's weight follows from the sample before
  uint64_t sample_count, first_time;
  uint64_t lost_records, lost_samples, throttles, unknown_samples;
  bool has_hardware_trace, is_from_stat;

  PK_VECTOR(struct pk_input *) streams; // the first is the file itself
  struct pk_idmap ids;                  // by which records name their event
  struct pk_id_vector events_by_id;
  struct pk_idmap cookies; // of call chains that follow their samples
  PK_VECTOR(struct pk_perf_chunk) deferred_chains;
  struct pk_arena texts;
};

bool pk_perf_recognize(struct pk_str head);
// Whether the folder is a recording, as `perf record --threads` and `--kcore` make them.
bool pk_perf_is_directory(const char *path);

// `recording` starts as all zeros. It takes `*opened`, or opens the path if that is null.
struct pk_error *pk_perf_open(struct pk_perf_recording *recording, const char *path,
                              struct pk_input **opened, bool recover);
void pk_perf_recording_cleanup(struct pk_perf_recording *recording);

// Warns of lost and throttled samples and of a cut, and notes them in `provenance`, which may be
// null.
void pk_perf_report_losses(const struct pk_perf_recording *recording,
                           struct pk_provenance *provenance);

#endif
