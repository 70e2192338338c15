// The CSV files of one process. Each is created with its first row, and only ever holds whole rows.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_FILES_H
#define PROFKIT_LIB_ROCM_PLUGIN_FILES_H

#include "profkit/support/base/error.h"

enum pk_trace_file_kind {
  PK_FILE_KERNELS,
  PK_FILE_COPIES,
  PK_FILE_GPU_OPERATIONS,
  PK_FILE_HIP_API,
  PK_FILE_HSA_API,
  PK_FILE_MARKERS,
  PK_FILE_COUNTERS,
  PK_FILE_SAMPLES,
  PK_FILE_KIND_COUNT,
};

struct pk_trace_file {
  struct pk_buffer rows; // not yet written
  char *path;            // null until the file is open
  int fd;
  uint64_t size;
  bool has_failed;
};

struct pk_trace_files {
  struct pk_trace_file files[PK_FILE_KIND_COUNT];
  struct pk_buffer prefix; // FOLDER/NAME
  bool is_prefix_claimed;
  uint32_t process;
};

// Reads OUTPUT_PATH and OUT_FILE_NAME.
void pk_trace_files_start(struct pk_trace_files *files);
void pk_trace_files_cleanup(struct pk_trace_files *files);

// Writes to each file that has at least `threshold` bytes waiting, even if another fails.
struct pk_error *pk_trace_files_flush(struct pk_trace_files *files, size_t threshold);
enum { PK_FLUSH_ALL = 1, PK_FLUSH_LARGE = 1 << 16 };

#endif
