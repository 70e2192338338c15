// Files are read in parallel and added up in order.
#include "file.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/pipeline.h"
#include "profkit/support/sort.h"

#include <inttypes.h>

enum { USEFUL_THREADS = 4, HISTOGRAM_LIMIT = 10000 };

struct summer {
  const struct pk_gmon_files *files;
  struct pk_gmon *profile;
  struct pk_idmap arc_ids; // keyed by a hash of both addresses
  struct pk_idmap block_ids;
  struct pk_progress progress;
};

static void summer_cleanup(struct summer *summer) {
  pk_idmap_cleanup(&summer->arc_ids);
  pk_idmap_cleanup(&summer->block_ids);
  pk_progress_cleanup(&summer->progress);
}

void pk_gmon_cleanup(struct pk_gmon *profile) {
  PK_FOR_EACH (histogram, profile->histograms)
    free(histogram->bins);
  free(profile->histograms.data);
  free(profile->arcs.data);
  free(profile->blocks.data);
  free(profile->files.data);
}

static struct pk_error *check_clock(struct pk_gmon *profile, const struct pk_gmon_clock *clock) {
  if (!profile->histograms.size)
    profile->clock = *clock;
  if (clock->rate != profile->clock.rate || strcmp(clock->unit, profile->clock.unit) != 0)
    return pk_error_new("a sample here is 1/%" PRIu32 " %s, and in earlier histograms 1/%" PRIu32
                        " %s",
                        clock->rate, clock->unit, profile->clock.rate, profile->clock.unit);
  return NULL;
}

static struct pk_error *find_bins(struct pk_gmon *profile, struct pk_gmon_histogram range,
                                  size_t hits, uint64_t **bins) {
  size_t place = 0;
  for (size_t end = profile->histograms.size; place < end;) {
    size_t middle = (place + end) / 2;
    if (profile->histograms.data[middle].high <= range.low)
      place = middle + 1;
    else
      end = middle;
  }
  size_t later = profile->histograms.size - place;
  if (later && profile->histograms.data[place].low < range.high) {
    const struct pk_gmon_histogram *other = &profile->histograms.data[place];
    *bins = other->bins;
    if (other->low == range.low && other->high == range.high && other->bin_count == range.bin_count)
      return NULL;
    return pk_error_new("the histogram (0x%" PRIx64 " to 0x%" PRIx64 ", %" PRIu32
                        " bins) overlaps a different one (0x%" PRIx64 " to 0x%" PRIx64 ", %" PRIu32
                        " bins); are the profiles from one build?",
                        range.low, range.high, range.bin_count, other->low, other->high,
                        other->bin_count);
  }
  if (profile->histograms.size == HISTOGRAM_LIMIT)
    return pk_error_new("more than %d address ranges have histograms", HISTOGRAM_LIMIT);
  PK_PUSH(profile->histograms, range);
  struct pk_gmon_histogram *added = &profile->histograms.data[place];
  memmove(added + 1, added, later * sizeof *added);
  *added = range;
  // Pages without a hit take no memory, unless they are part of a huge one.
  bool is_dense = hits > range.bin_count / 256;
  *bins = added->bins = (is_dense ? pk_alloc_table : pk_alloc)(range.bin_count, sizeof **bins);
  return NULL;
}

static struct pk_error *add_histogram(struct summer *summer, const struct pk_gmon_file *file,
                                      const struct pk_gmon_histogram_record *record) {
  struct pk_gmon_histogram range = record->range;
  if (range.low < summer->files->load_offset)
    return pk_error_new("the histogram starts at 0x%" PRIx64 ", below the load offset", range.low);
  range.low -= summer->files->load_offset;
  range.high -= summer->files->load_offset;
  uint64_t *bins = NULL;
  PK_TRY(check_clock(summer->profile, &record->clock));
  size_t first = record == file->histograms.data ? 0 : record[-1].hits_end;
  PK_TRY(find_bins(summer->profile, range, record->hits_end - first, &bins));
  for (size_t i = first; i < record->hits_end; i++)
    bins[file->hits.data[i].bin] += file->hits.data[i].samples;
  return NULL;
}

static size_t find_arc(struct summer *summer, uint64_t from, uint64_t to) {
  struct pk_gmon *profile = summer->profile;
  for (uint64_t key = from * UINT64_C(0x9e3779b97f4a7c15) + to;; key += from | 1) {
    uint32_t id = pk_idmap_intern(&summer->arc_ids, key);
    if (id == profile->arcs.size)
      PK_PUSH(profile->arcs, (struct pk_gmon_arc){from, to, 0});
    if (profile->arcs.data[id].from == from && profile->arcs.data[id].to == to)
      return id;
  }
}

// Arcs that are the only ones need no adding up.
static void take_arcs(struct summer *summer, struct pk_gmon_file *file) {
  struct pk_gmon *profile = summer->profile;
  memcpy(&profile->arcs, &file->arcs, sizeof profile->arcs);
  memset(&file->arcs, 0, sizeof file->arcs);
  PK_FOR_EACH (arc, profile->arcs) {
    arc->from -= summer->files->load_offset;
    arc->to -= summer->files->load_offset;
  }
}

static void add_arcs(struct summer *summer, const struct pk_gmon_file *file) {
  struct pk_gmon *profile = summer->profile;
  // Runs of one program list their arcs in much the same order, so the next one is tried first.
  size_t id = 0;
  PK_FOR_EACH (arc, file->arcs) {
    uint64_t from = arc->from - summer->files->load_offset,
             to = arc->to - summer->files->load_offset;
    if (id == profile->arcs.size || profile->arcs.data[id].from != from ||
        profile->arcs.data[id].to != to)
      id = find_arc(summer, from, to);
    profile->arcs.data[id].count = pk_add_capped(profile->arcs.data[id].count, arc->count);
    id++;
  }
}

static void add_blocks(struct summer *summer, const struct pk_gmon_file *file) {
  struct pk_gmon *profile = summer->profile;
  PK_FOR_EACH (block, file->blocks) {
    uint64_t address = block->key - summer->files->load_offset;
    uint32_t id = pk_idmap_intern(&summer->block_ids, address);
    PK_COVER(profile->blocks, id);
    profile->blocks.data[id] =
        (struct pk_keyed){address, pk_add_capped(profile->blocks.data[id].value, block->value)};
  }
}

static struct pk_error *read_file(void *context, struct pk_job *job) {
  const struct pk_gmon_files *files = ((const struct summer *)context)->files;
  return pk_gmon_file_read_first(job->scratch, files, job->index);
}

static struct pk_error *add_part(struct summer *summer, struct pk_gmon_file *file, bool is_all) {
  PK_FOR_EACH (record, file->histograms)
    PK_TRY(pk_input_at_offset(file->input, record->offset, add_histogram(summer, file, record)));
  if (is_all)
    take_arcs(summer, file);
  else
    add_arcs(summer, file);
  add_blocks(summer, file);
  return NULL;
}

static struct pk_error *add_file(void *context, struct pk_job *job) {
  struct summer *summer = context;
  struct pk_gmon_file *file = job->scratch;
  PK_TRY(add_part(summer, file, summer->files->count == 1 && !pk_gmon_file_has_next(file)));
  while (pk_gmon_file_has_next(file)) {
    PK_TRY(pk_gmon_file_read_next(file));
    PK_TRY(add_part(summer, file, false));
  }
  pk_input_report_loss(file->input);
  PK_PUSH(summer->profile->files, file->info);
  pk_progress_advance(&summer->progress, 1);
  return NULL;
}

static void release_file(void *file) { pk_gmon_file_cleanup(file); }

struct pk_error *pk_gmon_read(const struct pk_gmon_files *files, struct pk_gmon *profile) {
  PK_AUTO(summer) summer = {files, profile, .progress = pk_progress_start("reading", files->count)};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_file, PK_IN_PARALLEL}, {add_file, PK_IN_ORDER}},
      .context = &summer,
      .job_count = files->count,
      .scratch_size = sizeof(struct pk_gmon_file),
      .release_scratch = release_file,
      .threads = files->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  pk_sort_keyed(profile->blocks.data, profile->blocks.size);
  return NULL;
}
