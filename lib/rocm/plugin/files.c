#include "files.h"

#include "profkit/rocm/plugin/recorder.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIMES "Start_Timestamp,End_Timestamp"
#define RESOURCES "LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count,"
#define API_COLUMNS "Domain,Function,Process_Id,Thread_Id,Correlation_Id," TIMES

// rocprofv3's layouts of ROCm 7. Samples keep rocprofv2's, the only one with an address.
static const struct {
  const char *name, *columns;
} layouts[PK_FILE_KIND_COUNT] = {
    [PK_FILE_KERNELS] = {"kernel_trace",
                         "Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,"
                         "Kernel_Name,Correlation_Id," TIMES "," RESOURCES
                         "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,"
                         "Grid_Size_X,Grid_Size_Y,Grid_Size_Z"},
    [PK_FILE_COPIES] = {"memory_copy_trace", "Kind,Direction,Stream_Id,Source_Agent_Id,"
                                             "Destination_Agent_Id,Correlation_Id," TIMES},
    [PK_FILE_GPU_OPERATIONS] = {"gpu_operation_trace", API_COLUMNS},
    [PK_FILE_HIP_API] = {"hip_api_trace", API_COLUMNS},
    [PK_FILE_HSA_API] = {"hsa_api_trace", API_COLUMNS},
    [PK_FILE_MARKERS] = {"marker_api_trace", API_COLUMNS},
    [PK_FILE_COUNTERS] = {"counter_collection",
                          "Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,"
                          "Grid_Size,Kernel_Id,Kernel_Name,Workgroup_Size," RESOURCES
                          "Counter_Name,Counter_Value," TIMES},
    [PK_FILE_SAMPLES] = {"pcs_trace", "Dispatch_ID,Timestamp,GPU_ID,PC_Sample,Shader_Engines"},
};

void pk_trace_files_start(struct pk_trace_files *files) {
  const char *folder = getenv("OUTPUT_PATH"), *name = getenv("OUT_FILE_NAME");
  folder = folder && *folder ? folder : ".";
  files->process = (uint32_t)getpid();
  // The program may change its directory before the first row comes.
  PK_AUTO_FREE char *current = folder[0] == '/' ? NULL : getcwd(NULL, 0);
  pk_put_format(&files->prefix, "%s%s%s/", current ? current : "", current ? "/" : "", folder);
  if (name && *name)
    pk_put_format(&files->prefix, "%s", name);
  else
    pk_put_format(&files->prefix, "%u", files->process);
}

void pk_trace_files_cleanup(struct pk_trace_files *files) {
  for (struct pk_trace_file *file = files->files; file < files->files + PK_FILE_KIND_COUNT;
       file++) {
    if (file->path)
      close(file->fd);
    free(file->path);
    pk_buffer_cleanup(&file->rows);
  }
  pk_buffer_cleanup(&files->prefix);
}

static char *path_of(const struct pk_trace_files *files, int kind) {
  struct pk_buffer path = {0};
  pk_put_format(&path, "%s_%s.csv", files->prefix.data, layouts[kind].name);
  return path.data;
}

static bool is_prefix_taken(const struct pk_trace_files *files) {
  for (int kind = 0; kind < PK_FILE_KIND_COUNT; kind++) {
    PK_AUTO_FREE char *path = path_of(files, kind);
    struct stat status;
    if (lstat(path, &status) == 0)
      return true;
  }
  return false;
}

// Ranks that share OUT_FILE_NAME, or a second run, must not replace what is there.
static void choose_free_prefix(struct pk_trace_files *files) {
  size_t size = files->prefix.size;
  for (unsigned attempt = 2; is_prefix_taken(files); attempt++) {
    files->prefix.size = size;
    pk_put_format(&files->prefix, "-%u", attempt);
  }
  if (files->prefix.size > size)
    pk_notify(PK_PLUGIN_PREFIX "warning: %.*s_*.csv is there already; writing %s_*.csv", (int)size,
              files->prefix.data, files->prefix.data);
  files->is_prefix_claimed = true;
}

// Keeps other processes from choosing a prefix until the result is closed, where locks work.
static int lock_folder(const char *prefix) {
  PK_AUTO_FREE char *folder = pk_strdup(prefix);
  strrchr(folder, '/')[1] = 0;
  int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Not for ever, in case the lock is some other program's.
  for (int tries = 0; fd >= 0 && tries < 1000; tries++)
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK || usleep(1000) != 0)
      break;
  return fd;
}

static struct pk_error *append(struct pk_trace_file *file, struct pk_str rows) {
  struct pk_error *error = pk_file_write(file->fd, rows);
  if (!error)
    file->size += rows.size;
  else if (ftruncate(file->fd, (off_t)file->size) != 0)
    pk_put_format(&error->message, ", and its last row is cut short");
  return pk_error_within(error, "%s", file->path);
}

static struct pk_error *create(struct pk_trace_files *files, int kind) {
  struct pk_trace_file *file = &files->files[kind];
  int lock = -1;
  if (!files->is_prefix_claimed) {
    pk_file_make_parents(files->prefix.data);
    lock = lock_folder(files->prefix.data);
    choose_free_prefix(files);
  }
  PK_AUTO_FREE char *path = path_of(files, kind);
  file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  struct pk_error *error = file->fd < 0 ? pk_error_from_errno("%s", path) : NULL;
  if (lock >= 0)
    close(lock);
  PK_TRY(error);
  file->path = pk_strdup(path);

  PK_AUTO(pk_buffer) header = {0};
  for (struct pk_str rest = pk_str_of(layouts[kind].columns); rest.size;) {
    struct pk_str column = pk_str_take_until(&rest, ',');
    pk_put_format(&header, "\"%.*s\"%c", PK_EXCERPT(column), rest.size ? ',' : '\n');
  }
  return append(file, pk_buffer_str(&header));
}

static struct pk_error *flush(struct pk_trace_files *files, int kind) {
  struct pk_trace_file *file = &files->files[kind];
  if (!file->path)
    PK_TRY(create(files, kind));
  return append(file, pk_buffer_str(&file->rows));
}

struct pk_error *pk_trace_files_flush(struct pk_trace_files *files, size_t threshold) {
  struct pk_error *first_error = NULL;
  for (int kind = 0; kind < PK_FILE_KIND_COUNT; kind++) {
    struct pk_trace_file *file = &files->files[kind];
    if (file->rows.size < threshold)
      continue;
    struct pk_error *error = file->has_failed ? NULL : flush(files, kind);
    file->rows.size = 0;
    file->has_failed |= error != NULL;
    if (first_error)
      pk_error_free(error);
    else
      first_error = error;
  }
  return first_error;
}
