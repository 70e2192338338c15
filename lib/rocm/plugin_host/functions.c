#include "functions.h"

#include "profkit/rocm/plugin/abi.h"

enum { SUCCESS = 0, FAILURE = -1 };

static const struct pk_host_facts *published;

void pk_host_publish(const struct pk_host_facts *facts) { published = facts; }

static int find_name(uint64_t number, const char **name) {
  if (!published || !number || number > pk_strpool_size(published->names))
    return FAILURE;
  *name = pk_strpool_get(published->names, (uint32_t)number - 1).data;
  return SUCCESS;
}

// As in rocprofv2, this steps over a PC sample as over a tracer record, which is too far: samples
// are packed. A plugin that trusts it there fails here as it would on a GPU.
int rocprofiler_next_record(const struct pk_rp_header *record, const struct pk_rp_header **next,
                            uint64_t session, uint64_t buffer) {
  (void)session, (void)buffer;
  if (!published)
    return FAILURE;
  size_t size = record->kind == PK_RP_PROFILER ? published->profiler_record_size
                                               : sizeof(struct pk_rp_tracer_record);
  *next = (const struct pk_rp_header *)((const char *)record + size);
  return SUCCESS;
}

int rocprofiler_query_tracer_operation_name(uint32_t domain, uint32_t operation,
                                            const char **name) {
  return domain <= PK_RP_HIP_API ? find_name(operation, name) : FAILURE;
}

int rocprofiler_query_kernel_info_size(uint32_t kind, uint64_t kernel, size_t *size) {
  const char *name;
  if (kind || find_name((uint32_t)kernel, &name) != SUCCESS)
    return FAILURE;
  *size = strlen(name) + strlen(".kd");
  return SUCCESS;
}

int rocprofiler_query_kernel_info(uint32_t kind, uint64_t kernel, const char **symbol) {
  const char *name;
  if (kind || find_name((uint32_t)kernel, &name) != SUCCESS)
    return FAILURE;
  size_t size = strlen(name);
  char *copy = pk_realloc(NULL, size + sizeof ".kd", 1);
  memcpy(mempcpy(copy, name, size), ".kd", sizeof ".kd");
  *symbol = copy;
  return SUCCESS;
}

int rocprofiler_query_counter_info(uint64_t session, uint32_t kind, uint64_t counter,
                                   const char **name) {
  (void)session;
  return kind ? FAILURE : find_name(counter, name);
}

int rocprofiler_query_counter_info_size(uint64_t session, uint32_t kind, uint64_t counter,
                                        size_t *size) {
  const char *name;
  if (rocprofiler_query_counter_info(session, kind, counter, &name) != SUCCESS)
    return FAILURE;
  *size = strlen(name);
  return SUCCESS;
}
