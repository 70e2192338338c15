// What names and unwinds the code of each module of one recording.
#ifndef PROFKIT_LIB_PERF_SYMBOLS_BINARIES_H
#define PROFKIT_LIB_PERF_SYMBOLS_BINARIES_H

#include "profkit/perf/binaries.h"
#include "profkit/symbolize/symbolizer.h"
#include "symbol_list.h"

#include <pthread.h>
#include <stdatomic.h>

struct pk_unwind_rule;
struct pk_unwind_table;

enum pk_perf_absence {
  PK_PERF_NOT_FOUND,
  PK_PERF_UNREADABLE,
  PK_PERF_OTHER_BUILD, // a file is there, with another build id
  PK_PERF_REPLACED,    // there is no build id to go by, and the file is younger than the recording
  PK_PERF_HIDDEN,      // the kernel does not show its addresses to this user
};

// Once it is ready it does not change.
struct pk_perf_binary {
  atomic_bool is_ready;
  pthread_mutex_t lock;

  const struct pk_object *object; // null if no file was found
  struct pk_perf_given_file own;  // that file, unless the user named it
  struct pk_symbolizer *symbolizer;
  struct pk_unwind_table *unwind_table;
  struct pk_symbol_list listed; // what the symbolizer does not know
  uint64_t kernel_shift;        // from an address in vmlinux or kallsyms to the one at run time
  enum pk_perf_absence absence;
  struct pk_error *error; // in a file that the user named; pk_perf_binaries_check takes it
};

struct pk_perf_binaries {
  const struct pk_perf_recording *recording;
  const struct pk_perf_search *search;
  struct pk_perf_binary *by_module;
  uint32_t kernel; // the module, or PK_NO_ID
};

struct pk_perf_binaries pk_perf_binaries_start(const struct pk_perf_recording *recording,
                                               const struct pk_perf_search *search);
void pk_perf_binaries_cleanup(struct pk_perf_binaries *binaries);

const struct pk_perf_binary *pk_perf_binary_of(struct pk_perf_binaries *binaries, uint32_t module);

// The address to give the binary's symbolizer; false if it has none, or does not hold the offset.
bool pk_perf_binary_address(struct pk_perf_binaries *binaries, uint32_t module, uint64_t offset,
                            uint64_t *address);

// A name for an offset that the symbolizer does not know, or null.
const char *pk_perf_listed_name(struct pk_perf_binaries *binaries, uint32_t module,
                                uint64_t offset);

// Null if there is none.
const struct pk_unwind_rule *pk_perf_find_unwind_rule(struct pk_perf_binaries *binaries,
                                                      uint32_t module, uint64_t offset);

// Fails if --kallsyms could not be read, or a file has changed since it was opened.
struct pk_error *pk_perf_binaries_check(const struct pk_perf_binaries *binaries);

// search.c: sets the object or the listed symbols, or else the absence.
void pk_perf_search_for(const struct pk_perf_binaries *binaries,
                        const struct pk_perf_module *module, struct pk_perf_binary *binary);

#endif
