// Samples from perf.data. Memory: besides the recording's maps, a batch for each thread.
#include "locator.h"
#include "readers.h"

#include "profkit/perf/samples.h"
#include "profkit/support/io/pipeline.h"

#include <linux/perf_event.h>

struct recording_import {
  struct pk_collector *collector;
  struct pk_perf_recording recording;
  struct pk_locator locator;
  bool *is_used; // by event
};

static void recording_import_cleanup(struct recording_import *import) {
  pk_perf_recording_cleanup(&import->recording);
  pk_locator_cleanup(&import->locator);
  free(import->is_used);
}

struct chunk_reader {
  const struct recording_import *import;
  struct pk_perf_reader reader;
  struct pk_map_cache maps;
  struct pk_sample_batch batch;
};

static void release_chunk_reader(void *scratch) {
  struct chunk_reader *chunk = scratch;
  pk_perf_reader_cleanup(&chunk->reader);
  pk_sample_batch_cleanup(&chunk->batch);
}

static enum pk_sample_kind classify(const struct pk_perf_event *event) {
  // Between branches of only some kinds, the code that ran is not known.
  const uint64_t some_kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
                              PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
                              PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_IND_JUMP |
                              PERF_SAMPLE_BRANCH_CALL;
  if (!event->sample_count)
    return PK_NO_SAMPLES;
  if (event->fields & PK_PERF_BRANCH_STACK &&
      (event->branch_filter & PK_PERF_ANY_BRANCH || !(event->branch_filter & some_kinds))) {
    // With a copy of the stack, the chain has only the kernel's frames.
    bool has_stacks = event->fields & PK_PERF_CALLCHAIN && !(event->fields & PK_PERF_STACK_USER);
    return has_stacks ? PK_STACK_SAMPLES : PK_BRANCH_SAMPLES;
  }
  bool follows_execution = pk_perf_event_is_time(event) || (event->type != PERF_TYPE_SOFTWARE &&
                                                            event->type != PERF_TYPE_TRACEPOINT);
  return event->fields & PK_PERF_IP && follows_execution ? PK_TIMER_SAMPLES : PK_NO_SAMPLES;
}

// Time, cycles and instructions say more about how often code runs than misses do.
static unsigned rank(const struct pk_perf_event *event) {
  bool is_general =
      pk_perf_event_is_time(event) ||
      (event->type == PERF_TYPE_HARDWARE && (uint32_t)event->config <= PERF_COUNT_HW_INSTRUCTIONS);
  return 2 * classify(event) + is_general;
}

// Branches add up whatever event took them. Timer samples count for the best event alone, which a
// processor with two kinds of core has twice.
static struct pk_error *choose_events(struct recording_import *import) {
  const struct pk_perf_recording *recording = &import->recording;
  if (!recording->sample_count)
    return pk_error_new("the recording has no samples");
  const struct pk_perf_event *best = recording->events.data;
  PK_FOR_EACH (event, recording->events)
    if (rank(event) > rank(best))
      best = event;
  enum pk_sample_kind kind = classify(best);
  if (kind == PK_NO_SAMPLES)
    return pk_error_new("none of its samples tell how often code runs; record a clock or a "
                        "hardware event, as with `perf record -e cpu-clock`");
  import->is_used = PK_NEW(bool, recording->events.size);
  for (size_t i = 0; i < recording->events.size; i++) {
    const struct pk_perf_event *event = &recording->events.data[i];
    bool is_alike = event->type == best->type && (uint32_t)event->config == (uint32_t)best->config;
    bool adds_up = kind != PK_TIMER_SAMPLES && !recording->has_counter_values;
    import->is_used[i] = classify(event) == kind && (is_alike || adds_up);
  }
  return pk_collector_expect(import->collector, kind);
}

static uint64_t locate(struct chunk_reader *chunk, struct pk_perf_view view, uint64_t address) {
  return pk_locate(&chunk->import->locator, &chunk->maps, view, address);
}

static void add_frames(struct chunk_reader *chunk, struct pk_perf_view view,
                       struct pk_perf_words chain) {
  for (size_t i = 0; i < chain.size; i++)
    if (pk_perf_word(chain, i) < (uint64_t)PERF_CONTEXT_MAX)
      PK_PUSH(chunk->batch.new_frames, locate(chunk, view, pk_perf_word(chain, i)));
}

static void take_sample(void *context, const struct pk_perf_sample *sample) {
  struct chunk_reader *chunk = context;
  const struct recording_import *import = chunk->import;
  const struct pk_profgen_options *options = import->collector->options;
  if (!import->is_used[sample->event] ||
      (options->pid >= 0 && !options->is_kernel && sample->pid != options->pid))
    return;
  struct pk_perf_view view =
      pk_perf_view_of(&import->recording.processes, sample->pid, sample->moment);
  enum pk_sample_kind kind = import->collector->kind;
  if (kind == PK_TIMER_SAMPLES)
    PK_PUSH(chunk->batch.new_frames, locate(chunk, view, sample->address));
  if (kind == PK_STACK_SAMPLES) {
    add_frames(chunk, view, sample->chain);
    add_frames(chunk, view, sample->deferred_chain);
  }
  for (size_t i = 0; kind != PK_TIMER_SAMPLES && i + 2 < sample->branches.size; i += 3) {
    uint64_t from = locate(chunk, view, pk_perf_word(sample->branches, i));
    uint64_t to = locate(chunk, view, pk_perf_word(sample->branches, i + 1));
    PK_PUSH(chunk->batch.new_branches, (struct pk_taken_branch){from, to});
  }
  pk_sample_batch_add(&chunk->batch, import->locator.code, kind, 1);
}

static struct pk_error *read_chunk(void *context, struct pk_job *job) {
  struct chunk_reader *chunk = job->scratch;
  chunk->import = context;
  pk_sample_batch_clear(&chunk->batch);
  return pk_perf_read_samples(&chunk->reader, &chunk->import->recording, job->index, take_sample,
                              chunk);
}

static struct pk_error *collect_chunk(void *context, struct pk_job *job) {
  const struct recording_import *import = context;
  const struct chunk_reader *chunk = job->scratch;
  pk_collector_add(import->collector, &chunk->batch);
  return NULL;
}

// Without a build id, only its age shows that the file at the recorded path was built again.
static struct pk_error *refuse_younger_binary(const struct pk_perf_recording *recording,
                                              const struct pk_input *binary) {
  PK_AUTO_FREE char *path = realpath(binary->name, NULL);
  if (!path || !binary->is_file || !recording->modified_ns ||
      binary->stamp.modified_ns <= recording->modified_ns)
    return NULL;
  PK_FOR_EACH (module, recording->modules)
    if (!module->build_id.size && strcmp(module->path, path) == 0)
      return pk_error_new("%s is younger than the recording, which has no build id for it; record "
                          "again, or name a copy of the binary that ran",
                          binary->name);
  return NULL;
}

static struct pk_error *find_binary(struct recording_import *import) {
  const struct pk_code *code = import->collector->counters->code;
  const struct pk_profgen_options *options = import->collector->options;
  const struct pk_perf_modules *modules = &import->recording.modules;
  import->locator = pk_locator_start(code, options, modules, &import->recording.processes);
  if (!import->locator.has_binary) {
    PK_TRY(pk_refuse_other_build(code, options, modules));
    struct pk_error *error = pk_error_new("No relevant mmap event is found in perf data: ");
    pk_describe_missing_binary(&error->message, code, modules);
    return error;
  }
  PK_TRY(refuse_younger_binary(&import->recording, pk_code_facts(code)->program->input));
  PK_AUTO(pk_perf_map_vector) maps = pk_perf_list_maps(&import->recording.processes);
  PK_FOR_EACH (map, maps)
    pk_collector_report_map(import->collector, modules->data[map->module].path, map->start);
  return NULL;
}

struct pk_error *pk_collect_recording(struct pk_collector *collector, const char *path,
                                      struct pk_input **opened) {
  PK_AUTO(recording_import) import = {.collector = collector};
  const struct pk_perf_recording *recording = &import.recording;
  PK_TRY(pk_perf_open(&import.recording, path, opened, collector->options->recover));
  PK_TRY(pk_error_within(choose_events(&import), "%s", recording->name));
  PK_TRY(pk_error_within(find_binary(&import), "%s", recording->name));
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_chunk, PK_IN_PARALLEL}, {collect_chunk, PK_IN_ORDER}},
      .context = &import,
      .job_count = recording->chunks.size,
      .scratch_size = sizeof(struct chunk_reader),
      .release_scratch = release_chunk_reader,
      .threads = recording->has_counter_values ? 1 : collector->options->threads,
  }));
  pk_perf_report_losses(recording, NULL);
  return pk_error_within(pk_collector_end_input(collector, import.locator.is_certain, NULL), "%s",
                         recording->name);
}
