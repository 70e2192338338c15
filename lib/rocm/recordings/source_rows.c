// Reads a source, whose file is opened again for that unless it was kept.
#include "sources.h"

#include "../input/scan.h"
#include "profkit/support/base/diagnostics.h"

#include "../json/file.h"
#include <inttypes.h>

struct pk_error *pk_roc_decode_unless_database(struct pk_input *input) {
  return pk_roc_is_database(pk_buffer_str(&input->head)) ? NULL : pk_input_decode_text(input);
}

// SQLite reads a file by its name, and takes a part that has gone for damage or for zeros.
struct pk_error *pk_roc_check_database(const struct pk_roc_file *file, const struct pk_input *input,
                                       struct pk_error *error) {
  if (input->spool || file->is_pipe)
    return error;
  PK_AUTO(pk_input) *again = NULL;
  struct pk_error *change = pk_input_reopen(file->path, false, &file->stamp, &again);
  if (!change)
    return error;
  pk_error_free(error);
  return change;
}

static void close_current(struct pk_roc_sources *sources) {
  pk_roc_database_close(sources->database);
  pk_input_close(sources->reopened);
  sources->database = NULL;
  sources->reopened = NULL;
  sources->current = NULL;
}

void pk_roc_sources_cleanup(struct pk_roc_sources *sources) {
  close_current(sources);
  PK_FOR_EACH (file, sources->files) {
    pk_input_close((*file)->input);
    pk_buffer_cleanup(&(*file)->omission);
    free((*file)->path);
    free(*file);
  }
  free((void *)sources->files.data);
  PK_FOR_EACH (workload, sources->workloads)
    free(*workload);
  free((void *)sources->workloads.data);
  free(sources->all.data);
  PK_FOR_EACH (process, sources->json_processes)
    pk_roc_json_process_free(*process);
  free((void *)sources->json_processes.data);
  free((void *)sources->json_files.data);
  pk_spool_free(sources->json_rows);
}

static struct pk_error *open_source(struct pk_roc_sources *sources,
                                    const struct pk_roc_source *source, struct pk_input **input) {
  struct pk_roc_file *file = source->file;
  if (sources->current != file) {
    close_current(sources);
    if (!file->input) {
      PK_TRY(pk_input_reopen(file->path, sources->recover, &file->stamp, &sources->reopened));
      PK_TRY(pk_roc_decode_unless_database(sources->reopened));
    }
  }
  *input = file->input ? file->input : sources->reopened;
  if (sources->current != file && source->stored.table)
    PK_TRY(pk_roc_check_database(file, *input, pk_roc_database_open(*input, &sources->database)));
  sources->current = file;
  return NULL;
}

static struct pk_error *read_json(const struct pk_roc_sources *sources,
                                  const struct pk_roc_json_table *table, size_t first, size_t end,
                                  const struct pk_roc_row_consumer *consumer) {
  return table->layout->read(
      &(struct pk_roc_json_scan){table, sources->json_rows, first, end, consumer});
}

static struct pk_error *sample_json(const struct pk_roc_sources *sources,
                                    const struct pk_roc_json_table *table,
                                    const struct pk_roc_row_consumer *consumer, bool *is_whole) {
  size_t count = table->blocks.size;
  *is_whole = count <= 2;
  PK_TRY(read_json(sources, table, 0, *is_whole ? count : 1, consumer));
  return *is_whole ? NULL : read_json(sources, table, count - 1, count, consumer);
}

static struct pk_error *read_table(struct pk_roc_sources *sources,
                                   const struct pk_roc_source *source, const struct pk_input *input,
                                   const struct pk_roc_row_consumer *consumer) {
  struct pk_roc_database *database = sources->database;
  PK_TRY(pk_roc_check_database(
      source->file, input,
      pk_roc_database_read(database, &source->stored, sources->threads, consumer)));
  if (database->backward_rows && !source->file->has_reported_loss) {
    pk_warn("%s: left out rows that end before they start, such as %" PRIu64 " in table %s",
            source->file->path, database->backward_rows, source->stored.table->name);
    source->file->has_reported_loss = true;
  }
  return NULL;
}

struct pk_error *pk_roc_source_read(struct pk_roc_sources *sources,
                                    const struct pk_roc_source *source,
                                    const struct pk_roc_row_consumer *consumer) {
  if (source->json)
    return read_json(sources, source->json, 0, source->json->blocks.size, consumer);
  struct pk_input *input;
  PK_TRY(open_source(sources, source, &input));
  if (source->stored.table)
    return read_table(sources, source, input, consumer);
  PK_AUTO(pk_roc_layout) layout = {0};
  PK_TRY(pk_roc_layout_read(input, source->segment, &layout));
  PK_TRY(pk_roc_scan_rows(input, &layout, sources->threads, consumer));
  if (!source->file->has_reported_loss)
    pk_input_report_loss(input);
  source->file->has_reported_loss = true;
  return NULL;
}

struct pk_error *pk_roc_source_sample(struct pk_roc_sources *sources,
                                      const struct pk_roc_source *source,
                                      const struct pk_roc_row_consumer *consumer, bool *is_whole) {
  if (source->json)
    return sample_json(sources, source->json, consumer, is_whole);
  struct pk_input *input;
  PK_TRY(open_source(sources, source, &input));
  PK_AUTO(pk_roc_layout) layout = {0};
  PK_TRY(pk_roc_layout_read(input, source->segment, &layout));
  return pk_roc_sample_rows(input, &layout, consumer, is_whole);
}

struct pk_error *pk_roc_source_fingerprint(struct pk_roc_sources *sources,
                                           const struct pk_roc_source *source,
                                           uint64_t *fingerprint) {
  struct pk_input *input;
  PK_TRY(open_source(sources, source, &input));
  return pk_roc_check_database(
      source->file, input,
      pk_roc_database_fingerprint(sources->database, &source->stored, sources->names, fingerprint));
}
