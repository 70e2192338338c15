// Two counts overlap by the lesser of their shares, each in the sum of its own profile.
#include "profkit/iprof/report.h"

#include "profkit/iprof/sum.h"

#include <inttypes.h>

// Figures are kept for each kind of value, and for the counters.
enum { EDGES = PK_IPROF_KINDS, MEASURES };

struct figures {
  uint64_t entries;
  double of[MEASURES];
};

// For the program, or for one function.
struct level {
  struct figures base, test; // sums of counts
  struct figures overlap, mismatch, unique;
};

// A record, with the module that has its counts.
struct function {
  const struct pk_iprof_module *module;
  const struct pk_iprof_record *record;
};

struct comparison {
  const struct pk_iprof_overlap_options *options;
  struct pk_iprof_sum base;
  struct pk_idmap base_names; // their MD5s
  struct level program;
  PK_VECTOR(struct pk_keyed) pairs[2]; // of one site, by value
};

static void comparison_cleanup(struct comparison *comparison) {
  pk_iprof_sum_cleanup(&comparison->base);
  pk_idmap_cleanup(&comparison->base_names);
  free(comparison->pairs[0].data);
  free(comparison->pairs[1].data);
}

static void add_sums(struct figures *sums, struct function function) {
  sums->of[EDGES] += (double)pk_iprof_measure(function.module, function.record).sum;
  for (unsigned kind = 0; kind < PK_IPROF_KINDS; kind++) {
    uint32_t first = pk_iprof_first_site(function.record, kind);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < function.record->site_counts[kind]; i++) {
      struct pk_iprof_pairs pairs = pk_iprof_site_pairs(function.module, first + i);
      PK_FOR_EACH (pair, pairs)
        sum = pk_add_capped(sum, pair->count);
    }
    sums->of[kind] += (double)sum;
  }
}

static struct figures add_up(const struct comparison *comparison, const struct pk_iprof *profile) {
  struct figures sums = {0};
  PK_FOR_EACH (module, profile->modules)
    PK_FOR_EACH (record, module->table->records)
      if (pk_iprof_is_in_class(profile->flags, record, comparison->options->cs_records))
        add_sums(&sums, (struct function){module, record});
  return sums;
}

static double score(const struct level *level, unsigned measure, uint64_t base, uint64_t test) {
  double base_sum = level->base.of[measure], test_sum = level->test.of[measure];
  return base_sum < 1 || test_sum < 1 ? 0
                                      : PK_MIN((double)base / base_sum, (double)test / test_sum);
}

static void score_site(struct comparison *comparison, struct level *own, unsigned kind,
                       const struct pk_iprof_pairs sites[2]) {
  for (size_t side = 0; side < 2; side++) {
    comparison->pairs[side].size = 0;
    PK_FOR_EACH (pair, sites[side])
      PK_PUSH(comparison->pairs[side], (struct pk_keyed){pair->value, pair->count});
    pk_sort_keyed(comparison->pairs[side].data, comparison->pairs[side].size);
  }
  double in_program = 0, in_function = 0;
  for (size_t i = 0, j = 0; i < sites[0].size && j < sites[1].size;) {
    struct pk_keyed base = comparison->pairs[0].data[i], test = comparison->pairs[1].data[j];
    if (base.key == test.key) {
      in_program += score(&comparison->program, kind, base.value, test.value);
      in_function += score(own, kind, base.value, test.value);
    }
    i += base.key <= test.key;
    j += test.key <= base.key;
  }
  comparison->program.overlap.of[kind] += in_program;
  own->overlap.of[kind] += in_function;
}

static void score_function(struct comparison *comparison, struct level *own, struct function base,
                           struct function test) {
  add_sums(&own->base, base);
  for (unsigned kind = 0; kind < PK_IPROF_KINDS; kind++) {
    uint32_t in_base = pk_iprof_first_site(base.record, kind);
    uint32_t in_test = pk_iprof_first_site(test.record, kind);
    for (uint32_t i = 0; i < test.record->site_counts[kind]; i++)
      score_site(comparison, own, kind,
                 (struct pk_iprof_pairs[]){pk_iprof_site_pairs(base.module, in_base + i),
                                           pk_iprof_site_pairs(test.module, in_test + i)});
  }
  const uint64_t *base_counters = pk_iprof_counters(base.module, base.record);
  const uint64_t *test_counters = pk_iprof_counters(test.module, test.record);
  double in_program = 0;
  for (uint32_t i = 0; i < test.record->counter_count; i++) {
    in_program += score(&comparison->program, EDGES, base_counters[i], test_counters[i]);
    own->overlap.of[EDGES] += score(own, EDGES, base_counters[i], test_counters[i]);
  }
  own->overlap.entries = test.record->counter_count;
  comparison->program.overlap.of[EDGES] += in_program;
  comparison->program.overlap.entries++;
}

static void add_shares(struct figures *shares, const struct figures *part,
                       const struct figures *whole) {
  shares->entries++;
  for (size_t measure = 0; measure < MEASURES; measure++)
    if (whole->of[measure] >= 1)
      shares->of[measure] += part->of[measure] / whole->of[measure];
}

static void put_measure(struct pk_buffer *out, const struct level *level, unsigned measure) {
  static const char *const names[] = {"IndirectCall", "MemOP", "VTable", "Edge"};
  const char *name = names[measure];
  pk_put_format(out, "  %s profile overlap: %.3f%%\n", name, level->overlap.of[measure] * 100);
  if (level->mismatch.entries)
    pk_put_format(out, "  Mismatched count percentage (%s): %.3f%%\n", name,
                  level->mismatch.of[measure] * 100);
  if (level->unique.entries)
    pk_put_format(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", name,
                  level->unique.of[measure] * 100);
  pk_put_format(out, "  %s profile base count sum: %.0f\n  %s profile test count sum: %.0f\n", name,
                level->base.of[measure], name, level->test.of[measure]);
}

static void put_level(struct pk_buffer *out, const struct level *level, const char *entries) {
  pk_put_format(out, "  # of %s overlap: %" PRIu64 "\n", entries, level->overlap.entries);
  if (level->mismatch.entries)
    pk_put_format(out, "  # of %s mismatch: %" PRIu64 "\n", entries, level->mismatch.entries);
  if (level->unique.entries)
    pk_put_format(out, "  # of %s only in test_profile: %" PRIu64 "\n", entries,
                  level->unique.entries);
  put_measure(out, level, EDGES);
  for (unsigned kind = 0; kind < PK_IPROF_KINDS; kind++)
    if (level->base.of[kind] >= 1 || level->test.of[kind] >= 1)
      put_measure(out, level, kind);
}

static void compare_function(struct comparison *comparison, struct function test,
                             struct pk_buffer *out) {
  const struct pk_iprof_overlap_options *options = comparison->options;
  const struct pk_iprof_record *record = test.record;
  struct level own = {0}, *program = &comparison->program;
  add_sums(&own.test, test);
  const struct pk_iprof_record *known = pk_iprof_sum_find(&comparison->base, record);
  if (!known && pk_idmap_find(&comparison->base_names, record->md5) == PK_NO_ID) {
    add_shares(&program->unique, &own.test, &program->test);
  } else if (own.test.of[EDGES] < 1) {
    program->overlap.entries++;
  } else if (!known || known->counter_count != record->counter_count ||
             memcmp(known->site_counts, record->site_counts, sizeof known->site_counts) != 0) {
    add_shares(&program->mismatch, &own.test, &program->test);
  } else {
    score_function(comparison, &own,
                   (struct function){comparison->base.profile.modules.data, known}, test);
    if (pk_iprof_measure(test.module, record).max < options->value_cutoff &&
        !(options->function && strstr(record->name, options->function)))
      return;
    pk_put_format(out, "Function level:\n  Function: %s (Hash=%" PRIu64 ")\n", record->name,
                  record->hash);
    put_level(out, &own, "edge counters");
  }
}

struct pk_error *pk_iprof_write_overlap(struct pk_iprof profiles[2], const char *const names[2],
                                        const struct pk_iprof_overlap_options *options,
                                        struct pk_output *output) {
  PK_AUTO(comparison) comparison = {options};
  struct level *program = &comparison.program;
  program->base = add_up(&comparison, &profiles[0]);
  program->test = add_up(&comparison, &profiles[1]);
  if (program->base.of[EDGES] < 1 || program->test.of[EDGES] < 1) {
    pk_put_format(&output->pending, "Sum of edge counts for profile %s is 0.\n",
                  names[program->base.of[EDGES] >= 1]);
    return NULL;
  }
  PK_TRY(pk_iprof_sum_add(&comparison.base, &profiles[0], 1, names[0]));
  pk_iprof_cleanup(&profiles[0]);
  profiles[0] = (struct pk_iprof){0};
  struct pk_iprof_module *base = comparison.base.profile.modules.data;
  pk_iprof_sort_sites(base);
  PK_FOR_EACH (record, base->table->records)
    pk_idmap_intern(&comparison.base_names, record->md5);

  PK_FOR_EACH (module, profiles[1].modules) {
    PK_FOR_EACH (record, module->table->records) {
      if (pk_iprof_is_in_class(profiles[1].flags, record, options->cs_records))
        compare_function(&comparison, (struct function){module, record}, &output->pending);
      PK_TRY(pk_output_drain(output));
    }
  }
  pk_put_format(&output->pending,
                "Profile overlap information for base_profile: %s and test_profile: %s\n"
                "Program level:\n",
                names[0], names[1]);
  put_level(&output->pending, program, "functions");
  return NULL;
}
