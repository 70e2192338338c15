#include "profkit/rocm/plugin/recorder.h"

#include "profkit/support/base/diagnostics.h"
#include "ranges.h"
#include "rows.h"

#include <dlfcn.h>
#include <inttypes.h>

struct pk_recorder {
  __typeof__(&rocprofiler_next_record) next_record;
  bool has_record_per_xcc;
  struct pk_trace_files files;
  struct pk_record_names names;
  struct pk_ranges ranges;
  struct pk_buffer scratch;
  uint64_t last_time;
  uint64_t unknown_records, reversed_records;
  // The host reports some work through two channels, with nothing to match it by.
  bool has_dispatches, has_hip_kernels, has_hip_copies, has_hsa_copies;
  bool has_linked_dispatches, has_hip_calls;
};

struct pk_recorder *pk_recorder_new(void) {
  struct pk_recorder *recorder = PK_NEW(struct pk_recorder, 1);
  recorder->next_record = dlsym(RTLD_DEFAULT, "rocprofiler_next_record");
  const char *xcc_mode = getenv("ROCPROFILER_INDIVIDUAL_XCC_MODE");
  recorder->has_record_per_xcc = xcc_mode && strtol(xcc_mode, NULL, 10) > 0;
  pk_trace_files_start(&recorder->files);
  pk_record_names_start(&recorder->names);
  return recorder;
}

void pk_recorder_free(struct pk_recorder *recorder) {
  if (!recorder)
    return;
  pk_trace_files_cleanup(&recorder->files);
  pk_record_names_cleanup(&recorder->names);
  pk_ranges_cleanup(&recorder->ranges);
  pk_buffer_cleanup(&recorder->scratch);
  free(recorder);
}

// An end of 0 marks a record that only announces a call, or a dispatch that was not timed.
static bool accept_times(struct pk_recorder *recorder, uint64_t begin, uint64_t end) {
  recorder->last_time = PK_MAX(recorder->last_time, end);
  recorder->reversed_records += end && end < begin;
  return end && end >= begin;
}

static struct pk_str with_xcc(struct pk_buffer *scratch, struct pk_str field, uint32_t xcc) {
  scratch->size = 0;
  pk_put_bytes(scratch, field.data, field.size - 1);
  pk_put(scratch, "[xcc");
  pk_put_u64(scratch, xcc);
  pk_put(scratch, "]\"");
  return pk_buffer_str(scratch);
}

static struct pk_error *take_dispatch(struct pk_recorder *recorder, const char *bytes, size_t size,
                                      uint64_t session) {
  struct pk_rp_profiler_record dispatch;
  if (size == sizeof dispatch) {
    memcpy(&dispatch, bytes, sizeof dispatch);
  } else if (size == PK_RP_OLD_PROFILER_SIZE) {
    memcpy(&dispatch, bytes, PK_RP_OLD_LAUNCH_OFFSET);
    memcpy(&dispatch.launch, bytes + PK_RP_OLD_LAUNCH_OFFSET, sizeof dispatch.launch);
  } else {
    return pk_error_new("the host's profiler records have %zu bytes, not 168 or 176", size);
  }
  struct pk_kernel_name kernel = pk_name_kernel(&recorder->names, dispatch.kernel);
  if (!kernel.is_wanted)
    return NULL;
  recorder->has_dispatches = true;
  recorder->has_linked_dispatches |= dispatch.launch.correlation != 0;
  bool is_per_xcc = recorder->has_record_per_xcc && size == sizeof dispatch;
  if (!accept_times(recorder, dispatch.begin, dispatch.end))
    dispatch.begin = dispatch.end = 0;
  else if (!is_per_xcc || dispatch.xcc == 0)
    pk_write_kernel(&recorder->files, &dispatch, kernel);
  for (uint64_t i = 0; dispatch.counters && i < dispatch.counter_count; i++) {
    if (!dispatch.counters[i].handle)
      continue;
    struct pk_str name = pk_name_counter(&recorder->names, session, dispatch.counters[i].handle);
    pk_write_counter(&recorder->files, &dispatch, kernel,
                     is_per_xcc ? with_xcc(&recorder->scratch, name, dispatch.xcc) : name,
                     dispatch.counters[i].value);
  }
  return NULL;
}

// HIP activity also has barriers and fills, which must not count as copies.
static void take_unnamed_operation(struct pk_recorder *recorder,
                                   const struct pk_rp_tracer_record *record) {
  struct pk_str name = pk_name_operation(&recorder->names, record->domain, record->operation);
  bool is_hsa = record->domain == PK_RP_HSA_OPS;
  if (is_hsa || strcasestr(name.data, "copy") || strstr(name.data, "_TO_")) {
    *(is_hsa ? &recorder->has_hsa_copies : &recorder->has_hip_copies) = true;
    pk_write_copy(&recorder->files, record, name);
  } else {
    pk_write_call(&recorder->files, PK_FILE_GPU_OPERATIONS,
                  (struct pk_call_row){name, 0, record->correlation, record->begin, record->end});
  }
}

static void take_gpu_operation(struct pk_recorder *recorder,
                               const struct pk_rp_tracer_record *record) {
  if (!record->name || !*record->name) {
    take_unnamed_operation(recorder, record);
    return;
  }
  struct pk_kernel_name kernel = pk_name_kernel_symbol(&recorder->names, record->name);
  if (!kernel.is_wanted)
    return;
  recorder->has_hip_kernels = true;
  // The record's thread is not the one that launched the kernel.
  struct pk_rp_profiler_record dispatch = {.gpu = record->agent,
                                           .queue = record->queue,
                                           .begin = record->begin,
                                           .end = record->end,
                                           .launch.correlation = record->correlation};
  pk_write_kernel(&recorder->files, &dispatch, kernel);
}

static struct pk_error *take_roctx(struct pk_recorder *recorder,
                                   const struct pk_rp_tracer_record *record) {
  recorder->last_time = PK_MAX(recorder->last_time, record->begin);
  return pk_ranges_add(&recorder->ranges, record, &recorder->files);
}

static struct pk_error *take_traced(struct pk_recorder *recorder,
                                    const struct pk_rp_tracer_record *record) {
  uint32_t domain = record->domain;
  if (domain == PK_RP_ROCTX && record->operation <= PK_RP_STOP)
    return take_roctx(recorder, record);
  recorder->has_hip_calls |= domain == PK_RP_HIP_API;
  if (domain > PK_RP_HIP_API)
    recorder->unknown_records++;
  else if (!accept_times(recorder, record->begin, record->end))
    return NULL;
  else if (domain == PK_RP_HIP_OPS || domain == PK_RP_HSA_OPS)
    take_gpu_operation(recorder, record);
  else
    pk_write_call(
        &recorder->files, domain == PK_RP_HIP_API ? PK_FILE_HIP_API : PK_FILE_HSA_API,
        (struct pk_call_row){pk_name_operation(&recorder->names, domain, record->operation),
                             record->thread, record->correlation, record->begin, record->end});
  return NULL;
}

struct pk_error *pk_recorder_take_buffer(struct pk_recorder *recorder,
                                         const struct pk_rp_header *begin,
                                         const struct pk_rp_header *end, uint64_t session,
                                         uint64_t buffer) {
  if (!recorder->next_record)
    return pk_error_new("the host has no rocprofiler_next_record");
  for (const struct pk_rp_header *record = begin, *next = NULL; record < end; record = next) {
    // The host packs PC samples, but its own function steps over one as over a tracer record.
    if (record->kind == PK_RP_PC_SAMPLE)
      next = (const void *)((const struct pk_rp_sample_record *)record + 1);
    else if (recorder->next_record(record, &next, session, buffer) != 0 || next <= record)
      return pk_error_new("the host cannot step past a record of kind %u", record->kind);
    size_t size = (size_t)((const char *)PK_MIN(next, end) - (const char *)record);
    if (record->kind == PK_RP_PROFILER)
      PK_TRY(take_dispatch(recorder, (const char *)record, size, session));
    else if (record->kind == PK_RP_TRACER && size >= sizeof(struct pk_rp_tracer_record))
      PK_TRY(take_traced(recorder, (const struct pk_rp_tracer_record *)record));
    else if (record->kind == PK_RP_PC_SAMPLE && size >= sizeof(struct pk_rp_sample_record))
      pk_write_sample(&recorder->files, (const struct pk_rp_sample_record *)record);
    else
      recorder->unknown_records++;
    PK_TRY(pk_trace_files_flush(&recorder->files, PK_FLUSH_LARGE));
  }
  return pk_recorder_flush(recorder);
}

struct pk_error *pk_recorder_take_record(struct pk_recorder *recorder,
                                         struct pk_rp_tracer_record record) {
  if (record.domain != PK_RP_ROCTX || record.name || !record.api_data) {
    PK_TRY(take_traced(recorder, &record));
    return pk_trace_files_flush(&recorder->files, PK_FLUSH_LARGE);
  }
  if (!record.header.id)
    return NULL;
  // The host has put the range's id in place of the operation, which has to be worked out.
  const struct pk_rp_roctx_data *data = record.api_data;
  record.name = data->message;
  record.external_id = data->id;
  if (data->id)
    record.operation = data->message ? PK_RP_START : PK_RP_STOP;
  else
    record.operation = data->message ? PK_MARK_OR_PUSH : PK_RP_POP;
  return take_roctx(recorder, &record);
}

static void warn_of_count(uint64_t count, const char *what) {
  if (count)
    pk_notify(PK_PLUGIN_PREFIX "warning: %s: %" PRIu64, what, count);
}

static void warn_of_losses(const struct pk_recorder *recorder) {
  warn_of_count(recorder->unknown_records, "records left out, of kinds that have no CSV file");
  warn_of_count(recorder->reversed_records, "records left out, which end before they begin");
  warn_of_count(recorder->ranges.unopened, "roctx calls left out, which close no range");
  warn_of_count(recorder->ranges.unclosed, "roctx ranges left open, which end with the trace");
  if (recorder->has_dispatches && recorder->has_hip_kernels)
    pk_notify(PK_PLUGIN_PREFIX "warning: kernels were traced both as dispatches and as HIP "
                               "activity, and may have two rows each");
  if (recorder->has_dispatches && recorder->has_hip_calls && !recorder->has_linked_dispatches &&
      !recorder->has_hip_kernels)
    pk_notify(PK_PLUGIN_PREFIX "warning: no kernel is linked to its HIP call; give rocprofv2 "
                               "--hip-trace in place of --kernel-trace and --hip-api");
  if (recorder->has_hip_copies && recorder->has_hsa_copies)
    pk_notify(PK_PLUGIN_PREFIX "warning: copies were traced both as HIP and as HSA activity, and "
                               "may have two rows each");
  PK_AUTO(pk_buffer) absent = {0};
  pk_list_absent_counters(&recorder->names, &absent);
  if (absent.size && recorder->has_dispatches)
    pk_notify(PK_PLUGIN_PREFIX "warning: counters asked for and never delivered:%s", absent.data);
}

struct pk_error *pk_recorder_finish(struct pk_recorder *recorder) {
  PK_TRY(pk_ranges_write(&recorder->ranges, recorder->last_time, &recorder->files));
  warn_of_losses(recorder);
  return pk_recorder_flush(recorder);
}

struct pk_error *pk_recorder_flush(struct pk_recorder *recorder) {
  return pk_trace_files_flush(&recorder->files, PK_FLUSH_ALL);
}
