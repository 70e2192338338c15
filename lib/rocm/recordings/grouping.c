// Puts the parts of one process together. A GUID decides, and so do shared rows. Any other part
// joins the recording that it fits best, of those that have one of its pids or threads, its file's
// name, or its folder.
#include "steps.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

// Runs in containers can all have one pid. Only the latest so many are weighed.
enum { CANDIDATE_LIMIT = 1000 };

struct index {
  struct pk_idmap keys;
  PK_VECTOR(PK_VECTOR(struct pk_roc_recording *)) lists;
};

static void index_cleanup(struct index *index) {
  pk_idmap_cleanup(&index->keys);
  PK_FOR_EACH (list, index->lists)
    free((void *)list->data);
  free(index->lists.data);
}

static void index_add(struct index *index, uint64_t key, struct pk_roc_recording *recording) {
  uint32_t id = pk_idmap_intern(&index->keys, key);
  PK_GROW_TO(index->lists, id);
  if (!index->lists.data[id].size || PK_LAST(index->lists.data[id]) != recording)
    PK_PUSH(index->lists.data[id], recording);
}

// The first recording with this key, or null.
static struct pk_roc_recording *index_find(const struct index *index, uint64_t key) {
  uint32_t id = pk_idmap_find(&index->keys, key);
  return id == PK_NO_ID ? NULL : index->lists.data[id].data[0];
}

struct grouping {
  struct pk_roc_recordings *recordings;
  struct index by_table, by_json_process, by_rank, by_id, by_name, by_folder;
  struct pk_idmap names;
  struct pk_id_vector files_by_name;
  bool has_kind_twice; // two parts hold one kind of rows, so there are likely several processes
  bool has_pid_twice;  // with one kind in one folder, so that only times tell runs apart
};

static void grouping_cleanup(struct grouping *grouping) {
  index_cleanup(&grouping->by_table);
  index_cleanup(&grouping->by_json_process);
  index_cleanup(&grouping->by_rank);
  index_cleanup(&grouping->by_id);
  index_cleanup(&grouping->by_name);
  index_cleanup(&grouping->by_folder);
  pk_idmap_cleanup(&grouping->names);
  pk_id_vector_cleanup(&grouping->files_by_name);
}

#define ANY_FOLDER UINT64_MAX
#define OF_PIPES (UINT64_MAX - 1)

static void join(struct grouping *grouping, struct pk_roc_recording *recording,
                 struct pk_roc_part *part) {
  bool is_new = !recording;
  recording = pk_roc_add_part(grouping->recordings, recording, part);
  const struct pk_roc_file *file = part->source->file;
  PK_FOR_EACH (id, part->ids.keys)
    index_add(&grouping->by_id, *id, recording);
  if (!file->is_pipe)
    index_add(&grouping->by_name, pk_roc_name_key(part), recording);
  index_add(&grouping->by_folder, file->is_pipe ? OF_PIPES : file->name.folder, recording);
  if (part->source->json)
    index_add(&grouping->by_json_process, (uintptr_t)part->source->json->process, recording);
  if (is_new)
    index_add(&grouping->by_folder, ANY_FOLDER, recording);
}

// How a part compares with those of a recording.
struct fit {
  struct pk_roc_recording *recording;
  bool conflicts;
  bool shares_id, has_other_ids, shares_name, shares_folder, has_renamed, has_table;
  bool is_on_other_host, has_runtime_pair;
  bool is_queued; // the work on a device starts after the HIP calls that have its ids
  bool precedes;  // it is work on a device that starts before all the calls
  uint64_t distance, runtime_distance;
};

static bool shares_id(const struct pk_roc_part *a, const struct pk_roc_part *b) {
  const struct pk_roc_part *fewer = a->ids.keys.size < b->ids.keys.size ? a : b;
  PK_FOR_EACH (id, fewer->ids.keys)
    if (pk_idmap_find(fewer == a ? &b->ids : &a->ids, *id) != PK_NO_ID)
      return true;
  return false;
}

static bool is_device_work(const struct pk_roc_part *part) {
  enum pk_roc_content content = part->source->content;
  return content == PK_HOLDS_OPERATIONS || content == PK_HOLDS_KERNELS ||
         content == PK_HOLDS_COPIES || content == PK_HOLDS_COUNTERS;
}

// A process has one file of each kind. If someone has cut it in pieces, their correlation ids go
// on, where those of another run would start again.
static bool are_rivals(const struct pk_roc_part *a, const struct pk_roc_part *b) {
  const struct pk_roc_source *left = a->source, *right = b->source;
  if (left == right || left->content != right->content || left->is_results != right->is_results)
    return false;
  if (right->stored.table)
    return left->content != PK_HOLDS_CALLS || a->call_kinds & b->call_kinds;
  bool is_piece = (left->file->name.is_renamed || right->file->name.is_renamed) &&
                  pk_roc_distance(a->correlations, b->correlations) && shares_id(a, b) &&
                  pk_roc_distance(a->times, b->times) <= PK_ROC_NEAR_NS;
  return a->domain == b->domain && !is_piece;
}

// A trace may end with a launch, whose kernel then waits behind the work of other processes.
static bool was_queued_by(const struct pk_roc_part *work, const struct pk_roc_part *calls) {
  const uint64_t longest_wait = UINT64_C(60) * PK_ROC_NEAR_NS;
  return work->times.first >= calls->times.last &&
         pk_roc_distance(work->times, calls->times) <= longest_wait &&
         calls->correlations.first <= work->correlations.first &&
         work->correlations.last <= calls->correlations.last &&
         !pk_roc_is_empty(work->correlations) && shares_id(work, calls);
}

static bool is_in_host_folder(const struct pk_roc_file_name *name) {
  return !name->is_renamed && name->pid != PK_ROC_NONE;
}

static void compare_files(struct fit *fit, const struct pk_roc_part *part,
                          const struct pk_roc_part *member) {
  const struct pk_roc_file *file = part->source->file, *other = member->source->file;
  bool has_pipe = file->is_pipe || other->is_pipe;
  fit->shares_name |= !has_pipe && pk_roc_name_key(part) == pk_roc_name_key(member);
  fit->shares_folder |= has_pipe || file->name.folder == other->name.folder;
  fit->has_renamed |= file->name.is_renamed || other->name.is_renamed;
  fit->has_table |= member->source->stored.table != NULL;
  fit->is_on_other_host |= is_in_host_folder(&file->name) && is_in_host_folder(&other->name) &&
                           file->name.folder_name != other->name.folder_name;
}

static bool have_other_pids(const struct pk_roc_part *part,
                            const struct pk_roc_recording *recording) {
  return part->pid != PK_ROC_NONE && recording->pid != PK_ROC_NONE && part->pid != recording->pid;
}

static struct fit measure(const struct pk_roc_part *part, struct pk_roc_recording *recording) {
  struct fit fit = {.recording = recording, .runtime_distance = UINT64_MAX};
  struct pk_roc_extent times = PK_ROC_NO_EXTENT;
  PK_FOR_EACH (each, recording->parts) {
    const struct pk_roc_part *member = *each;
    compare_files(&fit, part, member);
    if (member->original && !member->kinds)
      continue;
    fit.conflicts |= are_rivals(part, member);
    fit.shares_id |= shares_id(part, member);
    fit.has_other_ids |= part->ids.keys.size && member->ids.keys.size;
    pk_roc_extend(&times, member->times);
    if ((is_device_work(part) && member->has_runtime_calls) ||
        (is_device_work(member) && part->has_runtime_calls)) {
      fit.has_runtime_pair = true;
      fit.is_queued |=
          is_device_work(part) ? was_queued_by(part, member) : was_queued_by(member, part);
      fit.runtime_distance =
          PK_MIN(fit.runtime_distance, pk_roc_distance(part->times, member->times));
    }
  }
  fit.conflicts |= have_other_pids(part, recording);
  fit.has_other_ids &= !fit.shares_id;
  fit.distance = pk_roc_distance(part->times, times);
  fit.precedes = is_device_work(part) && part->times.first < times.first;
  return fit;
}

static bool is_near(const struct fit *fit) { return fit->distance <= PK_ROC_NEAR_NS; }

static bool has_namesakes(const struct grouping *grouping, const struct pk_roc_part *part) {
  return grouping->files_by_name.data[pk_idmap_find(&grouping->names, pk_roc_name_key(part))] > 1;
}

// An earlier run may have left a file with the same name, and even with the same pid.
static bool is_of_another_time(const struct grouping *grouping, const struct fit *fit) {
  if (fit->is_queued && fit->shares_folder && !grouping->has_pid_twice)
    return false;
  if (fit->has_runtime_pair)
    return fit->runtime_distance > PK_ROC_NEAR_NS;
  return !is_near(fit) && (fit->has_other_ids || fit->has_table || grouping->has_pid_twice);
}

// A database lists all threads of its process.
static bool fits_by_name(const struct fit *fit) { return !(fit->has_table && fit->has_other_ids); }

// A file that was moved away from the others of its process has no namesakes where it lies now.
static bool fits_from_another_folder(const struct grouping *grouping,
                                     const struct pk_roc_part *part, const struct fit *fit) {
  return fit->shares_id && is_near(fit) && !fit->is_on_other_host && !has_namesakes(grouping, part);
}

// The name says nothing, so the file belongs unless its rows speak against that.
static bool fits_as_renamed(const struct grouping *grouping, const struct fit *fit) {
  bool lacks_launching_thread = fit->has_other_ids && (fit->has_runtime_pair || fit->has_table);
  return (is_near(fit) || !grouping->has_kind_twice) && !lacks_launching_thread;
}

// The names are those of two processes, so the rows must prove that it is one.
static bool fits_despite_name(const struct pk_roc_part *part, const struct fit *fit) {
  return fit->shares_id && (part->pid == PK_ROC_NONE ? is_near(fit) : !fit->distance);
}

static bool is_possible(const struct grouping *grouping, const struct pk_roc_part *part,
                        const struct fit *fit) {
  if (fit->conflicts || is_of_another_time(grouping, fit))
    return false;
  if (fit->shares_name)
    return fits_by_name(fit);
  if (!fit->shares_folder)
    return fits_from_another_folder(grouping, part, fit);
  return fit->has_renamed ? fits_as_renamed(grouping, fit) : fits_despite_name(part, fit);
}

// Positive if `a` is the better fit. Without an id or a name, a small distance proves nothing.
static int compare_fits(const struct fit *a, const struct fit *b) {
  const bool left[] = {a->shares_id, is_near(a), a->shares_name, a->shares_folder, !a->precedes};
  const bool right[] = {b->shares_id, is_near(b), b->shares_name, b->shares_folder, !b->precedes};
  for (size_t i = 0; i < PK_COUNT(left); i++)
    if (left[i] != right[i])
      return left[i] - right[i];
  return a->shares_id || a->shares_name ? PK_COMPARE(b->distance, a->distance)
                                        : !a->distance - !b->distance;
}

struct choice {
  struct pk_roc_part *part;
  struct fit best;
  bool is_tied;
};

// A sample can miss a thread, or the rows that bring two parts near. Only if it speaks against a
// recording that nothing rules out are the files read in full.
static struct pk_error *weigh(struct grouping *grouping, struct choice *choice,
                              struct pk_roc_recording *recording) {
  struct pk_roc_part *part = choice->part;
  if (have_other_pids(part, recording) || recording == choice->best.recording)
    return NULL;
  struct fit fit = measure(part, recording);
  if (fit.conflicts)
    return NULL;
  bool is_doubtful = fit.has_table || !is_near(&fit) || (fit.has_other_ids && !fit.shares_name) ||
                     (fit.has_runtime_pair && fit.runtime_distance > PK_ROC_NEAR_NS);
  if (is_doubtful) {
    struct pk_roc_sources *sources = grouping->recordings->sources;
    PK_TRY(pk_roc_survey_whole(sources, part->survey, NULL, NULL));
    PK_FOR_EACH (member, recording->parts) {
      if ((*member)->kinds)
        PK_TRY(pk_roc_survey_whole(sources, (*member)->survey, NULL, NULL));
      recording->pid = recording->pid == PK_ROC_NONE ? (*member)->pid : recording->pid;
    }
    fit = measure(part, recording);
  }
  if (!is_possible(grouping, part, &fit))
    return NULL;
  int order = choice->best.recording ? compare_fits(&fit, &choice->best) : 1;
  if (order >= 0)
    choice->is_tied = order == 0;
  if (order > 0)
    choice->best = fit;
  return NULL;
}

static struct pk_error *weigh_all(struct grouping *grouping, struct choice *choice,
                                  const struct index *index, uint64_t key) {
  uint32_t id = pk_idmap_find(&index->keys, key);
  size_t count = id == PK_NO_ID ? 0 : index->lists.data[id].size;
  for (size_t i = count - PK_MIN(count, CANDIDATE_LIMIT); i < count; i++)
    PK_TRY(weigh(grouping, choice, index->lists.data[id].data[i]));
  return NULL;
}

static struct pk_error *choose(struct grouping *grouping, struct choice *choice) {
  const struct pk_roc_part *part = choice->part;
  const struct pk_roc_file *file = part->source->file;
  const struct fit *best = &choice->best;
  PK_TRY(weigh_all(grouping, choice, &grouping->by_name, pk_roc_name_key(part)));
  if (best->recording && is_near(best) && !best->has_other_ids)
    return NULL;
  for (size_t i = 0; i < part->ids.keys.size; i++)
    PK_TRY(weigh_all(grouping, choice, &grouping->by_id, part->ids.keys.data[i]));
  if (best->recording)
    return NULL;
  // A file without ids may have the pid in its name.
  if (!part->ids.keys.size && file->name.pid != PK_ROC_NONE)
    PK_TRY(weigh_all(grouping, choice, &grouping->by_id, file->name.pid));
  if (best->recording)
    return NULL;
  PK_TRY(weigh_all(grouping, choice, &grouping->by_folder, OF_PIPES));
  return weigh_all(grouping, choice, &grouping->by_folder,
                   file->is_pipe ? ANY_FOLDER : file->name.folder);
}

// The tables of one process in rocpd, or of one file of rocprof.
static void place_table(struct grouping *grouping, struct pk_roc_part *part) {
  const struct pk_roc_stored_table *stored = &part->source->stored;
  uint64_t key =
      stored->guid == PK_ROC_NONE ? (uintptr_t)part->source->file : pk_roc_process_key(stored);
  join(grouping, index_find(&grouping->by_table, key), part);
  index_add(&grouping->by_table, key, part->recording);
}

// PyTorch writes a file for each window of a profiler's schedule, and their ids go on.
static bool is_other_window(const struct pk_roc_json_process *process,
                            const struct pk_roc_recording *recording) {
  if (!recording || !process->is_pytorch || process->pid == PK_ROC_NONE)
    return false;
  PK_FOR_EACH (part, recording->parts)
    if ((*part)->source->json &&
        !pk_roc_distance(process->correlations, (*part)->source->json->process->correlations))
      return false;
  return true;
}

// The tables of a process stay together, and go where any of them has gone as a repeat.
static void place_json(struct grouping *grouping, struct pk_roc_part *part) {
  const struct pk_roc_json_process *process = part->source->json->process;
  uint64_t key = pk_roc_hash_pair(process->pid, process->rank);
  struct pk_roc_recording *recording = NULL, *same_rank = index_find(&grouping->by_rank, key);
  for (const struct pk_roc_part *copy = part; copy && !recording; copy = copy->next_repeat)
    if (copy->source->json)
      recording = index_find(&grouping->by_json_process, (uintptr_t)copy->source->json->process);
  join(grouping, !recording && is_other_window(process, same_rank) ? same_rank : recording, part);
  index_add(&grouping->by_rank, key, part->recording);
}

static struct pk_error *place(struct grouping *grouping, struct pk_roc_part *part) {
  if (part->source->json) {
    place_json(grouping, part);
    return NULL;
  }
  if (part->source->stored.table) {
    place_table(grouping, part);
    return NULL;
  }
  if (part->guid != PK_ROC_NONE) {
    join(grouping, pk_roc_recording_of_guid(grouping->recordings, part->guid), part);
    return NULL;
  }
  struct choice choice = {.part = part};
  // The copy that counts may lie apart from the other files of its process.
  for (; choice.part && !choice.best.recording; choice.part = choice.part->next_repeat)
    PK_TRY(choose(grouping, &choice));
  struct pk_roc_recording *recording = choice.best.recording;
  if (!choice.best.shares_id && part->survey->owner == PK_ROLE_THREAD) {
    // A thread that is in no other file stays with the others of its own.
    recording = part->survey->parts.data[0]->recording;
  } else if (choice.is_tied &&
             (!choice.best.shares_name || pk_roc_has_mixed_name(grouping->recordings, part))) {
    recording = NULL;
    if (part->rows)
      pk_warn("%s: its rows fit several processes, and are joined to none; give each process's own "
              "file, with the name that the profiler did",
              part->source->file->path);
  }
  join(grouping, recording, part);
  return NULL;
}

struct ordering {
  const struct grouping *grouping;
  PK_VECTOR(struct pk_roc_part *) parts;
};

// The surer a part is of its process, the sooner it is placed. JSON needs no guess, and waits for
// the files that it may repeat; of its tables, those with a repeat go first.
static uint64_t uncertainty(uint32_t id, const void *context) {
  const struct ordering *ordering = context;
  const struct pk_roc_part *part = ordering->parts.data[id];
  if (part->source->json)
    return UINT32_MAX - (part->next_repeat != NULL);
  if (part->source->stored.table || part->guid != PK_ROC_NONE)
    return !part->source->stored.table;
  unsigned lacking = !part->ids.keys.size ? 2 : part->pid == PK_ROC_NONE;
  return 2 + 2 * lacking + !has_namesakes(ordering->grouping, part);
}

static void list_as_repeat(struct pk_roc_part *part) {
  struct pk_roc_part *root = part;
  while (root->original)
    root = root->original;
  part->next_repeat = root->next_repeat;
  root->next_repeat = part;
}

static struct pk_error *place_with_repeats(struct grouping *grouping, struct pk_roc_part *part) {
  PK_TRY(place(grouping, part));
  for (struct pk_roc_part *repeat = part->next_repeat; repeat; repeat = repeat->next_repeat)
    join(grouping, part->recording, repeat);
  return NULL;
}

static bool is_seen_again(struct pk_idmap *seen, uint64_t key) {
  size_t count = seen->keys.size;
  return pk_idmap_intern(seen, key) < count;
}

static void note_kind(struct grouping *grouping, struct pk_idmap *seen,
                      const struct pk_roc_part *part) {
  if (!part->kinds)
    return;
  uint64_t kind = pk_pair(part->source->content, (uint32_t)part->domain);
  grouping->has_kind_twice |= is_seen_again(seen, kind);
  uint64_t place = pk_roc_hash_pair(kind, part->source->file->name.folder);
  if (part->pid != PK_ROC_NONE && part->guid == PK_ROC_NONE && !part->source->stored.table)
    grouping->has_pid_twice |= is_seen_again(seen, place + part->pid);
}

struct pk_error *pk_roc_group_parts(struct pk_roc_recordings *recordings) {
  PK_AUTO(grouping) grouping = {.recordings = recordings};
  struct ordering ordering = {.grouping = &grouping};
  PK_AUTO(pk_idmap) kinds = {0};
  PK_ROC_FOR_EACH_PART (part, recordings) {
    if ((*part)->source->content == PK_HOLDS_DEVICES)
      continue;
    uint32_t name = pk_idmap_intern(&grouping.names, pk_roc_name_key(*part));
    PK_GROW_TO(grouping.files_by_name, name);
    grouping.files_by_name.data[name] +=
        *part == (*part)->survey->parts.data[0] && !(*part)->source->segment.begin;
    note_kind(&grouping, &kinds, *part);
    if ((*part)->original)
      list_as_repeat(*part);
    else
      PK_PUSH(ordering.parts, *part);
  }
  PK_AUTO_FREE struct pk_roc_part **parts = ordering.parts.data;
  PK_AUTO_FREE uint32_t *order = PK_NEW(uint32_t, ordering.parts.size);
  for (uint32_t id = 0; id < ordering.parts.size; id++)
    order[id] = id;
  pk_sort_ids_by_key(order, ordering.parts.size, uncertainty, &ordering);
  for (size_t i = 0; i < ordering.parts.size; i++)
    PK_TRY(place_with_repeats(&grouping, parts[order[i]]));
  return NULL;
}
