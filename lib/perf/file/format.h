// What the readers of perf.data's parts share.
#ifndef PROFKIT_LIB_PERF_FILE_FORMAT_H
#define PROFKIT_LIB_PERF_FILE_FORMAT_H

#include "profkit/perf/recording.h"
#include "profkit/support/codec/cursor.h"

// A cursor that reads numbers in the recording's byte order.
struct pk_perf_cursor {
  struct pk_cursor bytes;
  bool big_endian;
};

static inline struct pk_perf_cursor pk_perf_cursor_start(const struct pk_perf_recording *recording,
                                                         struct pk_str bytes) {
  return (struct pk_perf_cursor){pk_cursor_start(bytes), recording->big_endian};
}

#define PK_PERF_DEFINE_TAKE(bits)                                                                  \
  static inline uint##bits##_t pk_perf_take##bits(struct pk_perf_cursor *cursor) {                 \
    struct pk_str bytes = pk_cursor_take(&cursor->bytes, (bits) / 8);                              \
    return bytes.size ? pk_load##bits(bytes.data, cursor->big_endian) : 0;                         \
  }

PK_PERF_DEFINE_TAKE(16)
PK_PERF_DEFINE_TAKE(32)
PK_PERF_DEFINE_TAKE(64)

// The text before the first NUL, or all of it.
static inline struct pk_str pk_perf_padded_text(struct pk_str bytes) {
  return pk_str_take_until(&bytes, 0);
}

enum pk_perf_record_type {
  PK_PERF_MMAP = 1,
  PK_PERF_LOST = 2,
  PK_PERF_COMM = 3,
  PK_PERF_THROTTLE = 5,
  PK_PERF_FORK = 7,
  PK_PERF_SAMPLE = 9,
  PK_PERF_MMAP2 = 10,
  PK_PERF_LOST_SAMPLES = 13,
  PK_PERF_KSYMBOL = 17,
  PK_PERF_DEFERRED_CHAIN = 22,
  // From here on they are perf's own, and have no trailer.
  PK_PERF_ATTR = 64,
  PK_PERF_TRACING_DATA = 66,
  PK_PERF_BUILD_ID = 67,
  PK_PERF_AUXTRACE = 71,
  PK_PERF_EVENT_UPDATE = 78,
  PK_PERF_FEATURE = 80,
  PK_PERF_COMPRESSED = 81,
  PK_PERF_COMPRESSED2 = 83,
};

enum {
  PK_PERF_HEADER_SIZE = 8,
  PK_PERF_MODE_BITS = 7,
  PK_PERF_KERNEL_MODE = 1,
  PK_PERF_USER_MODE = 2
};

// type:u32 misc:u16 size:u16, where the size includes these eight bytes
struct pk_perf_record {
  uint32_t type;
  uint16_t misc, size;
  struct pk_str body; // valid only once `size` is known to fit
};

static inline struct pk_perf_record pk_perf_record_at(const char *at, bool big_endian) {
  uint16_t size = pk_load16(at + 6, big_endian);
  return (struct pk_perf_record){pk_load32(at, big_endian),
                                 pk_load16(at + 4, big_endian),
                                 size,
                                 {at + PK_PERF_HEADER_SIZE, (size_t)size - PK_PERF_HEADER_SIZE}};
}

// Stands for a time in a recording without times. No stream is as long as 2^48 bytes.
static inline uint64_t pk_perf_place(uint32_t stream, uint64_t offset) {
  return (uint64_t)stream << 48 | offset;
}

// header.c

struct pk_perf_layout {
  uint64_t data_begin, data_end;
  bool is_directory;
};

// Reads the header, and the events and features that it points to.
struct pk_error *pk_perf_read_header(struct pk_perf_recording *recording,
                                     struct pk_perf_layout *layout);

// features.c

enum { PK_PERF_DIRECTORY_FEATURE = 24 };

// Whether pk_perf_read_feature would look at it.
bool pk_perf_uses_feature(uint64_t feature);
struct pk_error *pk_perf_read_feature(struct pk_perf_recording *recording, uint64_t feature,
                                      struct pk_str bytes);
void pk_perf_read_build_id(struct pk_perf_recording *recording,
                           const struct pk_perf_record *record);

// events.c

// How many of the bytes a perf_event_attr takes, by its own size field.
size_t pk_perf_attr_size(const struct pk_perf_recording *recording, struct pk_str bytes);
struct pk_error *pk_perf_add_event(struct pk_perf_recording *recording, struct pk_str attr,
                                   struct pk_str ids);
// PK_NO_ID for an id that no event has.
uint32_t pk_perf_event_by_id(const struct pk_perf_recording *recording, uint64_t id);
// The same for a record of the kernel's. It may name its event anywhere in a sample, or in a
// trailer.
uint32_t pk_perf_event_of(const struct pk_perf_recording *recording,
                          const struct pk_perf_record *record);
// Gives each event that has none a name from its type, and makes all names differ.
void pk_perf_finish_names(struct pk_perf_recording *recording);

// side_records.c

// Takes in a record other than a sample, or passes over it.
struct pk_error *pk_perf_read_side_record(struct pk_perf_recording *recording,
                                          const struct pk_perf_record *record, uint32_t stream,
                                          uint64_t offset);

// index.c

// The first pass over part of a stream. It may append a further stream.
struct pk_error *pk_perf_index_stream(struct pk_perf_recording *recording,
                                      struct pk_perf_chunk whole);

#endif
