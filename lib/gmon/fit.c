// A profile does not name its executable, so whether the two belong together is read off addresses.
#include "steps.h"

#include <inttypes.h>

enum { PAGE_SIZE = 4096 };

struct address_range {
  uint64_t low, high;
};

static const struct pk_symbol *find_symbol(const struct pk_object *object, const char *name) {
  PK_FOR_EACH (symbol, object->symbols)
    if (strcmp(symbol->name, name) == 0)
      return symbol;
  return NULL;
}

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

// glibc's start-up code for -pg defines this.
bool pk_gmon_is_linked_for_profiling(const struct pk_object *object) {
  return object->is_stripped || find_symbol(object, "__gmon_start__");
}

// That code samples up to `etext`. 0 without it.
static uint64_t find_glibc_end(const struct pk_object *object) {
  const struct pk_symbol *end = find_symbol(object, "etext");
  return end && find_symbol(object, "__gmon_start__") ? (end->address + 3) / 4 * 4 : 0;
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

static struct pk_error *find_misfit(const struct pk_gmon_analysis *analysis) {
  const struct pk_gmon *profile = analysis->profile;
  const struct pk_object *object = analysis->symbols.object;
  if (profile->histograms.size) {
    const struct pk_gmon_histogram *first = profile->histograms.data;
    struct address_range sampled = {first->low, PK_LAST(profile->histograms).high};
    struct address_range code = find_code(object);
    uint64_t glibc_end = find_glibc_end(object);
    bool is_elsewhere = sampled.high <= code.low || sampled.low >= code.high;
    bool is_other_build = glibc_end && sampled.high != glibc_end && sampled.low < code.low &&
                          pk_gmon_is_from_glibc(first, object->word.size);
    if (is_elsewhere || is_other_build) {
      struct pk_error *error = pk_error_new("the histogram covers 0x%" PRIx64 " to 0x%" PRIx64
                                            ", but the code is at 0x%" PRIx64 " to 0x%" PRIx64,
                                            sampled.low, sampled.high, code.low, code.high);
      suggest_offset(error, sampled, code);
      return error;
    }
  }
  struct pk_gmon_strays strays = analysis->strays;
  if (strays.arcs > profile->arcs.size / 2)
    return pk_error_new("%" PRIu64 " of its %zu arcs lie outside the code", strays.arcs,
                        profile->arcs.size);
  if (4 * strays.implausible_arcs > profile->arcs.size && find_glibc_end(object))
    return pk_error_new("%" PRIu64 " of its %zu arcs end where no function calls mcount",
                        strays.implausible_arcs, profile->arcs.size);
  return NULL;
}

struct pk_error *pk_gmon_check_fit(const struct pk_gmon_analysis *analysis) {
  struct pk_error *error = pk_error_within(find_misfit(analysis), "the profile does not fit %s",
                                           analysis->symbols.object->input->name);
  if (error)
    error->hint = "give the build that wrote the profile; --force reports anyway";
  return error;
}
