// The plugin ABI of rocprofiler v2 (ROCm 5.7 to 6.2) on 64-bit Linux. Times are nanoseconds.
// A record, and all that it points to, is valid only during the call that delivers it.
#ifndef PROFKIT_ROCM_PLUGIN_ABI_H
#define PROFKIT_ROCM_PLUGIN_ABI_H

#include <stddef.h>
#include <stdint.h>

#define PK_RP_SIZE(type, size) _Static_assert(sizeof(struct type) == (size), #type)
#define PK_RP_OFFSET(type, field, at) _Static_assert(offsetof(struct type, field) == (at), #field)

enum { PK_RP_MAJOR_VERSION = 9, PK_RP_MINOR_VERSION = 0 };

enum pk_rp_kind { PK_RP_PROFILER = 0, PK_RP_TRACER = 1, PK_RP_PC_SAMPLE = 3 };

enum pk_rp_domain {
  PK_RP_HSA_API,
  PK_RP_HSA_OPS,
  PK_RP_HIP_OPS,
  PK_RP_HIP_API,
  PK_RP_KFD_API,
  PK_RP_EXTERNAL_API,
  PK_RP_ROCTX,
  PK_RP_HSA_EVENTS,
};

enum pk_rp_phase { PK_RP_NO_PHASE, PK_RP_ENTER, PK_RP_EXIT };

enum pk_rp_roctx_operation { PK_RP_MARK, PK_RP_PUSH, PK_RP_POP, PK_RP_START, PK_RP_STOP };

struct pk_rp_header {
  uint32_t kind;
  uint64_t id; // of a profiler record, the dispatch
};
PK_RP_SIZE(pk_rp_header, 16);
PK_RP_OFFSET(pk_rp_header, kind, 0);
PK_RP_OFFSET(pk_rp_header, id, 8);

// An API call, a GPU operation or a roctx call.
struct pk_rp_tracer_record {
  struct pk_rp_header header;
  uint64_t external_id; // the id of a roctx range
  uint32_t domain;
  uint32_t operation;
  const void *api_data;
  uint64_t correlation;
  uint64_t begin;
  uint64_t end;
  uint64_t agent;
  uint64_t queue;
  uint32_t thread;
  uint32_t phase;
  const char *name; // a kernel's name, a roctx message, or null
};
PK_RP_SIZE(pk_rp_tracer_record, 96);
PK_RP_OFFSET(pk_rp_tracer_record, header, 0);
PK_RP_OFFSET(pk_rp_tracer_record, external_id, 16);
PK_RP_OFFSET(pk_rp_tracer_record, domain, 24);
PK_RP_OFFSET(pk_rp_tracer_record, operation, 28);
PK_RP_OFFSET(pk_rp_tracer_record, api_data, 32);
PK_RP_OFFSET(pk_rp_tracer_record, correlation, 40);
PK_RP_OFFSET(pk_rp_tracer_record, begin, 48);
PK_RP_OFFSET(pk_rp_tracer_record, end, 56);
PK_RP_OFFSET(pk_rp_tracer_record, agent, 64);
PK_RP_OFFSET(pk_rp_tracer_record, queue, 72);
PK_RP_OFFSET(pk_rp_tracer_record, thread, 80);
PK_RP_OFFSET(pk_rp_tracer_record, phase, 84);
PK_RP_OFFSET(pk_rp_tracer_record, name, 88);

// The `api_data` of a roctx record that comes alone. Its `operation` is then the range's id.
struct pk_rp_roctx_data {
  const char *message;
  uint64_t id;
};
PK_RP_SIZE(pk_rp_roctx_data, 16);
PK_RP_OFFSET(pk_rp_roctx_data, message, 0);
PK_RP_OFFSET(pk_rp_roctx_data, id, 8);

struct pk_rp_counter {
  uint64_t handle; // 0 in an unused entry
  double value;
};
PK_RP_SIZE(pk_rp_counter, 16);
PK_RP_OFFSET(pk_rp_counter, handle, 0);
PK_RP_OFFSET(pk_rp_counter, value, 8);

// The end of a profiler record.
struct pk_rp_launch {
  uint64_t grid_size;
  uint64_t workgroup_size;
  uint64_t lds_size;
  uint64_t scratch_size;
  uint64_t arch_vgprs;
  uint64_t accum_vgprs;
  uint64_t sgprs;
  uint64_t wave_size;
  uint64_t signal;
  uint32_t thread;
  uint64_t queue_index;
  uint64_t correlation;
};
PK_RP_SIZE(pk_rp_launch, 96);
PK_RP_OFFSET(pk_rp_launch, grid_size, 0);
PK_RP_OFFSET(pk_rp_launch, workgroup_size, 8);
PK_RP_OFFSET(pk_rp_launch, lds_size, 16);
PK_RP_OFFSET(pk_rp_launch, scratch_size, 24);
PK_RP_OFFSET(pk_rp_launch, arch_vgprs, 32);
PK_RP_OFFSET(pk_rp_launch, accum_vgprs, 40);
PK_RP_OFFSET(pk_rp_launch, sgprs, 48);
PK_RP_OFFSET(pk_rp_launch, wave_size, 56);
PK_RP_OFFSET(pk_rp_launch, signal, 64);
PK_RP_OFFSET(pk_rp_launch, thread, 72);
PK_RP_OFFSET(pk_rp_launch, queue_index, 80);
PK_RP_OFFSET(pk_rp_launch, correlation, 88);

// A kernel dispatch. In ROCm 5.7 and 6.0 it has no `xcc`, and `launch` starts there.
struct pk_rp_profiler_record {
  struct pk_rp_header header;
  uint64_t kernel; // differs for each dispatch
  uint64_t gpu;
  uint64_t queue;
  uint64_t begin;
  uint64_t end;
  const struct pk_rp_counter *counters; // may be null
  uint64_t counter_count;
  uint32_t xcc;
  struct pk_rp_launch launch;
};
PK_RP_SIZE(pk_rp_profiler_record, 176);
PK_RP_OFFSET(pk_rp_profiler_record, header, 0);
PK_RP_OFFSET(pk_rp_profiler_record, kernel, 16);
PK_RP_OFFSET(pk_rp_profiler_record, gpu, 24);
PK_RP_OFFSET(pk_rp_profiler_record, queue, 32);
PK_RP_OFFSET(pk_rp_profiler_record, begin, 40);
PK_RP_OFFSET(pk_rp_profiler_record, end, 48);
PK_RP_OFFSET(pk_rp_profiler_record, counters, 56);
PK_RP_OFFSET(pk_rp_profiler_record, counter_count, 64);
PK_RP_OFFSET(pk_rp_profiler_record, xcc, 72);
PK_RP_OFFSET(pk_rp_profiler_record, launch, 80);

// The next record follows at once, and not where rocprofiler_next_record says.
struct pk_rp_sample_record {
  struct pk_rp_header header;
  uint64_t dispatch;
  uint64_t timestamp;
  uint64_t pc;
  uint32_t shader_engine;
  uint64_t gpu;
};
PK_RP_SIZE(pk_rp_sample_record, 56);
PK_RP_OFFSET(pk_rp_sample_record, header, 0);
PK_RP_OFFSET(pk_rp_sample_record, dispatch, 16);
PK_RP_OFFSET(pk_rp_sample_record, timestamp, 24);
PK_RP_OFFSET(pk_rp_sample_record, pc, 32);
PK_RP_OFFSET(pk_rp_sample_record, shader_engine, 40);
PK_RP_OFFSET(pk_rp_sample_record, gpu, 48);

// All zeros on failure. The strings last until removeDecoder.
struct pk_rp_instruction {
  const char *text;
  const char *source; // `path:line`, or null
  size_t size;
};
PK_RP_SIZE(pk_rp_instruction, 24);
PK_RP_OFFSET(pk_rp_instruction, text, 0);
PK_RP_OFFSET(pk_rp_instruction, source, 8);
PK_RP_OFFSET(pk_rp_instruction, size, 16);

enum { PK_RP_OLD_PROFILER_SIZE = 168, PK_RP_OLD_LAUNCH_OFFSET = 72 };
_Static_assert(PK_RP_OLD_LAUNCH_OFFSET == offsetof(struct pk_rp_profiler_record, xcc),
               "old launch");
_Static_assert(PK_RP_OLD_LAUNCH_OFFSET + sizeof(struct pk_rp_launch) == PK_RP_OLD_PROFILER_SIZE,
               "old profiler record");

#pragma GCC visibility push(default)

// What a plugin defines. 0 is success and -1 failure.
int rocprofiler_plugin_initialize(uint32_t major, uint32_t minor, void *data);
int rocprofiler_plugin_write_buffer_records(const struct pk_rp_header *begin,
                                            const struct pk_rp_header *end, uint64_t session,
                                            uint64_t buffer);
int rocprofiler_plugin_write_record(struct pk_rp_tracer_record record);
void rocprofiler_plugin_finalize(void);

// What a decoding plugin also defines. addDecoder gives 0 for success, and removeDecoder 1.
int addDecoder(const char *file, uint32_t id, uint64_t load_base, uint64_t memory_size,
               uint64_t gpu);
int removeDecoder(uint32_t id, uint64_t load_base);
struct pk_rp_instruction getInstructionFromAddr(uint64_t address);
struct pk_rp_instruction getInstructionFromID(uint32_t id, uint64_t offset);
const char *getSymbolName(uint64_t address);

// What the host defines. 0 is success, and `kind` is 0 to ask for a name. The caller frees a
// kernel's name and borrows the others. Asking for an operation's name may throw.
int rocprofiler_next_record(const struct pk_rp_header *record, const struct pk_rp_header **next,
                            uint64_t session, uint64_t buffer);
int rocprofiler_query_tracer_operation_name(uint32_t domain, uint32_t operation, const char **name);
int rocprofiler_query_kernel_info_size(uint32_t kind, uint64_t kernel, size_t *size);
int rocprofiler_query_kernel_info(uint32_t kind, uint64_t kernel, const char **name);
int rocprofiler_query_counter_info_size(uint64_t session, uint32_t kind, uint64_t counter,
                                        size_t *size);
int rocprofiler_query_counter_info(uint64_t session, uint32_t kind, uint64_t counter,
                                   const char **name);

#pragma GCC visibility pop

#endif
