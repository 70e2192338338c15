#include "suspects.h"

#include "profkit/support/base/sort.h"

struct pk_roc_named_ids pk_roc_find_named_ids(const struct pk_roc_recordings *recordings) {
  struct pk_roc_named_ids named = {0};
  PK_ROC_FOR_EACH_PART (part, recordings)
    if (!(*part)->source->stored.table && (*part)->ids.keys.size &&
        !pk_roc_has_mixed_name(recordings, *part) &&
        pk_idmap_intern(&named.names, pk_roc_name_key(*part)) == named.ids.size)
      PK_PUSH(named.ids, (*part)->ids.keys.data[0]);
  return named;
}

void pk_roc_named_ids_cleanup(struct pk_roc_named_ids *named) {
  pk_idmap_cleanup(&named->names);
  pk_u64_vector_cleanup(&named->ids);
}

uint64_t pk_roc_named_id(const struct pk_roc_named_ids *named, const struct pk_roc_part *part) {
  uint32_t id = pk_idmap_find(&named->names, pk_roc_name_key(part));
  bool applies = id < named->ids.size && !part->source->stored.table && !part->ids.keys.size;
  return applies ? named->ids.data[id] : PK_ROC_NONE;
}

// Says that a source has some rows within some times.
struct claim {
  uint64_t key; // a row type, and perhaps an id
  struct pk_roc_extent times;
  uint32_t survey;
};

PK_DEFINE_VECTOR(claims, struct claim)

// A file of calls claims each of their kinds, so that HIP's and roctx's do not suspect each other.
static void add_claims(struct claims *claims, const struct pk_roc_part *part, uint64_t id,
                       uint32_t survey) {
  struct claim claim = {.times = part->times, .survey = survey};
  if (id == PK_ROC_NONE || pk_roc_is_empty(part->times))
    claim.times = (struct pk_roc_extent){0, UINT64_MAX};
  unsigned kinds = 1;
  if (part->source->content == PK_HOLDS_CALLS)
    kinds = part->call_kinds && !part->source->stored.table ? part->call_kinds : PK_ROC_HOST_KINDS;
  for (; kinds; kinds &= kinds - 1) {
    claim.key = pk_roc_hash_pair(
        pk_roc_hash_pair(pk_roc_row_type(part->source), (uint64_t)__builtin_ctz(kinds)), id);
    PK_PUSH(*claims, claim);
  }
}

static int compare_claims(uint32_t a, uint32_t b, const void *context) {
  const struct claim *claims = context;
  int order = PK_COMPARE(claims[a].key, claims[b].key);
  return order ? order : PK_COMPARE(claims[a].times.first, claims[b].times.first);
}

static void mark_overlapping(const struct claims *claims, bool *is_suspect) {
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(claims->size, compare_claims, claims->data);
  const struct claim *latest = NULL;
  for (size_t i = 0; i < claims->size; i++) {
    const struct claim *claim = &claims->data[order[i]];
    bool is_same = latest && latest->key == claim->key;
    if (is_same && claim->times.first <= latest->times.last && claim->survey != latest->survey)
      is_suspect[claim->survey] = is_suspect[latest->survey] = true;
    if (!is_same || claim->times.last > latest->times.last)
      latest = claim;
  }
}

// The tables of one database of rocprof do not repeat each other.
static bool is_one_database(const struct pk_roc_recordings *recordings) {
  PK_FOR_EACH (survey, recordings->surveys)
    if (!survey->source->stored.table || survey->has_other_cut ||
        survey->source->file != recordings->surveys.data[0].source->file)
      return false;
  return true;
}

// Files are suspects if their samples share an id and overlap in time. A sample does not tell the
// processes of a file without ids, of a database or of its conversion, so any of these makes
// suspects of all with its row type.
bool *pk_roc_find_suspects(const struct pk_roc_recordings *recordings,
                           const struct pk_roc_named_ids *named_ids) {
  PK_AUTO(claims) by_id = {0};
  PK_AUTO(claims) by_type = {0};
  PK_AUTO(pk_idmap) open_types = {0};
  for (uint32_t number = 0; number < recordings->surveys.size; number++) {
    const struct pk_roc_survey *survey = &recordings->surveys.data[number];
    if (survey->source->content == PK_HOLDS_DEVICES)
      continue;
    PK_FOR_EACH (each, survey->parts) {
      const struct pk_roc_part *part = *each;
      size_t first = by_type.size;
      add_claims(&by_type, part, PK_ROC_NONE, number);
      uint64_t named = pk_roc_named_id(named_ids, part);
      bool is_open = survey->source->stored.table || part->guid != PK_ROC_NONE ||
                     (!part->ids.keys.size && named == PK_ROC_NONE);
      for (size_t i = first; is_open && i < by_type.size; i++)
        pk_idmap_intern(&open_types, by_type.data[i].key);
      if (named != PK_ROC_NONE)
        add_claims(&by_id, part, named, number);
      PK_FOR_EACH (id, part->ids.keys)
        add_claims(&by_id, part, *id, number);
    }
  }
  PK_FOR_EACH (claim, by_type)
    if (pk_idmap_find(&open_types, claim->key) != PK_NO_ID)
      PK_PUSH(by_id, *claim);
  bool *is_suspect = PK_NEW(bool, recordings->surveys.size);
  if (!is_one_database(recordings))
    mark_overlapping(&by_id, is_suspect);
  return is_suspect;
}
