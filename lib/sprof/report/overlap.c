// Only body counts matter. A block is a body line at its inline path.
#include "profkit/sprof/report/overlap.h"

#include "profkit/sprof/format/read.h"
#include "profkit/sprof/query.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/table/table.h"
#include "view.h"

#include <inttypes.h>
#include <math.h>

enum { BASE, TEST, SIDES };

// What llvm-profdata takes for rounding noise.
#define EPSILON 0.000005

// Things that one profile has, the other, or both.
struct presence {
  uint64_t only[SIDES], both;
};

struct samples {
  pk_u128 total[SIDES], unique[SIDES];
  pk_u128 shared, either; // the sums of the smaller and of the larger count of each block
};

struct row {
  const struct pk_sprof_entry *frame;
  struct samples samples;
  double similarity;
};

struct comparison {
  const struct pk_sprof *profiles;
  const struct pk_sprof_overlap_options *options;
  uint64_t hot_thresholds[SIDES];
  struct samples samples;
  double similarity;
  struct presence functions, hot_functions, hot_blocks;
  PK_VECTOR(struct row) rows;
  PK_VECTOR(struct pk_keyed) order; // indexes of rows, by base weight descending
  struct pk_buffer key;

  // Of the function at hand.
  struct samples own;
  double block_scales[SIDES], difference;
};

static void comparison_cleanup(struct comparison *comparison) {
  free(comparison->rows.data);
  free(comparison->order.data);
  pk_buffer_cleanup(&comparison->key);
}

static void count_presence(struct presence *presence, bool in_base, bool in_test) {
  presence->both += in_base && in_test;
  presence->only[BASE] += in_base && !in_test;
  presence->only[TEST] += in_test && !in_base;
}

static double ratio(pk_u128 part, pk_u128 whole) {
  return whole ? (double)part / (double)whole : 0;
}

// Here and below, an entry is null on the side that lacks it.
static void compare_block(struct comparison *comparison, const struct pk_sprof_entry *base,
                          const struct pk_sprof_entry *test) {
  uint64_t x = base ? base->count : 0, y = test ? test->count : 0;
  struct samples *own = &comparison->own;
  own->shared += PK_MIN(x, y);
  own->either += PK_MAX(x, y);
  own->unique[BASE] += test ? 0 : x;
  own->unique[TEST] += base ? 0 : y;
  comparison->difference +=
      fabs((double)x * comparison->block_scales[BASE] - (double)y * comparison->block_scales[TEST]);
  count_presence(&comparison->hot_blocks, base && x >= comparison->hot_thresholds[BASE],
                 test && y >= comparison->hot_thresholds[TEST]);
}

static void compare_frames(struct comparison *comparison, const struct pk_sprof_entry *base,
                           const struct pk_sprof_entry *test) {
  const struct pk_sprof_entry *a = base ? base + PK_SPROF_FRAME_SIZE : NULL;
  const struct pk_sprof_entry *b = test ? test + PK_SPROF_FRAME_SIZE : NULL;
  const struct pk_sprof_entry *a_end = base ? base + base->span : NULL;
  const struct pk_sprof_entry *b_end = test ? test + test->span : NULL;
  while (a != a_end || b != b_end) {
    int order = a == a_end   ? 1
                : b == b_end ? -1
                             : pk_sprof_compare_entries(comparison->profiles->names, a, b);
    const struct pk_sprof_entry *x = order <= 0 ? a : NULL, *y = order >= 0 ? b : NULL;
    uint64_t kind = pk_sprof_kind(x ? x : y);
    if (kind == PK_SPROF_BODY)
      compare_block(comparison, x, y);
    else if (kind == PK_SPROF_INLINEE)
      compare_frames(comparison, x, y);
    a = x ? x + x->span : a;
    b = y ? y + y->span : b;
  }
}

static bool deserves_row(struct comparison *comparison, const struct row *row, bool is_in_both,
                         uint64_t largest_count) {
  const struct pk_sprof_overlap_options *options = comparison->options;
  if (largest_count >= options->value_cutoff ||
      (is_in_both &&
       row->similarity < (double)options->similarity_cutoff / (double)PK_CUTOFF_SCALE))
    return true;
  if (!is_in_both || !*options->function)
    return false;
  const struct pk_sprof *profile = &comparison->profiles[TEST];
  comparison->key.size = 0;
  pk_sprof_put_key(&comparison->key, profile->names, profile->traits.is_context_sensitive,
                   row->frame->key);
  return pk_str_contains(pk_buffer_str(&comparison->key), pk_str_of(options->function)) ||
         pk_sprof_key_matches(profile, row->frame, options->function);
}

static void compare_functions(struct comparison *comparison, const struct pk_sprof_entry *base,
                              const struct pk_sprof_entry *test) {
  const struct pk_sprof_entry *frames[SIDES] = {base, test};
  struct pk_sprof_blocks blocks[SIDES] = {0};
  struct samples *own = &comparison->own, *all = &comparison->samples;
  *own = (struct samples){0};
  double weights[SIDES];
  bool is_hot[SIDES];
  for (size_t side = 0; side < SIDES; side++) {
    if (frames[side])
      blocks[side] = pk_sprof_measure_blocks(frames[side]);
    own->total[side] = blocks[side].sum;
    comparison->block_scales[side] = ratio(1, blocks[side].sum);
    weights[side] = ratio(blocks[side].sum, all->total[side]);
    is_hot[side] = frames[side] && blocks[side].max >= comparison->hot_thresholds[side];
  }
  comparison->difference = 0;
  compare_frames(comparison, base, test);

  double inner = 1 - comparison->difference / 2;
  struct row row = {test, *own};
  if (base && test && inner >= EPSILON)
    row.similarity = inner * (1 - fabs(weights[BASE] - weights[TEST]));
  comparison->similarity += row.similarity * (weights[BASE] + weights[TEST]) / 2;
  all->shared += own->shared;
  all->either += own->either;
  all->unique[BASE] += own->unique[BASE];
  all->unique[TEST] += own->unique[TEST];
  count_presence(&comparison->functions, base, test);
  count_presence(&comparison->hot_functions, is_hot[BASE], is_hot[TEST]);
  if (test && deserves_row(comparison, &row, base, blocks[TEST].max))
    PK_PUSH(comparison->rows, row);
}

static void put_presence(struct pk_buffer *out, const char *title, const char *things,
                         struct presence presence) {
  pk_put_format(
      out,
      "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64 "\n    %s unique in base profile: %" PRIu64
      "\n    %s unique in test profile: %" PRIu64 "\n",
      title, 100 * ratio(presence.both, presence.both + presence.only[BASE] + presence.only[TEST]),
      things, presence.both, things, presence.only[BASE], things, presence.only[TEST]);
}

static void put_program_level(struct pk_buffer *out, const struct comparison *comparison) {
  const struct samples *all = &comparison->samples;
  pk_put_format(out,
                "Program level:\n  Whole program profile similarity: %.3f%%\n"
                "  Whole program sample overlap: %.3f%%\n"
                "    percentage of samples unique in base profile: %.3f%%\n"
                "    percentage of samples unique in test profile: %.3f%%\n",
                100 * comparison->similarity, 100 * ratio(all->shared, all->either),
                100 * ratio(all->unique[BASE], all->total[BASE]),
                100 * ratio(all->unique[TEST], all->total[TEST]));
  for (size_t side = 0; side < SIDES; side++) {
    pk_put_format(out, "    total samples in %s profile: ", side == BASE ? "base" : "test");
    pk_put_u128(out, all->total[side]);
    pk_put_char(out, '\n');
  }
  put_presence(out, "Function", "functions", comparison->functions);
  put_presence(out, "Hot-function", "hot functions", comparison->hot_functions);
  put_presence(out, "Hot-block", "hot blocks", comparison->hot_blocks);
}

enum { SHARE_COUNT = 6 };

static void compute_percentages(const struct comparison *comparison, const struct row *row,
                                double percentages[SHARE_COUNT]) {
  const struct samples *own = &row->samples, *all = &comparison->samples;
  const double shares[SHARE_COUNT] = {
      ratio(own->total[BASE], all->total[BASE]),
      ratio(own->total[TEST], all->total[TEST]),
      row->similarity,
      ratio(own->shared, own->either),
      ratio(own->unique[BASE], own->total[BASE]),
      ratio(own->unique[TEST], own->total[TEST]),
  };
  for (size_t i = 0; i < SHARE_COUNT; i++)
    percentages[i] = 100 * shares[i];
}

static void put_function(struct pk_buffer *out, const struct comparison *comparison,
                         const struct row *row) {
  const struct pk_sprof *profile = &comparison->profiles[TEST];
  pk_sprof_put_key(out, profile->names, profile->traits.is_context_sensitive, row->frame->key);
}

static void put_row(struct pk_buffer *out, const struct comparison *comparison,
                    const struct row *row) {
  static const size_t columns[] = {15, 30, 43, 53, 67, 81, 96, 111};
  double percentages[SHARE_COUNT];
  compute_percentages(comparison, row, percentages);
  size_t start = out->size;
  for (size_t i = 0; i < PK_COUNT(columns); i++) {
    if (i < SHARE_COUNT)
      pk_put_format(out, "%.2f%%", percentages[i]);
    else
      pk_put_u128(out, row->samples.total[i - SHARE_COUNT]);
    pk_pad_to_column(out, start, columns[i]);
  }
  put_function(out, comparison, row);
  pk_put_char(out, '\n');
}

static struct pk_error *write_rows(const struct comparison *comparison, struct pk_output *output) {
  if (comparison->order.size)
    pk_put(&output->pending,
           "Function-level details:\nBase weight    Test weight    Similarity   Overlap   Base "
           "unique   Test unique   Base samples   Test samples   Function name\n");
  PK_FOR_EACH (entry, comparison->order) {
    put_row(&output->pending, comparison, &comparison->rows.data[entry->value]);
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct table_context {
  const struct comparison *comparison;
  struct pk_buffer *name;
};

static void fill_row(const void *context, size_t index, struct pk_cell *cells) {
  const struct table_context *table = context;
  const struct comparison *comparison = table->comparison;
  struct row row = {.samples = comparison->samples, .similarity = comparison->similarity};
  table->name->size = 0;
  if (index) {
    row = comparison->rows.data[comparison->order.data[index - 1].value];
    put_function(table->name, comparison, &row);
  }
  cells[0] = (struct pk_cell){.name = pk_buffer_str(table->name), .is_missing = !index};
  double percentages[SHARE_COUNT];
  compute_percentages(comparison, &row, percentages);
  for (size_t i = 0; i < SHARE_COUNT; i++)
    cells[1 + i].real = percentages[i];
  for (size_t side = 0; side < SIDES; side++)
    cells[1 + SHARE_COUNT + side].integer = (__int128)row.samples.total[side];
}

static struct pk_error *write_table(const struct comparison *comparison, struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"name", "Function", PK_COLUMN_NAME},
      {"base_weight", "Base weight", PK_COLUMN_PERCENT},
      {"test_weight", "Test weight", PK_COLUMN_PERCENT},
      {"similarity", "Similarity", PK_COLUMN_PERCENT},
      {"overlap", "Overlap", PK_COLUMN_PERCENT},
      {"base_unique", "Base unique", PK_COLUMN_PERCENT},
      {"test_unique", "Test unique", PK_COLUMN_PERCENT},
      {"base_samples", "Base samples", PK_COLUMN_COUNT},
      {"test_samples", "Test samples", PK_COLUMN_COUNT},
  };
  PK_AUTO(pk_buffer) name = {0};
  struct table_context context = {comparison, &name};
  return pk_table_write(&(struct pk_table){columns, PK_COUNT(columns), 1 + comparison->order.size,
                                           fill_row, &context},
                        comparison->options->format, output);
}

static struct pk_error *measure_side(struct comparison *comparison, size_t side,
                                     const struct pk_sprof_frames *frames) {
  const struct pk_sprof_summary_options *options = comparison->options->summary;
  PK_FOR_EACH (frame, *frames)
    comparison->samples.total[side] += pk_sprof_measure_blocks(*frame).sum;
  struct pk_summary summary = pk_sprof_get_summary(&comparison->profiles[side], frames, options);
  return pk_find_threshold(&summary, options->hot, &comparison->hot_thresholds[side]);
}

struct pk_error *pk_sprof_write_overlap(const struct pk_sprof profiles[2],
                                        const char *const paths[2],
                                        const struct pk_sprof_overlap_options *options,
                                        struct pk_output *output) {
  if (profiles[BASE].traits.is_probe_based != profiles[TEST].traits.is_probe_based)
    return pk_error_new("cannot compare probe-based profile with non-probe-based profile");
  if (profiles[BASE].traits.is_context_sensitive != profiles[TEST].traits.is_context_sensitive)
    return pk_error_new("cannot compare CS profile with non-CS profile");
  PK_AUTO(comparison) comparison = {profiles, options};
  PK_AUTO(pk_sprof_frames) base = pk_sprof_rank(&profiles[BASE]);
  PK_AUTO(pk_sprof_frames) test = pk_sprof_rank(&profiles[TEST]);
  for (size_t side = 0; side < SIDES; side++) {
    PK_TRY(measure_side(&comparison, side, side == BASE ? &base : &test));
    if (!comparison.samples.total[side] && options->format != PK_REPORT_TABLE)
      return pk_error_new("%s has no samples to compare", paths[side]);
    if (!comparison.samples.total[side]) {
      pk_put_format(&output->pending, "Sum of sample counts for profile %s is 0.\n", paths[side]);
      return NULL;
    }
  }
  PK_FOR_EACH (frame, test)
    compare_functions(&comparison, pk_sprof_find(&profiles[BASE], (*frame)->key), *frame);
  PK_FOR_EACH (frame, base)
    if (!pk_sprof_find(&profiles[TEST], (*frame)->key))
      compare_functions(&comparison, *frame, NULL);
  if (fabs(comparison.similarity - 1) < EPSILON)
    comparison.similarity = 1;
  for (size_t i = 0; i < comparison.rows.size; i++)
    PK_PUSH(comparison.order,
            (struct pk_keyed){~(uint64_t)comparison.rows.data[i].samples.total[BASE], i});
  pk_sort_keyed(comparison.order.data, comparison.order.size);

  if (options->format != PK_REPORT_TABLE)
    return write_table(&comparison, output);
  pk_put_format(&output->pending,
                "Profile overlap information for base_profile: %s and test_profile: %s\n",
                paths[BASE], paths[TEST]);
  put_program_level(&output->pending, &comparison);
  return write_rows(&comparison, output);
}
