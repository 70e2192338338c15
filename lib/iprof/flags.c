#include "flags.h"

static const char *find_conflict(uint64_t a, uint64_t b) {
  if ((a ^ b) & PK_IPROF_IR)
    return "Merge IR generated profile with Clang generated profile.";
  if ((a ^ b) & PK_IPROF_SINGLE_BYTE)
    return "single-byte coverage cannot be merged with counts";
  uint64_t placements = PK_IPROF_ENTRY_FIRST | PK_IPROF_LOOP_ENTRIES;
  if ((a ^ b) & PK_IPROF_ENTRY_ONLY || ((a | b) & PK_IPROF_ENTRY_ONLY && (a ^ b) & placements))
    return "coverage of function entries cannot be merged with other instrumentation";
  return NULL;
}

struct pk_error *pk_iprof_unite_flags(uint64_t *flags, bool has_records, uint64_t added,
                                      bool adds_records) {
  const char *conflict = find_conflict(*flags, added);
  if (!conflict)
    *flags |= added;
  else if (has_records && adds_records)
    return pk_error_new("%s", conflict);
  else if (!has_records && (adds_records || added))
    *flags = added;
  return NULL;
}
