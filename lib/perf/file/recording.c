#include "format.h"

#include "profkit/support/base/diagnostics.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

bool pk_perf_recognize(struct pk_str head) {
  return pk_str_starts_with(head, PK_STR("PERFILE2")) ||
         pk_str_starts_with(head, PK_STR("2ELIFREP")) ||
         pk_str_starts_with(head, PK_STR("PERFFILE"));
}

bool pk_perf_is_directory(const char *path) {
  PK_AUTO(pk_buffer) file = {0};
  PK_AUTO(pk_input) *input = NULL;
  struct stat status;
  pk_put_format(&file, "%s/data", path);
  if (stat(file.data, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  struct pk_error *error = pk_input_open(file.data, false, &input);
  bool is_recording = !error && pk_perf_recognize(pk_buffer_str(&input->head));
  pk_error_free(error);
  return is_recording;
}

void pk_perf_recording_cleanup(struct pk_perf_recording *recording) {
  free(recording->events.data);
  pk_perf_modules_cleanup(&recording->modules);
  pk_perf_processes_cleanup(&recording->processes);
  free(recording->chunks.data);
  PK_FOR_EACH (stream, recording->streams)
    pk_input_close(*stream);
  free((void *)recording->streams.data);
  pk_idmap_cleanup(&recording->ids);
  pk_id_vector_cleanup(&recording->events_by_id);
  pk_idmap_cleanup(&recording->cookies);
  free(recording->deferred_chains.data);
  pk_arena_cleanup(&recording->texts);
}

// One more than the highest number, so that a file that is missing in between is noticed.
static size_t count_thread_files(const char *header) {
  enum { MOST_THREADS = 1 << 16 };
  PK_AUTO(pk_buffer) folder = {0};
  PK_AUTO(pk_buffer) prefix = {0};
  pk_put_format(&folder, "%.*s.", (int)(basename(header) - header), header);
  pk_put_format(&prefix, "%s.", basename(header));
  DIR *entries = opendir(folder.data);
  uint64_t count = 0, number;
  for (const struct dirent *entry; entries && (entry = readdir(entries));) {
    struct pk_str name = pk_str_of(entry->d_name);
    if (pk_str_starts_with(name, pk_buffer_str(&prefix)) &&
        pk_parse_u64(pk_str_skip(name, prefix.size), &number) && number < MOST_THREADS)
      count = PK_MAX(count, number + 1);
  }
  if (entries)
    closedir(entries);
  return count;
}

// Each of `perf record --threads`' threads writes bare records, to data.0, data.1 and so on.
static struct pk_error *index_thread_files(struct pk_perf_recording *recording, const char *header,
                                           bool recover) {
  PK_AUTO(pk_buffer) path = {0};
  size_t count = count_thread_files(header);
  for (size_t number = 0; number < count; number++) {
    path.size = 0;
    pk_put_format(&path, "%s.%zu", header, number);
    if (access(path.data, F_OK) != 0 && recover) {
      pk_warn("%s is missing, and so are its samples", path.data);
      continue;
    }
    PK_PUSH(recording->streams, NULL);
    PK_TRY(pk_input_open(path.data, recover, &PK_LAST(recording->streams)));
    PK_TRY(pk_perf_index_stream(recording,
                                (struct pk_perf_chunk){(uint32_t)recording->streams.size - 1, 0,
                                                       PK_LAST(recording->streams)->size}));
  }
  return NULL;
}

static struct pk_error *explain_no_samples(const struct pk_perf_recording *recording,
                                           bool is_directory) {
  const char *name = recording->name;
  if (recording->has_hardware_trace)
    return pk_error_new("%s holds a hardware trace that is not decoded; decode it with "
                        "`perf inject --itrace=i100usg --strip -i %s -o decoded.data`",
                        name, name);
  if (recording->is_from_stat)
    return pk_error_new("%s is from `perf stat`, which takes no samples; use `perf record`", name);
  if (is_directory && !recording->folder)
    return pk_error_new("%s is the header of a directory; name the whole directory", name);
  return pk_error_new("%s has no samples; record for longer, or more often with `perf record -F`",
                      name);
}

struct pk_error *pk_perf_open(struct pk_perf_recording *recording, const char *path,
                              struct pk_input **opened, bool recover) {
  PK_AUTO(pk_buffer) header = {0};
  bool is_folder = !(opened && *opened) && pk_perf_is_directory(path);
  pk_put_format(&header, is_folder ? "%s/data" : "%s", path);
  PK_PUSH(recording->streams, NULL);
  PK_TRY(pk_input_take(opened, header.data, recover, recording->streams.data));
  const struct pk_input *input = recording->streams.data[0];
  recording->name =
      is_folder ? pk_arena_copy(&recording->texts, pk_str_of(path)).data : input->name;
  recording->folder = is_folder ? recording->name : NULL;
  recording->modified_ns = input->is_file ? input->stamp.modified_ns : 0;
  recording->first_time = UINT64_MAX;

  struct pk_perf_layout layout;
  PK_TRY(pk_perf_read_header(recording, &layout));
  PK_TRY(pk_perf_index_stream(recording,
                              (struct pk_perf_chunk){0, layout.data_begin, layout.data_end}));
  if (is_folder || layout.is_directory)
    PK_TRY(index_thread_files(recording, header.data, recover));
  if (!recording->sample_count)
    return explain_no_samples(recording, layout.is_directory);
  pk_perf_finish_names(recording);
  pk_perf_modules_apply_ids(&recording->modules);
  return pk_error_within(pk_perf_processes_settle(&recording->processes), "%s", recording->name);
}

static void report(const struct pk_perf_recording *recording, struct pk_provenance *provenance,
                   struct pk_buffer *text, const char *advice) {
  pk_warn("%s: %s; %s", recording->name, text->data, advice);
  if (provenance) {
    pk_provenance_note(provenance, "In %s, %s.", basename(recording->name), text->data);
    provenance->shortfalls |= PK_MISSED_RECORDS;
  }
  text->size = 0;
}

void pk_perf_report_losses(const struct pk_perf_recording *recording,
                           struct pk_provenance *provenance) {
  PK_AUTO(pk_buffer) text = {0};
  // A newer perf counts what its buffers lost in both kinds of record.
  uint64_t lost = PK_MAX(recording->lost_records, recording->lost_samples);
  if (lost) {
    pk_put_format(&text, "%" PRIu64 " sample%s lost (%.1f%%)", lost, lost == 1 ? " was" : "s were",
                  100 * (double)lost / ((double)lost + (double)recording->sample_count));
    report(recording, provenance, &text, "record with a lower -F or a larger -m");
    if (provenance && lost > recording->sample_count / 19) // a twentieth of all
      provenance->shortfalls |= PK_MISSED_WORK;
  }
  if (recording->throttles) {
    pk_put_format(&text, "the kernel throttled sampling %" PRIu64 " time%s", recording->throttles,
                  pk_plural(recording->throttles));
    report(recording, provenance, &text, "record with a lower -F");
  }
  if (recording->unknown_samples) {
    pk_put_format(&text, "%" PRIu64 " sample%s of no known event", recording->unknown_samples,
                  recording->unknown_samples == 1 ? " is" : "s are");
    report(recording, provenance, &text, "they are left out");
  }
  if (recording->has_hardware_trace) {
    pk_put_format(&text, "a hardware trace is not decoded");
    report(recording, provenance, &text, "`perf inject --itrace` does that");
  }
  PK_FOR_EACH (stream, recording->streams) {
    pk_input_report_loss(*stream);
    if ((*stream)->loss && provenance) {
      pk_provenance_note(provenance, "%s is cut short.", basename(recording->name));
      provenance->shortfalls |= PK_MISSED_RECORDS;
    }
  }
}
