#include "namer.h"

#include "shared.h"

// A module goes by its base name, unless another file has that too.
static void choose_names(struct pk_perf_named_module *named,
                         const struct pk_perf_modules *modules) {
  PK_AUTO(pk_strpool) *base_names = pk_strpool_new();
  PK_AUTO(pk_id_vector) owners = {0}; // by base name: the first module, or PK_NO_ID if they differ
  for (uint32_t i = 0; i < modules->size; i++) {
    const struct pk_perf_module *module = &modules->data[i];
    uint32_t name = pk_strpool_intern(base_names, pk_str_of(basename(module->path)));
    if (name == owners.size)
      PK_PUSH(owners, i);
    const struct pk_perf_module *owner =
        owners.data[name] == PK_NO_ID ? module : &modules->data[owners.data[name]];
    if (strcmp(owner->path, module->path) != 0 &&
        !(module->build_id.size && pk_str_equal(owner->build_id, module->build_id)))
      owners.data[name] = PK_NO_ID;
  }
  for (uint32_t i = 0; i < modules->size; i++) {
    const char *path = modules->data[i].path;
    bool is_shared =
        owners.data[pk_strpool_intern(base_names, pk_str_of(basename(path)))] == PK_NO_ID;
    named[i].name = modules->data[i].kind == PK_PERF_BPF ? "[bpf]"
                    : is_shared                          ? path
                                                         : basename(path);
  }
}

struct pk_perf_namer pk_perf_namer_start(struct pk_perf_binaries *binaries,
                                         struct pk_profile *profile, bool shows_inlined) {
  const struct pk_perf_modules *modules = &binaries->recording->modules;
  struct pk_perf_namer namer = {binaries, profile,
                                shows_inlined ? profile->details | PK_KEEP_INLINING
                                              : profile->details & ~(unsigned)PK_KEEP_INLINING,
                                PK_NEW(struct pk_perf_named_module, modules->size)};
  choose_names(namer.modules, modules);
  return namer;
}

void pk_perf_namer_cleanup(struct pk_perf_namer *namer) {
  for (size_t i = 0; namer->modules && i < namer->binaries->recording->modules.size; i++)
    pk_module_close(namer->modules[i].symbols);
  free(namer->modules);
}

struct pk_perf_place pk_perf_coarsen_place(const struct pk_perf_namer *namer,
                                           struct pk_perf_place place) {
  const struct pk_perf_binary *binary = pk_perf_binary_of(namer->binaries, place.module);
  enum pk_perf_module_kind kind = namer->binaries->recording->modules.data[place.module].kind;
  uint64_t address;
  if (!binary->object && !binary->listed.symbols.size && kind != PK_PERF_KERNEL_MODULE)
    return (struct pk_perf_place){.module = place.module};
  if (pk_perf_namer_reads_source(namer) ||
      !pk_perf_binary_address(namer->binaries, place.module, place.offset, &address))
    return place;
  const struct pk_symbol *symbol =
      pk_symbol_table_find(pk_symbolizer_symbols(binary->symbolizer), address);
  place.offset -= symbol ? address - symbol->address : 0;
  return place;
}

void pk_perf_namer_prepare(const struct pk_perf_namer *namer, struct pk_perf_place place) {
  uint64_t address;
  if (pk_perf_is_mapped(place) && pk_perf_namer_reads_source(namer) &&
      pk_perf_binary_address(namer->binaries, place.module, place.offset, &address))
    pk_symbolize(pk_perf_binary_of(namer->binaries, place.module)->symbolizer, address);
}

static void add_function(struct pk_perf_namer *namer, struct pk_function_key key,
                         struct pk_id_vector *locations) {
  uint32_t function = pk_functions_add(namer->profile->functions, &key);
  PK_PUSH(*locations, pk_profile_add_entry(namer->profile, function));
}

static void add_whole_module(struct pk_perf_namer *namer, const char *module,
                             struct pk_id_vector *locations) {
  uint32_t function = pk_functions_add_whole_module(namer->profile->functions, pk_str_of(module));
  PK_PUSH(*locations, pk_profile_add_entry(namer->profile, function));
}

static struct pk_location_ids symbolize(struct pk_perf_namer *namer, struct pk_perf_place place) {
  struct pk_perf_named_module *named = &namer->modules[place.module];
  uint64_t address;
  if (!pk_perf_binary_address(namer->binaries, place.module, place.offset, &address))
    return (struct pk_location_ids){0};
  if (!named->symbols)
    named->symbols =
        pk_module_open(pk_perf_binary_of(namer->binaries, place.module)->symbolizer,
                       namer->profile->functions, pk_str_of(named->name), namer->details);
  pk_module_prefer_symbols(named->symbols);
  return pk_module_add_locations(named->symbols, namer->profile, address);
}

bool pk_perf_name_place(struct pk_perf_namer *namer, struct pk_perf_place place,
                        struct pk_id_vector *locations) {
  if (place.module == PK_PERF_CUT) {
    PK_PUSH(*locations, pk_perf_add_cut_root(namer->profile));
    return true;
  }
  if (!pk_perf_is_mapped(place)) {
    add_whole_module(namer, place.module == PK_PERF_NO_USER_MAP ? "" : PK_PERF_KERNEL_NAME,
                     locations);
    return false;
  }
  struct pk_perf_named_module *named = &namer->modules[place.module];
  struct pk_location_ids ids = symbolize(namer, place);
  const char *listed =
      ids.size ? NULL : pk_perf_listed_name(namer->binaries, place.module, place.offset);
  if (ids.size)
    PK_APPEND(*locations, ids.data, ids.size);
  else if (listed)
    add_function(namer,
                 (struct pk_function_key){pk_str_of(listed), .module = pk_str_of(named->name)},
                 locations);
  else
    add_whole_module(namer, named->name, locations);
  named->has_unnamed_code |= !ids.size && !listed;
  return ids.size || listed;
}
