// Which rows are of one process, and which repeat others. This is decided by what the rows say, and
// a file's name only settles what they leave open. The steps, each in a file of its own:
//
//   survey.c         divides each source into parts, one for each process that has rows in it
//   table_copies.c   finds the processes that several databases, or their conversions, have alike
//   suspects.c       picks the sources that might share rows
//   repeats.c        finds the rows that they do share
//   grouping.c       puts the parts of one process together, as a recording
//   hosts.c          gives each recording its host, and so its clock
//   agents.c         gives it the table by which its rows name devices
//   passes.c         finds the counter passes of one program, and keeps the traces of one
//
// Time: a sample of each CSV file. A file is read in full only if it might repeat another, or if
// its sample leaves open where it belongs. Memory: the parts, and what repeats.c says.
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
  const struct pk_roc_file *home;            // of its files, the one with the most merit
  uint64_t guid, pid;                        // or PK_ROC_NONE
  uint32_t host;                             // a host name, or the path of a folder
  struct pk_roc_part *agents;                // its device table, or null
  bool counts_all_nodes;                     // its rows number devices by node, not by logical node
  const struct pk_roc_json_process *pytorch; // null unless PyTorch has recorded it
  PK_VECTOR(struct pk_roc_recorded_window) windows; // as in pk_roc_process
  bool has_scratch_trace;
  bool is_later_pass; // its traces are left out
  bool has_host_name; // else the folder says nothing of the host
  uint32_t program;   // the same for the counter passes of one program, and the id of one of them
};

struct pk_roc_recordings {
  struct pk_roc_sources *sources;
  PK_VECTOR(struct pk_roc_survey) surveys; // one for each source, in their order
  PK_VECTOR(struct pk_roc_recording *) all;
  struct pk_idmap mixed_names; // the pk_roc_name_key of each file that was split by pid
  struct pk_idmap guids;
  PK_VECTOR(struct pk_roc_recording *) by_guid;
};

struct pk_error *pk_roc_recordings_find(struct pk_roc_recordings *recordings,
                                        struct pk_roc_sources *sources);
void pk_roc_recordings_cleanup(struct pk_roc_recordings *recordings);

// The part of a row that is being read, with its recording. A sample may have missed a GUID.
struct pk_roc_part *pk_roc_place_row(struct pk_roc_recordings *recordings,
                                     struct pk_roc_survey *survey, const uint64_t *row);

#endif
