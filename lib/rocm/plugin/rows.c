#include "rows.h"

#include <stdio.h>

// Enough for the numbers and fixed text of any row.
enum { ROW_ROOM = 1024 + PK_FIXED_ROOM };

// Each of these writes a cell and its comma.
static inline char *number(char *at, uint64_t value) {
  at = pk_format_u64(at, value);
  *at = ',';
  return at + 1;
}

static inline char *field(char *at, struct pk_str text) {
  at = pk_copy(at, text);
  *at = ',';
  return at + 1;
}

static char *agent(char *at, uint64_t id) {
  return field(pk_format_u64(pk_copy(at, PK_STR("\"Agent ")), id), PK_STR("\""));
}

static char *resources(char *at, const struct pk_rp_launch *launch) {
  at = number(number(at, launch->lds_size), launch->scratch_size);
  return number(number(number(at, launch->arch_vgprs), launch->accum_vgprs), launch->sgprs);
}

static char *counter_value(char *at, double value) {
  if (value == 0)
    return field(at, PK_STR("0.00000000e+00"));
  at = value >= 1 ? pk_format_fixed(at, value, 6) : at + snprintf(at, PK_FIXED_ROOM, "%.8e", value);
  return field(at, PK_STR(""));
}

static void end_row(struct pk_buffer *rows, char *after_comma) {
  after_comma[-1] = '\n';
  pk_buffer_commit(rows, after_comma);
}

static const struct pk_str domains[] = {
    [PK_FILE_GPU_OPERATIONS] = PK_STR_INIT("\"GPU_OPERATION\""),
    [PK_FILE_HIP_API] = PK_STR_INIT("\"HIP_RUNTIME_API\""),
    [PK_FILE_HSA_API] = PK_STR_INIT("\"HSA_CORE_API\""),
    [PK_FILE_MARKERS] = PK_STR_INIT("\"MARKER_CORE_API\""),
};

void pk_write_call(struct pk_trace_files *files, enum pk_trace_file_kind kind,
                   struct pk_call_row call) {
  struct pk_buffer *rows = &files->files[kind].rows;
  char *at = pk_buffer_reserve(rows, ROW_ROOM + call.name.size);
  at = field(at, domains[kind]);
  at = number(number(field(at, call.name), files->process), call.thread);
  end_row(rows, number(number(number(at, call.correlation), call.begin), call.end));
}

// A record has only the products of the three dimensions, which go to X.
void pk_write_kernel(struct pk_trace_files *files, const struct pk_rp_profiler_record *dispatch,
                     struct pk_kernel_name kernel) {
  const struct pk_rp_launch *launch = &dispatch->launch;
  struct pk_buffer *rows = &files->files[PK_FILE_KERNELS].rows;
  char *at = pk_buffer_reserve(rows, ROW_ROOM + kernel.field.size);
  at = agent(field(at, PK_STR("\"KERNEL_DISPATCH\"")), dispatch->gpu);
  at = number(field(number(at, dispatch->queue), PK_STR("0")), launch->thread);
  at = field(number(number(at, dispatch->header.id), kernel.id), kernel.field);
  at = number(number(number(at, launch->correlation), dispatch->begin), dispatch->end);
  at = field(number(resources(at, launch), launch->workgroup_size), PK_STR("1,1"));
  end_row(rows, field(number(at, launch->grid_size), PK_STR("1,1")));
}

void pk_write_counter(struct pk_trace_files *files, const struct pk_rp_profiler_record *dispatch,
                      struct pk_kernel_name kernel, struct pk_str counter, double value) {
  const struct pk_rp_launch *launch = &dispatch->launch;
  struct pk_buffer *rows = &files->files[PK_FILE_COUNTERS].rows;
  char *at = pk_buffer_reserve(rows, ROW_ROOM + kernel.field.size + counter.size);
  at = agent(number(number(at, launch->correlation), dispatch->header.id), dispatch->gpu);
  at = number(number(number(at, dispatch->queue), files->process), launch->thread);
  at = field(number(number(at, launch->grid_size), kernel.id), kernel.field);
  at = resources(number(at, launch->workgroup_size), launch);
  at = counter_value(field(at, counter), value);
  end_row(rows, number(number(at, dispatch->begin), dispatch->end));
}

// A record names one agent, the GPU, which therefore stands for both ends.
void pk_write_copy(struct pk_trace_files *files, const struct pk_rp_tracer_record *copy,
                   struct pk_str direction) {
  struct pk_buffer *rows = &files->files[PK_FILE_COPIES].rows;
  char *at = pk_buffer_reserve(rows, ROW_ROOM + direction.size);
  at = field(field(field(at, PK_STR("\"MEMORY_COPY\"")), direction), PK_STR("0"));
  at = agent(agent(at, copy->agent), copy->agent);
  end_row(rows, number(number(number(at, copy->correlation), copy->begin), copy->end));
}

void pk_write_sample(struct pk_trace_files *files, const struct pk_rp_sample_record *sample) {
  struct pk_buffer *rows = &files->files[PK_FILE_SAMPLES].rows;
  char *at = pk_buffer_reserve(rows, ROW_ROOM);
  at = number(number(number(at, sample->dispatch), sample->timestamp), sample->gpu);
  end_row(rows, number(number(at, sample->pc), sample->shader_engine));
}
