#include "parts.h"

#include "../flags.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

// No program counts this far, so a raw counter above it is damage.
#define MAX_RAW_COUNT (UINT64_C(1) << 56)

void pk_iprof_sum_cleanup(struct pk_iprof_sum *sum) {
  pk_u64_vector_cleanup(&sum->reservoir.keys);
  pk_iprof_cleanup(&sum->profile);
  pk_idmap_cleanup(&sum->records);
  free(sum->repeats.data);
  pk_strpool_free(sum->binary_ids);
  pk_strpool_free(sum->vtable_names);
  pk_strpool_free(sum->remapped_names);
  pk_remap_cleanup(&sum->new_names);
  free(sum->scratch.data);
}

static void start(struct pk_iprof_sum *sum) {
  if (sum->profile.modules.size)
    return;
  pk_iprof_add_module(&sum->profile)->table = pk_iprof_table_new();
  sum->binary_ids = pk_strpool_new();
  sum->vtable_names = pk_strpool_new();
}

// The first rule for a name wins.
static void add_rule(void *context, struct pk_str old_name, struct pk_str new_name) {
  struct pk_iprof_sum *sum = context;
  uint32_t old = pk_strpool_intern(sum->remapped_names, old_name);
  if (pk_remap_get(&sum->new_names, old) == PK_NO_ID)
    pk_remap_set(&sum->new_names, old, pk_strpool_intern(sum->remapped_names, new_name));
}

struct pk_error *pk_iprof_sum_read_remapping(struct pk_iprof_sum *sum, const char *path) {
  sum->remapped_names = pk_strpool_new();
  return pk_read_remapping(path, add_rule, sum);
}

static struct pk_error *check_raw_counters(const struct pk_iprof_module *module) {
  if (module->counter_bound <= MAX_RAW_COUNT)
    return NULL;
  PK_FOR_EACH (record, module->table->records) {
    uint64_t max = pk_iprof_measure(module, record).max;
    if (max > MAX_RAW_COUNT)
      return pk_error_new(
          "excessively large counter value suggests corrupted profile data: %" PRIu64 ", in %.*s",
          max, PK_EXCERPT(pk_iprof_name(record)));
  }
  return NULL;
}

static struct pk_error *admit(struct pk_iprof_sum *sum, const struct pk_iprof *profile) {
  if (profile->format == PK_IPROF_RAW)
    PK_FOR_EACH (module, profile->modules)
      PK_TRY(check_raw_counters(module));
  uint64_t flags = sum->profile.flags;
  PK_TRY(pk_iprof_unite_flags(&flags, pk_iprof_has_records(&sum->profile), profile->flags,
                              pk_iprof_has_records(profile)));
  PK_TRY(pk_iprof_origin_add(&sum->origin, profile));
  sum->profile.flags = flags;
  return NULL;
}

struct pk_error *pk_iprof_sum_add(struct pk_iprof_sum *sum, struct pk_iprof *profile,
                                  uint64_t weight, const char *name) {
  start(sum);
  PK_TRY(pk_error_within(admit(sum, profile), "%s", name));
  PK_FOR_EACH (module, profile->modules) {
    if (sum->keeps_vtable_names && !module->table->plan.is_made)
      PK_FOR_EACH (vtable, module->table->vtable_names)
        pk_strpool_intern(sum->vtable_names, *vtable);
    pk_iprof_add_module_to_sum(sum, module, weight, name);
  }
  PK_FOR_EACH (id, profile->binary_ids)
    pk_strpool_intern(sum->binary_ids, *id);
  pk_iprof_add_traces(sum, profile, weight);
  return NULL;
}

static void list_sorted(const struct pk_strpool *pool, struct pk_str_vector *list) {
  uint32_t count = pk_strpool_size(pool);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_strpool_compare, pool);
  for (uint32_t i = 0; i < count; i++)
    PK_PUSH(*list, pk_strpool_get(pool, order[i]));
}

static bool has_run(const struct pk_iprof_module *module, const struct pk_iprof_record *record) {
  for (uint32_t i = 0; i < record->bitmap_size; i++)
    if (module->bitmaps.data[record->first_bitmap_byte + i])
      return true;
  return pk_iprof_measure(module, record).max;
}

static const char *name_of(uint32_t id, const void *records) {
  return ((const struct pk_iprof_record *)records)[id].name;
}

// The records of one name stay in the order in which they were met, and come to share its text.
static void sort_and_filter(struct pk_iprof_module *module, struct pk_name_filter *filter,
                            bool is_sparse) {
  struct pk_iprof_table *table = module->table;
  PK_AUTO_FREE struct pk_iprof_record *records = table->records.data;
  PK_AUTO(pk_id_vector) order = {0};
  for (uint32_t id = 0; id < table->records.size; id++)
    PK_PUSH(order, id);
  pk_sort_ids_by_text(order.data, order.size, name_of, records);
  memset(&table->records, 0, sizeof table->records);
  PK_RESERVE(table->records, order.size);
  for (size_t at = 0; at < order.size;) {
    const struct pk_iprof_record *first = &records[order.data[at]];
    size_t earlier = table->records.size;
    bool is_wanted = !is_sparse;
    for (; at < order.size; at++) {
      struct pk_iprof_record record = records[order.data[at]];
      if (record.md5 != first->md5 ||
          (record.name != first->name && strcmp(record.name, first->name) != 0))
        break;
      record.name = first->name;
      PK_PUSH(table->records, record);
      is_wanted = is_wanted || has_run(module, &record);
    }
    if (!pk_name_filter_keeps(filter, first->name, NULL) || !is_wanted)
      table->records.size = earlier;
  }
}

struct pk_error *pk_iprof_sum_finish(struct pk_iprof_sum *sum, struct pk_name_filter *filter,
                                     bool is_sparse) {
  start(sum);
  struct pk_iprof_module *module = sum->profile.modules.data;
  pk_idmap_cleanup(&sum->records);
  sum->records = (struct pk_idmap){0};
  sort_and_filter(module, filter, is_sparse);
  pk_iprof_sort_sites(module);
  pk_iprof_trim_traces(sum);
  list_sorted(sum->binary_ids, &sum->profile.binary_ids);
  list_sorted(sum->vtable_names, &module->table->vtable_names);
  return pk_name_filter_finish(filter);
}
