// Runs the steps in their order.
#include "steps.h"

void pk_roc_recordings_cleanup(struct pk_roc_recordings *recordings) {
  PK_FOR_EACH (survey, recordings->surveys)
    pk_roc_survey_cleanup(survey);
  PK_FOR_EACH (recording, recordings->all) {
    free((void *)(*recording)->parts.data);
    free((*recording)->windows.data);
    free(*recording);
  }
  free(recordings->surveys.data);
  free((void *)recordings->all.data);
  free((void *)recordings->by_guid.data);
  pk_idmap_cleanup(&recordings->guids);
  pk_idmap_cleanup(&recordings->mixed_names);
}

static bool has_several_processes(const struct pk_roc_part *part) {
  return part->source->roles & PK_ROLE_BIT(PK_ROLE_PID) ? part->has_several_pids
                                                        : part->ids.keys.size > 1;
}

static bool can_split(const struct pk_roc_survey *survey) {
  return survey->owner == PK_ROLES && !survey->source->stored.table &&
         has_several_processes(survey->parts.data[0]);
}

// A file may hold several processes with no header between them. Their rows are told apart by pid,
// or else by thread, unless the file is named like those of just one process.
static struct pk_error *split_mixed_files(struct pk_roc_recordings *recordings) {
  PK_AUTO(pk_idmap) pids = {0};
  PK_FOR_EACH (survey, recordings->surveys) {
    if (survey->source->roles & PK_ROLE_BIT(PK_ROLE_PID) && can_split(survey)) {
      PK_TRY(pk_roc_survey_split(recordings->sources, survey, PK_ROLE_PID));
      pk_idmap_intern(&recordings->mixed_names, pk_roc_name_key(survey->parts.data[0]));
    }
    PK_FOR_EACH (part, survey->parts)
      if ((*part)->pid != PK_ROC_NONE)
        pk_idmap_intern(&pids, (*part)->pid);
  }
  PK_FOR_EACH (survey, recordings->surveys) {
    bool may_be_mixed = (survey->source->file->name.is_renamed && pids.keys.size > 1) ||
                        pk_roc_has_mixed_name(recordings, survey->parts.data[0]);
    if (may_be_mixed && can_split(survey))
      PK_TRY(pk_roc_survey_split(recordings->sources, survey, PK_ROLE_THREAD));
  }
  return NULL;
}

static bool renumbers(const struct pk_roc_survey *survey) {
  PK_FOR_EACH (part, survey->parts)
    if (pk_roc_renumbers(*part))
      return true;
  return false;
}

static struct pk_error *survey_sources(struct pk_roc_recordings *recordings) {
  struct pk_roc_sources *sources = recordings->sources;
  PK_GROW_TO(recordings->surveys, sources->all.size - 1);
  bool needs_all_guids = false;
  for (size_t i = 0; i < sources->all.size; i++) {
    struct pk_roc_source *source = &sources->all.data[i];
    struct pk_roc_survey *survey = &recordings->surveys.data[i];
    PK_TRY(pk_roc_survey_start(sources, source, survey));
    // Each process of a converted file needs its own device table and scratch trace.
    bool is_converted = survey->owner == PK_ROLE_GUID;
    if (source->content == PK_HOLDS_DEVICES ||
        (is_converted && (source->content == PK_HOLDS_SCRATCH || needs_all_guids)))
      PK_TRY(pk_roc_survey_whole(sources, survey, NULL, NULL));
    needs_all_guids |= source->content == PK_HOLDS_DEVICES && renumbers(survey);
  }
  return split_mixed_files(recordings);
}

// The results of rocprof and rocprofv2 list the kernels of their traces again, with other times.
// `rocpd convert` lists scratch memory among the allocations too.
static void choose_among_parts(const struct pk_roc_recording *recording) {
  const unsigned kernels = PK_ROC_ONLY(PK_ROC_KERNEL);
  struct pk_roc_part *trace = NULL;
  PK_FOR_EACH (part, recording->parts)
    if (!trace && (*part)->kinds & kernels &&
        ((*part)->source->stored.table || (*part)->source->content == PK_HOLDS_OPERATIONS))
      trace = *part;
  PK_FOR_EACH (part, recording->parts) {
    if (trace && (*part)->source->is_results && (*part)->kinds & kernels) {
      (*part)->kinds &= ~kernels;
      (*part)->original = (*part)->kinds ? (*part)->original : trace;
    }
    if (recording->has_scratch_trace && (*part)->source->content == PK_HOLDS_ALLOCATIONS)
      (*part)->kinds &= ~PK_ROC_ONLY(PK_ROC_SCRATCH);
  }
}

// Where no row has a pid, the file's name may. Failing that, a process's first thread has its pid.
static void guess_pid(struct pk_roc_recording *recording, bool has_others) {
  PK_FOR_EACH (part, recording->parts)
    if (recording->pid == PK_ROC_NONE)
      recording->pid = (*part)->pid;
  if (recording->guid != PK_ROC_NONE || recording->pytorch)
    return;
  PK_FOR_EACH (part, recording->parts)
    if (recording->pid == PK_ROC_NONE)
      recording->pid = (*part)->source->file->name.pid;
  PK_FOR_EACH (part, recording->parts)
    if (recording->pid == PK_ROC_NONE && has_others && recording->home->name.is_renamed &&
        (*part)->ids.keys.size)
      recording->pid = (*part)->ids.keys.data[0];
}

static int compare_windows(const void *a, const void *b) {
  return PK_COMPARE(((const struct pk_roc_recorded_window *)a)->start,
                    ((const struct pk_roc_recorded_window *)b)->start);
}

// Each table gives the window of its file, and those that overlap become one.
static void find_windows(struct pk_roc_recording *recording) {
  PK_FOR_EACH (part, recording->parts) {
    const struct pk_roc_json_process *process =
        (*part)->source->json ? (*part)->source->json->process : NULL;
    if (process && process->is_pytorch)
      PK_PUSH(recording->windows,
              (struct pk_roc_recorded_window){process->time_base + process->times.first,
                                              process->time_base + process->times.last});
  }
  if (!recording->windows.size)
    return;
  struct pk_roc_recorded_window *windows = recording->windows.data, *last = windows;
  qsort(windows, recording->windows.size, sizeof *windows, compare_windows);
  PK_FOR_EACH (window, recording->windows)
    if (window->start > last->end)
      *++last = *window;
    else
      last->end = PK_MAX(last->end, window->end);
  recording->windows.size = (size_t)(last + 1 - windows);
}

static void note_omissions(struct pk_roc_recordings *recordings) {
  PK_ROC_FOR_EACH_PART (each, recordings) {
    const struct pk_roc_part *part = *each;
    struct pk_roc_file *file = part->source->file;
    bool is_device_table = part->source->content == PK_HOLDS_DEVICES;
    file->is_used |= part->kinds || (is_device_table && part->recording);
    if (file->omission.size)
      continue;
    const struct pk_roc_file *original = part->original ? part->original->source->file : file;
    if (original != file)
      pk_put_format(&file->omission, "repeats %s",
                    strcmp(original->path, "-") == 0 ? "<stdin>" : original->path);
    else if (part->original && !part->source->stored.table)
      pk_put_format(&file->omission, "repeats another part of it");
    else if (is_device_table && !part->recording && !part->source->stored.table &&
             !part->source->json)
      pk_put_format(&file->omission, "the devices of no process that is given");
  }
}

struct pk_error *pk_roc_recordings_find(struct pk_roc_recordings *recordings,
                                        struct pk_roc_sources *sources) {
  recordings->sources = sources;
  PK_TRY(survey_sources(recordings));
  PK_TRY(pk_roc_find_repeats(recordings));
  PK_TRY(pk_roc_group_parts(recordings));
  PK_FOR_EACH (recording, recordings->all) {
    choose_among_parts(*recording);
    find_windows(*recording);
    guess_pid(*recording, recordings->all.size > 1);
  }
  pk_roc_assign_hosts(recordings);
  PK_TRY(pk_roc_assign_agents(recordings));
  note_omissions(recordings);
  return pk_roc_find_passes(recordings);
}
