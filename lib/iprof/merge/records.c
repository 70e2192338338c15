// The first run of a binary is added record by record, and leaves a plan. Later runs follow that
// as vectors, for as long as no count can overflow.
#include "parts.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/diagnostics.h"

enum problem { COUNTER_MISMATCH, SITE_MISMATCH, BITMAP_MISMATCH, OVERFLOW, NO_PROBLEM };

struct adder {
  struct pk_iprof_sum *sum;
  struct pk_iprof_module *into;
  const struct pk_iprof_module *from;
  uint64_t weight;
  const char *name;
  bool owns_names;
  struct pk_iprof_plan *plan; // null unless one is being made
  bool overflow;              // in the record at hand
};

static void report(const struct adder *adder, uint32_t id, enum problem problem) {
  static const char *const messages[] = {
      "function basic block count change detected (counter mismatch)",
      "function value site count change detected (counter mismatch)",
      "function bitmap size change detected (bitmap size mismatch)", "counter overflow"};
  pk_notify("%s: %s: %s", adder->name, adder->into->table->records.data[id].name,
            messages[problem]);
  adder->sum->problems++;
  if (problem <= SITE_MISMATCH && !adder->sum->has_advised[problem]) {
    pk_notify("Make sure that all profile data to be merged is generated from the same binary.");
    adder->sum->has_advised[problem] = true;
  }
}

static uint64_t first_key(const struct pk_iprof_record *record) {
  return record->md5 + record->hash * UINT64_C(0x9e3779b97f4a7c15);
}

// Gives the id of the sum's record with that name and hash, or else PK_NO_ID and its future key.
static uint32_t find(const struct pk_iprof_sum *sum, const struct pk_iprof_record *record,
                     uint64_t *key) {
  for (*key = first_key(record);; ++*key) {
    uint32_t id = pk_idmap_find(&sum->records, *key);
    if (id == PK_NO_ID)
      return id;
    const struct pk_iprof_record *known = &sum->profile.modules.data->table->records.data[id];
    if (known->hash == record->hash && pk_str_equal(pk_iprof_name(known), pk_iprof_name(record)))
      return id;
  }
}

const struct pk_iprof_record *pk_iprof_sum_find(const struct pk_iprof_sum *sum,
                                                const struct pk_iprof_record *record) {
  uint64_t key;
  uint32_t id = find(sum, record, &key);
  return id == PK_NO_ID ? NULL : &sum->profile.modules.data->table->records.data[id];
}

static void extend(struct pk_iprof_spans *spans, struct pk_iprof_span span) {
  struct pk_iprof_span *last = spans->size ? &PK_LAST(*spans) : NULL;
  if (last && last->from + last->size == span.from && last->to + last->size == span.to)
    last->size += span.size;
  else if (span.size)
    PK_PUSH(*spans, span);
}

static void add_counters(struct adder *adder, struct pk_iprof_span span) {
  const uint64_t *from = adder->from->counters.data + span.from;
  uint64_t *to = adder->into->counters.data + span.to;
  for (uint32_t i = 0; i < span.size; i++) {
    pk_u128 count = (pk_u128)from[i] * adder->weight + to[i];
    adder->overflow |= count > PK_IPROF_MAX_COUNT;
    to[i] = (uint64_t)PK_MIN(count, PK_IPROF_MAX_COUNT);
  }
}

static void add_bitmaps(const struct adder *adder, struct pk_iprof_span span) {
  const uint8_t *from = (const uint8_t *)adder->from->bitmaps.data;
  uint8_t *to = (uint8_t *)adder->into->bitmaps.data;
  for (size_t i = 0; i < span.size; i++)
    to[span.to + i] |= from[span.from + i];
}

static void add_sites(struct adder *adder, struct pk_iprof_span span) {
  const struct pk_iprof_site *from = adder->from->sites.data;
  struct pk_iprof_site *to = adder->into->sites.data;
  for (uint32_t i = 0; i < span.size; i++) {
    to[span.to + i].is_merged = true;
    if (from[span.from + i].size)
      pk_iprof_merge_site(adder->sum, span.to + i, pk_iprof_site_pairs(adder->from, span.from + i),
                          adder->weight, &adder->overflow);
  }
}

static struct pk_iprof_span span_counters(const struct pk_iprof_record *from,
                                          const struct pk_iprof_record *to) {
  return (struct pk_iprof_span){from->first_counter, to->first_counter, from->counter_count};
}

static struct pk_iprof_span span_bitmap(const struct pk_iprof_record *from,
                                        const struct pk_iprof_record *to) {
  return (struct pk_iprof_span){from->first_bitmap_byte, to->first_bitmap_byte, from->bitmap_size};
}

static void store_record(struct adder *adder, const struct pk_iprof_record *record) {
  struct pk_iprof_module *into = adder->into;
  const struct pk_iprof_module *from = adder->from;
  if ((into->counters.size | into->bitmaps.size | into->sites.size) > INT32_MAX)
    pk_out_of_memory();
  struct pk_iprof_record stored = *record;
  if (!adder->owns_names)
    stored.name = pk_arena_copy(&into->table->names, pk_iprof_name(record)).data;
  stored.first_counter = (uint32_t)into->counters.size;
  stored.first_bitmap_byte = (uint32_t)into->bitmaps.size;
  stored.first_site = (uint32_t)into->sites.size;
  PK_PUSH(into->table->records, stored);

  if (adder->weight == 1 || pk_iprof_is_pseudo(from, record)) {
    PK_APPEND(into->counters, pk_iprof_counters(from, record), record->counter_count);
  } else {
    PK_GROW_TO(into->counters, (size_t)stored.first_counter + record->counter_count - 1);
    add_counters(adder, span_counters(record, &stored));
  }
  if (record->bitmap_size)
    pk_put_bytes(&into->bitmaps, from->bitmaps.data + record->first_bitmap_byte,
                 record->bitmap_size);
  uint32_t end = pk_iprof_first_site(record, PK_IPROF_KINDS);
  for (uint32_t site = record->first_site; site < end; site++)
    pk_iprof_store_site(adder->sum, pk_iprof_site_pairs(from, site), adder->weight,
                        &adder->overflow);
  if (!adder->plan)
    return;
  extend(&adder->plan->counters, span_counters(record, &stored));
  extend(&adder->plan->bitmaps, span_bitmap(record, &stored));
  extend(&adder->plan->sites,
         (struct pk_iprof_span){record->first_site, stored.first_site, end - record->first_site});
}

// Adds all that fits. An overflow counts only if it comes before the first mismatch.
static enum problem join_record(struct adder *adder, const struct pk_iprof_record *record,
                                const struct pk_iprof_record *known) {
  struct pk_iprof_plan *plan = adder->plan;
  bool is_pseudo = pk_iprof_is_pseudo(adder->from, record);
  if (record->counter_count != known->counter_count ||
      is_pseudo != pk_iprof_is_pseudo(adder->into, known))
    return COUNTER_MISMATCH;
  if (is_pseudo) {
    if (*pk_iprof_counters(adder->from, record) == PK_IPROF_PSEUDO_HOT)
      *pk_iprof_counters(adder->into, known) = PK_IPROF_PSEUDO_HOT;
    return NO_PROBLEM;
  }
  add_counters(adder, span_counters(record, known));
  if (plan)
    extend(&plan->counters, span_counters(record, known));
  if (record->bitmap_size != known->bitmap_size)
    return BITMAP_MISMATCH;
  add_bitmaps(adder, span_bitmap(record, known));
  if (plan)
    extend(&plan->bitmaps, span_bitmap(record, known));

  enum problem problem = NO_PROBLEM;
  for (unsigned kind = 0; kind < PK_IPROF_KINDS; kind++) {
    struct pk_iprof_span span = {pk_iprof_first_site(record, kind),
                                 pk_iprof_first_site(known, kind), record->site_counts[kind]};
    if (span.size != known->site_counts[kind]) {
      problem = SITE_MISMATCH;
      continue;
    }
    bool had_overflow = adder->overflow;
    add_sites(adder, span);
    adder->overflow = problem == NO_PROBLEM ? adder->overflow : had_overflow;
    if (plan)
      extend(&plan->sites, span);
  }
  return problem;
}

static void rename_record(const struct pk_iprof_sum *sum, struct pk_iprof_record *record) {
  uint32_t renamed =
      pk_remap_get(&sum->new_names, pk_strpool_intern(sum->remapped_names, pk_iprof_name(record)));
  if (renamed == PK_NO_ID)
    return;
  struct pk_str name = pk_strpool_get(sum->remapped_names, renamed);
  record->name = name.data;
  record->name_size = (uint32_t)name.size;
  record->md5 = pk_llvm_md5(name.data, name.size);
}

// Gives the id of its record in the sum.
static uint32_t add_record(struct adder *adder, struct pk_iprof_record record) {
  struct pk_iprof_sum *sum = adder->sum;
  if (sum->remapped_names)
    rename_record(sum, &record);
  uint64_t key;
  uint32_t id = find(sum, &record, &key);
  enum problem problem = NO_PROBLEM;
  adder->overflow = false;
  if (id == PK_NO_ID) {
    id = pk_idmap_add(&sum->records, key);
    store_record(adder, &record);
  } else {
    problem = join_record(adder, &record, &adder->into->table->records.data[id]);
  }
  if (problem != NO_PROBLEM && adder->plan)
    PK_PUSH(adder->plan->problems, (struct pk_keyed){id, problem});
  if (adder->overflow || problem != NO_PROBLEM)
    report(adder, id, adder->overflow ? OVERFLOW : problem);
  return id;
}

static void add_vector(uint64_t *restrict to, const uint64_t *restrict from, size_t size,
                       uint64_t weight) {
  if (weight == 1)
    for (size_t i = 0; i < size; i++)
      to[i] += from[i];
  else
    for (size_t i = 0; i < size; i++)
      to[i] += from[i] * weight;
}

static void follow_plan(struct adder *adder, const struct pk_iprof_plan *plan) {
  PK_FOR_EACH (span, plan->counters)
    add_vector(adder->into->counters.data + span->to, adder->from->counters.data + span->from,
               span->size, adder->weight);
  PK_FOR_EACH (span, plan->bitmaps)
    add_bitmaps(adder, *span);
  PK_FOR_EACH (span, plan->sites)
    add_sites(adder, *span);
  PK_FOR_EACH (problem, plan->problems)
    report(adder, (uint32_t)problem->key, (enum problem)problem->value);
}

// No count of the sum grows by more through one of the module's records.
static uint64_t bound_growth(const struct pk_iprof_module *module, uint64_t weight) {
  uint64_t bound = module->counter_bound;
  PK_FOR_EACH (pair, module->pairs)
    bound |= pair->count;
  bool overflow;
  return pk_multiply_saturating(bound, weight, &overflow);
}

// Notes that the module at hand has one more record for the sum's record `id`.
static void count_repeat(struct pk_iprof_sum *sum, struct pk_iprof_plan *plan, uint32_t id) {
  PK_GROW_TO(sum->repeats, id);
  struct pk_iprof_repeats *repeats = &sum->repeats.data[id];
  repeats->count = repeats->module == sum->module_count ? repeats->count + 1 : 1;
  repeats->module = sum->module_count;
  plan->most_repeats = PK_MAX(plan->most_repeats, repeats->count);
}

// An empty sum will have all of the first module's names, so it takes their memory over.
static void start_with(struct adder *adder) {
  struct pk_iprof_table *into = adder->into->table, *from = adder->from->table;
  adder->owns_names = true;
  into->names = from->names;
  from->names = (struct pk_arena){0};
  PK_RESERVE(into->records, from->records.size);
  PK_RESERVE(adder->into->counters, adder->from->counters.size);
}

void pk_iprof_add_module_to_sum(struct pk_iprof_sum *sum, const struct pk_iprof_module *module,
                                uint64_t weight, const char *name) {
  struct adder adder = {sum, sum->profile.modules.data, module, weight, name};
  const struct pk_iprof_table *table = module->table;
  struct pk_iprof_plan *plan = &module->table->plan;
  uint64_t growth = bound_growth(module, weight);
  if (plan->is_made &&
      (pk_u128)growth * plan->most_repeats + sum->count_bound <= PK_IPROF_MAX_COUNT) {
    follow_plan(&adder, plan);
  } else {
    adder.plan = plan->is_made ? NULL : plan;
    sum->module_count++;
    if (table->records.size && !adder.into->table->records.size)
      start_with(&adder);
    for (size_t i = 0; i < table->records.size; i++) {
      count_repeat(sum, plan, add_record(&adder, table->records.data[i]));
    }
    plan->is_made = true;
  }
  bool overflow;
  sum->count_bound = pk_add_capped(sum->count_bound,
                                   pk_multiply_saturating(growth, plan->most_repeats, &overflow));
}
