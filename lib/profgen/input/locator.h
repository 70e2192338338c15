// Which of a recording's modules are the binary, and where a process's addresses lie in that file.
// Each process has its own maps. Any number of threads may share a locator, each with its own
// cache. Memory: a few numbers for each module.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_LOCATOR_H
#define PROFKIT_LIB_PROFGEN_INPUT_LOCATOR_H

#include "../code.h"
#include "profkit/perf/modules.h"
#include "profkit/perf/processes.h"

struct pk_module_match {
  bool is_binary;
  uint64_t kernel_shift; // how far above the file's addresses the kernel ran
};

struct pk_locator {
  const struct pk_code *code;
  const struct pk_perf_modules *modules;
  struct pk_module_match *matches; // by module
  bool has_binary;                 // without it, addresses are taken for those of the file
  bool is_certain;                 // every match is by build id
  struct pk_perf_view kernel;      // empty unless the binary is the kernel
};

// Appends the bytes of the hexadecimal digits with which the text starts.
void pk_parse_build_id(struct pk_str text, struct pk_buffer *build_id);

// By build id, or where the recording has none, by base name.
bool pk_is_the_binary(const struct pk_code *code, const struct pk_profgen_options *options,
                      const struct pk_perf_module *module);

// The arguments are borrowed.
struct pk_locator pk_locator_start(const struct pk_code *code,
                                   const struct pk_profgen_options *options,
                                   const struct pk_perf_modules *modules,
                                   const struct pk_perf_processes *processes);
static inline void pk_locator_cleanup(struct pk_locator *locator) { free(locator->matches); }

// For modules of which none is the binary: fails if one is another build of it, and if the kernel
// is wanted.
struct pk_error *pk_refuse_other_build(const struct pk_code *code,
                                       const struct pk_profgen_options *options,
                                       const struct pk_perf_modules *modules);
// Says that the binary is none of the modules, and what those are.
void pk_describe_missing_binary(struct pk_buffer *out, const struct pk_code *code,
                                const struct pk_perf_modules *modules);

enum { PK_CACHED_PAGES = 256 };

// The maps of the pages that were last asked for. All zeros is empty.
struct pk_map_cache {
  struct pk_cached_page {
    struct pk_perf_view view;
    uint64_t page;
    const struct pk_perf_map *map;
  } pages[PK_CACHED_PAGES];
};

// The address in the file, which need not be that of an instruction, or PK_EXTERNAL_ADDRESS.
uint64_t pk_locate(const struct pk_locator *locator, struct pk_map_cache *cache,
                   struct pk_perf_view view, uint64_t address);
// The same for an offset in the file.
uint64_t pk_locate_offset(const struct pk_code *code, uint64_t offset);

#endif
