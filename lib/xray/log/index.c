#include "source.h"

#include "forks.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"

#include <inttypes.h>

enum { WINDOW_SIZE = 1 << 16, BATCH_SIZE = 256, RUN_LIMIT = 1 << 18, USEFUL_THREADS = 4 };

// Tells without a branch whether records have different process ids: they do if a bit is set in
// some ids and clear in others.
struct process_bits {
  uint32_t set, clear;
};

struct index {
  struct pk_xray_log *log;
  size_t extents_per_job;
  struct pk_xray_context previous; // at the end of the extent before
  uint64_t broken_buffers;
  struct process_bits processes;
  struct pk_progress progress;
};

struct findings {
  struct process_bits processes;
  size_t run_count;
  uint64_t record_count, incomplete_size;
  struct pk_xray_context final_context;
  bool has_typed_event;
};

struct job {
  struct pk_xray_cursor cursor;
  struct pk_xray_batch batch;
  PK_VECTOR(struct pk_xray_run) runs;
  PK_VECTOR(struct findings) findings; // by extent
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_reader_cleanup(&job->cursor.reader);
  pk_xray_batch_cleanup(&job->batch);
  free(job->runs.data);
  free(job->findings.data);
}

static struct pk_error *scan_run(const struct pk_xray_log *log, struct job *job,
                                 struct findings *findings) {
  struct pk_xray_cursor *cursor = &job->cursor;
  struct pk_xray_run run = {.extent = {pk_reader_offset(&cursor->reader), 0, cursor->context}};
  uint64_t count = 0;
  cursor->last_tsc = cursor->skipped = 0;
  cursor->skims = true;
  do {
    pk_xray_batch_clear(&job->batch);
    PK_TRY(log->decode(log, cursor, &job->batch, BATCH_SIZE));
    if (!count && job->batch.size) {
      run.first_tsc = job->batch.data[0].tsc;
      run.first_thread = job->batch.data[0].thread;
    }
    if (job->batch.size)
      run.last_thread = PK_LAST(job->batch).thread;
    count += job->batch.size;
    struct process_bits processes = findings->processes;
    for (size_t i = 0; log->header.type == PK_XRAY_BASIC && i < job->batch.size; i++) {
      processes.set |= job->batch.data[i].process;
      processes.clear |= ~job->batch.data[i].process;
    }
    findings->processes = processes;
  } while (cursor->stop == PK_XRAY_BATCH_IS_FULL);
  run.extent.end = pk_reader_offset(&cursor->reader);
  run.last_tsc = cursor->last_tsc;
  if (count)
    PK_PUSH(job->runs, run);
  findings->run_count += count > 0;
  findings->record_count += count + cursor->skipped;
  return NULL;
}

static struct pk_error *scan_extents(void *context, struct pk_job *pipeline_job) {
  const struct index *index = context;
  const struct pk_xray_log *log = index->log;
  struct job *job = pipeline_job->scratch;
  job->runs.size = job->findings.size = 0;
  size_t first = pipeline_job->index * index->extents_per_job;
  for (size_t i = first; i < PK_MIN(first + index->extents_per_job, log->extents.size); i++) {
    struct findings findings = {0};
    pk_xray_cursor_start(&job->cursor, log, &log->extents.data[i], WINDOW_SIZE);
    while (job->cursor.stop != PK_XRAY_EXTENT_ENDS)
      PK_TRY(scan_run(log, job, &findings));
    findings.incomplete_size = pk_reader_remaining(&job->cursor.reader);
    findings.has_typed_event = job->cursor.met_typed_event;
    findings.final_context = job->cursor.context;
    PK_PUSH(job->findings, findings);
  }
  return NULL;
}

static struct pk_error *drop_incomplete_record(struct index *index, struct pk_xray_extent *extent,
                                               const struct findings *findings) {
  struct pk_input *input = index->log->input;
  uint64_t size = findings->incomplete_size;
  bool is_cut = index->log->has_cut_extent && extent->end == input->size;
  extent->end -= size;
  if (is_cut)
    return pk_input_cut_short(
        input, size,
        pk_input_at_offset(input, extent->end,
                           pk_error_new("%s is cut short", size ? "record" : "buffer")));
  if (size && !findings->has_typed_event)
    return pk_input_at_offset(input, extent->end,
                              pk_error_new("record crosses the end of its buffer"));
  index->broken_buffers += size > 0;
  return NULL;
}

static void inherit_function(struct pk_xray_context *context,
                             const struct pk_xray_context *previous) {
  bool same_thread = context->thread == previous->thread && context->process == previous->process;
  if (context->function == PK_XRAY_UNKNOWN_FUNCTION)
    context->function = same_thread ? previous->function : 0;
}

static struct pk_error *collect_runs(void *context, struct pk_job *pipeline_job) {
  struct index *index = context;
  struct pk_xray_log *log = index->log;
  struct job *job = pipeline_job->scratch;
  struct pk_xray_extent *extent = &log->extents.data[pipeline_job->index * index->extents_per_job];
  size_t run = 0;
  PK_FOR_EACH (findings, job->findings) {
    PK_TRY(drop_incomplete_record(index, extent, findings));
    for (size_t end = run + findings->run_count; run < end; run++)
      inherit_function(&job->runs.data[run].extent.context, &index->previous);
    inherit_function(&extent->context, &index->previous);
    inherit_function(&findings->final_context, &index->previous);
    index->previous = findings->final_context;
    log->record_count += findings->record_count;
    index->processes.set |= findings->processes.set;
    index->processes.clear |= findings->processes.clear;
    extent++;
  }
  log->has_too_many_runs |= log->runs.size + job->runs.size > RUN_LIMIT;
  if (!log->has_too_many_runs)
    PK_APPEND(log->runs, job->runs.data, job->runs.size);
  pk_progress_advance(&index->progress, job->findings.size);
  return NULL;
}

void pk_xray_warn_of_broken_buffers(const struct pk_input *input, uint64_t count) {
  pk_warn("%s: the last record is incomplete in %" PRIu64 " buffer%s; the XRay runtime drops 16 "
          "bytes of a buffer for each typed event",
          input->name, count, pk_plural(count));
}

struct pk_error *pk_xray_index(struct pk_xray_log *log, unsigned threads) {
  size_t count = log->extents.size;
  uint64_t bytes = (log->packed ? log->packed : log->input)->size;
  struct index index = {
      .log = log,
      .extents_per_job = PK_MAX(1, count / (bytes / PK_XRAY_EXTENT_SIZE + 1)),
      .progress = pk_progress_start("checking", count),
  };
  struct pk_error *error = pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{scan_extents, PK_IN_PARALLEL}, {collect_runs, PK_IN_ORDER}},
      .context = &index,
      .job_count = (count + index.extents_per_job - 1) / index.extents_per_job,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = threads,
      .useful_threads = USEFUL_THREADS,
  });
  pk_progress_cleanup(&index.progress);
  log->has_fork_sign |= (index.processes.set & index.processes.clear) != 0;
  if (log->has_too_many_runs) {
    free(log->runs.data);
    memset(&log->runs, 0, sizeof log->runs);
  }
  if (!error && !log->has_fork_sign)
    error = pk_xray_find_repeated_buffer(log);
  if (!error && index.broken_buffers)
    pk_xray_warn_of_broken_buffers(log->input, index.broken_buffers);
  return error;
}
