// Adds parts to recordings.
#include "steps.h"

struct pk_roc_recording *pk_roc_recording_of_guid(const struct pk_roc_recordings *recordings,
                                                  uint64_t guid) {
  uint32_t id = pk_idmap_find(&recordings->guids, guid);
  return id == PK_NO_ID ? NULL : recordings->by_guid.data[id];
}

struct pk_roc_recording *pk_roc_add_part(struct pk_roc_recordings *recordings,
                                         struct pk_roc_recording *recording,
                                         struct pk_roc_part *part) {
  const struct pk_roc_file *file = part->source->file;
  if (!recording) {
    recording = PK_NEW(struct pk_roc_recording, 1);
    *recording = (struct pk_roc_recording){.id = (uint32_t)recordings->all.size,
                                           .home = file,
                                           .guid = part->guid,
                                           .pid = PK_ROC_NONE,
                                           .program = (uint32_t)recordings->all.size};
    PK_PUSH(recordings->all, recording);
    if (part->guid != PK_ROC_NONE &&
        pk_idmap_intern(&recordings->guids, part->guid) == recordings->by_guid.size)
      PK_PUSH(recordings->by_guid, recording);
  }
  PK_PUSH(recording->parts, part);
  if (pk_roc_file_merit(file) > pk_roc_file_merit(recording->home))
    recording->home = file;
  if (recording->pid == PK_ROC_NONE)
    recording->pid = part->pid;
  const struct pk_roc_json_table *json = part->source->json;
  if (json && json->process->is_pytorch && !recording->pytorch)
    recording->pytorch = json->process;
  recording->has_scratch_trace |= part->source->content == PK_HOLDS_SCRATCH;
  return part->recording = recording;
}

static void place_new_part(struct pk_roc_recordings *recordings, struct pk_roc_part *part) {
  const struct pk_roc_part *first = part->survey->parts.data[0];
  struct pk_roc_recording *known = pk_roc_recording_of_guid(recordings, part->guid);
  struct pk_roc_recording *recording = pk_roc_add_part(recordings, known, part);
  part->kinds = first->kinds;
  if (!known) {
    recording->host = first->recording->host;
    recording->has_host_name = first->recording->has_host_name;
  }
}

void pk_roc_place_new_parts(struct pk_roc_recordings *recordings) {
  PK_ROC_FOR_EACH_PART (part, recordings)
    if (!(*part)->recording && (*part)->source->content != PK_HOLDS_DEVICES)
      place_new_part(recordings, *part);
}

struct pk_roc_part *pk_roc_place_row(struct pk_roc_recordings *recordings,
                                     struct pk_roc_survey *survey, const uint64_t *row) {
  struct pk_roc_part *part = pk_roc_part_of(survey, row);
  if (!part->recording)
    place_new_part(recordings, part);
  return part;
}
