// The lines that matter are `PID: calling init: LIBRARY` and `PID: initialize program: ARGV0`. A
// forked process goes on writing to its parent's file, and one that execs adds to its own.
#include "processes.h"

#include "profkit/support/base/number.h"
#include "profkit/support/io/folder.h"
#include "profkit/support/io/programs.h"
#include "profkit/support/io/reader.h"

void pk_log_processes(struct pk_recording *recording) {
  PK_ADD_WORDS(recording->launch.variables, "LD_DEBUG=libs",
               pk_recording_text(recording, "LD_DEBUG_OUTPUT=%s/loader", recording->run_folder));
}

void pk_recorded_processes_cleanup(struct pk_recorded_processes *processes) {
  PK_FOR_EACH (process, *processes)
    pk_arguments_cleanup(&process->libraries);
  free(processes->data);
  pk_idmap_cleanup(&processes->pids);
  pk_id_vector_cleanup(&processes->by_pid);
}

struct reader {
  struct pk_recording *recording;
  struct pk_recorded_processes processes;
  uint64_t owner; // the pid in the file's name
};

static bool take_event(struct pk_str *line, const char *event) {
  bool is_it = pk_str_starts_with(*line, pk_str_of(event));
  *line = pk_str_skip(*line, is_it ? strlen(event) : 0);
  return is_it;
}

static struct pk_error *read_line(void *context, struct pk_str line) {
  struct reader *reader = context;
  struct pk_recorded_processes *processes = &reader->processes;
  uint64_t pid;
  if (!pk_parse_u64(pk_str_take_until(&line, ':'), &pid))
    return NULL;
  uint32_t id = pk_idmap_intern(&processes->pids, pid);
  PK_GROW_TO(processes->by_pid, id);
  if (pid == reader->owner || !processes->by_pid.data[id])
    processes->by_pid.data[id] = (uint32_t)processes->size - 1;
  line = pk_str_trim(line);
  struct pk_recorded_process *process = &PK_LAST(*processes);
  if (take_event(&line, "calling init: "))
    PK_PUSH(process->libraries, pk_arena_copy(&reader->recording->texts, line).data);
  else if (take_event(&line, "initialize program: "))
    process->name = pk_arena_copy(&reader->recording->texts, line).data;
  return NULL;
}

struct search {
  struct pk_recording *recording;
  const char *name, *found;
  size_t count;
};

static bool fits(const struct pk_recording *recording, const char *path) {
  PK_AUTO(pk_program) program = pk_program_open(path);
  return recording->recorder->fits(&program);
}

static struct pk_error *consider(void *context, const char *path, enum pk_found found) {
  struct search *search = context;
  if (found == PK_FOUND_INSIDE && strcmp(basename(path), search->name) == 0 &&
      fits(search->recording, path) && !search->count++)
    search->found = pk_recording_text(search->recording, "%s", path);
  return NULL;
}

// The process may have been started from another folder, or with another PATH. The only fitting
// program of its name below the working folder is then taken for it.
static const char *locate(struct pk_recording *recording, const char *name) {
  PK_AUTO_FREE char *path = pk_find_program(name);
  if (path && fits(recording, path))
    return pk_recording_text(recording, "%s", path);
  struct search search = {recording, basename(name)};
  pk_error_free(pk_folder_walk(".", NULL, consider, &search));
  return search.count == 1 ? search.found : NULL;
}

struct pk_recorded_processes pk_read_processes(struct pk_recording *recording) {
  struct reader reader = {recording};
  PK_PUSH(reader.processes, (struct pk_recorded_process){.name = recording->path});
  PK_AUTO(pk_arguments) logs = pk_recording_list(recording, "loader.");
  PK_FOR_EACH (log, logs) {
    pk_parse_u64(pk_str_of(strrchr(*log, '.') + 1), &reader.owner);
    PK_PUSH(reader.processes, (struct pk_recorded_process){.name = recording->path});
    pk_error_free(pk_read_lines(*log, read_line, &reader));
  }
  return reader.processes;
}

struct pk_error *pk_find_process(struct pk_recording *recording,
                                 struct pk_recorded_processes *processes, uint64_t pid,
                                 const struct pk_recorded_process **found) {
  uint32_t id = pk_idmap_find(&processes->pids, pid);
  struct pk_recorded_process *process =
      &processes->data[id == PK_NO_ID ? 0 : processes->by_pid.data[id]];
  *found = process;
  if (!process->program)
    process->program = locate(recording, process->name);
  return process->program
             ? NULL
             : pk_error_new("cannot tell which program wrote a profile as %s; start it by its "
                            "absolute path, or use --with=perf or callgrind",
                            process->name);
}
