#include "writer.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"

#include <inttypes.h>

// Reading and writing are serial, which bounds what more threads can gain.
enum { USEFUL_THREADS = 4 };

struct driver {
  const struct pk_xray_writer *writer;
  struct pk_xray_stream *stream;
  struct pk_output *output;
};

struct slot {
  struct pk_xray_job job;
  void (*release_memory)(void *memory);
};

static void release_slot(void *scratch) {
  struct slot *slot = scratch;
  pk_xray_batch_cleanup(&slot->job.batch);
  pk_buffer_cleanup(&slot->job.text);
  if (slot->release_memory)
    slot->release_memory(slot->job.memory);
  free(slot->job.memory);
}

static struct pk_error *read_batch(void *context, struct pk_job *pipeline_job) {
  const struct driver *driver = context;
  struct slot *slot = pipeline_job->scratch;
  struct pk_xray_job *job = &slot->job;
  if (!job->memory && driver->writer->memory_size) {
    job->memory = pk_alloc(1, driver->writer->memory_size);
    slot->release_memory = driver->writer->release_memory;
  }
  PK_TRY(pk_xray_stream_next(driver->stream, &job->batch));
  job->item_count = job->batch.size;
  job->next_item = job->text.size = 0;
  pipeline_job->last = !job->batch.size;
  return NULL;
}

static struct pk_error *prepare_batch(void *context, struct pk_job *pipeline_job) {
  const struct pk_xray_writer *writer = ((const struct driver *)context)->writer;
  if (writer->prepare)
    writer->prepare(writer->context, pipeline_job->scratch);
  return NULL;
}

static struct pk_error *format_batch(void *context, struct pk_job *pipeline_job) {
  const struct pk_xray_writer *writer = ((const struct driver *)context)->writer;
  writer->format(writer->context, pipeline_job->scratch);
  return NULL;
}

static struct pk_error *write_batch(void *context, struct pk_job *pipeline_job) {
  const struct driver *driver = context;
  struct pk_xray_job *job = pipeline_job->scratch;
  for (;;) {
    PK_TRY(pk_output_write(driver->output, pk_buffer_str(&job->text)));
    if (job->next_item == job->item_count)
      return NULL;
    job->text.size = 0;
    driver->writer->format(driver->writer->context, job);
  }
}

struct pk_error *pk_xray_write_records(const struct pk_xray_conversion *conversion,
                                       const struct pk_xray_writer *writer) {
  PK_AUTO(pk_xray_stream) *stream = pk_xray_stream_new(conversion->log, conversion->order);
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_batch, PK_IN_ORDER},
                 {prepare_batch, PK_IN_ORDER},
                 {format_batch, PK_IN_PARALLEL},
                 {write_batch, PK_IN_ORDER}},
      .context = &(struct driver){writer, stream, conversion->output},
      .job_count = SIZE_MAX,
      .scratch_size = sizeof(struct slot),
      .release_scratch = release_slot,
      .threads = conversion->threads,
      .useful_threads = pk_xray_log_is_small(conversion->log) ? 1 : USEFUL_THREADS,
  });
}

void pk_xray_report_losses(const struct pk_xray_losses *losses, const char *format) {
  const struct {
    uint64_t count;
    const char *one, *many;
  } kinds[] = {
      {losses->arguments, "argument", "arguments"},
      {losses->events, "custom or typed event", "custom or typed events"},
      {losses->cpus, "CPU number above 255", "CPU numbers above 255"},
  };
  PK_AUTO(pk_buffer) list = {0};
  for (size_t i = 0; i < PK_COUNT(kinds); i++)
    if (kinds[i].count)
      pk_put_format(&list, "%s%" PRIu64 " %s", list.size ? " and " : "", kinds[i].count,
                    kinds[i].count == 1 ? kinds[i].one : kinds[i].many);
  if (list.size)
    pk_warn("%s leaves out %s; -f yaml holds everything", format, list.data);
}
