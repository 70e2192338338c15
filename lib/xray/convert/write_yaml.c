// One line per record:
//   - { type: 0, func-id: 4, function: f, args: [ 40 ], cpu: 0, thread: 9, process: 8,
//       kind: function-enter-arg, tsc: 15, data: '' }
#include "writer.h"

#include "profkit/support/base/fragments.h"
#include "profkit/support/codec/yaml.h"

#include <inttypes.h>

enum { LINE_OVERHEAD = 4 * PK_COPY_BLOCK };

struct line_parts {
  struct pk_fragments functions, threads, kinds;
};

static void release_parts(void *memory) {
  struct line_parts *parts = memory;
  pk_fragments_cleanup(&parts->functions);
  pk_fragments_cleanup(&parts->threads);
  pk_fragments_cleanup(&parts->kinds);
}

static void format_function(const void *names, uint64_t type_and_id, struct pk_buffer *out) {
  PK_AUTO(pk_buffer) name = {0};
  pk_xray_put_name(&name, names, (int32_t)type_and_id);
  pk_put_format(out, "  - { type: %" PRIu64 ", func-id: %" PRId32 ", function: ", type_and_id >> 32,
                (int32_t)type_and_id);
  pk_put_yaml_scalar(out, pk_buffer_str(&name));
  pk_put(out, ", ");
}

static void format_thread(const void *unused, uint64_t process_and_thread, struct pk_buffer *out) {
  (void)unused;
  if ((uint32_t)process_and_thread)
    pk_put_format(out, ", thread: %" PRIu32, (uint32_t)process_and_thread);
  if (process_and_thread >> 32)
    pk_put_format(out, ", process: %" PRIu64, process_and_thread >> 32);
}

static void format_kind(const void *unused, uint64_t kind, struct pk_buffer *out) {
  (void)unused;
  pk_put_format(out, ", kind: %s, tsc: ", pk_xray_kind_names[kind].data);
}

static void put_arguments(struct pk_buffer *out, struct pk_xray_extra extra) {
  for (size_t i = 0; i < extra.argument_count; i++) {
    pk_put(out, i ? ", " : "args: [ ");
    pk_put_u64(out, pk_xray_argument(extra, i));
  }
  if (extra.argument_count)
    pk_put(out, " ], ");
}

static inline char *format_cpu_to_tsc(char *out, const struct pk_xray_record *record,
                                      struct line_parts *parts) {
  out = pk_format_u64(pk_copy(out, PK_STR("cpu: ")), record->cpu);
  uint64_t thread = pk_pair(record->process, record->thread);
  out = pk_copy_blocks(out, pk_fragments_get(&parts->threads, thread, format_thread, NULL));
  out = pk_copy_blocks(out, pk_fragments_get(&parts->kinds, record->kind, format_kind, NULL));
  return pk_format_u64(out, record->tsc);
}

static void put_rest_with_extra(struct pk_xray_job *job, const struct pk_xray_record *record) {
  struct pk_buffer *out = &job->text;
  struct pk_xray_extra extra = pk_xray_get_extra(&job->batch, record);
  put_arguments(out, extra);
  pk_buffer_commit(out,
                   format_cpu_to_tsc(pk_buffer_reserve(out, LINE_OVERHEAD), record, job->memory));
  pk_put(out, ", data: ");
  if (extra.payload.size)
    pk_put_yaml_scalar(out, extra.payload);
  pk_put(out, extra.payload.size ? " }\n" : "'' }\n");
}

static void format_records(const void *names, struct pk_xray_job *job) {
  struct line_parts *parts = job->memory;
  struct pk_buffer *text = &job->text;
  size_t item = job->next_item;
  for (; item < job->item_count && text->size < PK_XRAY_TEXT_LIMIT; item++) {
    const struct pk_xray_record *record = &job->batch.data[item];
    struct pk_str function =
        pk_fragments_get(&parts->functions, pk_pair(record->type, (uint32_t)record->function),
                         format_function, names);
    char *out = pk_copy_blocks(pk_buffer_reserve(text, function.size + LINE_OVERHEAD), function);
    if (PK_UNLIKELY(record->extra)) {
      pk_buffer_commit(text, out);
      put_rest_with_extra(job, record);
    } else {
      out = format_cpu_to_tsc(out, record, parts);
      pk_buffer_commit(text, pk_copy(out, PK_STR(", data: '' }\n")));
    }
  }
  job->next_item = item;
}

struct pk_error *pk_xray_write_yaml(const struct pk_xray_conversion *conversion) {
  const struct pk_xray_header *header = pk_xray_log_header(conversion->log);
  struct pk_buffer *out = &conversion->output->pending;
  pk_put_format(out,
                "---\nheader:\n"
                "  version:         %u\n"
                "  type:            %u\n"
                "  constant-tsc:    %s\n"
                "  nonstop-tsc:     %s\n"
                "  cycle-frequency: %" PRIu64 "\n"
                "records:%s\n",
                header->version, header->type, header->constant_tsc ? "true" : "false",
                header->nonstop_tsc ? "true" : "false", header->frequency,
                pk_xray_log_record_count(conversion->log) ? "" : "         []");

  PK_TRY(pk_xray_write_records(conversion, &(struct pk_xray_writer){
                                               .context = (void *)conversion->names,
                                               .memory_size = sizeof(struct line_parts),
                                               .release_memory = release_parts,
                                               .format = format_records,
                                           }));
  pk_put(out, "...\n");
  return NULL;
}
