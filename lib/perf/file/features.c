// The optional parts of a recording. The host's name and the command line are never read.
// A string is length:u32 and as many bytes, padded with NULs.
#include "format.h"

enum {
  BUILD_IDS = 2,
  KERNEL_RELEASE = 4,
  MACHINE = 6,
  EVENT_NAMES = 12,
  FROM_STAT = 19,
  COMPRESSION = 27,
  CPU_CAPABILITIES = 28,
};

bool pk_perf_uses_feature(uint64_t feature) {
  return feature == BUILD_IDS || feature == KERNEL_RELEASE || feature == MACHINE ||
         feature == EVENT_NAMES || feature == FROM_STAT || feature == COMPRESSION ||
         feature == CPU_CAPABILITIES;
}

static const char *take_string(struct pk_perf_recording *recording, struct pk_perf_cursor *cursor) {
  struct pk_str bytes = pk_cursor_take(&cursor->bytes, pk_perf_take32(cursor));
  return pk_arena_copy(&recording->texts, pk_perf_padded_text(bytes)).data;
}

// pid:i32 id:u8[20] id_size:u8 padding:u8[3] path
void pk_perf_read_build_id(struct pk_perf_recording *recording,
                           const struct pk_perf_record *record) {
  enum { ID_OFFSET = 4, ID_SIZE = 20, PATH_OFFSET = 28, HAS_SIZE = 0x8000 };
  unsigned mode = record->misc & PK_PERF_MODE_BITS;
  if (record->body.size < PATH_OFFSET || mode > PK_PERF_USER_MODE)
    return;
  struct pk_str id = {record->body.data + ID_OFFSET, ID_SIZE};
  if (record->misc & HAS_SIZE)
    id.size = PK_MIN((uint8_t)id.data[ID_SIZE], ID_SIZE);
  pk_perf_modules_list_id(&recording->modules,
                          pk_perf_padded_text(pk_str_skip(record->body, PATH_OFFSET)), id,
                          mode == PK_PERF_KERNEL_MODE);
}

static void read_build_ids(struct pk_perf_recording *recording, struct pk_perf_cursor *cursor) {
  while (pk_cursor_left(&cursor->bytes) >= PK_PERF_HEADER_SIZE) {
    struct pk_perf_record record = pk_perf_record_at(cursor->bytes.at, cursor->big_endian);
    pk_cursor_take(&cursor->bytes, record.size < PK_PERF_HEADER_SIZE ? UINT64_MAX : record.size);
    if (!cursor->bytes.fault)
      pk_perf_read_build_id(recording, &record);
  }
}

// count:u32 attr_size:u32, and for each: attr id_count:u32 name:string ids:u64[]
static void read_event_names(struct pk_perf_recording *recording, struct pk_perf_cursor *cursor) {
  uint32_t count = pk_perf_take32(cursor), attr_size = pk_perf_take32(cursor);
  for (uint32_t i = 0; i < count && !cursor->bytes.fault; i++) {
    pk_cursor_take(&cursor->bytes, attr_size);
    uint32_t id_count = pk_perf_take32(cursor);
    const char *name = take_string(recording, cursor);
    struct pk_str ids = pk_cursor_take(&cursor->bytes, UINT64_C(8) * id_count);
    uint32_t event =
        ids.size ? pk_perf_event_by_id(recording, pk_load64(ids.data, cursor->big_endian)) : i;
    if (event < recording->events.size && *name)
      recording->events.data[event].name = name;
  }
}

// version:u32 type:u32
static struct pk_error *check_compression(struct pk_perf_cursor *cursor) {
  enum { ZSTD = 1 };
  pk_perf_take32(cursor);
  uint32_t type = pk_perf_take32(cursor);
  return type <= ZSTD ? NULL
                      : pk_error_new("compression type %u is not known; only zstd is read", type);
}

// count:u32, and for each: name:string value:string
static void read_capabilities(struct pk_perf_recording *recording, struct pk_perf_cursor *cursor) {
  for (uint32_t count = pk_perf_take32(cursor); count && !cursor->bytes.fault; count--) {
    const char *name = take_string(recording, cursor), *value = take_string(recording, cursor);
    if (strcmp(name, "branches") == 0)
      pk_parse_u64(pk_str_of(value), &recording->branch_depth);
  }
}

struct pk_error *pk_perf_read_feature(struct pk_perf_recording *recording, uint64_t feature,
                                      struct pk_str bytes) {
  struct pk_perf_cursor cursor = pk_perf_cursor_start(recording, bytes);
  recording->is_from_stat |= feature == FROM_STAT;
  if (!bytes.size)
    return NULL;
  if (feature == BUILD_IDS)
    read_build_ids(recording, &cursor);
  else if (feature == KERNEL_RELEASE)
    recording->kernel_release = take_string(recording, &cursor);
  else if (feature == MACHINE)
    recording->machine = take_string(recording, &cursor);
  else if (feature == EVENT_NAMES)
    read_event_names(recording, &cursor);
  else if (feature == CPU_CAPABILITIES)
    read_capabilities(recording, &cursor);
  else if (feature == COMPRESSION)
    PK_TRY(check_compression(&cursor));
  return cursor.bytes.fault ? pk_error_new("feature %u is damaged", (unsigned)feature) : NULL;
}
