#include "source.h"

// llvm-xray writes the raw form of an FDR log as basic records, under an FDR header that has no
// buffer size.
static bool has_basic_records(const struct pk_xray_log *log) {
  const struct pk_buffer *head = &log->input->head;
  return log->header.type == PK_XRAY_BASIC ||
         (head->size >= PK_XRAY_HEADER_SIZE + PK_XRAY_BASIC_RECORD_SIZE &&
          !pk_le64(head->data + 16) && !(head->data[PK_XRAY_HEADER_SIZE] & 1));
}

static struct pk_error *open_binary(struct pk_xray_log *log) {
  struct pk_input *input = log->input;
  bool is_fdr = log->header.type == PK_XRAY_FDR;
  unsigned newest = is_fdr ? 5 : 3;
  if (input->size < PK_XRAY_HEADER_SIZE)
    return pk_input_at_offset(input, 0, pk_error_new("the 32-byte header is cut short"));
  if (log->header.version > newest)
    return pk_input_at_offset(input, 0,
                              pk_error_new("%s log version %u is not one of 1 to %u",
                                           is_fdr ? "FDR" : "basic", log->header.version, newest));
  if (has_basic_records(log))
    return pk_xray_open_basic(log);
  if (log->big_endian)
    return pk_input_at_offset(input, 0, pk_error_new("big-endian FDR logs are not read"));
  return pk_xray_open_fdr(log);
}

static struct pk_error *open_log(struct pk_input **opened, const char *path, bool recover,
                                 unsigned threads, struct pk_xray_log **result) {
  struct pk_xray_log *log = *result = PK_NEW(struct pk_xray_log, 1);
  PK_TRY(pk_input_take(opened, path, recover, &log->input));
  const struct pk_input *input = log->input;
  bool is_binary =
      pk_xray_parse_header(pk_buffer_str(&input->head), &log->header, &log->big_endian);
  PK_TRY(is_binary ? open_binary(log) : pk_xray_open_yaml(log));
  if (!is_binary || !has_basic_records(log))
    PK_TRY(pk_xray_log_check(log, threads));
  else
    log->record_count = input->size / PK_XRAY_BASIC_RECORD_SIZE;
  pk_input_report_loss(input);
  return NULL;
}

struct pk_error *pk_xray_log_check(struct pk_xray_log *log, unsigned threads) {
  if (log->is_checked)
    return NULL;
  log->is_checked = true;
  log->record_count = 0;
  return pk_xray_index(log, threads);
}

struct pk_error *pk_xray_log_open_unchecked(const char *path, bool recover, unsigned threads,
                                            struct pk_xray_log **log) {
  return open_log(NULL, path, recover, threads, log);
}

struct pk_error *pk_xray_log_take(struct pk_input **opened, unsigned threads,
                                  struct pk_xray_log **log) {
  return open_log(opened, NULL, false, threads, log);
}

struct pk_error *pk_xray_log_open(const char *path, bool recover, unsigned threads,
                                  struct pk_xray_log **log) {
  PK_TRY(open_log(NULL, path, recover, threads, log));
  return pk_xray_log_check(*log, threads);
}

void pk_xray_log_close(struct pk_xray_log *log) {
  if (!log)
    return;
  pk_input_close(log->input);
  pk_input_close(log->packed);
  free(log->buffer_starts.data);
  free(log->extents.data);
  free(log->runs.data);
  free(log);
}

const struct pk_xray_header *pk_xray_log_header(const struct pk_xray_log *log) {
  return &log->header;
}

uint64_t pk_xray_log_record_count(const struct pk_xray_log *log) { return log->record_count; }

const char *pk_xray_log_name(const struct pk_xray_log *log) { return log->input->name; }

void pk_xray_log_expect_forks(struct pk_xray_log *log) { log->has_fork_sign = true; }

bool pk_xray_log_has_forks(const struct pk_xray_log *log) {
  return log->has_fork_sign && log->header.type == PK_XRAY_BASIC && !log->packed &&
         pk_xray_has_process_ids(&log->header);
}

const char *pk_xray_log_describe_extras(const struct pk_xray_log *log) {
  if (log->input->loss)
    return "bytes that --recover leaves out";
  if (log->packed)
    return "any names, events and comments of a YAML log";
  if (log->header.type == PK_XRAY_FDR)
    return "the buffers, wall times and any events of an FDR log";
  return pk_xray_log_has_forks(log) ? "the order by which the repeats of a fork are known" : NULL;
}

void pk_xray_cursor_start(struct pk_xray_cursor *cursor, const struct pk_xray_log *log,
                          const struct pk_xray_extent *extent, size_t window) {
  pk_reader_start(&cursor->reader, log->packed ? log->packed : log->input, extent->begin,
                  extent->end, window);
  cursor->context = extent->context;
  cursor->last_tsc = 0;
  cursor->met_typed_event = false;
  cursor->stop = PK_XRAY_BATCH_IS_FULL;
}
