// Finds the parts whose rows another part has too, so that they count once.
//
// Of the tables with one GUID, the longest stays, and before any CSV file with that GUID. Otherwise
// two rows are the same if their times are, and whichever ids both have. Names may differ, as they
// do in a copy that was edited or demangled. Sources that might share rows are ranked, some rows of
// each are kept as probes, and each source is searched for the probes of those below it.
//
// Memory: the probes; and for a part of which only some are found, all its rows.
#include "recordings.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

#include <inttypes.h>

enum {
  LEADING_PROBES = 1024, // rows; after these every PROBE_STRIDE-th is one, and the last
  PROBE_STRIDE = 256,
  CONVINCING_ROWS = 10, // so many are not shared by chance
};

static const enum pk_roc_role id_roles[] = {PK_ROLE_GUID, PK_ROLE_PID, PK_ROLE_THREAD,
                                            PK_ROLE_CORRELATION, PK_ROLE_DEVICE};

struct probe {
  uint64_t key, number, ids[PK_COUNT(id_roles)];
  uint32_t name, suspect;
  uint32_t next_plus_one; // with the same key
};

struct suspect {
  struct pk_roc_part *part;
  struct probe last;
  uint64_t probes, found;
  struct pk_roc_part *holder; // where the first was found
  bool has_equal_name;
};

struct search {
  struct pk_roc_recordings *recordings;
  struct pk_idmap named_ids; // by pk_roc_name_key
  PK_VECTOR(uint64_t) id_by_name;
  PK_VECTOR(struct pk_roc_survey *) ranked;
  uint32_t *rank_by_survey, rank; // the latter is that of the source being searched

  struct pk_idmap suspect_ids, keys;
  PK_VECTOR(struct suspect) suspects;
  PK_VECTOR(struct probe) probes;
  PK_VECTOR(uint32_t) first_plus_one_by_key;
  bool keeps_every_row;
};

static void search_cleanup(struct search *search) {
  pk_idmap_cleanup(&search->named_ids);
  pk_idmap_cleanup(&search->suspect_ids);
  pk_idmap_cleanup(&search->keys);
  free(search->id_by_name.data);
  free((void *)search->ranked.data);
  free(search->rank_by_survey);
  free(search->suspects.data);
  free(search->probes.data);
  free(search->first_plus_one_by_key.data);
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  return pk_roc_counter_mark(pk_roc_counter_mark(hash) ^ value);
}

static bool is_rocpd(const struct pk_roc_source *source) {
  return source->stored.table && source->stored.guid != PK_ROC_NONE;
}

static void leave_out(struct pk_roc_part *part, struct pk_roc_part *original) {
  part->original = original;
  part->kinds = 0;
}

// A copy that was taken while the database was written has fewer rows.
static struct pk_error *drop_repeated_tables(struct pk_roc_recordings *recordings) {
  struct longest {
    struct pk_roc_part *part;
    uint64_t rows;
  };
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO_VECTOR(struct longest) longest = {0};
  PK_FOR_EACH (survey, recordings->surveys) {
    const struct pk_roc_stored_table *stored = &survey->source->stored;
    if (!is_rocpd(survey->source))
      continue;
    struct longest next = {survey->parts.data[0], PK_ROC_NONE};
    uint64_t key = mix(pk_roc_process_key(stored), (uintptr_t)stored->table);
    uint32_t id = pk_idmap_intern(&ids, key);
    if (id == longest.size) {
      PK_PUSH(longest, next);
      continue;
    }
    struct longest *kept = &longest.data[id];
    if (kept->rows == PK_ROC_NONE)
      PK_TRY(pk_roc_source_count_rows(recordings->sources, kept->part->source, &kept->rows));
    PK_TRY(pk_roc_source_count_rows(recordings->sources, survey->source, &next.rows));
    if (next.rows <= kept->rows) {
      leave_out(next.part, kept->part);
    } else {
      leave_out(kept->part, next.part);
      *kept = next;
    }
  }
  return NULL;
}

static void drop_converted_parts(struct pk_roc_recordings *recordings) {
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO_VECTOR(struct pk_roc_part *) tables = {0};
  PK_ROC_FOR_EACH_PART (part, recordings)
    if (is_rocpd((*part)->source) && !(*part)->original &&
        pk_idmap_intern(&ids, mix((*part)->guid, (*part)->source->content)) == tables.size)
      PK_PUSH(tables, *part);
  PK_ROC_FOR_EACH_PART (part, recordings) {
    uint32_t id = pk_idmap_find(&ids, mix((*part)->guid, (*part)->source->content));
    if (id < tables.size && !(*part)->source->stored.table)
      leave_out(*part, tables.data[id]);
  }
}

// A file without ids goes by those in the files that are named like it.
static void find_named_ids(struct search *search) {
  PK_ROC_FOR_EACH_PART (part, search->recordings)
    if (!(*part)->source->stored.table && (*part)->ids.keys.size &&
        pk_idmap_intern(&search->named_ids, pk_roc_name_key(*part)) == search->id_by_name.size)
      PK_PUSH(search->id_by_name, (*part)->ids.keys.data[0]);
}

static uint64_t named_id(const struct search *search, const struct pk_roc_part *part) {
  uint32_t id = pk_idmap_find(&search->named_ids, pk_roc_name_key(part));
  bool applies = id != PK_NO_ID && !part->source->stored.table && !part->ids.keys.size;
  return applies ? search->id_by_name.data[id] : PK_ROC_NONE;
}

// Only sources of one sort can share rows.
static uint64_t sort_of(const struct pk_roc_source *source) {
  return mix(source->content, source->counter_columns);
}

struct claim {
  uint64_t key; // a sort of rows, and perhaps an id
  struct pk_roc_extent times;
  uint32_t survey;
};

struct claims {
  struct claim *data;
  size_t size, capacity;
};

// A file of calls claims each of their kinds, so that HIP's and roctx's are not rivals.
static void add_claims(struct claims *claims, const struct pk_roc_part *part, uint64_t id,
                       uint32_t survey) {
  struct claim claim = {.times = part->times, .survey = survey};
  if (id == PK_ROC_NONE || part->times.first > part->times.last)
    claim.times = (struct pk_roc_extent){0, UINT64_MAX};
  unsigned kinds = 1;
  if (part->source->content == PK_HOLDS_CALLS)
    kinds = part->call_kinds && !part->source->stored.table ? part->call_kinds : PK_ROC_HOST_KINDS;
  for (; kinds; kinds &= kinds - 1) {
    claim.key = mix(mix(sort_of(part->source), (uint64_t)__builtin_ctz(kinds)), id);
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

// Files are suspects if their samples share an id and overlap in time. A sample does not tell the
// processes of a file without ids, of a database or of its conversion, so any of these makes
// suspects of its whole sort.
static void find_suspects(const struct search *search, bool *is_suspect) {
  PK_AUTO_FREE struct claims by_id = {0};
  PK_AUTO_FREE struct claims by_sort = {0};
  PK_AUTO(pk_idmap) open_sorts = {0};
  const struct pk_roc_recordings *recordings = search->recordings;
  for (uint32_t number = 0; number < recordings->surveys.size; number++) {
    const struct pk_roc_survey *survey = &recordings->surveys.data[number];
    if (survey->source->content == PK_HOLDS_DEVICES)
      continue;
    PK_FOR_EACH (each, survey->parts) {
      const struct pk_roc_part *part = *each;
      size_t first = by_sort.size;
      add_claims(&by_sort, part, PK_ROC_NONE, number);
      uint64_t named = named_id(search, part);
      bool is_open = survey->source->stored.table || part->guid != PK_ROC_NONE ||
                     (!part->ids.keys.size && named == PK_ROC_NONE);
      for (size_t i = first; is_open && i < by_sort.size; i++)
        pk_idmap_intern(&open_sorts, by_sort.data[i].key);
      if (named != PK_ROC_NONE)
        add_claims(&by_id, part, named, number);
      PK_FOR_EACH (id, part->ids.keys)
        add_claims(&by_id, part, *id, number);
    }
  }
  PK_FOR_EACH (claim, by_sort)
    if (pk_idmap_find(&open_sorts, claim->key) != PK_NO_ID)
      PK_PUSH(by_id, *claim);
  mark_overlapping(&by_id, is_suspect);
}

static struct probe make_probe(const struct pk_roc_part *part, const uint64_t *row) {
  struct probe probe = {.number = part->rows, .name = (uint32_t)row[PK_ROLE_NAME]};
  probe.key = mix(mix(mix(sort_of(part->source), row[PK_ROLE_START]), row[PK_ROLE_END]),
                  row[PK_ROLE_COUNTER]);
  if (row[PK_ROLE_START] == PK_ROC_NONE) {
    probe.key = mix(mix(probe.key, row[PK_ROLE_DISPATCH]), row[PK_ROLE_VALUE]);
    for (const uint64_t *pair = row + PK_ROLES; *pair != PK_ROC_NONE; pair += 2)
      probe.key += mix(pair[0], pair[1]);
  }
  for (size_t i = 0; i < PK_COUNT(id_roles); i++) {
    // `rocpd convert` may number devices in another way than the profiler did.
    bool is_skipped = id_roles[i] == PK_ROLE_DEVICE && part->guid != PK_ROC_NONE;
    probe.ids[i] = is_skipped ? PK_ROC_NONE : row[id_roles[i]];
  }
  return probe;
}

static void keep_probe(struct search *search, struct probe probe) {
  search->suspects.data[probe.suspect].probes++;
  PK_PUSH(search->probes, probe);
}

static bool is_probed(uint64_t number) {
  return number < LEADING_PROBES || number % PROBE_STRIDE == 0;
}

static void collect_probe(void *context, struct pk_roc_part *part, const uint64_t *row) {
  struct search *search = context;
  struct probe probe = make_probe(part, row);
  probe.suspect = pk_idmap_intern(&search->suspect_ids, (uintptr_t)part);
  if (probe.suspect == search->suspects.size)
    PK_PUSH(search->suspects, (struct suspect){.part = part});
  struct suspect *suspect = &search->suspects.data[probe.suspect];
  suspect->last = probe;
  if (search->keeps_every_row ? !part->original : is_probed(probe.number))
    keep_probe(search, probe);
}

static uint32_t *rank_of(const struct search *search, const struct pk_roc_survey *survey) {
  return &search->rank_by_survey[survey - search->recordings->surveys.data];
}

static bool agree(uint64_t a, uint64_t b) { return a == b || a == PK_ROC_NONE || b == PK_ROC_NONE; }

static bool is_same_row(const struct search *search, const struct probe *probe,
                        const struct probe *row, const struct pk_roc_part *holder) {
  for (size_t i = 0; i < PK_COUNT(id_roles); i++)
    if (!agree(probe->ids[i], row->ids[i]))
      return false;
  return agree(named_id(search, search->suspects.data[probe->suspect].part),
               named_id(search, holder));
}

// A probe leaves its chain once it is found, or its own source has had its turn.
static void match_probes(void *context, struct pk_roc_part *holder, const uint64_t *row) {
  struct search *search = context;
  struct probe seen = make_probe(holder, row);
  uint32_t key = pk_idmap_find(&search->keys, seen.key);
  if (key == PK_NO_ID || !holder->kinds)
    return;
  for (uint32_t *link = &search->first_plus_one_by_key.data[key]; *link;) {
    struct probe *probe = &search->probes.data[*link - 1];
    struct suspect *suspect = &search->suspects.data[probe->suspect];
    bool is_open = *rank_of(search, suspect->part->survey) > search->rank;
    if (is_open && !is_same_row(search, probe, &seen, holder)) {
      link = &probe->next_plus_one;
      continue;
    }
    *link = probe->next_plus_one;
    if (!is_open)
      continue;
    suspect->found++;
    suspect->holder = suspect->holder ? suspect->holder : holder;
    suspect->has_equal_name |= probe->name == seen.name || holder->source->stored.table;
    pk_id_set_add(&suspect->part->repeated_rows, probe->number);
  }
}

static struct pk_error *search_for_probes(struct search *search) {
  PK_AUTO(pk_idmap) sorts = {0};
  PK_AUTO_VECTOR(uint32_t) last_rank_by_sort = {0};
  search->first_plus_one_by_key.size = 0;
  for (uint32_t id = 0; id < search->probes.size; id++) {
    struct probe *probe = &search->probes.data[id];
    const struct pk_roc_part *part = search->suspects.data[probe->suspect].part;
    if (!part->kinds)
      continue;
    uint32_t key = pk_idmap_intern(&search->keys, probe->key);
    PK_GROW_TO(search->first_plus_one_by_key, search->keys.keys.size);
    probe->next_plus_one = search->first_plus_one_by_key.data[key];
    search->first_plus_one_by_key.data[key] = id + 1;
    uint32_t sort = pk_idmap_intern(&sorts, sort_of(part->source));
    PK_GROW_TO(last_rank_by_sort, sort);
    last_rank_by_sort.data[sort] =
        PK_MAX(last_rank_by_sort.data[sort], *rank_of(search, part->survey));
  }
  for (search->rank = 0; search->rank < search->ranked.size; search->rank++) {
    struct pk_roc_survey *survey = search->ranked.data[search->rank];
    uint32_t sort = pk_idmap_find(&sorts, sort_of(survey->source));
    bool is_dropped = survey->source->stored.table && survey->parts.data[0]->original;
    if (sort < last_rank_by_sort.size && last_rank_by_sort.data[sort] > search->rank && !is_dropped)
      PK_TRY(pk_roc_survey_whole(search->recordings->sources, survey, match_probes, search));
  }
  return NULL;
}

// Returns whether the probes suffice.
static bool judge(struct suspect *suspect) {
  struct pk_roc_part *part = suspect->part, *holder = suspect->holder;
  uint64_t found = suspect->found, probes = suspect->probes;
  bool is_complete = probes == part->rows;
  bool has_one_guid = found && part->guid != PK_ROC_NONE && part->guid == holder->guid;
  bool is_repeat =
      has_one_guid || found >= CONVINCING_ROWS || (suspect->has_equal_name && 2 * found > probes);
  *suspect = (struct suspect){.part = part};
  if (found < probes && is_repeat && is_complete) {
    part->original = holder;
    return true;
  }
  pk_id_set_cleanup(&part->repeated_rows);
  if (found < probes && found && !is_complete)
    return false;
  if (is_repeat)
    leave_out(part, holder);
  else if (found)
    pk_warn("%s: %" PRIu64 " row%s the times of one in %s; both files count, as different runs",
            part->source->file->path, found, found == 1 ? " has" : "s have",
            holder->source->file->path);
  return true;
}

struct merit {
  uint64_t keys[5]; // the larger, the better
};

static int compare_merits(uint32_t a, uint32_t b, const void *context) {
  const struct merit *merits = context;
  size_t key = 0;
  while (key + 1 < PK_COUNT(merits->keys) && merits[a].keys[key] == merits[b].keys[key])
    key++;
  return PK_COMPARE(merits[b].keys[key], merits[a].keys[key]);
}

// The source that tells most goes first; among equals, the one least likely to be the copy.
static void rank_sources(struct search *search) {
  size_t count = search->ranked.size;
  PK_AUTO_FREE struct merit *merits = PK_NEW(struct merit, count);
  for (size_t i = 0; i < count; i++) {
    const struct pk_roc_survey *survey = search->ranked.data[i];
    const struct pk_roc_source *source = survey->source;
    uint64_t rows = 0;
    PK_FOR_EACH (part, survey->parts)
      rows += (*part)->rows;
    uint64_t form = source->stored.table ? 2 + is_rocpd(source) : survey->owner == PK_ROLE_GUID;
    merits[i] =
        (struct merit){{form, rows, (uint64_t)__builtin_popcountll(source->roles),
                        pk_roc_file_merit(source->file), UINT64_MAX - strlen(source->file->path)}};
  }
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_merits, merits);
  PK_AUTO_FREE struct pk_roc_survey **unranked = search->ranked.data;
  memset(&search->ranked, 0, sizeof search->ranked);
  for (uint32_t rank = 0; rank < count; rank++) {
    PK_PUSH(search->ranked, unranked[order[rank]]);
    *rank_of(search, unranked[order[rank]]) = rank;
  }
}

static struct pk_error *collect_probes(struct search *search) {
  struct pk_roc_recordings *recordings = search->recordings;
  PK_AUTO_FREE bool *is_suspect = PK_NEW(bool, recordings->surveys.size);
  find_suspects(search, is_suspect);
  // The tables of one database of rocprof do not repeat each other.
  bool has_one_file = true;
  PK_FOR_EACH (survey, recordings->surveys)
    has_one_file &= survey->source->file == recordings->surveys.data[0].source->file;
  for (size_t i = 0; !has_one_file && i < recordings->surveys.size; i++) {
    struct pk_roc_survey *survey = &recordings->surveys.data[i];
    if (is_suspect[i])
      PK_PUSH(search->ranked, survey);
    if (is_suspect[i] && !is_rocpd(survey->source))
      PK_TRY(pk_roc_survey_whole(recordings->sources, survey, collect_probe, search));
  }
  PK_FOR_EACH (suspect, search->suspects)
    if (!is_probed(suspect->last.number))
      keep_probe(search, suspect->last);
  return NULL;
}

struct pk_error *pk_roc_find_repeats(struct pk_roc_recordings *recordings) {
  PK_AUTO(search) search = {.recordings = recordings,
                            .rank_by_survey = PK_NEW(uint32_t, recordings->surveys.size)};
  PK_TRY(drop_repeated_tables(recordings));
  find_named_ids(&search);
  PK_TRY(collect_probes(&search));
  drop_converted_parts(recordings);
  rank_sources(&search);
  PK_TRY(search_for_probes(&search));

  PK_AUTO(pk_idmap) undecided = {0}; // ranks
  PK_FOR_EACH (suspect, search.suspects)
    if (!judge(suspect))
      pk_idmap_intern(&undecided, *rank_of(&search, suspect->part->survey));
  search.probes.size = 0;
  search.keeps_every_row = true;
  PK_FOR_EACH (rank, undecided.keys)
    PK_TRY(pk_roc_survey_whole(recordings->sources, search.ranked.data[*rank], collect_probe,
                               &search));
  PK_TRY(search_for_probes(&search));
  PK_FOR_EACH (suspect, search.suspects)
    if (suspect->probes)
      judge(suspect);
  return NULL;
}
