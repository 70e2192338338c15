// A plugin that shares no code with profkit: it reads records by offset and prints them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef MAJOR
#define MAJOR 9
#endif
#ifndef STATUS
#define STATUS 0
#endif

struct tracer_record {
  unsigned long words[12];
};

int rocprofiler_next_record(const char *, const char **, uint64_t, uint64_t);
int rocprofiler_query_tracer_operation_name(uint32_t, uint32_t, const char **);
int rocprofiler_query_kernel_info_size(uint32_t, uint64_t, size_t *);
int rocprofiler_query_kernel_info(uint32_t, uint64_t, char **);
int rocprofiler_query_counter_info_size(uint64_t, uint32_t, uint64_t, size_t *);
int rocprofiler_query_counter_info(uint64_t, uint32_t, uint64_t, const char **);

#define FIELD(type, record, offset) (*(type *)((record) + (offset)))
#define U64(record, offset) FIELD(unsigned long, record, offset)
#define U32(record, offset) FIELD(unsigned, record, offset)

static void print_dispatch(const char *record, long size, uint64_t session) {
  char *kernel;
  size_t length;
  rocprofiler_query_kernel_info_size(0, U64(record, 16), &length);
  rocprofiler_query_kernel_info(0, U64(record, 16), &kernel);
  printf("dispatch %lu of %ld bytes: %s/%zu gpu %lu %lu-%lu grid %lu correlation %lu",
         U64(record, 8), size, kernel, length, U64(record, 24), U64(record, 40), U64(record, 48),
         U64(record, size - 96), U64(record, size - 8));
  free(kernel);
  const char *counter = FIELD(const char *, record, 56), *name;
  for (unsigned long i = 0; i < U64(record, 64); i++, counter += 16) {
    rocprofiler_query_counter_info_size(session, 0, U64(counter, 0), &length);
    rocprofiler_query_counter_info(session, 0, U64(counter, 0), &name);
    printf(" %s/%zu=%g", name, length, FIELD(double, counter, 8));
  }
  puts("");
}

static void print_traced(const char *record) {
  const char *name = FIELD(const char *, record, 88), *data = FIELD(const char *, record, 32);
  if (U32(record, 24) != 6)
    rocprofiler_query_tracer_operation_name(U32(record, 24), U32(record, 28), &name);
  else
    printf("roctx %u ", U32(record, 28));
  name = data ? FIELD(const char *, data, 0) : name;
  printf("domain %u: %s %lu-%lu agent %lu thread %u\n", U32(record, 24), name ? name : "null",
         U64(record, 48), U64(record, 56), U64(record, 64), U32(record, 80));
}

// NOLINTBEGIN(misc-use-internal-linkage)
int rocprofiler_plugin_initialize(uint32_t major, uint32_t minor, void *data) {
  (void)data;
  printf("initialize %u.%u\n", major, minor);
  return major == MAJOR ? 0 : -1;
}

int rocprofiler_plugin_write_buffer_records(const char *record, const char *end, uint64_t session,
                                            uint64_t buffer) {
  for (const char *next; record < end; record = next) {
    rocprofiler_next_record(record, &next, session, buffer);
    if (U32(record, 0) == 0)
      print_dispatch(record, next - record, session);
    else if (U32(record, 0) == 1)
      print_traced(record);
    else
      printf("sample at %#lx, step %ld\n", U64(record, 32), (long)(next - record));
    next = U32(record, 0) == 3 ? record + 56 : next;
  }
  return STATUS;
}

#ifndef INCOMPLETE
int rocprofiler_plugin_write_record(struct tracer_record record) {
  printf("single ");
  print_traced((const char *)&record);
  return STATUS;
}
#endif

void rocprofiler_plugin_finalize(void) { puts("finalize"); }
// NOLINTEND(misc-use-internal-linkage)
