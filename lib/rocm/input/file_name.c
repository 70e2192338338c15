#include "file_name.h"

#include "profkit/rocm/trace/event.h"
#include "profkit/support/base/buffer.h"
#include "profkit/support/base/number.h"

// The words by which the profilers name their files. The rightmost counts, as the run's name may
// hold one too; the last of them counts only for a database or JSON, or alone.
static const char *const kind_words[] = {
    "kernel_trace",
    "hip_api_trace",
    "hsa_api_trace",
    "marker_api_trace",
    "rccl_api_trace",
    "rocdecode_api_trace",
    "rocjpeg_api_trace",
    "regions_trace",
    "memory_copy_trace",
    "memory_allocation_trace",
    "scratch_memory_trace",
    "counter_collection",
    "pc_sampling_host_trap",
    "pc_sampling_stochastic",
    "agent_info",
    "hcc_ops_trace",
    "async_copy_trace",
    "roctx_trace",
    "pcs_trace",
    "results",
};

static void read_folder(struct pk_str folder, struct pk_strpool *names,
                        struct pk_roc_file_name *result) {
  PK_AUTO(pk_buffer) given = {0};
  pk_put_format(&given, "%.*s.", (int)folder.size, folder.data);
  PK_AUTO_FREE char *resolved = realpath(given.data, NULL);
  const char *path = resolved ? resolved : given.data, *slash = strrchr(path, '/');
  result->folder = pk_strpool_intern(names, pk_str_of(path));
  result->folder_name = pk_strpool_intern(names, pk_str_of(slash ? slash + 1 : path));
}

static struct pk_str without_extensions(struct pk_str name, const char *const *extensions) {
  for (; *extensions; extensions++)
    if (name.size > strlen(*extensions))
      pk_str_drop_suffix(&name, *extensions);
  return name;
}

struct pk_str pk_roc_unpacked_name(const char *path) {
  return without_extensions(pk_str_of(path), (const char *const[]){".gz", ".zst", ".xz", NULL});
}

bool pk_roc_names_timeline(const char *path) {
  return pk_str_ends_with(pk_roc_unpacked_name(path), ".pftrace");
}

bool pk_roc_names_archive(const char *path) {
  struct pk_str name = pk_roc_unpacked_name(path);
  return pk_str_ends_with(name, ".tar") || pk_str_ends_with(name, ".tgz");
}

// rocprofv3 writes STEM_WORD, and rocprofv2 WORD_STEM. Returns whether the name is one of these.
static bool put_stem(struct pk_buffer *out, const char *name) {
  static const char *const extensions[] = {".csv", ".tsv", ".txt", ".db", ".json", NULL};
  struct pk_str bare = without_extensions(pk_roc_unpacked_name(name), extensions);
  const char *word = NULL, *after = NULL, *end = pk_str_end(bare);
  bool is_database = strcasestr(end, ".db") || strcasestr(end, ".json");
  for (size_t i = 0; i < PK_COUNT(kind_words) - (word && !is_database); i++)
    for (const char *at = name; (at = strcasestr(at, kind_words[i])); at++)
      if (!word || at > word) {
        word = at;
        after = at + strlen(kind_words[i]);
      }
  if (!word) {
    pk_put_str(out, bare);
    return false;
  }
  bool is_as_written = after == end || (word == name && *after == '_');
  if (word > name && word[-1] == '_')
    word--;
  else if (*after == '_')
    after++;
  pk_put_str(out, pk_str_between(name, word));
  pk_put_str(out, pk_str_between(after, end));
  return is_as_written;
}

struct pk_roc_file_name pk_roc_read_file_name(const char *path, struct pk_strpool *names) {
  const char *name = basename(path);
  PK_AUTO(pk_buffer) stem = {0};
  struct pk_roc_file_name result = {.is_renamed = !put_stem(&stem, name)};
  result.stem = pk_strpool_intern(names, pk_buffer_str(&stem));
  if (!pk_parse_u64(pk_buffer_str(&stem), &result.pid))
    result.pid = PK_ROC_NONE;
  read_folder(pk_str_between(path, name), names, &result);
  return result;
}
