// A profile does not name its executable, so its addresses must tell whether the two belong
// together.
#include "steps.h"

#include "../read/file.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

enum { PAGE_SIZE = 4096, ROUND_SIZE = 256, LIBC_BIN_WIDTH = 4 };
enum { ARCS_PER_MISPLACED_ARC = 50 }; // rarer misplaced arcs give only a warning

struct address_range {
  uint64_t low, high;
};

static struct address_range find_code(const struct pk_object *object) {
  struct address_range code = {UINT64_MAX, 0};
  PK_FOR_EACH (section, object->sections) {
    if (section->is_code && section->size) {
      code.low = PK_MIN(code.low, section->address);
      code.high = PK_MAX(code.high, section->address + section->size);
    }
  }
  return code;
}

// One file, whose histograms all have one shape.
struct range_check {
  const struct pk_object *object;
  const struct pk_gmon_runtime *runtime;
  const struct pk_gmon_file_info *file;
  uint64_t step; // profilers round both ends to this
};

static bool starts_at(const struct range_check *check, const struct pk_symbol *symbol) {
  return symbol && symbol->address - check->file->span.low < check->step;
}

static bool ends_at(const struct range_check *check, const struct pk_symbol *symbol) {
  uint64_t high = check->file->span.high;
  bool may_round_down = !check->runtime->starts_profiler;
  return symbol && (high - symbol->address < check->step ||
                    (may_round_down && symbol->address - high < check->step));
}

// Firmware has many ways to choose a range, so one that has a round size or ends at any label is
// accepted.
static bool firmware_ends_elsewhere(const struct range_check *check) {
  const struct pk_gmon_histogram *span = &check->file->span;
  uint64_t size = span->high - span->low;
  bool may_be_from_probe = check->file->is_gnu && (!check->file->records[PK_GMON_ARC_TAG] ||
                                                   size <= 2 * (uint64_t)span->bin_count);
  if (may_be_from_probe || size % ROUND_SIZE == 0)
    return false;
  PK_FOR_EACH (symbol, check->object->symbols)
    if (symbol->type == PK_SYMBOL_LABEL && ends_at(check, symbol))
      return false;
  return true;
}

// The start-up code moves too when what lies before it changes. A range that the program chose by
// calling monstartup lies within the usual one, or starts at a symbol.
static bool has_moved_start(const struct range_check *check, const struct pk_symbol *end) {
  const struct pk_gmon_runtime *runtime = check->runtime;
  const struct pk_symbol *start =
      runtime->profiled_start ? runtime->profiled_start : runtime->entry;
  PK_FOR_EACH (symbol, check->object->symbols)
    if (starts_at(check, symbol))
      return false;
  return (start && check->file->span.low < start->address) || check->file->span.high > end->address;
}

// A C library samples from one of a few symbols up to `etext`, which moves with nearly any change.
static bool is_of_other_build(const struct pk_object *object, const struct pk_gmon_runtime *runtime,
                              const struct pk_gmon_file_info *file, struct address_range code) {
  const struct pk_gmon_histogram *span = &file->span;
  if (!span->bin_count)
    return false;
  uint64_t width = (span->high - span->low - 1) / span->bin_count + 1;
  struct range_check check = {
      .object = object,
      .runtime = runtime,
      .file = file,
      .step = PK_MAX(width, LIBC_BIN_WIDTH),
  };
  const struct pk_symbol *end = NULL;
  for (size_t i = 0; i < PK_COUNT(runtime->text_ends); i++) {
    if (ends_at(&check, runtime->text_ends[i]))
      return false;
    end = end ? end : runtime->text_ends[i];
  }
  bool has_usual_start =
      starts_at(&check, runtime->image_start) || starts_at(&check, runtime->entry) ||
      starts_at(&check, runtime->profiled_start) || starts_at(&check, runtime->text_start);
  bool is_from_glibc = file->is_gnu && pk_gmon_is_from_glibc(span, object->word.size);
  if (runtime->starts_profiler) {
    bool is_from_libc = is_from_glibc || !file->is_gnu;
    return end && ((has_usual_start && (is_from_libc || file->records[PK_GMON_ARC_TAG])) ||
                   (is_from_libc && has_moved_start(&check, end)));
  }
  if (has_usual_start)
    return end && firmware_ends_elsewhere(&check);
  // The program has since been linked without -pg.
  return runtime->uses_glibc && is_from_glibc && span->low < code.low && span->low % PAGE_SIZE == 0;
}

static void suggest_offset(struct pk_error *error, struct address_range sampled,
                           struct address_range code) {
  // A loader moves a program by whole pages, and profilers sample from its start or up to its end.
  uint64_t by_end = (sampled.high - code.high + PAGE_SIZE / 2) / PAGE_SIZE * PAGE_SIZE;
  bool end_fits = sampled.high > code.high && sampled.high - by_end - code.high + 16 <= 32;
  bool start_fits = sampled.low > code.low && (sampled.low - code.low) % PAGE_SIZE == 0 &&
                    sampled.high - sampled.low <= code.high - code.low + 16;
  uint64_t offset = end_fits ? by_end : start_fits ? sampled.low - code.low : 0;
  if (offset && offset <= sampled.low && sampled.low >= code.high)
    pk_put_format(&error->message, "; if the program was relocated, give --load-offset=0x%" PRIx64,
                  offset);
}

static struct pk_error *check_range(const struct pk_object *object,
                                    const struct pk_gmon_runtime *runtime,
                                    const struct pk_gmon_file_info *file) {
  struct address_range sampled = {file->span.low, file->span.high}, code = find_code(object);
  bool is_elsewhere = sampled.high <= code.low || sampled.low >= code.high;
  if (!sampled.high || !(is_elsewhere || is_of_other_build(object, runtime, file, code)))
    return NULL;
  struct pk_error *error = pk_error_new("the histogram covers 0x%" PRIx64 " to 0x%" PRIx64
                                        ", but the code is at 0x%" PRIx64 " to 0x%" PRIx64,
                                        sampled.low, sampled.high, code.low, code.high);
  suggest_offset(error, sampled, code);
  return error;
}

// A debug probe's range depends on the run, but a program that counts its calls samples the same
// range in every run.
static struct pk_error *compare_ranges(const struct pk_gmon *profile) {
  const struct pk_gmon_file_info *previous = NULL;
  PK_FOR_EACH (file, profile->files) {
    if (!file->records[PK_GMON_ARC_TAG] || !file->span.bin_count)
      continue;
    if (previous && file->span.high != previous->span.high &&
        file->span.low < previous->span.high && previous->span.low < file->span.high)
      return pk_error_new("the histogram ends at 0x%" PRIx64 " in %s and at 0x%" PRIx64
                          " in %s, so these are from different builds",
                          previous->span.high, previous->path, file->span.high, file->path);
    previous = file;
  }
  return NULL;
}

static struct pk_error *check_arcs(const struct pk_gmon_analysis *analysis,
                                   const struct pk_gmon_runtime *runtime) {
  size_t count = analysis->profile->arcs.size;
  if (analysis->outside.arcs > count / 2)
    return pk_error_new("%" PRIu64 " of its %zu arcs lie outside the code", analysis->outside.arcs,
                        count);
  size_t misplaced = pk_gmon_count_misplaced_arcs(analysis, runtime);
  if (misplaced * ARCS_PER_MISPLACED_ARC > count)
    return pk_error_new("%zu of its %zu arcs end where no function calls mcount", misplaced, count);
  if (misplaced)
    pk_warn("%zu of %zu arcs end where no function calls mcount; check that %s is the build that "
            "wrote the profile",
            misplaced, count, analysis->symbols.object->input->name);
  return NULL;
}

static struct pk_error *find_mismatch(const struct pk_gmon_analysis *analysis) {
  const struct pk_gmon *profile = analysis->profile;
  const struct pk_object *object = analysis->symbols.object;
  struct pk_gmon_runtime runtime = pk_gmon_find_runtime(object);
  PK_FOR_EACH (file, profile->files) {
    struct pk_error *error = check_range(object, &runtime, file);
    if (error)
      return profile->files.size > 1 ? pk_error_within(error, "%s", file->path) : error;
  }
  PK_TRY(compare_ranges(profile));
  return check_arcs(analysis, &runtime);
}

struct pk_error *pk_gmon_check_fit(const struct pk_gmon_analysis *analysis) {
  struct pk_error *error = pk_error_within(find_mismatch(analysis), "the profile does not fit %s",
                                           analysis->symbols.object->input->name);
  if (error)
    error->hint = "give the build that wrote the profile; --force reports anyway";
  return error;
}
