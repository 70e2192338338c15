// Writes a profile; read/file.c has the layouts. What exceeds a field goes into further records,
// which readers add up.
#include "profkit/gmon/report/report.h"

#include "../read/file.h"
#include "regroup.h"

// Beyond this many further records for the counts of calls and blocks, the input cannot be from
// real runs.
enum { REPEAT_LIMIT = 1 << 20 };

struct writer {
  const struct pk_gmon_analysis *analysis;
  struct pk_word_layout word;
  struct pk_output *output;
  const struct pk_gmon_regrouped *regrouped;
  uint64_t repeats;
};

static void put_number(const struct writer *writer, uint64_t value, unsigned size) {
  char *out = pk_buffer_reserve(&writer->output->pending, 8);
  pk_store_le64(out, writer->word.big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value);
  writer->output->pending.size += size;
}

static void put_addresses(const struct writer *writer, uint64_t first, uint64_t second) {
  put_number(writer, first, writer->word.size);
  put_number(writer, second, writer->word.size);
}

static uint64_t find_largest_bin(const struct pk_gmon_histogram *histogram) {
  uint64_t largest = 0;
  for (uint32_t bin = 0; bin < histogram->bin_count; bin++)
    largest = PK_MAX(largest, histogram->bins[bin]);
  return largest;
}

static struct pk_error *write_bins(const struct writer *writer,
                                   const struct pk_gmon_histogram *histogram, uint64_t written) {
  for (uint32_t bin = 0; bin < histogram->bin_count; bin++) {
    uint64_t left = histogram->bins[bin] - PK_MIN(histogram->bins[bin], written);
    put_number(writer, PK_MIN(left, UINT16_MAX), 2);
    PK_TRY(pk_output_drain(writer->output));
  }
  return NULL;
}

// `tag` is negative in the BSD layouts, which have none and pad the count to a word.
static struct pk_error *write_counted(struct writer *writer, int tag, struct pk_gmon_arc arc,
                                      unsigned count_size) {
  uint64_t most = UINT64_MAX >> (64 - 8 * count_size);
  if ((writer->repeats += arc.count / most) > REPEAT_LIMIT)
    return pk_error_new("the counts are too large for the file's layout: they would take more than "
                        "%d further records",
                        REPEAT_LIMIT);
  do {
    if (tag >= 0)
      pk_put_char(&writer->output->pending, (char)tag);
    if (tag == PK_GMON_BLOCK_COUNTS_TAG) {
      put_number(writer, 1, 4);
      put_number(writer, arc.from, writer->word.size);
    } else {
      put_addresses(writer, arc.from, arc.to);
    }
    put_number(writer, PK_MIN(arc.count, most), tag < 0 ? writer->word.size : count_size);
    arc.count -= PK_MIN(arc.count, most);
  } while (arc.count);
  return pk_output_drain(writer->output);
}

static struct pk_error *write_arcs(struct writer *writer, int tag, unsigned count_size) {
  const struct pk_gmon *profile = writer->analysis->profile;
  for (size_t i = 0; i < profile->arcs.size; i++)
    if (!writer->analysis->is_arc_dropped[i])
      PK_TRY(write_counted(writer, tag, profile->arcs.data[i], count_size));
  return NULL;
}

static struct pk_error *write_gnu(struct writer *writer) {
  const struct pk_gmon *profile = writer->analysis->profile;
  struct pk_buffer *out = &writer->output->pending;
  pk_put(out, "gmon");
  put_number(writer, 1, 4);
  pk_put_repeated(out, 0, 12);
  PK_FOR_EACH (histogram, writer->regrouped->histograms) {
    uint64_t largest = find_largest_bin(histogram);
    for (uint64_t written = 0; !written || written < largest; written += UINT16_MAX) {
      pk_put_char(out, PK_GMON_HISTOGRAM_TAG);
      put_addresses(writer, histogram->low, histogram->high);
      put_number(writer, histogram->bin_count, 4);
      put_number(writer, histogram->rate, 4);
      pk_put_bytes(out, profile->unit.name, 15);
      pk_put_char(out, profile->unit.abbreviation);
      PK_TRY(write_bins(writer, histogram, written));
    }
  }
  PK_TRY(write_arcs(writer, PK_GMON_ARC_TAG, 4));
  PK_FOR_EACH (block, profile->blocks)
    PK_TRY(write_counted(writer, PK_GMON_BLOCK_COUNTS_TAG,
                         (struct pk_gmon_arc){block->key, 0, block->value}, writer->word.size));
  return NULL;
}

static struct pk_error *write_bsd(struct writer *writer, bool is_bsd44) {
  const struct pk_gmon_histogram *histogram = writer->regrouped->histograms.data;
  if (writer->regrouped->histograms.size != 1 || find_largest_bin(histogram) > UINT16_MAX)
    return pk_error_new("the BSD layouts hold one histogram, with at most 65,535 samples in a bin; "
                        "leave out -O to write GNU's");
  is_bsd44 |= histogram->rate != PK_GMON_OLD_BSD_RATE;
  put_addresses(writer, histogram->low, histogram->high);
  put_number(writer, 2 * ((uint64_t)writer->word.size + histogram->bin_count) + (is_bsd44 ? 24 : 4),
             4);
  if (is_bsd44) {
    put_number(writer, PK_GMON_BSD44_MARK, 4);
    put_number(writer, histogram->rate, 4);
    pk_put_repeated(&writer->output->pending, 0, 12);
  }
  PK_TRY(write_bins(writer, histogram, 0));
  return write_arcs(writer, -1, pk_gmon_bsd_count_size(writer->analysis->symbols.object));
}

struct pk_error *pk_gmon_write_sum(const struct pk_gmon_analysis *analysis, int layout,
                                   struct pk_output *output) {
  PK_AUTO(pk_gmon_regrouped) regrouped = pk_gmon_regroup(analysis->profile);
  struct writer writer = {
      .analysis = analysis,
      .word = analysis->symbols.object->word,
      .output = output,
      .regrouped = &regrouped,
  };
  return layout >= PK_GMON_BSD ? write_bsd(&writer, layout == PK_GMON_BSD44) : write_gnu(&writer);
}
