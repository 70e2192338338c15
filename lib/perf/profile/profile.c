// Batches are made on all threads, and added to the tree in order.
#include "profkit/perf/profile.h"

#include "batch.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "shared.h"

// Adding to the tree is about a quarter of the work, and is not shared.
enum { USEFUL_THREADS = 8 };

struct builder {
  const struct pk_perf_recording *recording;
  struct pk_perf_filter *filter;
  struct pk_profile *profile;
  struct pk_perf_binaries binaries;
  struct pk_perf_namer namer;
  struct pk_perf_reader ordered_reader;
  struct pk_id_vector columns;
  struct pk_perf_batch_plan plan;
  uint32_t chosen_column;
  uint64_t cut_weight;
  unsigned matches;
  struct pk_id_vector paths[PK_PERF_SLOTS]; // the parent of the roots, and the node of each frame
};

struct named_place {
  uint32_t begin, end; // in the job's locations
  bool is_named;
};

struct job {
  struct pk_perf_batch batch;
  PK_VECTOR(struct named_place) names; // by place
  struct pk_id_vector locations;
};

static void builder_cleanup(struct builder *builder) {
  pk_perf_namer_cleanup(&builder->namer);
  pk_perf_binaries_cleanup(&builder->binaries);
  pk_perf_reader_cleanup(&builder->ordered_reader);
  pk_id_vector_cleanup(&builder->columns);
  for (size_t i = 0; i < PK_PERF_SLOTS; i++)
    pk_id_vector_cleanup(&builder->paths[i]);
}

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_perf_batch_cleanup(&job->batch);
  free(job->names.data);
  pk_id_vector_cleanup(&job->locations);
}

static struct pk_error *make_batch(void *context, struct pk_job *job) {
  struct builder *builder = context;
  return pk_perf_batch_read(
      &((struct job *)job->scratch)->batch, &builder->plan,
      builder->recording->has_counter_values ? &builder->ordered_reader : NULL, job->index);
}

static void name_new_places(struct builder *builder, struct job *job) {
  while (job->names.size < job->batch.places.size) {
    uint32_t begin = (uint32_t)job->locations.size;
    bool is_named = pk_perf_name_place(&builder->namer, job->batch.places.data[job->names.size],
                                       &job->locations);
    PK_PUSH(job->names, (struct named_place){begin, (uint32_t)job->locations.size, is_named});
  }
}

static void add_entry(struct builder *builder, const struct job *job,
                      const struct pk_perf_entry *entry, const uint32_t *places) {
  struct pk_profile *profile = builder->profile;
  struct pk_id_vector *path = &builder->paths[pk_perf_slot_of(entry->tid)];
  path->size = entry->shared ? entry->shared + 1 : 0;
  if (!entry->shared) {
    struct pk_perf_task task = {entry->pid, entry->tid,
                                pk_str_of(entry->command ? entry->command : "")};
    PK_PUSH(*path, pk_perf_add_root(profile, task, entry->is_cut));
  }
  uint32_t node = PK_LAST(*path);
  for (uint32_t i = 0; i < entry->added; i++) {
    struct named_place name = job->names.data[places[i]];
    for (uint32_t at = name.begin; at < name.end; at++)
      node = pk_profile_child(profile, node, job->locations.data[at]);
    PK_PUSH(*path, node);
  }
  pk_profile_add(profile, node, entry->column, entry->weight);
  if (entry->column != builder->chosen_column)
    return;
  uint32_t leaf = places[entry->added - 1];
  pk_perf_namer_count(&builder->namer, job->batch.places.data[leaf].module,
                      job->names.data[leaf].is_named, entry->weight);
  builder->cut_weight = pk_add_capped(builder->cut_weight, entry->is_cut ? entry->weight : 0);
}

static struct pk_error *add_batch(void *context, struct pk_job *pipeline_job) {
  struct builder *builder = context;
  struct job *job = pipeline_job->scratch;
  name_new_places(builder, job);
  builder->matches |= job->batch.matches;
  const uint32_t *places = job->batch.frames.data;
  PK_FOR_EACH (entry, job->batch.entries) {
    add_entry(builder, job, entry, places);
    places += entry->added;
  }
  return NULL;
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
      PK_TRY(pk_perf_add_event_column(profile, pk_str_of(event->name), pk_perf_event_is_time(event),
                                      is_default, &column));
    PK_PUSH(builder->columns, column);
  }
  PK_FOR_EACH (column, builder->columns)
    if (*column != PK_NO_ID && !profile->columns.data[*column].is_kept)
      *column = PK_NO_ID;
  // A later input may be the one that has the event.
  builder->chosen_column = PK_NO_ID;
  pk_error_free(pk_profile_chosen_column(profile, &builder->chosen_column));
  return NULL;
}

static void report_cut_stacks(const struct builder *builder) {
  double percent = 100 * (double)builder->cut_weight / (double)PK_MAX(builder->namer.weight, 1);
  if (builder->cut_weight)
    pk_provenance_note(&builder->profile->provenance,
                       "%.1f%% of %s is in stacks that were cut short, below [truncated].", percent,
                       basename(builder->recording->name));
  PK_FOR_EACH (event, builder->recording->events)
    if (event->sample_count && event->fields & PK_PERF_STACK_USER &&
        !pk_perf_can_unwind(builder->recording, event)) {
      pk_warn("%s: stacks are unwound only on x86-64 and AArch64, so these lack their callers; "
              "record with --call-graph=fp",
              builder->recording->name);
      break;
    }
}

struct pk_error *pk_perf_add_to_profile(const struct pk_perf_recording *recording,
                                        const struct pk_perf_profile_options *options,
                                        struct pk_profile *profile) {
  if (!pk_is_all_time(options->filter->period) && !(recording->events.data->fields & PK_PERF_TIME))
    return pk_error_new("%s has no times, which --from and --to need; record with `perf record -T`",
                        recording->name);
  PK_AUTO(builder) builder = {recording, options->filter, profile,
                              pk_perf_binaries_start(recording, options->search)};
  builder.namer = pk_perf_namer_start(&builder.binaries, profile, options->shows_inlined);
  PK_TRY(add_columns(&builder));
  builder.plan = (struct pk_perf_batch_plan){&builder.namer, options->filter, builder.columns.data};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{make_batch, recording->has_counter_values ? PK_IN_ORDER : PK_IN_PARALLEL},
                 {add_batch, PK_IN_ORDER}},
      .context = &builder,
      .job_count = recording->chunks.size,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = options->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  options->filter->matches |= builder.matches;
  pk_perf_report_losses(recording, &profile->provenance);
  pk_perf_report_unnamed(&builder.namer);
  report_cut_stacks(&builder);
  return pk_perf_binaries_check(&builder.binaries);
}
