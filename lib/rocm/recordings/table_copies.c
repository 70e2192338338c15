// Finds copies of what rocpd has of a process, without comparing rows: merged and consolidated
// databases, and the CSV of `rocpd convert`. Copies that differ are left to repeats.c.
#include "steps.h"

// The tables that one database has of one process.
struct copy {
  uint64_t fingerprint;
  uint32_t process;
};

struct process {
  uint32_t copies, distinct_copies;
};

struct copies {
  struct pk_idmap ids, process_ids;
  PK_VECTOR(struct copy) all;
  PK_VECTOR(struct process) processes;
};

static void copies_cleanup(struct copies *copies) {
  pk_idmap_cleanup(&copies->ids);
  pk_idmap_cleanup(&copies->process_ids);
  free(copies->all.data);
  free(copies->processes.data);
}

// Finds or adds. It gives null for a source that is no table of rocpd.
static struct copy *find_copy(struct copies *copies, const struct pk_roc_source *source) {
  if (!pk_roc_is_rocpd(source))
    return NULL;
  uint32_t process = pk_idmap_intern(&copies->process_ids, pk_roc_process_key(&source->stored));
  uint64_t place = pk_roc_hash_pair((uintptr_t)source->file, (uintptr_t)source->stored.suffix.data);
  uint32_t id = pk_idmap_intern(&copies->ids, pk_roc_hash_pair(place, process));
  PK_GROW_TO(copies->processes, process);
  if (id == copies->all.size) {
    PK_PUSH(copies->all, (struct copy){.fingerprint = pk_roc_hash(process), .process = process});
    copies->processes.data[process].copies++;
  }
  return &copies->all.data[id];
}

static struct pk_error *take_fingerprints(struct copies *copies, struct pk_roc_sources *sources) {
  PK_FOR_EACH (source, sources->all)
    find_copy(copies, source);
  PK_FOR_EACH (source, sources->all) {
    struct copy *copy = find_copy(copies, source);
    if (!copy || copies->processes.data[copy->process].copies == 1)
      continue;
    uint64_t fingerprint;
    PK_TRY(pk_roc_source_fingerprint(sources, source, &fingerprint));
    copy->fingerprint += pk_roc_hash_pair((uintptr_t)source->stored.table, fingerprint);
  }
  return NULL;
}

struct pk_error *pk_roc_drop_copied_tables(struct pk_roc_recordings *recordings) {
  PK_AUTO(copies) copies = {0};
  PK_TRY(take_fingerprints(&copies, recordings->sources));
  PK_AUTO(pk_idmap) fingerprints = {0};
  PK_FOR_EACH (copy, copies.all) {
    size_t known = fingerprints.keys.size;
    copies.processes.data[copy->process].distinct_copies +=
        pk_idmap_intern(&fingerprints, copy->fingerprint) == known;
  }
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO_VECTOR(struct pk_roc_part *) originals = {0};
  PK_FOR_EACH (survey, recordings->surveys) {
    const struct copy *copy = find_copy(&copies, survey->source);
    if (!copy)
      continue;
    uint32_t id = pk_idmap_intern(
        &ids, pk_roc_hash_pair(copy->fingerprint, (uintptr_t)survey->source->stored.table));
    if (id < originals.size) {
      pk_roc_leave_out(survey->parts.data[0], originals.data[id]);
      continue;
    }
    PK_PUSH(originals, survey->parts.data[0]);
    survey->has_other_cut = copies.processes.data[copy->process].distinct_copies > 1;
  }
  return NULL;
}

static uint64_t key_of(const struct pk_roc_part *part) {
  return pk_roc_hash_pair(part->guid, part->source->content);
}

// A conversion repeats its table unless it reaches beyond that in time, since the table was cut.
struct pk_error *pk_roc_drop_converted_parts(struct pk_roc_recordings *recordings) {
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO_VECTOR(struct pk_roc_part *) tables = {0};
  PK_ROC_FOR_EACH_PART (part, recordings)
    if (pk_roc_is_rocpd((*part)->source) && !(*part)->original &&
        pk_idmap_intern(&ids, key_of(*part)) == tables.size)
      PK_PUSH(tables, *part);
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *part = *each;
    uint32_t id = pk_idmap_find(&ids, key_of(part));
    if (id >= tables.size || part->source->stored.table)
      continue;
    struct pk_roc_part *table = tables.data[id];
    PK_TRY(pk_roc_survey_whole(recordings->sources, table->survey, NULL, NULL));
    if (part->times.first >= table->times.first && part->times.last <= table->times.last)
      pk_roc_leave_out(part, table);
  }
  return NULL;
}
