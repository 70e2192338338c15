#include "profkit/iprof/report.h"

#include "profkit/model/profile.h"

// A function with internal linkage is `FILE;NAME`, or `FILE:NAME` in a front-end or older profile.
// The name of an Objective-C method has colons too, within its brackets.
static struct pk_function_key split_name(struct pk_str name) {
  const char *bracket = pk_str_ends_with(name, "]") ? memchr(name.data, '[', name.size) : NULL;
  size_t size = bracket ? (size_t)(bracket - name.data) : name.size;
  const char *separator = memrchr(name.data, ';', size);
  separator = separator ? separator : memrchr(name.data, ':', size);
  if (!separator || separator == name.data || separator[-1] == ':' || !separator[1])
    return (struct pk_function_key){.symbol = name};
  struct pk_str file = pk_str_between(name.data, separator);
  return (struct pk_function_key){.symbol = pk_str_skip(name, file.size + 1), .file = file};
}

// Both passes of IR instrumentation count the same run, so the second is used only on its own.
static bool has_only_cs_records(const struct pk_iprof_module *module) {
  PK_FOR_EACH (record, module->table->records)
    if (!pk_iprof_is_cs(record))
      return false;
  return true;
}

static bool note_meaning(uint64_t flags, struct pk_provenance *provenance) {
  if (flags & PK_IPROF_SINGLE_BYTE)
    pk_provenance_note(provenance,
                       "With single-byte coverage a block counts once for each run that "
                       "reached it, and calls are not known.");
  else if (flags & PK_IPROF_IR && !(flags & PK_IPROF_ENTRY_FIRST))
    pk_provenance_note(provenance, "Calls are not known: -fprofile-generate counts entries only "
                                   "with -mllvm -pgo-instrument-entry.");
  else
    return true;
  return false;
}

struct pk_error *pk_iprof_add_to_profile(const struct pk_iprof *counts,
                                         struct pk_profile *profile) {
  uint32_t blocks;
  PK_TRY(pk_profile_add_column(
      profile, (struct pk_column_key){PK_STR("blocks"), .is_default = true, .is_exact = true},
      &blocks));
  bool has_entry_counts = note_meaning(counts->flags, &profile->provenance);
  uint32_t calls = has_entry_counts ? pk_profile_add_calls_column(profile) : PK_NO_ID;
  profile->provenance.lacks_stacks = true;
  PK_FOR_EACH (module, counts->modules) {
    bool uses_cs = has_only_cs_records(module);
    PK_FOR_EACH (record, module->table->records) {
      if (pk_iprof_is_pseudo(module, record) ||
          !pk_iprof_is_in_class(counts->flags, record, uses_cs))
        continue;
      struct pk_function_key key = split_name(pk_iprof_name(record));
      uint32_t function = pk_functions_add(profile->functions, &key);
      uint32_t node = pk_profile_child(profile, PK_NO_ID, pk_profile_add_entry(profile, function));
      pk_profile_add(profile, node, blocks, pk_iprof_measure(module, record).sum);
      if (has_entry_counts)
        pk_profile_add(profile, node, calls, *pk_iprof_counters(module, record));
    }
  }
  return NULL;
}
