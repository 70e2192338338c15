// Runs a program under a recorder, and adds what that wrote to a profile.
// Disk: the recorder's files of one run.
#ifndef PROFKIT_RECORD_RECORDING_H
#define PROFKIT_RECORD_RECORDING_H

#include "profkit/import/profiles.h"

// A text is null for its default, and all are borrowed.
struct pk_record_options {
  const char *with; // recorders with commas between them; the first that can be used is
  const char *call_graph;
  unsigned frequency;

  const char *folder; // for the recorders' files; the caller removes it
  int output;         // the descriptor that the program's standard output goes to; -1 discards it
  bool repeats;       // and pk_make_input_repeatable has been called
};

#define PK_RECORD_OPTIONS(options, default_text)                                                   \
  {"with", 0, "RECORDER", "perf, callgrind, xray or gprof (default: " default_text ")",            \
   .text = &(options).with},                                                                       \
      {"call-graph", 0, "METHOD",                                                                  \
       "how perf finds callers, such as fp or dwarf,65528 (default: one that fits the program)",   \
       .text = &(options).call_graph},                                                             \
  {                                                                                                \
    "frequency", 0, "HZ", "perf's samples per second (default: 1999)",                             \
        .number = &(options).frequency                                                             \
  }

// The number of arguments before `--`. Those after it are the program's, which no option parser may
// see, and `command` borrows them.
int pk_split_command(int argc, char **argv, struct pk_arguments *command);

struct pk_recording;

// Finds the program, and chooses a recorder. The error says what to install or permit.
struct pk_error *pk_recording_open(const struct pk_record_options *options,
                                   struct pk_arguments command, struct pk_recording **recording);
void pk_recording_close(struct pk_recording *recording);

const char *pk_recording_recorder(const struct pk_recording *recording);
// Whether its figures are counts, so that one run is enough.
bool pk_recording_is_exact(const struct pk_recording *recording);
// About how long the program has taken by the clock, in all its runs.
uint64_t pk_recording_elapsed_ns(const struct pk_recording *recording);

// Fails if writing `path` would replace the program, its input, or a file among its arguments.
struct pk_error *pk_recording_check_spares(const struct pk_recording *recording, const char *path);

// Runs the program once, and forgets the run before. It fails if the program does.
struct pk_error *pk_recording_run(struct pk_recording *recording);

// Adds the latest run to the last of the profiles as a further run, or with `is_apart`, or if there
// is none, to a new one.
struct pk_error *pk_recording_add_run(struct pk_recording *recording, struct pk_profiles *profiles,
                                      bool is_apart);

// For a timeline: the files of the latest run, whose settings are added to `options`. It fails if
// they are of several programs.
struct pk_error *pk_recording_files(const struct pk_recording *recording,
                                    struct pk_import_options *options, struct pk_arguments *paths);

// As pk_profiles_finish, for profiles that are to be saved or shown: their paths lose what could
// tell of a user or a host.
struct pk_error *pk_recording_finish(const struct pk_recording *recording,
                                     struct pk_profiles *profiles);

#endif
