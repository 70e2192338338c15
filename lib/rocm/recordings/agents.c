// Gives each recording its device table. Rows number a device among those that their process could
// see, so that ranks confined to one GPU each all say "Agent 1"; the table has the node behind
// that.
#include "spelling.h"
#include "steps.h"

struct tables {
  struct pk_idmap keys;
  PK_VECTOR(struct pk_roc_part *) by_key;
};

static void tables_cleanup(struct tables *tables) {
  pk_idmap_cleanup(&tables->keys);
  free((void *)tables->by_key.data);
}

// Returns the place of the first table with this key.
static struct pk_roc_part **add_table(struct tables *tables, uint64_t key,
                                      struct pk_roc_part *table) {
  uint32_t id = pk_idmap_intern(&tables->keys, key);
  if (id == tables->by_key.size)
    PK_PUSH(tables->by_key, table);
  return &tables->by_key.data[id];
}

static struct pk_roc_part *find_table(const struct tables *tables, uint64_t key) {
  uint32_t id = pk_idmap_find(&tables->keys, key);
  return id < tables->by_key.size ? tables->by_key.data[id] : NULL;
}

static bool are_equal(const struct pk_roc_part *a, const struct pk_roc_part *b) {
  for (size_t i = 0; a->agents.size == b->agents.size && i < a->agents.size; i++)
    if (a->agents.data[i].node != b->agents.data[i].node ||
        a->agents.data[i].logical_node != b->agents.data[i].logical_node ||
        a->agents.data[i].model != b->agents.data[i].model)
      return false;
  return a->agents.size == b->agents.size;
}

static void offer(struct pk_roc_recording *recording, struct pk_roc_part *table) {
  if (!table || recording->agents == table)
    return;
  if (!recording->agents) {
    recording->agents = table;
    table->recording = recording;
    table->original = NULL;
  } else if (!table->recording && !table->original) {
    table->original = recording->agents;
  }
}

enum link { BY_GUID, BY_PLACE_IN_FILE, BY_NAME, BY_JSON_PROCESS };

// A database's table goes with its file, and a CSV file with those of its GUID or of its name.
// Where the files of several processes were joined, the second table of three goes with the second
// trace of three.
static uint64_t key_of(const struct pk_roc_part *part, enum link link) {
  if (link == BY_JSON_PROCESS)
    return part->source->json ? (uintptr_t)part->source->json->process : 0;
  if (link == BY_NAME)
    return pk_roc_name_key(part);
  if (link == BY_PLACE_IN_FILE)
    return pk_roc_hash_pair(pk_roc_name_key(part),
                            pk_pair(part->source->number, part->source->count));
  const struct pk_roc_stored_table *stored = &part->source->stored;
  return stored->table ? pk_roc_process_key(stored) : part->guid;
}

static enum link link_of(const struct pk_roc_part *table) {
  if (table->source->json)
    return BY_JSON_PROCESS;
  if (table->guid != PK_ROC_NONE)
    return BY_GUID;
  return table->source->count > 1 ? BY_PLACE_IN_FILE : BY_NAME;
}

static void offer_own_tables(struct pk_roc_recordings *recordings, enum link link) {
  PK_AUTO(tables) tables = {0};
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *table = *each;
    if (table->source->content != PK_HOLDS_DEVICES || table->original || link_of(table) != link)
      continue;
    struct pk_roc_part *first = *add_table(&tables, key_of(table, link), table);
    if (first != table && are_equal(first, table))
      table->original = first;
  }
  PK_FOR_EACH (recording, recordings->all)
    PK_FOR_EACH (part, (*recording)->parts)
      offer(*recording, find_table(&tables, key_of(*part, link)));
}

// Tables that were renamed or piped serve the rest of their folder, if they all say the same.
static void offer_spare_tables(struct pk_roc_recordings *recordings) {
  const uint64_t of_pipes = PK_NO_ID, of_any_folder = UINT64_MAX;
  PK_AUTO(tables) spares = {0};
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *table = *each;
    const struct pk_roc_file *file = table->source->file;
    if (table->source->content != PK_HOLDS_DEVICES || table->recording || table->original ||
        table->guid != PK_ROC_NONE)
      continue;
    const uint64_t keys[] = {file->is_pipe ? of_pipes : file->name.folder, of_any_folder};
    for (size_t i = 0; i < PK_COUNT(keys); i++) {
      struct pk_roc_part **first = add_table(&spares, keys[i], table);
      if (*first && !are_equal(*first, table))
        *first = NULL;
      else if (*first && *first != table && i == 0)
        table->original = *first;
    }
  }
  PK_FOR_EACH (each, recordings->all) {
    struct pk_roc_recording *recording = *each;
    const struct pk_roc_file *home = recording->home;
    if (recording->pytorch)
      continue;
    if (!recording->agents)
      offer(recording, find_table(&spares, home->is_pipe ? of_any_folder : home->name.folder));
    if (!recording->agents)
      offer(recording, find_table(&spares, of_pipes));
  }
}

enum numbering { UNDECIDED, LOGICAL, ABSOLUTE };

// Rows do not say whether --agent-index=absolute was given. It shows where a kernel ran on a number
// that is a GPU's in only one of the two numberings.
static enum numbering find_numbering(const struct pk_roc_recording *recording,
                                     const struct pk_roc_part *part, struct pk_strpool *names) {
  PK_FOR_EACH (spelling, part->devices.keys) {
    struct pk_str type;
    uint64_t number;
    if (!pk_roc_split_spelling(pk_strpool_get(names, (uint32_t)*spelling), &type, &number))
      continue;
    if (type.size)
      return LOGICAL;
    bool is_logical = false, is_absolute = false;
    bool needs_gpu =
        part->source->kinds & (PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COUNTER));
    PK_FOR_EACH (agent, recording->agents->agents) {
      if (needs_gpu && agent->type != PK_NO_ID &&
          strcasecmp(pk_strpool_get(names, agent->type).data, "CPU") == 0)
        continue;
      is_logical |= agent->logical_node == number;
      is_absolute |= agent->node == number;
    }
    if (is_logical != is_absolute)
      return is_logical ? LOGICAL : ABSOLUTE;
  }
  return UNDECIDED;
}

static struct pk_error *choose_numbering(struct pk_roc_sources *sources,
                                         struct pk_roc_recording *recording) {
  enum numbering numbering = pk_roc_renumbers(recording->agents) ? UNDECIDED : LOGICAL;
  for (int reads_all = 0; reads_all < 2; reads_all++)
    PK_FOR_EACH (part, recording->parts) {
      if (numbering != UNDECIDED || !(*part)->kinds || (*part)->source->stored.table ||
          (*part)->source->json || !((*part)->source->roles & PK_ROLE_BIT(PK_ROLE_DEVICE)))
        continue;
      if (reads_all)
        PK_TRY(pk_roc_survey_whole(sources, (*part)->survey, NULL, NULL));
      numbering = find_numbering(recording, *part, sources->names);
    }
  recording->counts_all_nodes = numbering == ABSOLUTE;
  return NULL;
}

struct pk_error *pk_roc_assign_agents(struct pk_roc_recordings *recordings) {
  for (enum link link = BY_GUID; link <= BY_JSON_PROCESS; link++)
    offer_own_tables(recordings, link);
  offer_spare_tables(recordings);
  PK_FOR_EACH (recording, recordings->all)
    if ((*recording)->agents)
      PK_TRY(choose_numbering(recordings->sources, *recording));
  return NULL;
}
