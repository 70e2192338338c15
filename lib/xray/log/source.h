// How the readers of the three log formats fit together. A format divides its file into extents
// that can be decoded apart, and provides a decoder. The index cuts extents into runs that are in
// time order, and a stream merges those.
#ifndef PROFKIT_LIB_XRAY_LOG_SOURCE_H
#define PROFKIT_LIB_XRAY_LOG_SOURCE_H

#include "profkit/support/base/vectors.h"
#include "profkit/support/io/reader.h"
#include "profkit/xray/log/log.h"

enum {
  PK_XRAY_HEADER_SIZE = 32,
  PK_XRAY_BASIC_RECORD_SIZE = 32,
  PK_XRAY_EXTENT_SIZE = 1 << 20, // where the format leaves a choice
  PK_XRAY_UNKNOWN_FUNCTION = -1, // in a context: that of the thread's previous buffer
};

// What an FDR record takes from those before it.
struct pk_xray_context {
  uint64_t tsc;
  int32_t function;
  uint32_t thread, process;
  uint16_t cpu;
};

struct pk_xray_extent {
  uint64_t begin, end;
  struct pk_xray_context context;
};

struct pk_xray_run {
  struct pk_xray_extent extent;
  uint64_t first_tsc, last_tsc;
  uint32_t first_thread, last_thread;
};

enum pk_xray_stop {
  PK_XRAY_BATCH_IS_FULL,
  PK_XRAY_TIME_GOES_BACK, // the next record is earlier than `last_tsc`
  PK_XRAY_EXTENT_ENDS,    // bytes that remain in the reader are an incomplete record
};

struct pk_xray_cursor {
  struct pk_reader reader;
  struct pk_xray_context context;
  uint64_t last_tsc;
  enum pk_xray_stop stop;
  bool met_typed_event;
  // For the index. A decoder may then only count the records that lie between two others which it
  // gives, if all are plain calls of one process.
  bool skims;
  uint64_t skipped;
};

// Appends records until the batch holds `limit`, and sets `stop`.
typedef struct pk_error *pk_xray_decoder(const struct pk_xray_log *log,
                                         struct pk_xray_cursor *cursor, struct pk_xray_batch *batch,
                                         size_t limit);

struct pk_xray_log {
  struct pk_input *input;
  struct pk_input *packed; // the records of a YAML log, or null
  struct pk_xray_header header;
  bool big_endian;
  pk_xray_decoder *decode;
  PK_VECTOR(struct pk_xray_extent) extents; // in recorded order
  struct pk_u64_vector buffer_starts;       // for FDR, by extent: where its preamble is
  bool has_cut_extent;                      // the file ends inside its last extent

  bool is_checked; // pk_xray_index has set the fields below
  uint64_t record_count;
  bool has_fork_sign;                 // several processes, a repeated buffer, or the caller's word
  PK_VECTOR(struct pk_xray_run) runs; // in recorded order
  bool has_too_many_runs;             // `runs` is then not kept
};

void pk_xray_cursor_start(struct pk_xray_cursor *cursor, const struct pk_xray_log *log,
                          const struct pk_xray_extent *extent, size_t window);

static inline bool pk_xray_batch_is_full(const struct pk_xray_batch *batch, size_t limit) {
  return batch->size >= limit || batch->extras.size >= 64 * limit;
}

// For decoders, before they add a record: whether to stop instead.
static inline bool pk_xray_must_stop(struct pk_xray_cursor *cursor,
                                     const struct pk_xray_batch *batch, size_t limit,
                                     uint64_t tsc) {
  bool goes_back = tsc < cursor->last_tsc;
  if (PK_UNLIKELY(goes_back || pk_xray_batch_is_full(batch, limit))) {
    cursor->stop = goes_back ? PK_XRAY_TIME_GOES_BACK : PK_XRAY_BATCH_IS_FULL;
    return true;
  }
  cursor->last_tsc = tsc;
  return false;
}

// An error if the reader stands at the header of a further log, as `cat` leaves one. A sound record
// may look like a header, so ask only where no valid record stands.
struct pk_error *pk_xray_refuse_joined_log(const struct pk_reader *reader);

// Gives `error` the reader's position, or replaces it if the cause is a further log.
struct pk_error *pk_xray_blame_record(const struct pk_reader *reader, struct pk_error *error);
#define PK_XRAY_BAD_RECORD(reader, ...) pk_xray_blame_record(reader, pk_error_new(__VA_ARGS__))

#define PK_XRAY_EXTRA_TOO_LARGE "a record has more than 16 MB of payload and arguments"

// Whether the head starts with a binary header; if so, what it says.
bool pk_xray_parse_header(struct pk_str head, struct pk_xray_header *header, bool *big_endian);

// These set the log's decoder and extents.
struct pk_error *pk_xray_open_basic(struct pk_xray_log *log);
struct pk_error *pk_xray_open_fdr(struct pk_xray_log *log);
struct pk_error *pk_xray_open_yaml(struct pk_xray_log *log);

// The form in which records wait in a spool.
void pk_xray_pack(const struct pk_xray_batch *batch, const struct pk_xray_record *record,
                  struct pk_buffer *out);
void pk_xray_unpack(const char *packed, struct pk_xray_batch *batch);
pk_xray_decoder pk_xray_decode_packed;

void pk_xray_warn_of_broken_buffers(const struct pk_input *input, uint64_t count);

// Decodes everything once: checks it, counts it, and finds the runs.
struct pk_error *pk_xray_index(struct pk_xray_log *log, unsigned threads);

#endif
