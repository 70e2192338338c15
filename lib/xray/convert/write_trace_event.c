// Chrome's trace event format, laid out as llvm-xray does. One line per step of the replay:
//   { "name" : "f", "ph" : "B", "tid" : "9", "pid" : "8", "ts" : "1.0000", "sf" : "0" }
#include "writer.h"

#include "microseconds.h"
#include "profkit/model/replay.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/fragments.h"
#include "profkit/xray/log/call_events.h"

#include <inttypes.h>

enum { LINE_OVERHEAD = 4 * PK_COPY_BLOCK, NANOSECONDS_PER_SECOND = 1000000000 };

#define LINE_START ",\n    { \"name\" : "
#define AFTER_NAME ", \"ph\" : \""

struct trace_writer {
  const struct pk_xray_names *names;
  const struct pk_xray_header *header;
  struct pk_microseconds clock;
  struct pk_xray_call_events call_events;
  struct pk_replayer replayer;
  struct pk_calltree tree;
  bool has_steps;
  struct pk_xray_losses losses;
};

static void trace_writer_cleanup(struct trace_writer *writer) {
  pk_xray_call_events_cleanup(&writer->call_events);
  pk_replayer_cleanup(&writer->replayer);
  pk_calltree_cleanup(&writer->tree);
}

struct job_memory {
  struct pk_steps steps;
  bool has_first_step;
  struct pk_fragments functions, threads; // numbered as the names and tracks of the call events
};

static void release_memory(void *argument) {
  struct job_memory *memory = argument;
  free(memory->steps.data);
  pk_fragments_cleanup(&memory->functions);
  pk_fragments_cleanup(&memory->threads);
}

static void format_name(const void *names, uint64_t function, struct pk_buffer *out) {
  PK_AUTO(pk_buffer) name = {0};
  pk_xray_put_name(&name, names, (int32_t)function);
  pk_put_json_string(out, pk_buffer_str(&name));
}

static void format_line_start(const void *names, uint64_t function, struct pk_buffer *out) {
  pk_put(out, LINE_START);
  format_name(names, function, out);
  pk_put(out, AFTER_NAME);
}

static void format_thread(const void *context, uint64_t process_and_thread, struct pk_buffer *out) {
  const struct pk_xray_header *header = context;
  pk_put_format(out, "\", \"tid\" : \"%" PRIu32 "\", \"pid\" : \"%" PRIu64 "\", \"ts\" : \"",
                (uint32_t)process_and_thread,
                pk_xray_has_process_ids(header) ? process_and_thread >> 32 : 1);
}

static void replay_batch(void *context, struct pk_xray_job *job) {
  struct trace_writer *writer = context;
  struct pk_xray_call_events *call_events = &writer->call_events;
  struct job_memory *memory = job->memory;
  pk_xray_call_events_load(call_events, writer->header, &job->batch);
  pk_replayer_add_tracks(&writer->replayer, call_events->tracks.keys.size);
  memory->steps.size = 0;
  pk_replay_steps(&writer->replayer, call_events->events.data, call_events->events.size,
                  &memory->steps);
  job->item_count = memory->steps.size;
  memory->has_first_step = !writer->has_steps;
  writer->has_steps |= memory->steps.size > 0;
  for (size_t track = memory->threads.texts.size; track < call_events->tracks.keys.size; track++)
    pk_fragments_add(&memory->threads, call_events->tracks.keys.data[track], format_thread,
                     writer->header);
  for (size_t name = memory->functions.texts.size; name < call_events->names.keys.size; name++)
    pk_fragments_add(&memory->functions, call_events->names.keys.data[name], format_line_start,
                     writer->names);

  writer->losses.events += job->batch.size - call_events->events.size;
  for (size_t i = 0; job->batch.extras.size && i < job->batch.size; i++)
    writer->losses.arguments += pk_xray_get_extra(&job->batch, &job->batch.data[i]).argument_count;
}

static void format_steps(const void *context, struct pk_xray_job *job) {
  const struct trace_writer *writer = context;
  struct job_memory *memory = job->memory;
  struct pk_microseconds clock = writer->clock;
  struct pk_buffer text = job->text;
  size_t item = job->next_item;
  for (; item < job->item_count && text.size < PK_XRAY_TEXT_LIMIT; item++) {
    struct pk_step step = memory->steps.data[item];
    struct pk_str start = memory->functions.texts.data[step.name];
    if (PK_UNLIKELY(memory->has_first_step && item == 0))
      start = pk_str_skip(start, strlen(",\n"));
    char *out = pk_copy_blocks(pk_buffer_reserve(&text, start.size + LINE_OVERHEAD), start);
    *out++ = step.is_enter ? 'B' : 'E';
    out = pk_copy_blocks(out, memory->threads.texts.data[step.track]);
    out = pk_format_microseconds(out, &clock, step.time);
    out = pk_format_u64(pk_copy(out, PK_STR("\", \"sf\" : \"")), step.node);
    pk_buffer_commit(&text, pk_copy(out, PK_STR("\" }")));
  }
  job->text = text;
  job->next_item = item;
}

static struct pk_error *write_stack_frames(const struct trace_writer *writer,
                                           struct pk_output *output) {
  const struct pk_calltree *tree = &writer->tree;
  struct pk_buffer *out = &output->pending;
  PK_AUTO(pk_fragments) names = {0};
  for (uint32_t node = 0; node < pk_calltree_size(tree); node++) {
    pk_put(out, node ? ",\n    \"" : "\n    \"");
    pk_put_u64(out, node);
    pk_put(out, "\" : { \"name\" : ");
    int32_t function = pk_xray_function_id(&writer->call_events, pk_calltree_name(tree, node));
    pk_put_str(out, pk_fragments_get(&names, (uint32_t)function, format_name, writer->names));
    if (pk_calltree_parent(tree, node) != PK_NO_ID) {
      pk_put(out, ", \"parent\": \"");
      pk_put_u64(out, pk_calltree_parent(tree, node));
      pk_put_char(out, '"');
    }
    pk_put(out, " }");
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_xray_write_trace_event(const struct pk_xray_conversion *conversion) {
  const struct pk_xray_header *header = pk_xray_log_header(conversion->log);
  if (!header->frequency)
    pk_warn("the log's cycle frequency is 0; a tick is shown as a nanosecond");
  PK_AUTO(trace_writer) writer = {
      .names = conversion->names,
      .header = header,
      .clock = pk_microseconds_start(header->frequency ? header->frequency : NANOSECONDS_PER_SECOND,
                                     header->version >= 3 ? 4 : 3),
      .replayer = {{PK_EXIT_UNWINDS_FULLY}, &writer.tree},
  };
  struct pk_buffer *out = &conversion->output->pending;
  pk_put(out, "{\n  \"traceEvents\": [\n");
  PK_TRY(pk_xray_write_records(conversion, &(struct pk_xray_writer){
                                               .context = &writer,
                                               .memory_size = sizeof(struct job_memory),
                                               .release_memory = release_memory,
                                               .prepare = replay_batch,
                                               .format = format_steps,
                                           }));
  pk_put(out, "\n  ],\n  \"displayTimeUnit\": \"ns\",\n  \"stackFrames\": {");
  PK_TRY(write_stack_frames(&writer, conversion->output));
  pk_put(out, "\n  }\n}\n");
  pk_xray_report_losses(&writer.losses, "trace_event");
  return NULL;
}
