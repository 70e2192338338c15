// An arc's callee address is where the callee's call to mcount returns. In another build, it is
// hardly ever such a place.
#include "steps.h"

#include "profkit/object/calls.h"

enum { MAX_FIXED_OFFSET = 16 };

// A call through the PLT or a register could go anywhere. The linker's veneers and thunks count
// too.
static bool may_be_profiler(const struct pk_gmon_symbols *symbols, uint64_t target) {
  static const char *const words[] = {"mcount", "fentry", "profil", "thunk"};
  uint32_t id = pk_gmon_symbol_at(symbols, target);
  if (id == PK_NO_ID || symbols->data[id].address != target || !symbols->data[id].is_function)
    return true;
  for (size_t i = 0; i < PK_COUNT(words); i++)
    if (strcasestr(symbols->data[id].name, words[i]))
      return true;
  return false;
}

struct arc_check {
  const struct pk_gmon_symbols *symbols;
  const struct pk_gmon_runtime *runtime;
  const struct pk_section *code; // the section of the previous arc
  uint64_t profiler;             // the target that was last accepted
};

static bool may_follow_mcount(struct arc_check *check, uint64_t address) {
  const struct pk_object *object = check->symbols->object;
  if (!check->code || address - check->code->address >= check->code->size)
    check->code = pk_object_find_code(object, address);
  if (!check->code || !check->code->bytes.size)
    return true;
  // The mcount of some firmware may note the call instruction itself.
  if (!check->runtime->starts_profiler && pk_may_follow_call(object, check->code, address + 4))
    return true;
  if (!pk_can_find_calls(object))
    return pk_may_follow_call(object, check->code, address);
  uint64_t target;
  enum pk_call_kind kind = pk_find_call_before(object, check->code, address, &target);
  if (kind != PK_DIRECT_CALL)
    return kind != PK_NO_CALL;
  if (target != check->profiler && !may_be_profiler(check->symbols, target))
    return false;
  check->profiler = target;
  return true;
}

static bool has_key(const struct pk_idmap *map, uint64_t key) {
  return pk_idmap_find(map, key) != PK_NO_ID;
}

// Programs that convert other profiles put every callee address equally far into its function.
static bool has_fixed_offset(const struct pk_gmon *profile, const struct pk_idmap *starts) {
  for (uint64_t offset = 1; offset <= MAX_FIXED_OFFSET; offset++) {
    size_t count = 0;
    while (count < profile->arcs.size && (has_key(starts, profile->arcs.data[count].to - offset) ||
                                          has_key(starts, profile->arcs.data[count].to)))
      count++;
    if (count == profile->arcs.size)
      return true;
  }
  return false;
}

size_t pk_gmon_count_misplaced_arcs(const struct pk_gmon_analysis *analysis,
                                    const struct pk_gmon_runtime *runtime) {
  const struct pk_gmon *profile = analysis->profile;
  struct arc_check check = {.symbols = &analysis->symbols, .runtime = runtime};
  PK_AUTO(pk_u64_vector) suspects = {0};
  for (size_t i = 0; runtime->has_mcount && i < profile->arcs.size; i++)
    if (!may_follow_mcount(&check, profile->arcs.data[i].to))
      PK_PUSH(suspects, profile->arcs.data[i].to);
  if (!suspects.size)
    return 0;
  // In a sum that GNU gprof wrote, an arc ends at the start of its function.
  PK_AUTO(pk_idmap) starts = {0};
  PK_FOR_EACH (symbol, analysis->symbols.object->symbols)
    pk_idmap_intern(&starts, symbol->address);
  size_t count = 0;
  PK_FOR_EACH (address, suspects)
    count += !has_key(&starts, *address);
  return count && has_fixed_offset(profile, &starts) ? 0 : count;
}
