#include "profkit/support/io/output.h"
#include "profkit/support/io/pipeline.h"

enum { ITEMS_PER_JOB = 256 };

struct item_writer {
  struct pk_output *output;
  size_t count;
  pk_item_formatter *format;
  const void *context;
};

static struct pk_error *format_items(void *context, struct pk_job *job) {
  const struct item_writer *writer = context;
  struct pk_buffer *text = job->scratch;
  text->size = 0;
  size_t end = PK_MIN(writer->count, (job->index + 1) * ITEMS_PER_JOB);
  for (size_t item = job->index * ITEMS_PER_JOB; item < end; item++)
    writer->format(writer->context, item, text);
  return NULL;
}

static struct pk_error *write_items(void *context, struct pk_job *job) {
  const struct item_writer *writer = context;
  return pk_output_write(writer->output, pk_buffer_str(job->scratch));
}

static void release_text(void *text) { pk_buffer_cleanup(text); }

struct pk_error *pk_output_items(struct pk_output *output, size_t count, pk_item_formatter *format,
                                 const void *context, unsigned threads) {
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{format_items, PK_IN_PARALLEL}, {write_items, PK_IN_ORDER}},
      .context = &(struct item_writer){output, count, format, context},
      .job_count = (count + ITEMS_PER_JOB - 1) / ITEMS_PER_JOB,
      .scratch_size = sizeof(struct pk_buffer),
      .release_scratch = release_text,
      .threads = threads,
      .useful_threads = 8,
  });
}
