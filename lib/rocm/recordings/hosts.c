// Gives each recording its host. A database names it. A CSV file does not, but rocprofv3 writes
// HOST/PID_KIND.csv. So a folder's last name is that of a host if files in it are named by pid, if
// a database has it, or if the times in two such folders meet. Any other folder is a host of its
// own. PyTorch names no host, and takes its times from the wall clock, so its ranks share one.
#include "steps.h"

struct folder_name {
  bool is_host;
  uint32_t first_folder;
  struct pk_roc_extent times; // in that folder
};

struct hosts {
  struct pk_idmap name_ids, folder_ids;
  PK_VECTOR(struct folder_name) names;
  struct pk_id_vector stored_by_folder; // from a database that a file in the folder goes with
};

static void hosts_cleanup(struct hosts *hosts) {
  pk_idmap_cleanup(&hosts->name_ids);
  pk_idmap_cleanup(&hosts->folder_ids);
  free(hosts->names.data);
  pk_id_vector_cleanup(&hosts->stored_by_folder);
}

static uint32_t stored_host(const struct pk_roc_recording *recording) {
  const struct pk_roc_source *source = recording->parts.data[0]->source;
  if (source->json)
    return source->json->process->host;
  return source->stored.table ? (uint32_t)source->stored.host : PK_NO_ID;
}

static struct pk_roc_extent times_of(const struct pk_roc_recording *recording) {
  struct pk_roc_extent times = PK_ROC_NO_EXTENT;
  PK_FOR_EACH (part, recording->parts)
    pk_roc_extend(&times, (*part)->times);
  return times;
}

static bool meet(struct pk_roc_extent a, struct pk_roc_extent b) {
  return !pk_roc_is_empty(a) && !pk_roc_is_empty(b) && pk_roc_distance(a, b) <= PK_ROC_NEAR_NS;
}

static struct folder_name *find_name(struct hosts *hosts, uint32_t name, uint32_t folder) {
  uint32_t id = pk_idmap_intern(&hosts->name_ids, name);
  if (id == hosts->names.size)
    PK_PUSH(hosts->names, (struct folder_name){.first_folder = folder, .times = PK_ROC_NO_EXTENT});
  return &hosts->names.data[id];
}

static void note_database(struct hosts *hosts, const struct pk_roc_recording *recording) {
  uint32_t host = stored_host(recording);
  find_name(hosts, host, PK_NO_ID)->is_host = true;
  PK_FOR_EACH (part, recording->parts) {
    const struct pk_roc_source *source = (*part)->source;
    if (!source->stored.table && !recording->pytorch && !source->file->is_pipe &&
        pk_idmap_intern(&hosts->folder_ids, source->file->name.folder) ==
            hosts->stored_by_folder.size)
      PK_PUSH(hosts->stored_by_folder, host);
  }
}

static void note_folder(struct hosts *hosts, const struct pk_roc_recording *recording) {
  const struct pk_roc_file_name *file = &recording->home->name;
  struct folder_name *name = find_name(hosts, file->folder_name, file->folder);
  name->is_host |= !file->is_renamed && file->pid != PK_ROC_NONE;
  if (file->folder == name->first_folder)
    pk_roc_extend(&name->times, times_of(recording));
  else
    name->is_host |= meet(name->times, times_of(recording));
}

static uint32_t host_of_folder(struct hosts *hosts, const struct pk_roc_file_name *file) {
  uint32_t id = pk_idmap_find(&hosts->folder_ids, file->folder);
  if (id < hosts->stored_by_folder.size)
    return hosts->stored_by_folder.data[id];
  return find_name(hosts, file->folder_name, file->folder)->is_host ? file->folder_name
                                                                    : file->folder;
}

// The profilers write each counter pass into a folder such as pmc_1, some with no host's below it.
static bool names_pass(const struct pk_roc_recordings *recordings, uint32_t folder_name) {
  const char *name = pk_strpool_get(recordings->sources->names, folder_name).data;
  return strcasestr(name, "pmc") || strncasecmp(name, "pass", strlen("pass")) == 0;
}

// A pipe has no folder, so it is of the host whose files are nearest in time.
static uint32_t host_of_pipe(const struct pk_roc_recordings *recordings,
                             const struct pk_roc_recording *piped) {
  uint32_t host = recordings->all.data[0]->home->name.folder;
  uint64_t nearest = UINT64_MAX;
  PK_FOR_EACH (other, recordings->all) {
    uint64_t distance = pk_roc_distance(times_of(piped), times_of(*other));
    if ((!(*other)->home->is_pipe || stored_host(*other) != PK_NO_ID) && distance < nearest) {
      nearest = distance;
      host = (*other)->host;
    }
  }
  return host;
}

void pk_roc_assign_hosts(struct pk_roc_recordings *recordings) {
  PK_AUTO(hosts) hosts = {0};
  PK_FOR_EACH (recording, recordings->all) {
    (*recording)->host = stored_host(*recording);
    (*recording)->has_host_name = (*recording)->host != PK_NO_ID;
    if ((*recording)->host != PK_NO_ID)
      note_database(&hosts, *recording);
    else if (!(*recording)->home->is_pipe)
      note_folder(&hosts, *recording);
  }
  PK_FOR_EACH (recording, recordings->all)
    if ((*recording)->host == PK_NO_ID && !(*recording)->home->is_pipe) {
      const struct pk_roc_file_name *file = &(*recording)->home->name;
      (*recording)->host = host_of_folder(&hosts, file);
      (*recording)->has_host_name =
          (*recording)->host != file->folder && !names_pass(recordings, (*recording)->host);
    }
  const struct pk_roc_recording *previous = NULL;
  PK_FOR_EACH (recording, recordings->all)
    if ((*recording)->host == PK_NO_ID) {
      bool is_same_pipe = previous && previous->home == (*recording)->home;
      (*recording)->host = is_same_pipe ? previous->host : host_of_pipe(recordings, *recording);
      previous = *recording;
    }
}
