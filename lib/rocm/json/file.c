#include "file.h"

#include "profkit/support/base/diagnostics.h"
#include "pytorch.h"
#include "rocprofv3.h"

#include <inttypes.h>

void pk_roc_json_process_free(struct pk_roc_json_process *process) {
  PK_FOR_EACH (table, process->tables) {
    free((*table)->blocks.data);
    free(*table);
  }
  free((void *)process->tables.data);
  pk_rocprofv3_lookups_free(process->lookups);
  free(process);
}

void pk_roc_json_file_cleanup(struct pk_roc_json_file *file) {
  PK_FOR_EACH (process, file->processes)
    pk_roc_json_process_free(*process);
  free((void *)file->processes.data);
  pk_idmap_cleanup(&file->owners);
  pk_spool_free(file->spool);
}

static void close_pytorch(struct pk_roc_json_file *file, const struct pk_pytorch_header *header) {
  pk_pytorch_apply_header(header, file);
  pk_roc_json_close_processes(file);
  file->tally.has_unswapped_sizes = false;
}

// A script that filters a trace may keep only the array of its events.
static void read_root(struct pk_roc_json_file *file, struct pk_json_walk *walk) {
  struct pk_pytorch_header header = pk_pytorch_header_start(file->names);
  if (pk_json_walk_peek(walk) == '[') {
    pk_pytorch_read_events(file, walk);
  } else {
    PK_JSON_WALK_MEMBERS (key, walk) {
      if (PK_JSON_IS(key, "traceEvents")) {
        pk_pytorch_read_events(file, walk);
      } else if (PK_JSON_IS(key, PK_ROCPROFV3_KEY)) {
        close_pytorch(file, &header);
        pk_rocprofv3_read(file, walk);
      } else {
        pk_pytorch_read_header(&header, key, walk);
      }
    }
  }
  close_pytorch(file, &header);
}

struct pk_error *pk_roc_json_read_file(struct pk_roc_json_file *file, struct pk_input *input) {
  file->spool = pk_spool_new();
  PK_AUTO(pk_json_walk) walk = pk_json_walk_start(input);
  for (char next; (next = pk_json_walk_peek(&walk)) == '{' || next == '[';)
    read_root(file, &walk);
  PK_TRY(pk_input_blame_change(input, pk_json_walk_finish(&walk, input)));
  return pk_pytorch_check_processes(file);
}

void pk_roc_json_report(const struct pk_roc_json_file *file) {
  const struct pk_roc_json_tally *tally = &file->tally;
  if (tally->backward)
    pk_warn("%s: left out %" PRIu64 " event%s with a missing or impossible time", file->path,
            tally->backward, pk_plural(tally->backward));
  if (tally->unknown)
    pk_warn("%s: left out %" PRIu64 " event%s that no report is on, such as '%.100s'", file->path,
            tally->unknown, pk_plural(tally->unknown),
            pk_strpool_get(file->names, tally->unknown_kind).data);
}
