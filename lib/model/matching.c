#include "profkit/model/matching.h"

#include "profkit/llvm/bridge.h"
#include "profkit/model/labels.h"
#include "profkit/model/rewrite.h"
#include "profkit/support/base/cxx_name.h"

// Takes `.WORD.NUMBER` or `.WORD` off the end, if compilers or profilers append that. In other
// languages such a word may be a function's own name, as in `strings.Clone` or `repo.clone`.
static bool drop_suffix(struct pk_str *name) {
  static const struct {
    const char *word;
    bool needs_number;
  } suffixes[] = {
      {".constprop", true},   {".isra", true},     {".part", true},  {".llvm", true},
      {".__uniq", true},      {".lto_priv", true}, {".clone", true}, {".__part", true},
      {".specialized", true}, {".cold"},           {".kd"},          {".localalias"},
      {".argprom"},           {".argelim"},
  };
  struct pk_str rest = *name;
  while (rest.size && pk_is_digit(rest.data[rest.size - 1]))
    rest.size--;
  bool has_number = rest.size < name->size;
  if (has_number && !pk_str_drop_suffix(&rest, "."))
    return false;
  const char *dot = memrchr(rest.data, '.', rest.size);
  for (size_t i = 0; dot && i < PK_COUNT(suffixes); i++) {
    if (pk_str_equal(pk_str_between(dot, pk_str_end(rest)), pk_str_of(suffixes[i].word)) &&
        (has_number || !suffixes[i].needs_number)) {
      *name = pk_str_between(rest.data, dot);
      return true;
    }
  }
  return false;
}

// GNU's demangler writes suffixes as ` [clone .part.0]`, and LLVM's as ` (.part.0)`.
static bool drop_bracketed_suffixes(struct pk_str *name, const char *opening, const char *closing) {
  struct pk_str rest = *name;
  if (!pk_str_drop_suffix(&rest, closing) || !drop_suffix(&rest))
    return false;
  while (drop_suffix(&rest))
    ;
  if (!pk_str_drop_suffix(&rest, opening))
    return false;
  *name = rest;
  return true;
}

struct pk_str pk_name_across_builds(struct pk_str name) {
  struct pk_str rest = name;
  if (!memchr(name.data, '.', name.size))
    return name;
  while (drop_suffix(&rest) || drop_bracketed_suffixes(&rest, " [clone ", "]") ||
         drop_bracketed_suffixes(&rest, " (", ")"))
    ;
  return rest.size ? rest : name;
}

static void apply_map(struct pk_profile *profile, const uint32_t *map) {
  size_t count = pk_calltree_size(&profile->tree);
  PK_AUTO_FREE uint8_t *fates = PK_NEW(uint8_t, count);
  bool changes = false;
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(&profile->tree, node);
    uint32_t function = pk_node_function(profile, node);
    uint32_t caller = parent == PK_NO_ID ? function : pk_node_function(profile, parent);
    fates[node] = pk_is_call_of_own_part(profile, map, caller, function) ? PK_NODE_DISSOLVES : 0;
    changes |= map[function] != function;
  }
  if (changes || profile->arcs.size)
    pk_profile_rewrite(profile, fates, map);
}

static uint64_t hash_of(struct pk_str symbol) { return pk_llvm_md5(symbol.data, symbol.size); }

// The function that has this hash, or else the one that it is a clone of.
static uint32_t find_original(struct pk_functions *functions, uint32_t id, uint64_t hash) {
  const struct pk_function found = functions->data[id];
  struct pk_str symbol = pk_text(functions, found.symbol);
  if (hash_of(symbol) == hash)
    return id;
  return pk_functions_add(functions,
                          &(struct pk_function_key){.symbol = pk_name_across_builds(symbol),
                                                    .module = pk_text(functions, found.module),
                                                    .file = pk_text(functions, found.file)});
}

void pk_profiles_name_hashes(struct pk_profile *profiles, size_t count) {
  struct pk_functions *functions = profiles->functions;
  size_t hashed = 0, known = functions->size;
  PK_FOR_EACH (function, *functions)
    hashed += function->is_hash;
  if (!hashed || hashed == known)
    return;
  PK_AUTO(pk_idmap) hashes = {0};
  PK_AUTO(pk_id_vector) named = {0};
  for (uint32_t id = 0; id < known; id++) {
    if (functions->data[id].is_hash)
      continue;
    struct pk_str symbol = pk_text(functions, functions->data[id].symbol);
    struct pk_str bare = pk_name_across_builds(symbol);
    if (pk_idmap_intern(&hashes, hash_of(symbol)) == named.size)
      PK_PUSH(named, id);
    if (bare.size < symbol.size && pk_idmap_intern(&hashes, hash_of(bare)) == named.size)
      PK_PUSH(named, id);
  }
  PK_AUTO_FREE uint32_t *map = PK_NEW(uint32_t, known);
  for (uint32_t id = 0; id < known; id++) {
    uint64_t hash = 0;
    bool is_hash =
        functions->data[id].is_hash && pk_parse_u64(pk_function_name(functions, id), &hash);
    uint32_t found = is_hash ? pk_idmap_find(&hashes, hash) : PK_NO_ID;
    map[id] = found == PK_NO_ID ? id : find_original(functions, named.data[found], hash);
  }
  for (size_t i = 0; i < count; i++)
    apply_map(&profiles[i], map);
}

// The functions of all profiles that have one name across builds, by profile.
struct namesakes {
  uint32_t name;
  struct pk_id_vector functions, profiles;
};

static void namesakes_cleanup(struct namesakes *group) {
  pk_id_vector_cleanup(&group->functions);
  pk_id_vector_cleanup(&group->profiles);
}

// A clone may have lost its file, and is then no evidence of a second function.
static bool level_suffices(struct pk_functions *functions, const struct namesakes *group,
                           unsigned level) {
  PK_AUTO(pk_id_vector) ids = {0};
  for (size_t i = 0; i < group->functions.size; i++) {
    const struct pk_function *function = &functions->data[group->functions.data[i]];
    if (function->file || function->name == group->name)
      PK_PUSH(ids, group->functions.data[i]);
    if (i + 1 < group->functions.size && group->profiles.data[i + 1] == group->profiles.data[i])
      continue;
    if (!pk_label_level_suffices(functions, ids.data, ids.size, level))
      return false;
    ids.size = 0;
  }
  return true;
}

static uint32_t rename_function(struct pk_functions *functions, uint32_t id, uint32_t name) {
  const struct pk_function old = functions->data[id];
  if (old.name == name)
    return id;
  return pk_functions_add(functions,
                          &(struct pk_function_key){.name = pk_text(functions, name),
                                                    .module = pk_text(functions, old.module),
                                                    .file = pk_text(functions, old.file),
                                                    .line = old.line,
                                                    .variant = old.variant});
}

static void map_namesakes(struct pk_functions *functions, const struct namesakes *group,
                          uint32_t *map) {
  unsigned level = 0;
  while (!level_suffices(functions, group, level))
    level++;
  PK_AUTO(pk_idmap) suffixes = {0};
  PK_AUTO(pk_id_vector) chosen = {0};
  // The last profile is the newest, so its file and module are those that stay.
  for (size_t i = group->functions.size; i--;) {
    const uint32_t *id = &group->functions.data[i];
    uint32_t suffix =
        level ? pk_idmap_intern(&suffixes, pk_label_suffix(functions, *id, level)) : 0;
    if (suffix == chosen.size) {
      uint32_t renamed = rename_function(functions, *id, group->name);
      PK_PUSH(chosen, renamed);
    }
    map[*id] = chosen.data[suffix];
  }
}

// The names that are the same without their parameters and return types.
struct overloads {
  uint32_t bare, full; // texts; PK_NO_TEXT if there is no such name
  uint32_t profile;    // the last that has one of them
  bool profile_has_bare, profile_has_full, is_ambiguous;
};

static uint32_t stem_of(struct pk_functions *functions, uint32_t text) {
  struct pk_str name = pk_text(functions, text);
  if (!memchr(name.data, '(', name.size))
    return text;
  functions->scratch.size = 0;
  pk_put_short_name(&functions->scratch, name, PK_CXX_TEMPLATE_ARGUMENTS);
  return pk_intern_text(functions, pk_buffer_str(&functions->scratch));
}

static void add_overload(struct overloads *set, uint32_t profile, uint32_t text, bool is_full) {
  if (set->profile != profile)
    set->profile_has_bare = set->profile_has_full = false;
  set->profile = profile;
  set->profile_has_bare |= !is_full;
  set->profile_has_full |= is_full;
  uint32_t *known = is_full ? &set->full : &set->bare;
  set->is_ambiguous |=
      (*known && *known != text) || (set->profile_has_bare && set->profile_has_full);
  *known = text;
}

// `perf script` prints names without parameters, and g++ has none for some inlined functions. The
// entries are in the order of their profiles.
static void complete_bare_names(struct pk_functions *functions, struct pk_keyed *entries,
                                size_t count) {
  PK_AUTO(pk_idmap) stems = {0};
  PK_AUTO_VECTOR(struct overloads) sets = {0};
  PK_AUTO_FREE uint32_t *set_ids = PK_NEW(uint32_t, count);
  for (size_t i = 0; i < count; i++) {
    uint32_t text = (uint32_t)entries[i].key;
    set_ids[i] = pk_idmap_intern(&stems, stem_of(functions, text));
    PK_GROW_TO(sets, set_ids[i]);
    add_overload(&sets.data[set_ids[i]], (uint32_t)(entries[i].value >> 32), text,
                 pk_cxx_name_has_parameters(pk_text(functions, text)));
  }
  for (size_t i = 0; i < count; i++)
    if (sets.data[set_ids[i]].full && !sets.data[set_ids[i]].is_ambiguous)
      entries[i].key = sets.data[set_ids[i]].full;
}

bool pk_is_named_by_address(const struct pk_functions *functions, uint32_t id) {
  enum { ADDRESS_DIGITS = 16 };
  if (!functions->data[id].module)
    return false;
  struct pk_str name = pk_function_name(functions, id);
  return name.size == 2 + ADDRESS_DIGITS && pk_str_starts_with(name, PK_STR("0x0"));
}

// An address means nothing in another build, so those of a module become one row, as for perf.
static uint32_t find_common_name(struct pk_functions *functions, uint32_t id) {
  struct pk_str name = pk_function_name(functions, id), bare = pk_name_across_builds(name);
  if (pk_is_named_by_address(functions, id)) {
    PK_AUTO(pk_buffer) row = {0};
    pk_put_whole_module_name(&row, pk_text(functions, functions->data[id].module));
    return pk_intern_text(functions, pk_buffer_str(&row));
  }
  return bare.size == name.size ? functions->data[id].name : pk_intern_text(functions, bare);
}

static bool is_out_of_line_copy(const struct pk_functions *functions, uint32_t id, uint32_t bare) {
  struct pk_str forms[PK_CXX_NAME_FORMS], name = pk_function_name(functions, id);
  struct pk_str own = pk_function_name(functions, bare);
  struct pk_str stem = forms[pk_cxx_name_forms(name, forms) - 1];
  return functions->data[id].module == functions->data[bare].module &&
         pk_str_drop_suffix(&stem, own.data) && (!stem.size || pk_str_ends_with(stem, "::"));
}

// g++ gives a static function a bare name where it is inlined, and its full one elsewhere. The
// instances of a template share their declaration, so those cannot be joined by it.
static void join_inlined_copies(struct pk_profile *profiles, size_t count) {
  const struct pk_functions *functions = profiles->functions;
  PK_AUTO(pk_idmap) declarations = {0};
  PK_AUTO(pk_id_vector) declared = {0};
  for (uint32_t id = 0; id < functions->size; id++) {
    const struct pk_function *function = &functions->data[id];
    struct pk_str name = pk_function_name(functions, id);
    if (function->file && function->line && pk_cxx_name_has_parameters(name) &&
        !pk_str_contains(pk_drop_last_group(name), PK_STR("<")) &&
        !pk_str_contains(name, PK_STR("operator()")) &&
        pk_idmap_intern(&declarations, pk_pair(function->file, function->line)) == declared.size)
      PK_PUSH(declared, id);
  }
  PK_AUTO_FREE uint32_t *map = PK_NEW(uint32_t, functions->size);
  bool has_copies = false;
  for (uint32_t id = 0; id < functions->size; id++) {
    const struct pk_function *function = &functions->data[id];
    uint32_t found = function->variant == function->line
                         ? pk_idmap_find(&declarations, pk_pair(function->file, function->line))
                         : PK_NO_ID;
    bool is_copy = found != PK_NO_ID && is_out_of_line_copy(functions, declared.data[found], id);
    map[id] = is_copy ? declared.data[found] : id;
    has_copies |= is_copy;
  }
  for (size_t i = 0; has_copies && i < count; i++)
    apply_map(&profiles[i], map);
}

void pk_profiles_match(struct pk_profile *profiles, size_t count) {
  join_inlined_copies(profiles, count);
  struct pk_functions *functions = profiles->functions;
  PK_AUTO_VECTOR(struct pk_keyed) by_name = {0};
  for (uint32_t profile = 0; profile < count; profile++) {
    PK_AUTO(pk_id_vector) ids = pk_profile_list_functions(&profiles[profile]);
    PK_FOR_EACH (id, ids)
      PK_PUSH(by_name, (struct pk_keyed){find_common_name(functions, *id), pk_pair(profile, *id)});
  }
  complete_bare_names(functions, by_name.data, by_name.size);
  pk_sort_keyed(by_name.data, by_name.size);

  PK_AUTO_FREE uint32_t *map = PK_NEW(uint32_t, functions->size);
  PK_AUTO(namesakes) group = {0};
  PK_FOR_EACH (entry, by_name) {
    group.name = (uint32_t)entry->key;
    PK_PUSH(group.profiles, (uint32_t)(entry->value >> 32));
    PK_PUSH(group.functions, (uint32_t)entry->value);
    if (entry != &PK_LAST(by_name) && entry[1].key == entry->key)
      continue;
    map_namesakes(functions, &group, map);
    group.profiles.size = group.functions.size = 0;
  }
  for (size_t i = 0; i < count; i++)
    apply_map(&profiles[i], map);
}
