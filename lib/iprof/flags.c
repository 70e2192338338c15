#include "flags.h"

// Profiles that differ in one of these count different things, or in another order.
static const struct conflict {
  uint64_t flag;
  const char *cause, *with, *without;
} conflicts[] = {
    {PK_IPROF_IR, "Merge IR generated profile with Clang generated profile.", "IR", "front-end"},
    {PK_IPROF_SINGLE_BYTE, "single-byte coverage cannot be merged with counts.", "single-byte",
     "counted"},
    {PK_IPROF_ENTRY_ONLY, "coverage of function entries cannot be merged with that of blocks.",
     "of entries", "of blocks"},
    {PK_IPROF_ENTRY_FIRST, "counters are placed otherwise with -pgo-instrument-entry.",
     "built with it", "built without it"},
    {PK_IPROF_LOOP_ENTRIES, "counters are placed otherwise with -pgo-instrument-loop-entries.",
     "built with it", "built without it"},
};

static const struct conflict *find_conflict(uint64_t differences) {
  for (size_t i = 0; i < PK_COUNT(conflicts); i++)
    if (differences & conflicts[i].flag)
      return &conflicts[i];
  return NULL;
}

struct pk_error *pk_iprof_unite_flags(uint64_t *flags, bool has_records, uint64_t added,
                                      bool adds_records) {
  const struct conflict *conflict = find_conflict(*flags ^ added);
  if (!conflict)
    *flags |= added;
  else if (has_records && adds_records)
    return pk_error_new("%s This is %s, and what came before it is %s", conflict->cause,
                        added & conflict->flag ? conflict->with : conflict->without,
                        added & conflict->flag ? conflict->without : conflict->with);
  else if (!has_records && (adds_records || added))
    *flags = added;
  return NULL;
}
