// Finds the rows that two sources share, so that they count once.
//
// Two rows are the same if their times are, and whichever ids both have. Names may differ, as they
// do in a copy that was edited or demangled. The suspects are ranked, some rows of each are kept as
// probes, and each source is searched for the probes of those below it.
//
// Counters without times may well be equal in two runs. There a row stands for all rows up to it,
// and only the last is a probe, so that one differing value makes another run.
//
// Memory: the probes; and for a part of which only some are found, all its rows.
#include "suspects.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

#include <inttypes.h>

enum {
  LEADING_PROBES = 1024, // rows; after these every PROBE_STRIDE-th is one, and the last
  PROBE_STRIDE = 256,
  CONVINCING_ROWS = 10, // so many are not shared by chance
  MISMATCH_LIMIT = 256, // a row is compared with so many others that have its key
};

static const enum pk_roc_role id_roles[] = {PK_ROLE_GUID, PK_ROLE_PID, PK_ROLE_THREAD,
                                            PK_ROLE_CORRELATION, PK_ROLE_DEVICE};

struct probe {
  uint64_t key, number, ids[PK_COUNT(id_roles)];
  uint32_t name, suspect;
  uint32_t next; // with the same key, or PK_NO_ID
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
  struct pk_roc_named_ids named_ids;
  PK_VECTOR(struct pk_roc_survey *) ranked;
  uint32_t *rank_by_survey, rank;          // the latter is that of the source being searched
  uint64_t common_roles[PK_HOLDS_UNKNOWN]; // by content: the ids that every suspect has
  bool has_cuts[PK_HOLDS_UNKNOWN];         // of a database; a cut may have ended a range early

  struct pk_idmap suspect_ids, keys;
  PK_VECTOR(struct suspect) suspects;
  PK_VECTOR(struct probe) probes;
  struct pk_id_vector first_probes; // by key
  bool keeps_every_row;
};

static void search_cleanup(struct search *search) {
  pk_roc_named_ids_cleanup(&search->named_ids);
  pk_idmap_cleanup(&search->suspect_ids);
  pk_idmap_cleanup(&search->keys);
  free((void *)search->ranked.data);
  free(search->rank_by_survey);
  free(search->suspects.data);
  free(search->probes.data);
  pk_id_vector_cleanup(&search->first_probes);
}

static bool is_timed(const struct pk_roc_part *part) {
  return part->source->stored.table || part->source->roles & PK_ROLE_BIT(PK_ROLE_START);
}

// Call this once for each row, in order.
static struct probe make_probe(const struct search *search, struct pk_roc_part *part,
                               const uint64_t *row) {
  struct probe probe = {.number = part->rows, .name = (uint32_t)row[PK_ROLE_NAME]};
  uint64_t end = search->has_cuts[part->source->content] ? 0 : row[PK_ROLE_END];
  probe.key =
      pk_roc_hash_pair(pk_roc_hash_pair(pk_roc_row_type(part->source), row[PK_ROLE_COUNTER]),
                       pk_roc_hash_pair(row[PK_ROLE_START], end));
  for (size_t i = 0; i < PK_COUNT(id_roles); i++) {
    // `rocpd convert` may number devices in another way than the profiler did, and JSON has no
    // one spelling for them.
    bool is_skipped =
        id_roles[i] == PK_ROLE_DEVICE && (part->guid != PK_ROC_NONE || part->source->json);
    probe.ids[i] = is_skipped ? PK_ROC_NONE : row[id_roles[i]];
    if (search->common_roles[part->source->content] & PK_ROLE_BIT(id_roles[i]))
      probe.key = pk_roc_hash_pair(probe.key, probe.ids[i] == PK_ROC_NONE ? 0 : probe.ids[i]);
  }
  if (is_timed(part))
    return probe;
  uint64_t values = row[PK_ROLE_VALUE];
  for (const uint64_t *pair = row + PK_ROLES; *pair != PK_ROC_NONE; pair += 2)
    values += pk_roc_hash_pair(pair[0], pair[1]);
  part->digest += pk_roc_hash_pair(
      pk_roc_hash_pair(probe.key, row[PK_ROLE_DISPATCH]),
      pk_roc_hash_pair(values, pk_pair((uint32_t)row[PK_ROLE_DEVICE], probe.name)));
  // The last row of a sorted copy is another one, so its name and ids say nothing.
  probe.name = PK_NO_ID;
  probe.key = part->digest;
  memset(probe.ids, 0xff, sizeof probe.ids);
  return probe;
}

static void keep_probe(struct search *search, struct probe probe) {
  search->suspects.data[probe.suspect].probes++;
  PK_PUSH(search->probes, probe);
}

static bool is_probed(const struct pk_roc_part *part, uint64_t number) {
  return is_timed(part) && (number < LEADING_PROBES || number % PROBE_STRIDE == 0);
}

static void collect_probe(void *context, struct pk_roc_part *part, const uint64_t *row) {
  struct search *search = context;
  struct probe probe = make_probe(search, part, row);
  probe.suspect = pk_idmap_intern(&search->suspect_ids, (uintptr_t)part);
  if (probe.suspect == search->suspects.size)
    PK_PUSH(search->suspects, (struct suspect){.part = part});
  struct suspect *suspect = &search->suspects.data[probe.suspect];
  suspect->last = probe;
  if (search->keeps_every_row ? !part->original : is_probed(part, probe.number))
    keep_probe(search, probe);
}

static uint32_t *rank_of(const struct search *search, const struct pk_roc_survey *survey) {
  return &search->rank_by_survey[survey - search->recordings->surveys.data];
}

static bool agree(uint64_t a, uint64_t b) { return a == b || a == PK_ROC_NONE || b == PK_ROC_NONE; }

static uint64_t job_rank(const struct pk_roc_part *part) {
  return part->source->json ? part->source->json->process->rank : PK_ROC_NONE;
}

static bool is_same_row(const struct search *search, const struct probe *probe,
                        const struct probe *row, const struct pk_roc_part *holder) {
  for (size_t i = 0; i < PK_COUNT(id_roles); i++)
    if (!agree(probe->ids[i], row->ids[i]))
      return false;
  const struct pk_roc_part *part = search->suspects.data[probe->suspect].part;
  return agree(job_rank(part), job_rank(holder)) &&
         agree(pk_roc_named_id(&search->named_ids, part),
               pk_roc_named_id(&search->named_ids, holder));
}

// A probe leaves its chain once it is found, or its own source has had its turn.
static void match_probes(void *context, struct pk_roc_part *holder, const uint64_t *row) {
  struct search *search = context;
  struct probe seen = make_probe(search, holder, row);
  uint32_t key = pk_idmap_find(&search->keys, seen.key);
  if (key == PK_NO_ID || !holder->kinds)
    return;
  unsigned mismatches = 0;
  for (uint32_t *link = &search->first_probes.data[key];
       *link != PK_NO_ID && mismatches < MISMATCH_LIMIT;) {
    struct probe *probe = &search->probes.data[*link];
    struct suspect *suspect = &search->suspects.data[probe->suspect];
    bool is_open = *rank_of(search, suspect->part->survey) > search->rank;
    if (is_open && !is_same_row(search, probe, &seen, holder)) {
      link = &probe->next;
      mismatches++;
      continue;
    }
    *link = probe->next;
    if (!is_open)
      continue;
    suspect->found++;
    suspect->holder = suspect->holder ? suspect->holder : holder;
    suspect->has_equal_name |= probe->name == seen.name || holder->source->stored.table;
    pk_id_set_add(&suspect->part->repeated_rows, probe->number);
  }
}

static struct pk_error *search_for_probes(struct search *search) {
  PK_AUTO(pk_idmap) types = {0};
  PK_AUTO(pk_id_vector) last_rank_by_type = {0};
  pk_idmap_cleanup(&search->keys);
  search->keys = (struct pk_idmap){0};
  search->first_probes.size = 0;
  for (uint32_t id = 0; id < search->probes.size; id++) {
    struct probe *probe = &search->probes.data[id];
    const struct pk_roc_part *part = search->suspects.data[probe->suspect].part;
    if (!part->kinds)
      continue;
    uint32_t key = pk_idmap_intern(&search->keys, probe->key);
    if (key == search->first_probes.size)
      PK_PUSH(search->first_probes, PK_NO_ID);
    probe->next = search->first_probes.data[key];
    search->first_probes.data[key] = id;
    uint32_t type = pk_idmap_intern(&types, pk_roc_row_type(part->source));
    PK_GROW_TO(last_rank_by_type, type);
    last_rank_by_type.data[type] =
        PK_MAX(last_rank_by_type.data[type], *rank_of(search, part->survey));
  }
  for (search->rank = 0; search->rank < search->ranked.size; search->rank++) {
    struct pk_roc_survey *survey = search->ranked.data[search->rank];
    uint32_t type = pk_idmap_find(&types, pk_roc_row_type(survey->source));
    bool is_dropped = survey->source->stored.table && !survey->parts.data[0]->kinds;
    if (type < last_rank_by_type.size && last_rank_by_type.data[type] > search->rank && !is_dropped)
      PK_TRY(pk_roc_survey_whole(search->recordings->sources, survey, match_probes, search));
  }
  return NULL;
}

// Two excerpts overlap where one ends and the other begins.
static bool continues_holder(const struct suspect *suspect) {
  const struct pk_roc_part *part = suspect->part;
  struct pk_roc_extent own = part->times, other = suspect->holder->times;
  if (own.first > other.first && own.last > other.last)
    return pk_id_set_has(&part->repeated_rows, 0);
  return own.first < other.first && own.last < other.last &&
         pk_id_set_has(&part->repeated_rows, part->rows - 1);
}

// A few equal rows may be chance, in runs that have equal ids or none.
static bool is_same_recording(const struct suspect *suspect) {
  const struct pk_roc_part *part = suspect->part;
  if (!suspect->found)
    return false;
  bool has_one_guid = part->guid != PK_ROC_NONE && part->guid == suspect->holder->guid;
  if (has_one_guid || suspect->found >= CONVINCING_ROWS)
    return true;
  return suspect->has_equal_name &&
         (2 * suspect->found > suspect->probes || continues_holder(suspect));
}

// Returns whether the probes suffice.
static bool judge(struct suspect *suspect) {
  struct pk_roc_part *part = suspect->part, *holder = suspect->holder;
  uint64_t found = suspect->found, probes = suspect->probes;
  bool is_complete = probes == part->rows, is_repeat = is_same_recording(suspect);
  *suspect = (struct suspect){.part = part};
  if (found < probes && is_repeat && is_complete) {
    part->original = holder;
    return true;
  }
  pk_id_set_cleanup(&part->repeated_rows);
  if (found < probes && found && !is_complete)
    return false;
  if (is_repeat)
    pk_roc_leave_out(part, holder);
  else if (found)
    pk_warn("%s: %" PRIu64 " row%s the times of one in %s; both files count, as different runs",
            part->source->file->path, found, found == 1 ? " has" : "s have",
            holder->source->file->path);
  return true;
}

enum form { JSON, PLAIN_CSV, CONVERTED_CSV, ROCPROF_TABLE, ROCPD_TABLE };

struct merit {
  struct pk_roc_survey *survey;
  enum form form;
  uint64_t rows, file_merit;
  int columns;
  size_t path_size;
};

static struct merit merit_of(struct pk_roc_survey *survey) {
  const struct pk_roc_source *source = survey->source;
  struct merit merit = {.survey = survey,
                        .form = survey->owner == PK_ROLE_GUID ? CONVERTED_CSV : PLAIN_CSV,
                        .file_merit = pk_roc_file_merit(source->file),
                        .columns = __builtin_popcountll(source->roles),
                        .path_size = strlen(source->file->path)};
  if (source->json)
    merit.form = JSON;
  if (source->stored.table)
    merit.form = pk_roc_is_rocpd(source) ? ROCPD_TABLE : ROCPROF_TABLE;
  PK_FOR_EACH (part, survey->parts)
    merit.rows += (*part)->rows;
  return merit;
}

// The source that tells most goes first; among equals, the one least likely to be the copy.
static int compare_merits(uint32_t a, uint32_t b, const void *merits) {
  const struct merit *left = (const struct merit *)merits + a,
                     *right = (const struct merit *)merits + b;
  int order = PK_COMPARE(right->form, left->form);
  order = order ? order : PK_COMPARE(right->rows, left->rows);
  order = order ? order : PK_COMPARE(right->columns, left->columns);
  order = order ? order : PK_COMPARE(right->file_merit, left->file_merit);
  return order ? order : PK_COMPARE(left->path_size, right->path_size);
}

static void rank_sources(struct search *search) {
  size_t count = search->ranked.size;
  PK_AUTO_FREE struct merit *merits = PK_NEW(struct merit, count);
  for (size_t i = 0; i < count; i++)
    merits[i] = merit_of(search->ranked.data[i]);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_merits, merits);
  for (uint32_t rank = 0; rank < count; rank++) {
    search->ranked.data[rank] = merits[order[rank]].survey;
    *rank_of(search, search->ranked.data[rank]) = rank;
  }
}

// The ids that all suspects have are a part of the key, which keeps its chains short.
static void list_suspects(struct search *search) {
  struct pk_roc_recordings *recordings = search->recordings;
  PK_AUTO_FREE bool *is_suspect = pk_roc_find_suspects(recordings, &search->named_ids);
  for (size_t content = 0; content < PK_HOLDS_UNKNOWN; content++)
    search->common_roles[content] =
        PK_ROLE_BIT(PK_ROLE_PID) | PK_ROLE_BIT(PK_ROLE_THREAD) | PK_ROLE_BIT(PK_ROLE_CORRELATION);
  for (size_t i = 0; i < recordings->surveys.size; i++) {
    const struct pk_roc_source *source = recordings->surveys.data[i].source;
    if (!is_suspect[i])
      continue;
    PK_PUSH(search->ranked, &recordings->surveys.data[i]);
    search->has_cuts[source->content] |= recordings->surveys.data[i].has_other_cut;
    search->common_roles[source->content] &=
        source->stored.table ? PK_ROLE_BIT(PK_ROLE_CORRELATION) : source->roles;
  }
}

// Only another cut of itself can make a table of rocpd give up rows.
static struct pk_error *collect_probes(struct search *search) {
  PK_FOR_EACH (survey, search->ranked)
    if (!pk_roc_is_rocpd((*survey)->source) || (*survey)->has_other_cut)
      PK_TRY(pk_roc_survey_whole(search->recordings->sources, *survey, collect_probe, search));
  PK_FOR_EACH (suspect, search->suspects)
    if (!is_probed(suspect->part, suspect->last.number))
      keep_probe(search, suspect->last);
  return NULL;
}

struct pk_error *pk_roc_find_repeats(struct pk_roc_recordings *recordings) {
  PK_AUTO(search) search = {.recordings = recordings,
                            .named_ids = pk_roc_find_named_ids(recordings),
                            .rank_by_survey = PK_NEW(uint32_t, recordings->surveys.size)};
  PK_TRY(pk_roc_drop_copied_tables(recordings));
  list_suspects(&search);
  PK_TRY(collect_probes(&search));
  PK_TRY(pk_roc_drop_converted_parts(recordings));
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
