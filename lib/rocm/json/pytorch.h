// The JSON of PyTorch's profiler, Kineto: Chrome's trace events, with a category for each kind.
// pytorch_events.c makes rows of the events, and pytorch_launches.c completes those of the GPU.
#ifndef PROFKIT_LIB_ROCM_JSON_PYTORCH_H
#define PROFKIT_LIB_ROCM_JSON_PYTORCH_H

#include "profkit/support/codec/json.h"
#include "tables.h"

// What the keys beside `traceEvents` say.
struct pk_pytorch_header {
  struct pk_strpool *names;
  uint64_t rank, world_size, time_base;
  uint32_t product;
  bool is_from_sdk;
};

struct pk_pytorch_header pk_pytorch_header_start(struct pk_strpool *names);
// Passes the value of any key but `traceEvents`.
void pk_pytorch_read_header(struct pk_pytorch_header *header, struct pk_str key,
                            struct pk_json_walk *walk);
void pk_pytorch_read_events(struct pk_roc_json_file *file, struct pk_json_walk *walk);
// Fails if one of the file's processes has the calls of several.
struct pk_error *pk_pytorch_check_processes(const struct pk_roc_json_file *file);
// Gives the header's facts to the file's open processes.
void pk_pytorch_apply_header(const struct pk_pytorch_header *header, struct pk_roc_json_file *file);

// The owner of the events that name no rank of their own.
#define PK_PYTORCH_NO_RANK UINT32_MAX

enum pk_pytorch_sign { PK_PYTORCH_NO_SLICE, PK_PYTORCH_OTHER_SLICE, PK_PYTORCH_OWN_SLICE };
// Passes an event, and tells whether it is one that only PyTorch would write.
enum pk_pytorch_sign pk_pytorch_judge_event(struct pk_json_cursor *cursor);

// The table of what calls say about the work that they launch.
extern const struct pk_roc_json_layout pk_pytorch_launches;
// Its slot that is 1 where the grid counts work-items rather than workgroups.
#define PK_PYTORCH_COUNTS_WORK_ITEMS PK_ROLE_OPERATION

// For kernels and copies.
struct pk_error *pk_pytorch_read_work(const struct pk_roc_json_scan *scan);

#endif
