// Reads basic (v1-3), FDR (v1-5) and YAML logs as a stream of records. An open log may have several
// streams. Memory: an entry per buffer or megabyte of the log and per run of records in time order,
// and a window for each run that a stream has open.
#ifndef PROFKIT_XRAY_LOG_LOG_H
#define PROFKIT_XRAY_LOG_LOG_H

#include "profkit/support/io/input.h"
#include "profkit/xray/log/record.h"

bool pk_xray_recognize(struct pk_str head);

struct pk_xray_log;

// Checks the whole log, so that bad input is refused before anything is written.
struct pk_error *pk_xray_log_open(const char *path, bool recover, unsigned threads,
                                  struct pk_xray_log **log);
// The same in two steps. Before the check, basic records can already be streamed as recorded, but
// their count is an upper bound and no fork is known: where a thread goes back in time, the stream
// fails. Other logs are checked by the first step.
struct pk_error *pk_xray_log_open_unchecked(const char *path, bool recover, unsigned threads,
                                            struct pk_xray_log **log);
// The first step for an input that is open already, which it takes.
struct pk_error *pk_xray_log_take(struct pk_input **opened, unsigned threads,
                                  struct pk_xray_log **log);
struct pk_error *pk_xray_log_check(struct pk_xray_log *log, unsigned threads);

void pk_xray_log_close(struct pk_xray_log *log);
static inline void pk_xray_log_cleanup(struct pk_xray_log **log) { pk_xray_log_close(*log); }

const struct pk_xray_header *pk_xray_log_header(const struct pk_xray_log *log);
uint64_t pk_xray_log_record_count(const struct pk_xray_log *log);
// Whether starting a thread would take longer than the work that it saves.
static inline bool pk_xray_log_is_small(const struct pk_xray_log *log) {
  return pk_xray_log_record_count(log) < 10000;
}
const char *pk_xray_log_name(const struct pk_xray_log *log);
// Whether both sides of a fork wrote this basic-mode log.
bool pk_xray_log_has_forks(const struct pk_xray_log *log);
// For a caller that knows of a fork, which the log need not show.
void pk_xray_log_expect_forks(struct pk_xray_log *log);
// What the log's file holds beside a stream of calls, in words for a message; null if nothing. The
// log must be checked.
const char *pk_xray_log_describe_extras(const struct pk_xray_log *log);

enum pk_xray_order {
  // As in the file; for FDR, one thread after another, each with its buffers in time order.
  PK_XRAY_AS_RECORDED,
  // By tsc, and otherwise as recorded.
  PK_XRAY_BY_TIME,
};

struct pk_xray_stream;

struct pk_xray_stream *pk_xray_stream_new(const struct pk_xray_log *log, enum pk_xray_order order);
void pk_xray_stream_free(struct pk_xray_stream *stream);
static inline void pk_xray_stream_cleanup(struct pk_xray_stream **stream) {
  pk_xray_stream_free(*stream);
}

// Replaces the content of `batch` with the next few thousand records; with none at the end.
struct pk_error *pk_xray_stream_next(struct pk_xray_stream *stream, struct pk_xray_batch *batch);

#endif
