// Finds how many of the hottest functions fit in a size limit: so many fit, and one more does not.
// Only writing them gives their size, which is costly with compression. So each function gets a
// weight, to which the size is nearly proportional, and the last two trials predict the next.
#include "writers.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

// After this many trials, every other one halves the range, in case the weights mislead.
enum { TRUSTED_TRIALS = 8 };

struct trial {
  double weight, size;
};

struct search {
  const struct pk_sprof_content *all;
  double *weights; // of the first 0, 1, 2... functions together
  size_t fitting, too_many;
  struct trial earlier, latest;
  struct pk_output *best; // the trial of `fitting` functions
};

static void search_cleanup(struct search *search) {
  free(search->weights);
  pk_output_close(search->best);
}

// Text spells a name at each use, and the other formats once, in their table.
static double weigh_name(const struct pk_sprof_content *content, bool *is_seen, uint32_t name) {
  const struct pk_sprof_write_options *options = content->options;
  if (is_seen[name])
    return 0;
  is_seen[name] = options->format != PK_SPROF_TEXT;
  if (options->use_md5 || content->profile->traits.is_md5)
    return 8;
  return (double)pk_sprof_name(content->profile->names, name).size / (options->compress ? 6 : 1);
}

// A weight is a rough size in bytes.
static double *weigh_functions(const struct pk_sprof_content *content) {
  const struct pk_sprof *profile = content->profile;
  double *weights = PK_NEW(double, content->frames.size + 1);
  PK_AUTO_FREE bool *is_seen = PK_NEW(bool, content->name_count);
  double entry_weight = content->options->compress ? 4 : 5;
  for (size_t i = 0; i < content->frames.size; i++) {
    const struct pk_sprof_entry *frame = content->frames.data[i];
    double weight = entry_weight * frame->span + weigh_name(content, is_seen, frame->name);
    if (profile->traits.is_context_sensitive) {
      struct pk_sprof_context context = pk_sprof_context(profile->names, (uint32_t)frame->key);
      for (const struct pk_sprof_call *call = context.data; call < &PK_LAST(context); call++)
        weight += entry_weight + weigh_name(content, is_seen, call->name);
    }
    PK_SPROF_FOR_ALL (entry, frame)
      if (pk_sprof_kind(entry) != PK_SPROF_BODY)
        weight += weigh_name(content, is_seen, entry->name);
    weights[i + 1] = weights[i] + weight;
  }
  return weights;
}

// The count in the open range with the largest weight up to this one, or else the lowest.
static size_t count_for_weight(const struct search *search, double weight) {
  size_t low = search->fitting + 1, high = search->too_many;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (search->weights[middle] <= weight)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static size_t choose_count(const struct search *search, unsigned trials) {
  double limit = (double)search->all->options->size_limit;
  // A small first trial shows the scale.
  if (!trials)
    return count_for_weight(search, limit / 8);
  if (trials >= TRUSTED_TRIALS && trials % 2)
    return (search->fitting + search->too_many) / 2;
  struct trial earlier = search->earlier, latest = search->latest;
  double slope = (latest.size - earlier.size) / (latest.weight - earlier.weight);
  if (slope <= 0)
    slope = latest.size / latest.weight;
  return count_for_weight(search, latest.weight + (limit - latest.size) / slope);
}

static struct pk_sprof_content survey_first(const struct pk_sprof_content *all, size_t count) {
  return pk_sprof_survey(all->profile, all->options, all->frames, count);
}

static struct pk_error *try_count(struct search *search, pk_sprof_writer *write, size_t count) {
  PK_AUTO(pk_sprof_content) content = survey_first(search->all, count);
  content.is_trial = true;
  PK_AUTO(pk_output) *counter = pk_output_new_counter();
  PK_TRY(write(&content, counter));
  uint64_t size = counter->written + counter->pending.size;
  // Compression makes sizes uneven, so two trials that are close give no good slope.
  const double far_apart = 8192;
  double distance = (double)size - search->latest.size;
  if (distance > far_apart || distance < -far_apart)
    search->earlier = search->latest;
  search->latest = (struct trial){search->weights[count], (double)size};
  if (size > content.options->size_limit) {
    search->too_many = count;
    return NULL;
  }
  search->fitting = count;
  pk_output_close(search->best);
  search->best = counter;
  counter = NULL;
  return NULL;
}

struct pk_error *pk_sprof_write_within_limit(struct pk_sprof_content *content,
                                             pk_sprof_writer *write, struct pk_output *output) {
  size_t count = content->frames.size;
  uint64_t limit = content->options->size_limit;
  PK_AUTO(search) search = {content, weigh_functions(content), .too_many = count + 1};
  for (unsigned trials = 0; search.fitting + 1 < search.too_many; trials++)
    PK_TRY(try_count(&search, write, choose_count(&search, trials)));
  if (!search.fitting && count)
    return pk_error_new("Too much profile data: not one function fits in %" PRIu64 " bytes", limit);
  if (search.fitting < count) {
    pk_warn("only the hottest %zu of %zu functions fit in %" PRIu64 " bytes", search.fitting, count,
            limit);
    pk_sprof_content_cleanup(content);
    *content = survey_first(content, search.fitting);
  }
  if (search.best && !search.best->written)
    return pk_output_write(output, pk_buffer_str(&search.best->pending));
  return write(content, output);
}
