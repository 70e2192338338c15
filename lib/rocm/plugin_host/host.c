#include "profkit/rocm/plugin_host/host.h"

#include "functions.h"
#include "loader.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/pipeline.h"

#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20, SESSION = 1 };

struct pk_host {
  const char *path;
  struct pk_plugin plugin;
  bool is_initialized;
  bool sends_calls_singly;
  struct pk_host_facts facts;
  unsigned threads;
  uint64_t sent;
  // One buffer for each thread; all are delivered when the last is full.
  PK_VECTOR(struct pk_buffer) buffers;
  size_t current;
  struct pk_arena counters; // of the records in the buffers
};

static struct pk_error *prepare_folder(const char *folder) {
  PK_AUTO(pk_buffer) inside = {0};
  pk_put_format(&inside, "%s/", folder);
  pk_file_make_parents(inside.data);
  if (access(inside.data, W_OK) != 0 || setenv("OUTPUT_PATH", folder, 1) != 0)
    return pk_error_from_errno("%s", folder);
  return NULL;
}

struct pk_error *pk_host_open(const struct pk_host_options *options, struct pk_host **result) {
  struct pk_host *host = *result = PK_NEW(struct pk_host, 1);
  host->path = options->plugin;
  host->threads = PK_MAX(options->threads, 1);
  // rocprofv2's own rule.
  host->sends_calls_singly = strstr(basename(host->path), "json");
  host->facts.names = pk_strpool_new();
  host->facts.profiler_record_size =
      options->has_old_records ? PK_RP_OLD_PROFILER_SIZE : sizeof(struct pk_rp_profiler_record);
  PK_GROW_TO(host->buffers, 0);
  pk_host_publish(&host->facts);
  PK_TRY(pk_plugin_load(host->path, &host->plugin));
  if (options->folder)
    PK_TRY(prepare_folder(options->folder));
  if (host->plugin.initialize(PK_RP_MAJOR_VERSION, PK_RP_MINOR_VERSION, NULL) != 0)
    return pk_error_new("%s: the plugin refused to start with version %d.%d of the interface",
                        host->path, PK_RP_MAJOR_VERSION, PK_RP_MINOR_VERSION);
  host->is_initialized = true;
  return NULL;
}

void pk_host_close(struct pk_host *host) {
  if (!host)
    return;
  if (host->is_initialized)
    host->plugin.finalize();
  pk_host_publish(NULL);
  pk_strpool_free(host->facts.names);
  PK_FOR_EACH (buffer, host->buffers)
    pk_buffer_cleanup(buffer);
  free(host->buffers.data);
  pk_arena_cleanup(&host->counters);
  free(host);
}

uint32_t pk_host_add_name(struct pk_host *host, struct pk_str name) {
  return pk_strpool_intern(host->facts.names, name) + 1;
}

const char *pk_host_name(const struct pk_host *host, uint32_t number) {
  return pk_strpool_get(host->facts.names, number - 1).data;
}

static struct pk_error *check_write(const struct pk_host *host, int status) {
  return status ? pk_error_new("%s: the plugin failed to write its records", host->path) : NULL;
}

static struct pk_error *deliver(void *context, struct pk_job *job) {
  const struct pk_host *host = context;
  struct pk_buffer *buffer = &host->buffers.data[job->index];
  if (!buffer->size)
    return NULL;
  const void *begin = buffer->data, *end = buffer->data + buffer->size;
  buffer->size = 0;
  return check_write(host, host->plugin.write_buffer(begin, end, SESSION, job->index + 1));
}

struct pk_error *pk_host_flush(struct pk_host *host) {
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){.stages = {{deliver, PK_IN_PARALLEL}},
                                               .context = host,
                                               .job_count = host->current + 1,
                                               .threads = host->threads}));
  host->current = 0;
  pk_arena_cleanup(&host->counters);
  host->counters = (struct pk_arena){0};
  return NULL;
}

static struct pk_error *append(struct pk_host *host, const void *record, size_t size) {
  struct pk_buffer *buffer = &host->buffers.data[host->current];
  pk_put_bytes(buffer, record, size);
  if (buffer->size + sizeof(struct pk_rp_profiler_record) <= BUFFER_SIZE)
    return NULL;
  if (host->current + 1 == host->threads)
    return pk_host_flush(host);
  host->current++;
  PK_GROW_TO(host->buffers, host->current);
  return NULL;
}

struct pk_error *pk_host_send_dispatch(struct pk_host *host, struct pk_rp_profiler_record record) {
  record.header.kind = PK_RP_PROFILER;
  record.kernel = pk_pair((uint32_t)++host->sent, (uint32_t)record.kernel);
  size_t size = record.counter_count * sizeof *record.counters;
  record.counters =
      size ? memcpy(pk_arena_alloc(&host->counters, size), record.counters, size) : NULL;
  if (host->facts.profiler_record_size == PK_RP_OLD_PROFILER_SIZE)
    memmove((char *)&record + PK_RP_OLD_LAUNCH_OFFSET, &record.launch, sizeof record.launch);
  return append(host, &record, host->facts.profiler_record_size);
}

// Such a record cannot tell a mark from a push, so a mark goes as a range of no length.
static struct pk_error *send_roctx_singly(struct pk_host *host, struct pk_rp_tracer_record record) {
  bool is_mark = record.operation == PK_RP_MARK;
  struct pk_rp_roctx_data data = {record.name, record.external_id};
  record.api_data = &data;
  record.name = NULL;
  record.operation = (uint32_t)data.id;
  PK_TRY(check_write(host, host->plugin.write_record(record)));
  data.message = NULL;
  return is_mark ? check_write(host, host->plugin.write_record(record)) : NULL;
}

struct pk_error *pk_host_send_traced(struct pk_host *host, struct pk_rp_tracer_record record) {
  record.header = (struct pk_rp_header){PK_RP_TRACER, ++host->sent};
  if (!host->sends_calls_singly || record.domain == PK_RP_HIP_OPS || record.domain == PK_RP_HSA_OPS)
    return append(host, &record, sizeof record);
  if (record.domain == PK_RP_ROCTX)
    return send_roctx_singly(host, record);
  return check_write(host, host->plugin.write_record(record));
}

struct pk_error *pk_host_send_sample(struct pk_host *host, struct pk_rp_sample_record record) {
  record.header = (struct pk_rp_header){PK_RP_PC_SAMPLE, ++host->sent};
  return append(host, &record, sizeof record);
}
