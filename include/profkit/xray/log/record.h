// The records of an XRay log, the same for every format and without loss. A record has a fixed
// size; its payload and arguments lie in its batch, and last until that is cleared.
#ifndef PROFKIT_XRAY_LOG_RECORD_H
#define PROFKIT_XRAY_LOG_RECORD_H

#include "profkit/support/base/buffer.h"

enum pk_xray_log_type { PK_XRAY_BASIC, PK_XRAY_FDR };

struct pk_xray_header {
  uint16_t version, type;
  bool constant_tsc, nonstop_tsc;
  uint64_t frequency; // ticks per second
};

// Before version 3 the field holds junk, or the thread id.
static inline bool pk_xray_has_process_ids(const struct pk_xray_header *header) {
  return header->version >= 3;
}

// The first four have their numbers in the binary formats.
enum pk_xray_kind {
  PK_XRAY_ENTER,
  PK_XRAY_EXIT,
  PK_XRAY_TAIL_EXIT,
  PK_XRAY_ENTER_WITH_ARGUMENTS,
  PK_XRAY_CUSTOM_EVENT,
  PK_XRAY_TYPED_EVENT,
  PK_XRAY_KINDS,
};

extern const struct pk_str pk_xray_kind_names[PK_XRAY_KINDS];

static inline bool pk_xray_is_event(unsigned kind) { return kind >= PK_XRAY_CUSTOM_EVENT; }
static inline bool pk_xray_is_enter(unsigned kind) {
  return (1U << PK_XRAY_ENTER | 1U << PK_XRAY_ENTER_WITH_ARGUMENTS) >> kind & 1;
}

struct pk_xray_record {
  uint64_t tsc;
  int32_t function;
  uint32_t thread, process;
  uint16_t cpu, type; // `type` is that of a typed event
  uint32_t kind;
  uint32_t extra; // 0, or one more than where its batch keeps its payload and arguments
};

// The most bytes of payload and arguments that one record may have.
enum { PK_XRAY_EXTRA_LIMIT = 16 << 20 };

// Consecutive records. All zeros is empty.
struct pk_xray_batch {
  struct pk_xray_record *data;
  size_t size, capacity;
  struct pk_buffer extras; // {u32 payload size, u32 argument count, payload, u64 arguments}...
};

struct pk_xray_extra {
  struct pk_str payload;
  const char *arguments;
  size_t argument_count;
};

static inline uint64_t pk_xray_argument(struct pk_xray_extra extra, size_t index) {
  return pk_le64(extra.arguments + 8 * index);
}

struct pk_xray_extra pk_xray_get_extra(const struct pk_xray_batch *batch,
                                       const struct pk_xray_record *record);

// These give the batch's last record its payload, and after that its arguments. They fail at the
// limit.
bool pk_xray_add_payload(struct pk_xray_batch *batch, struct pk_str payload);
bool pk_xray_add_argument(struct pk_xray_batch *batch, uint64_t value);

// A record's extra as it is stored; given to the last record of another batch, it makes a copy.
struct pk_str pk_xray_stored_extra(const struct pk_xray_batch *batch,
                                   const struct pk_xray_record *record);
void pk_xray_restore_extra(struct pk_xray_batch *batch, struct pk_str stored);

static inline void pk_xray_batch_clear(struct pk_xray_batch *batch) {
  batch->size = batch->extras.size = 0;
}

void pk_xray_batch_cleanup(struct pk_xray_batch *batch);

#endif
