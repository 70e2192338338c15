// An event is {"ph": "X", "cat", "name", "pid", "tid", "ts", "dur", "args": {...}}, in any order.
// Times are decimal microseconds. TraceLens fuses ranks by moving their ids apart, and adds the
// rank and the ids as they were to `args`.
#include "pytorch.h"

#include "../input/launch_calls.h"

#include <inttypes.h>

enum category { UNKNOWN, IGNORED, KERNEL, COPY, CALL, ANNOTATION, OPERATOR, PYTHON_FRAME };

enum { WORKGROUP_LIMIT = 1024 }; // work-items, on every GPU

#define SLICE (PK_ROLE_BIT(PK_ROLE_NAME) | PK_ROLE_BIT(PK_ROLE_START) | PK_ROLE_BIT(PK_ROLE_END))
#define LINKS (PK_ROLE_BIT(PK_ROLE_CORRELATION) | PK_ROLE_BIT(PK_ROLE_THREAD))
#define SIZES (PK_ROLE_BITS(PK_ROLE_GRID_X, PK_ROLE_WORKGROUP_Z) | PK_ROLE_BIT(PK_ROLE_LDS_BYTES))
#define WORK                                                                                       \
  (SLICE | PK_ROLE_BIT(PK_ROLE_DEVICE) | PK_ROLE_BIT(PK_ROLE_CORRELATION) |                        \
   PK_ROLE_BIT(PK_ROLE_STREAM))

static const struct pk_roc_json_layout calls = {PK_HOLDS_CALLS, PK_ROC_ONLY(PK_ROC_HIP),
                                                SLICE | LINKS | PK_ROLE_BIT(PK_ROLE_DOMAIN),
                                                pk_roc_json_read_rows};
static const struct pk_roc_json_layout ranges = {
    PK_HOLDS_CALLS, PK_ROC_ONLY(PK_ROC_MARKER),
    SLICE | PK_ROLE_BIT(PK_ROLE_THREAD) | PK_ROLE_BIT(PK_ROLE_DOMAIN) | PK_ROLE_BIT(PK_ROLE_SHAPES),
    pk_roc_json_read_rows};
static const struct pk_roc_json_layout kernels = {
    PK_HOLDS_KERNELS, PK_ROC_ONLY(PK_ROC_KERNEL),
    WORK | SIZES | PK_ROLE_BIT(PK_ROLE_VGPRS) | PK_ROLE_BIT(PK_ROLE_GROUP), pk_pytorch_read_work};
static const struct pk_roc_json_layout copies = {PK_HOLDS_COPIES, PK_ROC_ONLY(PK_ROC_COPY),
                                                 WORK | PK_ROLE_BIT(PK_ROLE_BYTES),
                                                 pk_pytorch_read_work};
const struct pk_roc_json_layout pk_pytorch_launches = {
    .stored =
        LINKS | SIZES | PK_ROLE_BIT(PK_PYTORCH_COUNTS_WORK_ITEMS) | PK_ROLE_BIT(PK_ROLE_BYTES)};

// The values as they are written. One that is missing has null `data`.
struct event {
  enum category category;
  bool is_slice;
  struct pk_str cat, name, pid, tid, ts, dur;
  struct pk_str correlation, external_id, device, stream, grid, block, bytes;
  struct pk_str shared_memory, registers, dims, group, rank, raw_pid, raw_correlation;
};

// The names with capitals are those of releases before PyTorch 1.13.
static enum category category_of(struct pk_str cat) {
  if (PK_JSON_IS(cat, "cpu_op") || PK_JSON_IS(cat, "Operator"))
    return OPERATOR;
  if (PK_JSON_IS(cat, "python_function"))
    return PYTHON_FRAME;
  if (PK_JSON_IS(cat, "cuda_runtime") || PK_JSON_IS(cat, "cuda_driver") ||
      PK_JSON_IS(cat, "Runtime"))
    return CALL;
  if (PK_JSON_IS(cat, "kernel") || PK_JSON_IS(cat, "Kernel"))
    return KERNEL;
  if (PK_JSON_IS(cat, "user_annotation"))
    return ANNOTATION;
  if (PK_JSON_IS(cat, "gpu_memcpy") || PK_JSON_IS(cat, "gpu_memset") || PK_JSON_IS(cat, "Memcpy") ||
      PK_JSON_IS(cat, "Memset"))
    return COPY;
  // These repeat other events on a GPU's track, or are about the profiler itself.
  if (PK_JSON_IS(cat, "gpu_user_annotation") || PK_JSON_IS(cat, "cuda_sync") ||
      PK_JSON_IS(cat, "Trace") || PK_JSON_IS(cat, "overhead"))
    return IGNORED;
  return UNKNOWN;
}

// Null for an argument that is of no use.
static inline struct pk_str *find_argument(struct event *event, struct pk_str key) {
#define ARGUMENT(literal, field)                                                                   \
  if (PK_JSON_IS(key, literal))                                                                    \
  return &event->field
  ARGUMENT("External id", external_id);
  ARGUMENT("correlation", correlation);
  ARGUMENT("Input Dims", dims);
  ARGUMENT("Input dims", dims);
  ARGUMENT("device", device);
  ARGUMENT("stream", stream);
  ARGUMENT("grid", grid);
  ARGUMENT("block", block);
  ARGUMENT("bytes", bytes);
  ARGUMENT("size", bytes);
  ARGUMENT("shared memory", shared_memory);
  ARGUMENT("registers per thread", registers);
  ARGUMENT("Process Group Name", group);
  ARGUMENT("rank", rank);
  ARGUMENT("pid_raw", raw_pid);
  ARGUMENT("correlation_raw", raw_correlation);
#undef ARGUMENT
  return NULL;
}

static void read_arguments(struct pk_json_cursor *cursor, struct event *event) {
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    struct pk_str value = pk_json_value(cursor), *field = find_argument(event, key);
    if (field)
      *field = value;
  }
}

static void parse_event(struct pk_json_cursor *whole, struct event *event) {
  struct pk_json_cursor copy = *whole, *cursor = &copy; // a copy stays in registers
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    if (PK_JSON_IS(key, "args")) {
      read_arguments(cursor, event);
      continue;
    }
    struct pk_str value = pk_json_value(cursor);
    if (PK_JSON_IS(key, "ph")) {
      event->is_slice = PK_JSON_IS(value, "X");
      if (!event->is_slice) {
        pk_json_leave(cursor);
        break;
      }
    } else if (PK_JSON_IS(key, "cat")) {
      event->cat = value;
      event->category = category_of(value);
    } else if (PK_JSON_IS(key, "name")) {
      event->name = value;
    } else if (PK_JSON_IS(key, "pid")) {
      event->pid = value;
    } else if (PK_JSON_IS(key, "tid")) {
      event->tid = value;
    } else if (PK_JSON_IS(key, "ts")) {
      event->ts = value;
    } else if (PK_JSON_IS(key, "dur")) {
      event->dur = value;
    }
  }
  *whole = copy;
}

// Other tools use the plain words as categories too, so those need PyTorch's arguments.
enum pk_pytorch_sign pk_pytorch_judge_event(struct pk_json_cursor *cursor) {
  struct event event = {0};
  parse_event(cursor, &event);
  if (!event.is_slice)
    return PK_PYTORCH_NO_SLICE;
  bool is_own = event.category != UNKNOWN &&
                (memchr(event.cat.data, '_', event.cat.size) || event.external_id.data ||
                 event.correlation.data || (event.device.data && event.stream.data));
  return is_own ? PK_PYTORCH_OWN_SLICE : PK_PYTORCH_OTHER_SLICE;
}

// CUDA's thread ids can be written as negative numbers of 32 bits.
static uint64_t thread_in(struct pk_str text) {
  bool is_negative = text.size && text.data[0] == '-';
  uint64_t number = pk_roc_json_number_in(is_negative ? pk_str_skip(text, 1) : text);
  return is_negative && number != PK_ROC_NONE ? (uint32_t)(0 - number) : number;
}

// Gives nanoseconds. Nearly all times have three decimals, and take the short way.
static inline bool parse_time(struct pk_str text, int64_t *time) {
  if (text.size < 5 || text.size > 19 || text.data[text.size - 4] != '.')
    return text.data && pk_json_parse_scaled(text, 3, time);
  const char *at = text.data, *point = pk_str_end(text) - 4;
  int64_t value = 0;
  for (; point - at >= 8 && pk_are_eight_digits(pk_le64(at)); at += 8)
    value = value * 100000000 + pk_value_of_eight_digits(pk_le64(at));
  for (; pk_is_digit(*at); at++)
    value = value * 10 + (*at - '0');
  if (at != point || !pk_is_digit(at[1]) || !pk_is_digit(at[2]) || !pk_is_digit(at[3]))
    return pk_json_parse_scaled(text, 3, time);
  *time = value * 1000 + ((at[1] - '0') * 100 + (at[2] - '0') * 10 + (at[3] - '0'));
  return true;
}

static void parse_axes(struct pk_str text, uint64_t *sizes) {
  sizes[0] = sizes[1] = sizes[2] = PK_ROC_NONE;
  const char *at = text.data;
  for (size_t axis = 0; at && axis < 3; axis++) {
    while (at < pk_str_end(text) && !pk_is_digit(*at))
      at++;
    at = at < pk_str_end(text) ? pk_scan_u64(at, &sizes[axis]) : NULL;
    while (at && at < pk_str_end(text) && *at != ',')
      at++;
  }
}

// Kineto's backend for rocprofiler-sdk has written the workgroup as `grid`, and the grid in
// work-items as `block`. A launch for which that is impossible shows that a file does not.
static void fill_sizes(struct pk_roc_json_batch *batch, const struct event *event, uint64_t *row) {
  uint64_t *grid = &row[PK_ROLE_GRID_X], *block = &row[PK_ROLE_WORKGROUP_X];
  parse_axes(event->grid, grid);
  parse_axes(event->block, block);
  row[PK_ROLE_LDS_BYTES] = pk_roc_json_number_in(event->shared_memory);
  if (!batch->tally.has_unswapped_sizes && grid[0] != PK_ROC_NONE)
    batch->tally.has_unswapped_sizes = pk_roc_work_items(grid) > WORKGROUP_LIMIT;
}

static uint64_t intern_if_any(struct pk_roc_json_batch *batch, struct pk_str text) {
  return text.data ? pk_roc_json_intern(batch->names, text, &batch->room) : PK_ROC_NONE;
}

// However the file is indented, the text has a space after each comma and no other.
static uint64_t intern_shapes(struct pk_roc_json_batch *batch, struct pk_str dims) {
  if (dims.size <= strlen("[]"))
    return PK_ROC_NONE;
  batch->room.size = 0;
  char *begin = pk_buffer_reserve(&batch->room, 2 * dims.size), *out = begin;
  for (size_t i = 0; i < dims.size; i++) {
    char c = dims.data[i];
    out[0] = c;
    out[1] = ' ';
    out += ((unsigned char)c > ' ') + (c == ',');
  }
  return pk_strpool_intern(batch->names, pk_str_between(begin, out));
}

// `<built-in method add of Tensor object at 0x7f...>` would be another function for each object.
static uint32_t intern_frame(struct pk_roc_json_batch *batch, struct pk_str name) {
  const char *space = name.size && pk_str_end(name)[-1] == '>' && name.data[0] == '<'
                          ? memmem(name.data, name.size, " at 0x", strlen(" at 0x"))
                          : NULL;
  if (!space || memchr(name.data, '\\', name.size))
    return pk_roc_json_intern(batch->names, name, &batch->room);
  batch->room.size = 0;
  pk_put_str(&batch->room, pk_str_between(name.data, space));
  pk_put_char(&batch->room, '>');
  return pk_strpool_intern(batch->names, pk_buffer_str(&batch->room));
}

// By category, as texts.
struct domains {
  uint32_t ids[PYTHON_FRAME + 1];
};

static void add_work(struct pk_roc_json_batch *batch, const struct event *event, uint32_t owner,
                     uint64_t *row) {
  struct pk_str pid = event->raw_pid.data ? event->raw_pid : event->pid;
  row[PK_ROLE_PID] = PK_ROC_NONE;
  struct pk_str device = event->device.data ? event->device : pid;
  pk_str_drop_suffix(&device, ".0");
  row[PK_ROLE_DEVICE] = intern_if_any(batch, device);
  row[PK_ROLE_STREAM] = pk_roc_json_number_in(event->stream.data ? event->stream : event->tid);
  if (event->category == COPY) {
    row[PK_ROLE_BYTES] = pk_roc_json_number_in(event->bytes);
    pk_roc_json_add_row(batch, owner, &copies, row);
    return;
  }
  fill_sizes(batch, event, row);
  row[PK_ROLE_VGPRS] = pk_roc_json_number_in(event->registers);
  row[PK_ROLE_GROUP] = intern_if_any(batch, event->group);
  pk_roc_json_add_row(batch, owner, &kernels, row);
}

static void add_call(struct pk_roc_json_batch *batch, const struct event *event, uint32_t owner,
                     uint64_t *row) {
  pk_roc_json_add_row(batch, owner, &calls, row);
  if (row[PK_ROLE_CORRELATION] == PK_ROC_NONE)
    return;
  fill_sizes(batch, event, row);
  row[PK_ROLE_BYTES] = pk_roc_json_number_in(event->bytes);
  row[PK_PYTORCH_COUNTS_WORK_ITEMS] = pk_str_starts_with(event->name, PK_STR(PK_ROC_EXT_LAUNCH)) ||
                                      pk_str_starts_with(event->name, PK_STR(PK_ROC_HCC_LAUNCH));
  pk_roc_json_add_row(batch, owner, &pk_pytorch_launches, row);
}

// Frames of Python threads that ran no operator all have thread 0, so they make no stack.
static void add_range(struct pk_roc_json_batch *batch, const struct event *event, uint32_t owner,
                      uint64_t *row) {
  if (event->category == PYTHON_FRAME && !row[PK_ROLE_THREAD])
    return;
  row[PK_ROLE_SHAPES] = intern_shapes(batch, event->dims);
  pk_roc_json_add_row(batch, owner, &ranges, row);
}

static void add_event(struct pk_roc_json_batch *batch, const struct event *event, uint64_t *row) {
  const struct domains *domains = batch->context;
  bool is_fused = event->raw_pid.data || event->raw_correlation.data;
  uint64_t rank = is_fused ? pk_roc_json_number_in(event->rank) : PK_ROC_NONE;
  uint32_t owner = (uint32_t)PK_MIN(rank, PK_PYTORCH_NO_RANK);
  row[PK_ROLE_NAME] = event->category == PYTHON_FRAME
                          ? intern_frame(batch, event->name)
                          : pk_roc_json_intern(batch->names, event->name, &batch->room);
  row[PK_ROLE_CORRELATION] = pk_roc_json_number_in(
      event->raw_correlation.data ? event->raw_correlation : event->correlation);
  if (event->category == KERNEL || event->category == COPY) {
    add_work(batch, event, owner, row);
    return;
  }
  // Older releases have no category for annotations.
  bool is_step = pk_roc_is_profiler_step(event->name);
  row[PK_ROLE_DOMAIN] =
      domains->ids[event->category == OPERATOR && is_step ? ANNOTATION : event->category];
  row[PK_ROLE_PID] = pk_roc_json_number_in(event->raw_pid.data ? event->raw_pid : event->pid);
  row[PK_ROLE_THREAD] = thread_in(event->tid);
  (event->category == CALL ? add_call : add_range)(batch, event, owner, row);
}

// As opposed to a value that is missing, or a number that is too large.
static bool is_word(struct pk_str text) {
  return text.size && !pk_is_digit(text.data[0]) && text.data[0] != '-';
}

static struct pk_error *read_event(void *context, struct pk_json_cursor *cursor) {
  struct pk_roc_json_batch *batch = context;
  struct event event = {.cat = PK_STR(""), .name = PK_STR("")};
  parse_event(cursor, &event);
  if (cursor->fault || !event.is_slice || event.category == IGNORED)
    return NULL;
  if (event.category == UNKNOWN) {
    if (!batch->tally.unknown++)
      batch->tally.unknown_kind = pk_roc_json_intern(batch->names, event.cat, &batch->room);
    return NULL;
  }
  int64_t start = -1, duration = -1;
  if ((!parse_time(event.ts, &start) && is_word(event.ts)) ||
      (!parse_time(event.dur, &duration) && is_word(event.dur)))
    return pk_error_new("the event '%.*s' needs microseconds in \"ts\" and \"dur\"",
                        PK_EXCERPT(event.name));
  if (start < 0 || duration < 0 || (uint64_t)start + (uint64_t)duration >= PK_ROC_JSON_TIME_LIMIT) {
    batch->tally.backward++;
    return NULL;
  }
  uint64_t row[PK_ROLES];
  row[PK_ROLE_START] = (uint64_t)start;
  row[PK_ROLE_END] = (uint64_t)(start + duration);
  add_event(batch, &event, row);
  return NULL;
}

void pk_pytorch_read_events(struct pk_roc_json_file *file, struct pk_json_walk *walk) {
  const char *const texts[] = {[CALL] = pk_roc_kinds[PK_ROC_HIP].domain,
                               [ANNOTATION] = pk_roc_kinds[PK_ROC_MARKER].domain,
                               [OPERATOR] = PK_ROC_OPERATOR_DOMAIN,
                               [PYTHON_FRAME] = PK_ROC_PYTHON_DOMAIN};
  struct domains domains = {0};
  for (size_t category = CALL; category < PK_COUNT(texts); category++)
    domains.ids[category] = pk_strpool_intern(file->names, pk_str_of(texts[category]));
  pk_roc_json_read_array(file, walk, read_event, &domains);
}

// Kernels name no pid, and the correlation ids of ranks are alike, so nothing tells them apart.
struct pk_error *pk_pytorch_check_processes(const struct pk_roc_json_file *file) {
  PK_FOR_EACH (process, file->processes)
    PK_FOR_EACH (table, (*process)->tables) {
      struct pk_roc_extent pids = (*table)->pids;
      if ((*table)->layout == &calls && pids.first < pids.last)
        return pk_error_new("%s: the events of several processes, such as %" PRIu64 " and %" PRIu64
                            ", were joined, and their kernels cannot be told apart; give each "
                            "rank's own file, or fuse them with TraceLens",
                            file->path, pids.first, pids.last);
    }
  return NULL;
}
