// In a sum, a site has room for a power of two of pairs, and moves when it outgrows that.
#include "parts.h"

// Stable. Of equal counts, a site that was merged has the least value first.
static void sort_by_count(struct pk_iprof_pair *pairs, size_t size, bool is_merged) {
  for (size_t next = 1; next < size; next++) {
    struct pk_iprof_pair pair = pairs[next];
    size_t at = next;
    for (; at &&
           (pairs[at - 1].count < pair.count ||
            (is_merged && pairs[at - 1].count == pair.count && pairs[at - 1].value > pair.value));
         at--)
      pairs[at] = pairs[at - 1];
    pairs[at] = pair;
  }
}

void pk_iprof_sort_sites(struct pk_iprof_module *module) {
  PK_FOR_EACH (site, module->sites)
    if (site->size > 1)
      sort_by_count(module->pairs.data + site->first_pair, site->size, site->is_merged);
}

static size_t room_for(size_t size) {
  return size <= 1 ? size : (size_t)1 << (64 - __builtin_clzll(size - 1));
}

// Leaves in `scratch` the pairs that a site can hold. Only text has more than twice as many, and
// those go in by portions.
static void keep_largest(struct pk_iprof_sum *sum, bool is_merged) {
  struct pk_iprof_pair *pairs = sum->scratch.data;
  for (size_t left = sum->scratch.size - PK_IPROF_MAX_SITE_SIZE, portion; left; left -= portion) {
    portion = PK_MIN(left, PK_IPROF_MAX_SITE_SIZE);
    memmove(pairs + PK_IPROF_MAX_SITE_SIZE, pairs + sum->scratch.size - left,
            portion * sizeof *pairs);
    sort_by_count(pairs, PK_IPROF_MAX_SITE_SIZE + portion, is_merged);
  }
  sum->scratch.size = PK_IPROF_MAX_SITE_SIZE;
}

// Makes `scratch` the content of the site.
static void put_back(struct pk_iprof_sum *sum, struct pk_iprof_site *site) {
  struct pk_iprof_module *module = sum->profile.modules.data;
  if (sum->scratch.size > PK_IPROF_MAX_SITE_SIZE)
    keep_largest(sum, site->is_merged);
  size_t size = sum->scratch.size;
  if (size > room_for(site->size)) {
    if (module->pairs.size > INT32_MAX)
      pk_out_of_memory();
    site->first_pair = (uint32_t)module->pairs.size;
    PK_GROW_TO(module->pairs, site->first_pair + room_for(size) - 1);
  }
  site->size = (uint8_t)size;
  memcpy(module->pairs.data + site->first_pair, sum->scratch.data,
         size * sizeof *sum->scratch.data);
}

void pk_iprof_store_site(struct pk_iprof_sum *sum, struct pk_iprof_pairs pairs, uint64_t weight,
                         bool *overflow) {
  struct pk_iprof_module *module = sum->profile.modules.data;
  PK_PUSH(module->sites, (struct pk_iprof_site){0});
  if (!pairs.size)
    return;
  sum->scratch.size = 0;
  PK_FOR_EACH (pair, pairs)
    PK_PUSH(sum->scratch, (struct pk_iprof_pair){
                              pair->value, pk_multiply_saturating(pair->count, weight, overflow)});
  put_back(sum, &PK_LAST(module->sites));
}

// Unknown targets all have the value 0, yet differ. So each pair of the site is joined by at most
// one new pair, the largest first.
void pk_iprof_merge_site(struct pk_iprof_sum *sum, uint32_t site, struct pk_iprof_pairs pairs,
                         uint64_t weight, bool *overflow) {
  struct pk_iprof_module *module = sum->profile.modules.data;
  struct pk_iprof_pairs known = pk_iprof_site_pairs(module, site);
  uint64_t joined[(PK_IPROF_MAX_SITE_SIZE + 1) / 64] = {0};
  sum->scratch.size = 0;
  PK_FOR_EACH (pair, pairs) {
    uint64_t count = pk_multiply_saturating(pair->count, weight, overflow);
    size_t best = known.size;
    for (size_t i = 0; i < known.size; i++)
      if (known.data[i].value == pair->value && !(joined[i / 64] >> i % 64 & 1) &&
          (best == known.size || known.data[i].count > known.data[best].count))
        best = i;
    if (best == known.size) {
      PK_PUSH(sum->scratch, (struct pk_iprof_pair){pair->value, count});
    } else {
      known.data[best].count = pk_add_saturating(known.data[best].count, count, overflow);
      joined[best / 64] |= UINT64_C(1) << best % 64;
    }
  }
  if (!sum->scratch.size)
    return;
  PK_APPEND(sum->scratch, known.data, known.size);
  put_back(sum, &module->sites.data[site]);
}
