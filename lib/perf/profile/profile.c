// Batches are made on all threads, and added to the tree of places in order.
#include "profkit/perf/profile.h"

#include "place_tree.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "shared.h"

// Adding to the tree is about a quarter of the work, and is not shared.
enum { USEFUL_THREADS = 8 };

struct builder {
  const struct pk_perf_recording *recording;
  struct pk_profile *profile;
  struct pk_perf_binaries binaries;
  struct pk_perf_namer namer;
  struct pk_perf_place_tree tree;
  struct pk_perf_reader ordered_reader;
  struct pk_id_vector columns;
  struct pk_perf_batch_plan plan;
  unsigned matches;
};

struct job {
  struct pk_perf_batch batch;
  struct pk_id_vector place_ids;
};

static void builder_cleanup(struct builder *builder) {
  pk_perf_place_tree_cleanup(&builder->tree);
  pk_perf_namer_cleanup(&builder->namer);
  pk_perf_binaries_cleanup(&builder->binaries);
  pk_perf_reader_cleanup(&builder->ordered_reader);
  pk_id_vector_cleanup(&builder->columns);
}

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_perf_batch_cleanup(&job->batch);
  pk_id_vector_cleanup(&job->place_ids);
}

static struct pk_error *make_batch(void *context, struct pk_job *job) {
  struct builder *builder = context;
  struct pk_perf_reader *reader =
      builder->recording->has_counter_values ? &builder->ordered_reader : NULL;
  return pk_perf_batch_read(&((struct job *)job->scratch)->batch, &builder->plan, reader,
                            job->index);
}

static struct pk_error *add_batch(void *context, struct pk_job *pipeline_job) {
  struct builder *builder = context;
  struct job *job = pipeline_job->scratch;
  builder->matches |= job->batch.matches;
  return pk_perf_place_tree_add(&builder->tree, &job->batch, &job->place_ids);
}

static struct pk_error *add_up_samples(struct builder *builder) {
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{make_batch,
                  builder->recording->has_counter_values ? PK_IN_ORDER : PK_IN_PARALLEL},
                 {add_batch, PK_IN_ORDER}},
      .context = builder,
      .job_count = builder->recording->chunks.size,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = builder->tree.threads,
      .useful_threads = USEFUL_THREADS,
  });
}

// Unpacking a module's debug information is one long step. A chunk from the middle shows which
// modules need it. If that chunk is damaged, adding up the samples says so.
static struct pk_error *open_debug_information(const struct builder *builder) {
  PK_AUTO(pk_perf_batch) batch = {0};
  pk_error_free(
      pk_perf_batch_read(&batch, &builder->plan, NULL, builder->recording->chunks.size / 2));
  PK_AUTO(pk_idmap) modules = {0};
  PK_FOR_EACH (place, batch.places.list)
    if (pk_idmap_find(&modules, place->module) == PK_NO_ID) {
      pk_idmap_add(&modules, place->module);
      pk_perf_namer_prepare(&builder->namer, *place);
    }
  return NULL;
}

static struct pk_error *run_side_by_side(void *builder, struct pk_job *job) {
  return job->index ? open_debug_information(builder) : add_up_samples(builder);
}

// The default is the first event that has samples.
static struct pk_error *add_columns(struct builder *builder) {
  struct pk_profile *profile = builder->profile;
  bool has_default = false;
  PK_FOR_EACH (event, builder->recording->events) {
    uint32_t column = PK_NO_ID;
    bool is_default = !has_default && event->sample_count;
    has_default |= is_default;
    if (event->sample_count || !pk_perf_event_is_dummy(event))
      PK_TRY(pk_error_within(pk_perf_add_event_column(profile, pk_str_of(event->name),
                                                      pk_perf_event_is_time(event), is_default,
                                                      &column),
                             "%s", builder->recording->name));
    PK_PUSH(builder->columns, column);
  }
  PK_FOR_EACH (column, builder->columns)
    if (*column != PK_NO_ID && !profile->columns.data[*column].is_kept)
      *column = PK_NO_ID;
  PK_TRY(pk_profile_finish_input(profile, builder->recording->name));
  return pk_profile_chosen_column(profile, &builder->tree.chosen_column);
}

// Code without frame pointers gives chains that end at once, or in junk.
static void report_missing_callers(const struct builder *builder) {
  const double notable_percent = 25;
  const struct pk_perf_recording *recording = builder->recording;
  struct pk_provenance *provenance = &builder->profile->provenance;
  double percent =
      100 * (double)builder->tree.rootless_weight / (double)PK_MAX(builder->namer.weight, 1);
  for (size_t i = 0; i < recording->events.size; i++) {
    const struct pk_perf_event *event = &recording->events.data[i];
    if (builder->columns.data[i] == PK_NO_ID ||
        builder->columns.data[i] != builder->tree.chosen_column)
      continue;
    if (!(event->fields & (PK_PERF_CALLCHAIN | PK_PERF_STACK_USER)) &&
        !(event->branch_filter & PK_PERF_OPEN_CALLS)) {
      provenance->lacks_stacks = true;
    } else if (percent >= notable_percent) {
      provenance->shortfalls |= PK_MISSED_CALLERS;
      pk_provenance_note(
          provenance,
          "%.1f%% of %s lacks its callers; build with -fno-omit-frame-pointer, or record with "
          "--call-graph=dwarf.",
          percent, basename(recording->name));
    }
  }
}

static void report_cut_stacks(const struct builder *builder) {
  double percent =
      100 * (double)builder->tree.cut_weight / (double)PK_MAX(builder->namer.weight, 1);
  if (builder->tree.cut_weight) {
    pk_provenance_note(&builder->profile->provenance,
                       "%.1f%% of %s is in stacks that were cut short, below [truncated].", percent,
                       basename(builder->recording->name));
    builder->profile->provenance.shortfalls |= PK_MISSED_CALLERS;
  }
  PK_FOR_EACH (event, builder->recording->events)
    if (event->sample_count && event->fields & PK_PERF_STACK_USER &&
        !pk_perf_can_unwind(builder->recording, event)) {
      pk_warn("%s: stacks are unwound only on x86-64 and AArch64, so these lack their callers; "
              "record with --call-graph=fp",
              builder->recording->name);
      break;
    }
}

// With a filter, fewer samples count than the event has, and the weight comes out too low.
static void set_sample_weight(const struct builder *builder) {
  uint32_t chosen = builder->tree.chosen_column;
  uint64_t samples = 0;
  for (size_t i = 0; i < builder->recording->events.size; i++)
    if (builder->columns.data[i] == chosen)
      samples += builder->recording->events.data[i].sample_count;
  if (samples)
    builder->profile->columns.data[chosen].sample_weight = builder->namer.weight / samples;
}

struct pk_error *pk_perf_add_to_profile(const struct pk_perf_recording *recording,
                                        const struct pk_perf_profile_options *options,
                                        struct pk_profile *profile) {
  if (!pk_is_all_time(options->filter->period) && !(recording->events.data->fields & PK_PERF_TIME))
    return pk_error_new("%s has no times, which --from and --to need; record with `perf record -T`",
                        recording->name);
  PK_AUTO(builder) builder = {recording, profile,
                              pk_perf_binaries_start(recording, options->search)};
  builder.namer = pk_perf_namer_start(&builder.binaries, profile, options->shows_inlined);
  builder.tree = (struct pk_perf_place_tree){&builder.namer, .threads = options->threads};
  PK_TRY(add_columns(&builder));
  builder.plan = (struct pk_perf_batch_plan){&builder.namer, options->filter, builder.columns.data};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{run_side_by_side, PK_IN_PARALLEL}},
      .context = &builder,
      .job_count = recording->chunks.size > 1 && pk_perf_namer_reads_source(&builder.namer) ? 2 : 1,
      .threads = options->threads,
  }));
  PK_TRY(pk_perf_place_tree_move(&builder.tree));
  options->filter->matches |= builder.matches;
  set_sample_weight(&builder);
  pk_perf_report_losses(recording, &profile->provenance);
  pk_perf_report_unnamed(&builder.namer);
  report_missing_callers(&builder);
  report_cut_stacks(&builder);
  return pk_perf_binaries_check(&builder.binaries);
}
