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

#define SEPARATOR ",\n"
#define LINE_START SEPARATOR "    { \"name\" : "
#define AFTER_NAME ", \"ph\" : \""
#define BEFORE_FRAME "\", \"sf\" : \""
#define LINE_END "\" }"

struct trace_writer {
  const struct pk_xray_names *names;
  const struct pk_xray_header *header;
  struct pk_microseconds clock;
  struct pk_xray_call_events call_events;
  struct pk_replayer replayer;
  struct pk_calltree tree;
  struct pk_fragments frame_names; // numbered as the names of the call events
  bool has_steps;
  struct pk_xray_losses losses;
};

static void trace_writer_cleanup(struct trace_writer *writer) {
  pk_xray_call_events_cleanup(&writer->call_events);
  pk_replayer_cleanup(&writer->replayer);
  pk_calltree_cleanup(&writer->tree);
  pk_fragments_cleanup(&writer->frame_names);
}

struct job_memory {
  struct pk_steps steps;
  bool has_first_step;
  struct pk_fragments functions, threads; // numbered as the names and tracks of the call events
  size_t longest; // of the functions' texts; a thread's is shorter than PK_COPY_BLOCK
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

// At most 58 bytes, with ten digits for each id.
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
  for (size_t name = memory->functions.texts.size; name < call_events->names.keys.size; name++) {
    pk_fragments_add(&memory->functions, call_events->names.keys.data[name], format_line_start,
                     writer->names);
    memory->longest = PK_MAX(memory->longest, PK_LAST(memory->functions.texts).size);
  }

  writer->losses.events += job->batch.size - call_events->events.size;
  for (size_t i = 0; job->batch.extras.size && i < job->batch.size; i++)
    writer->losses.arguments += pk_xray_get_extra(&job->batch, &job->batch.data[i]).argument_count;
}

static void format_steps(const void *context, struct pk_xray_job *job) {
  static const char before_frame[16] = BEFORE_FRAME, line_end[4] = LINE_END;
  const struct job_memory *memory = job->memory;
  struct pk_microseconds clock = ((const struct trace_writer *)context)->clock;
  const struct pk_str *functions = memory->functions.texts.data;
  const struct pk_str *threads = memory->threads.texts.data;
  if (job->next_item == job->item_count)
    return;
  const struct pk_step *next = memory->steps.data + job->next_item;
  const struct pk_step *end = memory->steps.data + job->item_count;
  char *start = pk_buffer_reserve(&job->text, PK_XRAY_TEXT_LIMIT + memory->longest + LINE_OVERHEAD);
  char *out = start;
  for (; next < end && out < start + PK_XRAY_TEXT_LIMIT; next++) {
    const struct pk_step step = *next;
    const struct pk_str function = functions[step.name], thread = threads[step.track];
    out = pk_copy_blocks(out, function);
    *out++ = step.is_enter ? 'B' : 'E';
    memcpy(out, thread.data, PK_COPY_BLOCK);
    out = pk_format_microseconds(out + thread.size, &clock, step.time);
    memcpy(out, before_frame, sizeof before_frame);
    out = pk_format_u64(out + strlen(BEFORE_FRAME), step.node);
    memcpy(out, line_end, sizeof line_end);
    out += strlen(LINE_END);
  }
  if (memory->has_first_step && !job->next_item) {
    out -= strlen(SEPARATOR);
    memmove(start, start + strlen(SEPARATOR), (size_t)(out - start));
  }
  pk_buffer_commit(&job->text, out);
  job->next_item = (size_t)(next - memory->steps.data);
}

static void put_stack_frame(const void *context, size_t node, struct pk_buffer *out) {
  const struct trace_writer *writer = context;
  uint32_t parent = pk_calltree_parent(&writer->tree, (uint32_t)node);
  pk_put_str(out, node ? PK_STR(",\n    \"") : PK_STR("\n    \""));
  pk_put_u64(out, node);
  pk_put(out, "\" : { \"name\" : ");
  pk_put_str(out, writer->frame_names.texts.data[pk_calltree_name(&writer->tree, (uint32_t)node)]);
  if (parent != PK_NO_ID) {
    pk_put(out, ", \"parent\": \"");
    pk_put_u64(out, parent);
    pk_put_char(out, '"');
  }
  pk_put(out, " }");
}

static struct pk_error *write_stack_frames(struct trace_writer *writer,
                                           const struct pk_xray_conversion *conversion) {
  PK_FOR_EACH (function, writer->call_events.names.keys)
    pk_fragments_add(&writer->frame_names, *function, format_name, writer->names);
  return pk_output_items(conversion->output, pk_calltree_size(&writer->tree), put_stack_frame,
                         writer, conversion->threads);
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
  PK_TRY(write_stack_frames(&writer, conversion));
  pk_put(out, "\n  }\n}\n");
  pk_xray_report_losses(&writer.losses, "trace_event");
  return NULL;
}
