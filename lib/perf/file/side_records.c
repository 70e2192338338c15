// The records beside the samples: maps, names, forks, losses, and in a pipe what a file has in its
// header. Any other kind may be passed over, since each record gives its size.
#include "format.h"

// The meaning of this bit of `misc` depends on the record.
enum { IS_DATA = 0x2000, IS_EXEC = 0x2000, IS_MADE_UP = 0x2000, HAS_BUILD_ID = 0x4000 };

struct side_record {
  struct pk_perf_recording *recording;
  const struct pk_perf_record *record;
  struct pk_perf_cursor cursor;
  uint64_t moment;
};

// A trailer has these fields in this order, as far as its event's samples have them.
static uint64_t find_time(const struct pk_perf_recording *recording,
                          const struct pk_perf_record *record) {
  enum {
    FROM_TIME_ON = PK_PERF_TIME | PK_PERF_ID | PK_PERF_STREAM_ID | PK_PERF_CPU | PK_PERF_IDENTIFIER
  };
  uint32_t event = pk_perf_event_of(recording, record);
  uint64_t fields = recording->events.data[event == PK_NO_ID ? 0 : event].fields;
  size_t distance = 8 * (size_t)__builtin_popcountll(fields & FROM_TIME_ON);
  return distance <= record->body.size
             ? pk_load64(pk_str_end(record->body) - distance, recording->big_endian)
             : 0;
}

static struct pk_str take_text(struct pk_perf_cursor *cursor) {
  return pk_perf_padded_text(pk_cursor_take(&cursor->bytes, pk_cursor_left(&cursor->bytes)));
}

static struct pk_perf_change start_change(struct side_record *side, enum pk_perf_change_kind kind) {
  struct pk_perf_change change = {kind, side->moment, (int32_t)pk_perf_take32(&side->cursor)};
  change.tid = (int32_t)pk_perf_take32(&side->cursor);
  return change;
}

static void add_map(struct side_record *side, const struct pk_perf_mapping *mapping) {
  if (side->cursor.bytes.fault || !mapping->length)
    return;
  struct pk_perf_map map = pk_perf_modules_map(&side->recording->modules, mapping);
  uint64_t *latest = &side->recording->modules.data[map.module].latest_map;
  *latest = PK_MAX(*latest, side->moment);
  PK_PUSH(side->recording->processes.changes,
          (struct pk_perf_change){PK_PERF_MAPS, side->moment,
                                  mapping->is_kernel ? PK_PERF_KERNEL_PID : mapping->pid,
                                  .map = map});
}

// major:u32 minor:u32 inode:u64
static void read_inode(struct pk_perf_cursor cursor, struct pk_perf_mapping *mapping) {
  uint32_t major = pk_perf_take32(&cursor);
  mapping->device = pk_pair(major, pk_perf_take32(&cursor));
  mapping->inode = pk_perf_take64(&cursor);
}

// pid:u32 tid:u32 start:u64 length:u64 offset:u64 [identity:u8[24] protection:u32 flags:u32] path
// The identity is a device and an inode, or id_size:u8 padding:u8[3] build_id:u8[20].
static void read_map(struct side_record *side) {
  enum { IDENTITY_SIZE = 24, ID_OFFSET = 4 };
  struct pk_perf_cursor *cursor = &side->cursor;
  unsigned misc = side->record->misc, mode = misc & PK_PERF_MODE_BITS;
  struct pk_perf_mapping mapping = {.pid = start_change(side, PK_PERF_MAPS).pid};
  mapping.is_kernel = mode == PK_PERF_KERNEL_MODE || (!mode && mapping.pid == PK_PERF_KERNEL_PID);
  mapping.start = pk_perf_take64(cursor);
  mapping.length = pk_perf_take64(cursor);
  mapping.offset = pk_perf_take64(cursor);
  if (side->record->type == PK_PERF_MMAP2) {
    struct pk_str identity = pk_cursor_take(&cursor->bytes, IDENTITY_SIZE);
    if (identity.size && misc & HAS_BUILD_ID)
      mapping.build_id = (struct pk_str){
          identity.data + ID_OFFSET, PK_MIN((uint8_t)*identity.data, IDENTITY_SIZE - ID_OFFSET)};
    else if (identity.size)
      read_inode(pk_perf_cursor_start(side->recording, identity), &mapping);
    pk_perf_take64(cursor);
  }
  mapping.path = take_text(cursor);
  if (!(misc & IS_DATA) && mode <= PK_PERF_USER_MODE)
    add_map(side, &mapping);
}

// address:u64 length:u32 kind:u16 flags:u16 name
static void read_kernel_symbol(struct side_record *side) {
  enum { IS_REMOVED = 1 };
  struct pk_perf_mapping mapping = {.is_kernel = true, .is_bpf = true};
  mapping.start = pk_perf_take64(&side->cursor);
  mapping.length = pk_perf_take32(&side->cursor);
  pk_perf_take16(&side->cursor);
  bool is_removed = pk_perf_take16(&side->cursor) & IS_REMOVED;
  mapping.path = take_text(&side->cursor);
  if (!is_removed)
    add_map(side, &mapping);
}

// pid:u32 tid:u32 name
static void read_name(struct side_record *side) {
  struct pk_perf_change change =
      start_change(side, side->record->misc & IS_EXEC ? PK_PERF_EXECS : PK_PERF_RENAMES);
  change.name = pk_arena_copy(&side->recording->texts, take_text(&side->cursor)).data;
  PK_PUSH(side->recording->processes.changes, change);
}

// pid:u32 parent_pid:u32 tid:u32 parent_tid:u32
// For what was already running, perf makes up a fork, and then gives its name and all its maps.
static void read_fork(struct side_record *side) {
  struct pk_perf_change change = {PK_PERF_FORKS, side->moment};
  change.pid = (int32_t)pk_perf_take32(&side->cursor);
  change.parent_pid = (int32_t)pk_perf_take32(&side->cursor);
  change.tid = (int32_t)pk_perf_take32(&side->cursor);
  change.parent_tid = (int32_t)pk_perf_take32(&side->cursor);
  if (!(side->record->misc & IS_MADE_UP) && side->moment)
    PK_PUSH(side->recording->processes.changes, change);
}

// cookie:u64 count:u64 addresses:u64[]
static void index_deferred_chain(struct side_record *side, uint32_t stream, uint64_t offset) {
  struct pk_perf_recording *recording = side->recording;
  uint64_t cookie = pk_perf_take64(&side->cursor), count = pk_perf_take64(&side->cursor);
  uint64_t begin = offset + PK_PERF_HEADER_SIZE + 16;
  uint64_t size = pk_cursor_take(&side->cursor.bytes, PK_MIN(count, UINT32_MAX) * 8).size;
  if (pk_idmap_intern(&recording->cookies, cookie) == recording->deferred_chains.size)
    PK_PUSH(recording->deferred_chains, (struct pk_perf_chunk){stream, begin, begin + size});
}

// kind:u64 id:u64 value
static void update_event(struct side_record *side) {
  enum { NAME = 2 };
  uint64_t kind = pk_perf_take64(&side->cursor);
  uint32_t event = pk_perf_event_by_id(side->recording, pk_perf_take64(&side->cursor));
  struct pk_str name = take_text(&side->cursor);
  if (kind == NAME && event != PK_NO_ID && name.size)
    side->recording->events.data[event].name = pk_arena_copy(&side->recording->texts, name).data;
}

static struct pk_error *read_own_record(struct side_record *side) {
  struct pk_perf_recording *recording = side->recording;
  struct pk_str body = side->record->body;
  switch (side->record->type) {
  case PK_PERF_ATTR: {
    size_t size = pk_perf_attr_size(recording, body);
    return pk_perf_add_event(recording, (struct pk_str){body.data, size}, pk_str_skip(body, size));
  }
  case PK_PERF_FEATURE: {
    uint64_t feature = pk_perf_take64(&side->cursor);
    return body.size < 8 ? NULL : pk_perf_read_feature(recording, feature, pk_str_skip(body, 8));
  }
  case PK_PERF_BUILD_ID:
    pk_perf_read_build_id(recording, side->record);
    return NULL;
  case PK_PERF_EVENT_UPDATE:
    update_event(side);
    return NULL;
  default:
    recording->has_hardware_trace |= side->record->type == PK_PERF_AUXTRACE;
    return NULL;
  }
}

static void read_kernel_record(struct side_record *side, uint32_t stream, uint64_t offset) {
  struct pk_perf_recording *recording = side->recording;
  side->moment =
      recording->has_times ? find_time(recording, side->record) : pk_perf_place(stream, offset);
  switch (side->record->type) {
  case PK_PERF_MMAP:
  case PK_PERF_MMAP2:
    read_map(side);
    break;
  case PK_PERF_KSYMBOL:
    read_kernel_symbol(side);
    break;
  case PK_PERF_COMM:
    read_name(side);
    break;
  case PK_PERF_FORK:
    read_fork(side);
    break;
  case PK_PERF_DEFERRED_CHAIN:
    index_deferred_chain(side, stream, offset);
    break;
  case PK_PERF_LOST:
    pk_perf_take64(&side->cursor);
    recording->lost_records = pk_add_capped(recording->lost_records, pk_perf_take64(&side->cursor));
    break;
  case PK_PERF_LOST_SAMPLES:
    recording->lost_samples = pk_add_capped(recording->lost_samples, pk_perf_take64(&side->cursor));
    break;
  default:
    recording->throttles += side->record->type == PK_PERF_THROTTLE;
  }
}

struct pk_error *pk_perf_read_side_record(struct pk_perf_recording *recording,
                                          const struct pk_perf_record *record, uint32_t stream,
                                          uint64_t offset) {
  struct side_record side = {recording, record, pk_perf_cursor_start(recording, record->body)};
  if (record->type >= PK_PERF_ATTR)
    PK_TRY(read_own_record(&side));
  else
    read_kernel_record(&side, stream, offset);
  return side.cursor.bytes.fault ? pk_error_new("a record of type %u is too short", record->type)
                                 : NULL;
}
