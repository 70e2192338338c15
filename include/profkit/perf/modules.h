// What a recording says of the files, and other sources of code, that its processes mapped.
// Memory: their paths.
#ifndef PROFKIT_PERF_MODULES_H
#define PROFKIT_PERF_MODULES_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/strpool.h"

#define PK_PERF_KERNEL_NAME "[kernel.kallsyms]"

// Each says what an offset in such a module is.
enum pk_perf_module_kind {
  PK_PERF_FILE,          // an offset in the file
  PK_PERF_VDSO,          // likewise, in the image that the kernel provides
  PK_PERF_KERNEL,        // the address at run time
  PK_PERF_KERNEL_MODULE, // likewise
  PK_PERF_ANONYMOUS,     // likewise; the code is a JIT compiler's
  PK_PERF_BPF,           // of no use: the whole is one function, named as the module is
};

struct pk_perf_module {
  enum pk_perf_module_kind kind;
  const char *path;       // as recorded, without ` (deleted)`; or a name such as `[vdso]`
  struct pk_str build_id; // empty if it is not known; it may be padded with zeros to 20 bytes
  int32_t pid;            // whose anonymous code it is
  // Of the kernel: a symbol such as `_text`, which may be empty, and its address at run time. Of a
  // kernel module: only the address, which is that of its `.text`.
  const char *anchor;
  uint64_t anchor_address;
  // Of a file. The device is its major and minor number, and both ids are 0 if they are not known.
  uint64_t device, inode;
  uint64_t code_offset; // of its first executable map
  uint64_t latest_map;  // its moment, or 0 if that is not known
  bool is_deleted;
  bool is_superseded; // by another file at its path, to which the recording's build id belongs
};

// All zeros is empty.
struct pk_perf_modules {
  struct pk_perf_module *data;
  size_t size, capacity;
  struct pk_strpool *keys; // numbers the modules
  struct pk_strpool *listed_paths;
  PK_VECTOR(struct pk_str) listed_ids; // by listed path
  struct pk_arena texts;
};

void pk_perf_modules_cleanup(struct pk_perf_modules *modules);

// What an MMAP record says.
struct pk_perf_mapping {
  struct pk_str path, build_id;
  int32_t pid;
  bool is_kernel, is_bpf;
  uint64_t start, length, offset;
  uint64_t device, inode;
};

struct pk_perf_map;

// Finds or adds the module.
struct pk_perf_map pk_perf_modules_map(struct pk_perf_modules *modules,
                                       const struct pk_perf_mapping *mapping);

// An entry of the recording's table of build ids. The table is applied once all modules are known.
void pk_perf_modules_list_id(struct pk_perf_modules *modules, struct pk_str path,
                             struct pk_str build_id, bool is_kernel);
void pk_perf_modules_apply_ids(struct pk_perf_modules *modules);

// Whether a file's build id is the recorded one, which perf cuts or pads to 20 bytes.
bool pk_perf_is_recorded_id(struct pk_str recorded, struct pk_str build_id);

#endif
