// Files are read in parallel and added up in order.
#include "file.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/io/pipeline.h"
#include "runtime.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { USEFUL_THREADS = 4, WINDOWS_LOAD_ALIGNMENT = 1 << 16 };

struct sum_state {
  const struct pk_gmon_files *files;
  struct pk_gmon *profile;
  const struct pk_symbol *windows_start; // where MinGW's histogram starts, if an offset is sought
  uint64_t load_offset;                  // of the current profile
  bool has_unit;                         // the profile's unit is that of a histogram with a rate
  struct pk_idmap histogram_ids;         // keyed by a hash of shape and rate
  struct pk_idmap arc_ids;               // keyed by a hash of both addresses
  struct pk_idmap block_ids;
  struct pk_progress progress;
};

static void sum_state_cleanup(struct sum_state *state) {
  pk_idmap_cleanup(&state->histogram_ids);
  pk_idmap_cleanup(&state->arc_ids);
  pk_idmap_cleanup(&state->block_ids);
  pk_progress_cleanup(&state->progress);
}

void pk_gmon_cleanup(struct pk_gmon *profile) {
  PK_FOR_EACH (histogram, profile->histograms)
    free(histogram->bins);
  free(profile->histograms.data);
  free(profile->arcs.data);
  free(profile->blocks.data);
  free(profile->files.data);
}

static struct pk_error *check_unit(struct sum_state *state,
                                   const struct pk_gmon_histogram_record *record) {
  struct pk_gmon_unit *unit = &state->profile->unit;
  if (!state->has_unit)
    *unit = record->unit;
  if (!record->range.rate)
    return NULL;
  state->has_unit = true;
  if (strcmp(record->unit.name, unit->name) != 0)
    return pk_error_new("this histogram counts %s, and earlier ones %s; report on them apart",
                        record->unit.name, unit->name);
  return NULL;
}

static bool has_same_shape(const struct pk_gmon_histogram *a, const struct pk_gmon_histogram *b) {
  return a->low == b->low && a->high == b->high && a->bin_count == b->bin_count;
}

static struct pk_gmon_histogram *
find_histogram(struct sum_state *state, struct pk_gmon_histogram range, size_t filled_count) {
  struct pk_gmon *profile = state->profile;
  const uint64_t fields[] = {range.low, range.high, pk_pair(range.bin_count, range.rate)};
  for (uint64_t key = XXH3_64bits(fields, sizeof fields);; key++) {
    uint32_t id = pk_idmap_intern(&state->histogram_ids, key);
    if (id == profile->histograms.size) {
      // Untouched pages take no memory, so a sparse histogram does without huge pages.
      bool is_dense = filled_count > range.bin_count / 256;
      range.bins = (is_dense ? pk_alloc_table : pk_alloc)(range.bin_count, sizeof *range.bins);
      PK_PUSH(profile->histograms, range);
    }
    struct pk_gmon_histogram *found = &profile->histograms.data[id];
    if (has_same_shape(found, &range) && found->rate == range.rate)
      return found;
  }
}

static void extend_span(struct pk_gmon_histogram *span, const struct pk_gmon_histogram *range) {
  if (!span->high)
    *span = *range;
  else if (!has_same_shape(span, range))
    *span = (struct pk_gmon_histogram){.low = PK_MIN(span->low, range->low),
                                       .high = PK_MAX(span->high, range->high)};
}

static struct pk_error *add_histogram(struct sum_state *state, struct pk_gmon_file *file,
                                      const struct pk_gmon_histogram_record *record) {
  struct pk_gmon_histogram range = record->range;
  if (range.low < state->files->load_offset)
    return pk_error_new("the histogram starts at 0x%" PRIx64 ", below the load offset", range.low);
  range.low -= state->load_offset;
  range.high -= state->load_offset;
  if (range.high < range.low)
    return pk_error_new("the histogram reaches past the highest address");
  PK_TRY(check_unit(state, record));
  extend_span(&file->info.span, &range);
  size_t first = record == file->histograms.data ? 0 : record[-1].filled_end;
  struct pk_gmon_histogram *sum = find_histogram(state, range, record->filled_end - first);
  uint64_t *bins = sum->bins, samples = 0;
  for (size_t i = first; i < record->filled_end; i++) {
    bins[file->filled_bins.data[i].bin] += file->filled_bins.data[i].samples;
    samples += file->filled_bins.data[i].samples;
  }
  sum->samples += samples;
  return NULL;
}

static size_t find_arc(struct sum_state *state, uint64_t from, uint64_t to) {
  struct pk_gmon *profile = state->profile;
  for (uint64_t key = from * UINT64_C(0x9e3779b97f4a7c15) + to;; key += from | 1) {
    uint32_t id = pk_idmap_intern(&state->arc_ids, key);
    if (id == profile->arcs.size)
      PK_PUSH(profile->arcs, (struct pk_gmon_arc){from, to, 0});
    if (profile->arcs.data[id].from == from && profile->arcs.data[id].to == to)
      return id;
  }
}

// If the whole input is one part, its arcs need no adding up.
static void take_arcs(struct sum_state *state, struct pk_gmon_file *file) {
  struct pk_gmon *profile = state->profile;
  profile->arcs = file->arcs;
  file->arcs = (struct pk_gmon_arc_vector){0};
  PK_FOR_EACH (arc, profile->arcs) {
    arc->from -= state->load_offset;
    arc->to -= state->load_offset;
  }
}

static void add_arcs(struct sum_state *state, const struct pk_gmon_file *file) {
  struct pk_gmon *profile = state->profile;
  // Runs of one program list their arcs in much the same order, so the next one is tried first.
  size_t id = 0;
  PK_FOR_EACH (arc, file->arcs) {
    uint64_t from = arc->from - state->load_offset, to = arc->to - state->load_offset;
    if (id == profile->arcs.size || profile->arcs.data[id].from != from ||
        profile->arcs.data[id].to != to)
      id = find_arc(state, from, to);
    profile->arcs.data[id].count = pk_add_capped(profile->arcs.data[id].count, arc->count);
    id++;
  }
}

static void add_blocks(struct sum_state *state, const struct pk_gmon_file *file) {
  struct pk_gmon *profile = state->profile;
  PK_FOR_EACH (block, file->blocks) {
    uint64_t address = block->key - state->load_offset;
    uint32_t id = pk_idmap_intern(&state->block_ids, address);
    PK_GROW_TO(profile->blocks, id);
    profile->blocks.data[id] =
        (struct pk_keyed){address, pk_add_capped(profile->blocks.data[id].value, block->value)};
  }
}

static struct pk_error *read_file(void *context, struct pk_job *job) {
  const struct pk_gmon_files *files = ((const struct sum_state *)context)->files;
  return pk_gmon_file_read_first(job->scratch, files, job->index);
}

static struct pk_error *add_part(struct sum_state *state, struct pk_gmon_file *file,
                                 bool is_whole_input) {
  PK_FOR_EACH (record, file->histograms)
    PK_TRY(pk_input_at_offset(file->input, record->offset, add_histogram(state, file, record)));
  if (is_whole_input)
    take_arcs(state, file);
  else
    add_arcs(state, file);
  add_blocks(state, file);
  return NULL;
}

// Windows moves a program up or down by a multiple of 64 KB, and MinGW writes the moved addresses.
static uint64_t find_load_offset(const struct sum_state *state, const struct pk_gmon_file *file) {
  if (!state->windows_start || file->histograms.size != 1)
    return state->files->load_offset;
  uint64_t offset = file->histograms.data->range.low - state->windows_start->address / 4 * 4;
  return offset % WINDOWS_LOAD_ALIGNMENT ? 0 : offset;
}

// Adds the part that has been read, and the further parts of its profile.
static struct pk_error *add_profile(struct sum_state *state, struct pk_gmon_file *file) {
  bool is_whole_input =
      state->files->count == 1 && !state->profile->files.size && !pk_gmon_file_has_next(file);
  state->load_offset = find_load_offset(state, file);
  PK_TRY(add_part(state, file, is_whole_input));
  while (pk_gmon_file_has_next(file) && !file->is_at_header) {
    PK_TRY(pk_gmon_file_read_next(file));
    PK_TRY(add_part(state, file, false));
  }
  PK_PUSH(state->profile->files, file->info);
  return NULL;
}

static struct pk_error *add_file(void *context, struct pk_job *job) {
  struct sum_state *state = context;
  struct pk_gmon_file *file = job->scratch;
  PK_TRY(add_profile(state, file));
  while (file->is_at_header) {
    PK_TRY(pk_gmon_file_read_next(file));
    PK_TRY(add_profile(state, file));
  }
  pk_input_report_loss(file->input);
  pk_progress_advance(&state->progress, 1);
  return NULL;
}

static void release_file(void *file) { pk_gmon_file_cleanup(file); }

static int compare_histograms(const void *first, const void *second) {
  const struct pk_gmon_histogram *a = first, *b = second;
  if (a->low != b->low)
    return PK_COMPARE(a->low, b->low);
  if (a->high != b->high)
    return PK_COMPARE(a->high, b->high);
  return PK_COMPARE(pk_pair(a->bin_count, a->rate), pk_pair(b->bin_count, b->rate));
}

struct pk_error *pk_gmon_read(const struct pk_gmon_files *files, struct pk_gmon *profile) {
  PK_AUTO(sum_state) state = {
      .files = files,
      .profile = profile,
      .progress = pk_progress_start("reading", files->count),
  };
  if (files->program->format == PK_OBJECT_PE && !files->load_offset)
    state.windows_start = pk_gmon_find_runtime(files->program).profiled_start;
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_file, PK_IN_PARALLEL}, {add_file, PK_IN_ORDER}},
      .context = &state,
      .job_count = files->count,
      .scratch_size = sizeof(struct pk_gmon_file),
      .release_scratch = release_file,
      .threads = files->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  if (profile->histograms.size)
    qsort(profile->histograms.data, profile->histograms.size, sizeof *profile->histograms.data,
          compare_histograms);
  pk_sort_keyed(profile->blocks.data, profile->blocks.size);
  return NULL;
}
