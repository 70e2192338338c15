// A recorder is one file in this folder, which defines pk_NAME_recorder, and one row of the table
// in recorders.c. It says how to run the program, and how to read what that leaves behind.
#ifndef PROFKIT_LIB_RECORD_RECORDER_H
#define PROFKIT_LIB_RECORD_RECORDER_H

#include "launch.h"
#include "profkit/record/recording.h"
#include "program.h"

// Files of one run that are read together, since they are of one program.
struct pk_run_part {
  struct pk_arguments paths;
  struct pk_settings settings; // for the importer
};

struct pk_recorder {
  const char *name, *importer;
  bool is_exact;
  bool may_cut_its_files;                         // even when all went well
  bool stops_with_program;                        // and so misses what its children do after that
  bool loses_running_threads;                     // their last records, when the process exits
  bool (*fits)(const struct pk_program *program); // null if it takes any
  // Puts its own words and variables into the launch. It fails if it cannot run here.
  struct pk_error *(*prepare)(struct pk_recording *recording);
  // May be null. It looks at a run that has ended, and may change the launch and ask for another.
  struct pk_error *(*review)(struct pk_recording *recording, bool *tries_again);
  // Lists the parts of a run that has succeeded.
  struct pk_error *(*collect)(struct pk_recording *recording);
};

extern const struct pk_recorder pk_perf_recorder, pk_callgrind_recorder, pk_xray_recorder,
    pk_gprof_recorder;

struct pk_recording {
  const struct pk_record_options *options;
  struct pk_arguments command;
  const struct pk_recorder *recorder;
  const char *path; // of the program
  struct pk_program program;
  const char *folder;     // its own, within that of the options
  const char *run_folder; // within that; it is emptied before each run
  struct pk_launch launch;
  size_t path_word; // where the program stands among the launch's words
  struct pk_arena texts;

  PK_VECTOR(struct pk_run_part) parts;     // of the latest run
  struct pk_buffer notes;                  // a sentence per line, for the profile
  unsigned shortfalls, earlier_shortfalls; // the user has been warned of the latter
  int preloaded;                           // the descriptor of a library, or -1
  uint64_t elapsed_ns;  // of all runs, without what the recorder took to start and end
  uint64_t overhead_ns; // that time, where the recorder has measured it
  unsigned kept_files;  // for a recorder that renames them
};

// Sets the recorder, and has it prepare the launch.
struct pk_error *pk_choose_recorder(struct pk_recording *recording);

// A text that lives as long as the recording.
const char *pk_recording_text(struct pk_recording *recording, const char *format, ...) PK_PRINTF(2);

// Tells the user and the profile that the latest run has lost a part of its work.
void pk_recording_note(struct pk_recording *recording, unsigned shortfall, const char *sentence);

// For a part so large that the gate must not pass.
static inline void pk_recording_note_loss(struct pk_recording *recording, const char *sentence) {
  pk_recording_note(recording, PK_MISSED_WORK, sentence);
}

// The files of the latest run whose names start so, for the caller to release.
struct pk_arguments pk_recording_list(struct pk_recording *recording, const char *prefix);

// Finds or adds the part that has these settings, and adds the file to it.
void pk_recording_add_file(struct pk_recording *recording, const char *path,
                           const struct pk_settings *settings);

#endif
