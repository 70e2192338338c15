#include "profkit/iprof/profile.h"

#include "profkit/llvm/bridge.h"

struct pk_iprof_table *pk_iprof_table_new(void) {
  struct pk_iprof_table *table = PK_NEW(struct pk_iprof_table, 1);
  table->owners = 1;
  return table;
}

void pk_iprof_table_release(struct pk_iprof_table *table) {
  if (!table || --table->owners)
    return;
  free(table->records.data);
  pk_str_vector_cleanup(&table->vtable_names);
  pk_str_vector_cleanup(&table->other_names);
  pk_arena_cleanup(&table->names);
  pk_iprof_spans_cleanup(&table->plan.counters);
  pk_iprof_spans_cleanup(&table->plan.bitmaps);
  pk_iprof_spans_cleanup(&table->plan.sites);
  free(table->plan.problems.data);
  free(table);
}

void pk_iprof_clear(struct pk_iprof *profile) {
  for (size_t i = 0; i < profile->allocated_modules; i++) {
    pk_iprof_table_release(profile->modules.data[i].table);
    profile->modules.data[i].table = NULL;
  }
  PK_FOR_EACH (trace, profile->traces)
    pk_u64_vector_cleanup(&trace->md5s);
  free(profile->traces.data);
  pk_str_vector_cleanup(&profile->binary_ids);
  pk_arena_cleanup(&profile->id_bytes);
  *profile = (struct pk_iprof){.modules = {profile->modules.data, 0, profile->modules.capacity},
                               .allocated_modules = profile->allocated_modules};
}

void pk_iprof_cleanup(struct pk_iprof *profile) {
  pk_iprof_clear(profile);
  for (size_t i = 0; i < profile->allocated_modules; i++) {
    struct pk_iprof_module *module = &profile->modules.data[i];
    pk_u64_vector_cleanup(&module->counters);
    pk_buffer_cleanup(&module->bitmaps);
    free(module->sites.data);
    free(module->pairs.data);
  }
  free(profile->modules.data);
}

struct pk_iprof_module *pk_iprof_add_module(struct pk_iprof *profile) {
  if (profile->modules.size == profile->allocated_modules) {
    PK_PUSH(profile->modules, (struct pk_iprof_module){0});
    profile->allocated_modules++;
  } else {
    profile->modules.size++;
  }
  struct pk_iprof_module *module = &PK_LAST(profile->modules);
  module->counters.size = module->bitmaps.size = module->sites.size = module->pairs.size = 0;
  module->counter_bound = 0;
  module->lacks_value_blocks = false;
  return module;
}

bool pk_iprof_has_records(const struct pk_iprof *profile) {
  PK_FOR_EACH (module, profile->modules)
    if (module->table->records.size)
      return true;
  return false;
}

struct pk_iprof_blocks pk_iprof_measure(const struct pk_iprof_module *module,
                                        const struct pk_iprof_record *record) {
  const uint64_t *counters = pk_iprof_counters(module, record);
  struct pk_iprof_blocks blocks = {0};
  for (uint32_t i = 0; i < record->counter_count; i++) {
    blocks.max = PK_MAX(blocks.max, counters[i]);
    blocks.sum = pk_add_capped(blocks.sum, counters[i]);
  }
  return blocks;
}

void pk_iprof_summarize(struct pk_histogram *histogram, const struct pk_iprof_module *module,
                        const struct pk_iprof_record *record) {
  if (pk_iprof_is_pseudo(module, record))
    return;
  const uint64_t *counters = pk_iprof_counters(module, record);
  struct pk_summary *summary = &histogram->summary;
  histogram->sum_wraps = true;
  summary->functions++;
  summary->max_head = PK_MAX(summary->max_head, counters[0]);
  for (uint32_t i = 1; i < record->counter_count; i++)
    summary->max_internal = PK_MAX(summary->max_internal, counters[i]);
  for (uint32_t i = 0; i < record->counter_count; i++)
    pk_histogram_add(histogram, counters[i]);
}

static void add_symbol(struct pk_iprof_symbols *symbols, uint64_t md5, struct pk_str name) {
  if (pk_idmap_intern(&symbols->md5s, md5) == symbols->names.size)
    PK_PUSH(symbols->names, name);
}

void pk_iprof_symbols_add_table(struct pk_iprof_symbols *symbols,
                                const struct pk_iprof_table *table) {
  PK_FOR_EACH (record, table->records)
    add_symbol(symbols, record->md5, pk_iprof_name(record));
  PK_FOR_EACH (name, table->vtable_names)
    add_symbol(symbols, pk_llvm_md5(name->data, name->size), *name);
  PK_FOR_EACH (name, table->other_names)
    add_symbol(symbols, pk_llvm_md5(name->data, name->size), *name);
}

struct pk_str pk_iprof_symbols_find(const struct pk_iprof_symbols *symbols, uint64_t md5) {
  uint32_t id = pk_idmap_find(&symbols->md5s, md5);
  return id == PK_NO_ID ? PK_STR("") : symbols->names.data[id];
}

void pk_iprof_symbols_cleanup(struct pk_iprof_symbols *symbols) {
  pk_idmap_cleanup(&symbols->md5s);
  pk_str_vector_cleanup(&symbols->names);
}
