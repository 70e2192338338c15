// Hardware counters are counts, and have names in capitals: GRBM_EA_BUSY counts cycles, and so do
// TA_BUSY_avr and TA_BUSY_max, which reduce a block's instances. Most derived metrics are in mixed
// case, where the same words mean a share: MemUnitBusy. Those in capitals, such as CU_OCCUPANCY, do
// not start with a block's name. Going by words also serves the metrics that users define.
#include "counter_kind.h"

#include "profkit/support/base/number.h"

#include <ctype.h>

// Each list ends with null, and letter case does not matter.
static const char *const rates_by_name[] = {
    // Instructions per work-item.
    "VALUInsts", "SALUInsts", "VFetchInsts", "SFetchInsts", "VWriteInsts", "FlatVMemInsts",
    "LDSInsts", "FlatLDSInsts", "GDSInsts",
    // Shares and means of a wave's time.
    "WAVE_DEP_WAIT", "WAVE_ISSUE_WAIT", "WaveDepWait", "WaveIssueWait", "WaveExec", "WaveDuration",
    "ALUStalledByLDS",
    // Properties of the device.
    "MAX_WAVE_SIZE", "SE_NUM", "SIMD_NUM", "CU_NUM", "wave_front_size", "simd_count", "cu_count",
    "array_count", "num_xcc", NULL};

static const char *const rate_words[] = {
    "util", "utilization", "utilisation", "percent",    "percentage", "pct",
    "rate", "ratio",       "per",         "mean",       "average",    "bandwidth",
    "bw",   "ipc",         "throughput",  "efficiency", "intensity",  NULL};

static const char *const blocks[] = {
    "ATC",   "CHA",    "CHC", "CPC", "CPF", "CPG", "EA",   "GCEA", "GCR",  "GDS", "GL",  "GRBM",
    "GRBMH", "GRBMSE", "GUS", "MC",  "RLC", "RPB", "SDMA", "SPI",  "SQ",   "SQC", "SQG", "SRBM",
    "SX",    "TA",     "TCA", "TCC", "TCP", "TCX", "TD",   "UMC",  "UTCL", NULL};

static const char *const rate_words_if_derived[] = {"avg", "occupancy", "latency", NULL};
static const char *const last_rate_words_if_derived[] = {"active", "busy", "stalled", NULL};
static const char *const last_rate_words_in_mixed_case[] = {"hit", "conflict", NULL};
static const char *const reductions[] = {"sum", "avr", "min", "max", NULL};

static bool is_among(struct pk_str word, const char *const *list) {
  for (; *list; list++)
    if (strlen(*list) == word.size && strncasecmp(*list, word.data, word.size) == 0)
      return true;
  return false;
}

// Drops what stands for an instance, a repeated column or a reduction: `[3]`, `_10` or `_sum`.
static struct pk_str stem_of(struct pk_str name) {
  name = pk_str_trim(pk_str_take_until(&name, '['));
  for (const char *bar; name.size && (bar = memrchr(name.data, '_', name.size));) {
    struct pk_str suffix = pk_str_between(bar + 1, pk_str_end(name));
    uint64_t number;
    if (!is_among(suffix, reductions) && !pk_parse_u64(suffix, &number))
      break;
    name = pk_str_between(name.data, bar);
  }
  return name;
}

static bool is_upper(char c) { return isupper((unsigned char)c); }
static bool is_lower(char c) { return islower((unsigned char)c); }

// Takes the next run of letters, as `VALU` and then `Busy` from `VALUBusy`. Empty at the end.
static struct pk_str take_word(struct pk_str *rest) {
  const char *start = rest->data, *limit = pk_str_end(*rest);
  while (start < limit && !is_upper(*start) && !is_lower(*start))
    start++;
  const char *end = start + (start < limit);
  bool is_acronym = end < limit && is_upper(*start) && is_upper(*end);
  while (end < limit &&
         (is_acronym ? is_upper(*end) && !(end + 1 < limit && is_lower(end[1])) : is_lower(*end)))
    end++;
  *rest = pk_str_between(end, limit);
  return pk_str_between(start, end);
}

bool pk_roc_counter_is_rate(struct pk_str name) {
  struct pk_str rest = stem_of(name), last = {0};
  bool has_lower = false;
  for (size_t i = 0; i < rest.size; i++) {
    if (rest.data[i] == '%' || rest.data[i] == '/')
      return true;
    has_lower |= is_lower(rest.data[i]);
  }
  if (is_among(rest, rates_by_name))
    return true;
  struct pk_str start = rest;
  bool is_derived = has_lower || !is_among(take_word(&start), blocks);
  for (struct pk_str word; (word = take_word(&rest)).size; last = word)
    if (is_among(word, rate_words) || (is_derived && is_among(word, rate_words_if_derived)))
      return true;
  return (is_derived && is_among(last, last_rate_words_if_derived)) ||
         (has_lower && is_among(last, last_rate_words_in_mixed_case));
}
