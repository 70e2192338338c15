// Sample profiles as costs. An MD5 name becomes the name with that hash in any input of the series.
#include "reading.h"

#include "profkit/llvm/bridge.h"
#include "profkit/sprof/costs.h"
#include "profkit/sprof/read.h"
#include "profkit/support/number.h"

static struct pk_error *load(struct pk_reading *reading, const char *path,
                             struct pk_sprof *profile) {
  const struct pk_common_options *common = reading->options->common;
  struct pk_sprof_read_options options = {.discriminator_pass = PK_SPROF_LAST_PASS,
                                          .recover = common->recover,
                                          .first = &reading->first};
  PK_TRY(pk_sprof_load(&path, 1, &options, common->threads, profile));
  struct pk_series *series = reading->series;
  if (profile->traits.is_md5 || series->sources.size == 1)
    return NULL;
  for (uint32_t name = 0; name < pk_strpool_size(profile->names->symbols); name++) {
    if (pk_idmap_intern(&series->hashes, pk_sprof_hash(profile->names, name)) ==
        series->symbols.size)
      PK_PUSH(series->symbols,
              pk_arena_copy(&series->symbol_texts, pk_sprof_name(profile->names, name)).data);
  }
  return NULL;
}

// Reads the inputs after `current` for their names alone. Their turn comes later, so pipes are
// kept.
static struct pk_error *look_ahead(struct pk_reading *reading, const char **current) {
  struct pk_series *series = reading->series;
  if (series->has_looked_ahead)
    return NULL;
  series->has_looked_ahead = true;
  for (const char **path = current + 1; path <= &PK_LAST(series->sources); path++) {
    PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
    PK_AUTO(pk_sprof) profile = {&names};
    PK_TRY(pk_series_keep_pipe(series, path));
    PK_TRY(load(reading, *path, &profile));
  }
  return NULL;
}

static uint32_t find_name(const struct pk_series *series, struct pk_str digits,
                          struct pk_strpool *names) {
  uint64_t hash;
  uint32_t symbol = pk_parse_u64(digits, &hash) ? pk_idmap_find(&series->hashes, hash) : PK_NO_ID;
  if (symbol == PK_NO_ID)
    return pk_strpool_intern(names, digits);
  PK_AUTO_FREE char *text = pk_llvm_demangle(series->symbols.data[symbol]);
  return pk_strpool_intern(names, pk_str_of(text));
}

static void add_hashed_costs(const struct pk_series *series, const struct pk_sprof *profile,
                             struct pk_costs *costs) {
  PK_AUTO(pk_strpool) *hashes = pk_strpool_new();
  PK_AUTO(pk_costs) hashed = {hashes};
  pk_sprof_add_costs(profile, &hashed);
  PK_AUTO_FREE uint32_t *names = PK_NEW(uint32_t, pk_strpool_size(hashes));
  for (uint32_t hash = 0; hash < pk_strpool_size(hashes); hash++)
    names[hash] = find_name(series, pk_strpool_get(hashes, hash), costs->names);
  PK_AUTO_FREE uint32_t *copies = PK_NEW(uint32_t, hashed.nodes.size);
  for (uint32_t node = 0; node < hashed.nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(&hashed.tree, node);
    copies[node] = pk_costs_child(costs, parent == PK_NO_ID ? PK_NO_ID : copies[parent],
                                  names[pk_calltree_name(&hashed.tree, node)]);
    pk_costs_add(costs, copies[node], hashed.nodes.data[node].cost.self, 0);
  }
}

static struct pk_error *read_samples(struct pk_reading *reading, struct pk_costs *costs) {
  costs->measure = "samples";
  PK_FOR_EACH (path, reading->paths) {
    PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
    PK_AUTO(pk_sprof) profile = {&names};
    PK_TRY(load(reading, *path, &profile));
    if (profile.traits.is_md5)
      PK_TRY(look_ahead(reading, path));
    if (profile.traits.is_md5 && reading->series->symbols.size)
      add_hashed_costs(reading->series, &profile, costs);
    else
      pk_sprof_add_costs(&profile, costs);
  }
  return NULL;
}

const struct pk_family pk_sprof_family = {"a sample profile", pk_sprof_recognize, read_samples};
