// The one note on code that could not be named.
#include "namer.h"

#include "profkit/support/base/diagnostics.h"

enum { MOST_LISTED = 8 };

struct gap {
  const char *path, *cause;
  uint64_t weight;
};

PK_DEFINE_VECTOR(gap_vector, struct gap)

static const char *find_cause(const struct pk_perf_module *module,
                              const struct pk_perf_binary *binary) {
  static const char *const absences[] = {
      [PK_PERF_NOT_FOUND] = "not found",
      [PK_PERF_UNREADABLE] = "cannot be read as an ELF file",
      [PK_PERF_OTHER_BUILD] = "rebuilt: its build id is not the recorded one",
      [PK_PERF_REPLACED] = "replaced since the recording",
      [PK_PERF_HIDDEN] = "kptr_restrict hides its addresses",
  };
  if (binary->object)
    return binary->object->is_stripped ? "stripped" : "no symbol there";
  if (module->kind == PK_PERF_ANONYMOUS)
    return binary->listed.symbols.size ? "not in perf-PID.map" : "no perf-PID.map";
  return binary->listed.symbols.size ? "no symbol there" : absences[binary->absence];
}

static int compare_gaps(const void *a, const void *b) {
  const struct gap *left = a, *right = b;
  return left->weight != right->weight ? (left->weight < right->weight ? 1 : -1)
                                       : strcmp(left->path, right->path);
}

// A file that is there is worth a word only if samples ended in it.
static struct gap_vector find_gaps(const struct pk_perf_namer *namer) {
  const struct pk_perf_modules *modules = &namer->binaries->recording->modules;
  struct gap_vector gaps = {0};
  PK_AUTO(pk_strpool) *paths = pk_strpool_new();
  for (uint32_t i = 0; i < modules->size; i++) {
    const struct pk_perf_named_module *named = &namer->modules[i];
    const struct pk_perf_binary *binary = &namer->binaries->by_module[i];
    if (!named->has_unnamed_code || (!named->unnamed_weight && binary->object))
      continue;
    uint32_t id = pk_strpool_intern(paths, pk_str_of(modules->data[i].path));
    if (id == gaps.size)
      PK_PUSH(gaps, (struct gap){modules->data[i].path, find_cause(&modules->data[i], binary)});
    gaps.data[id].weight = pk_add_capped(gaps.data[id].weight, named->unnamed_weight);
  }
  if (namer->unmapped_weight)
    PK_PUSH(gaps, (struct gap){"addresses", "in no map", namer->unmapped_weight});
  if (gaps.size)
    qsort(gaps.data, gaps.size, sizeof *gaps.data, compare_gaps);
  return gaps;
}

// The functions of the later file have their names, so a budget on one would see only a part.
static bool has_superseded_samples(const struct pk_perf_namer *namer) {
  const struct pk_perf_modules *modules = &namer->binaries->recording->modules;
  for (size_t i = 0; i < modules->size; i++)
    if (modules->data[i].is_superseded && namer->modules[i].unnamed_weight)
      return true;
  return false;
}

void pk_perf_report_unnamed(const struct pk_perf_namer *namer) {
  if (has_superseded_samples(namer))
    namer->profile->provenance.shortfalls |= PK_MISSED_WORK;
  PK_AUTO(gap_vector) gaps = find_gaps(namer);
  PK_AUTO(pk_buffer) list = {0};
  double percent_per_weight = 100 / (double)PK_MAX(namer->weight, 1), percent = 0;
  for (size_t i = 0; i < gaps.size; i++) {
    const struct gap *gap = &gaps.data[i];
    percent += (double)gap->weight * percent_per_weight;
    if (i < MOST_LISTED)
      pk_put_format(&list, "%s%s (%s; %.1f%%)", i ? ", " : "", gap->path, gap->cause,
                    (double)gap->weight * percent_per_weight);
  }
  if (gaps.size > MOST_LISTED)
    pk_put_format(&list, " and %zu more", gaps.size - MOST_LISTED);
  if (!gaps.size)
    return;
  const char *name = namer->binaries->recording->name;
  pk_note("%s: %.1f%% of the profile has no names, and is shown by module: %s; give such files "
          "with --exe, --symfs or --kallsyms",
          name, percent, list.data);
  if (percent > 0)
    pk_provenance_note(&namer->profile->provenance,
                       "%.1f%% of %s has no names, and is shown by module.", percent,
                       basename(name));
}
