// Which rows are of one process, and which repeat others. This is decided by what the rows say, and
// a file's name only settles what they leave open. The steps, each in a file of its own:
//
//   survey.c      divides each source into parts, one for each process that has rows in it
//   repeats.c     finds the parts whose rows another part has too
//   grouping.c    puts the parts of one process together, as a recording
//   hosts.c       gives each recording its host, and so its clock
//   agents.c      gives it the table by which its rows name devices
//   passes.c      keeps the traces of only one counter pass
//
// Time: a sample of each CSV file. A file is read in full only if it might repeat another, or if
// its sample leaves open where it belongs.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_RECORDINGS_H
#define PROFKIT_LIB_ROCM_RECORDINGS_RECORDINGS_H

#include "survey.h"

// Rows that lie further apart are taken for those of different runs, if nothing else joins them.
// A profiler takes longer than this to start a program.
enum { PK_ROC_NEAR_NS = 1000 * 1000 * 1000 };

// What was recorded of one process. Texts are ids in the pool of names.
struct pk_roc_recording {
  uint32_t id;
  PK_VECTOR(struct pk_roc_part *) parts;
  const struct pk_roc_file *home; // of its files, the one with the most merit
  uint64_t guid, pid;             // or PK_ROC_NONE
  uint32_t host;                  // a host name, or the path of a folder
  struct pk_roc_part *agents;     // its device table, or null
  bool counts_all_nodes;          // its rows number devices by node, not by logical node
  bool has_scratch_trace;
};

struct pk_roc_recordings {
  struct pk_roc_sources *sources;
  PK_VECTOR(struct pk_roc_survey) surveys; // one for each source, in their order
  PK_VECTOR(struct pk_roc_recording *) all;
  struct pk_idmap guids;
  PK_VECTOR(struct pk_roc_recording *) by_guid;
};

struct pk_error *pk_roc_recordings_find(struct pk_roc_recordings *recordings,
                                        struct pk_roc_sources *sources);
void pk_roc_recordings_cleanup(struct pk_roc_recordings *recordings);

// The part of a row that is being read, with its recording. A sample may have missed a GUID.
struct pk_roc_part *pk_roc_place_row(struct pk_roc_recordings *recordings,
                                     struct pk_roc_survey *survey, const uint64_t *row);

// The rest is for the steps.

#define PK_ROC_FOR_EACH_PART(part, recordings)                                                     \
  PK_FOR_EACH (survey_of_##part, (recordings)->surveys)                                            \
    PK_FOR_EACH (part, survey_of_##part->parts)

// The same for the files that a profiler wrote for one process.
static inline uint64_t pk_roc_name_key(const struct pk_roc_part *part) {
  return pk_pair(part->source->file->name.folder, part->source->file->name.stem);
}

// The same for the tables of one process in rocpd, in whichever file.
static inline uint64_t pk_roc_process_key(const struct pk_roc_stored_table *stored) {
  return pk_roc_counter_mark(pk_pair((uint32_t)stored->guid, (uint32_t)stored->host)) + stored->pid;
}

// Adds a part to a recording, or to a new one if that is null.
struct pk_roc_recording *pk_roc_add_part(struct pk_roc_recordings *recordings,
                                         struct pk_roc_recording *recording,
                                         struct pk_roc_part *part);
// The first one with this GUID, or null.
struct pk_roc_recording *pk_roc_recording_of_guid(const struct pk_roc_recordings *recordings,
                                                  uint64_t guid);

// Gives recordings to the parts that a whole survey has added since the grouping.
void pk_roc_place_new_parts(struct pk_roc_recordings *recordings);

struct pk_error *pk_roc_find_repeats(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_group_parts(struct pk_roc_recordings *recordings);
void pk_roc_assign_hosts(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_assign_agents(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_choose_pass(struct pk_roc_recordings *recordings);

#endif
