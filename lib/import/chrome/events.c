// Reads the events of a file, `{"traceEvents":[EVENT,...]}` or `[EVENT,...]`, into the sorters.
// An event's `ph` says what it is, and its `ts` and `dur` are microseconds.
#include "trace.h"

#include "profkit/support/codec/json.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Times may be negative. With this added they sort as unsigned numbers, and an end cannot wrap.
#define TIME_BIAS (INT64_C(1) << 62)

// Members that the event lacks are null.
struct event {
  const struct pk_json *ph, *name, *cat, *pid, *tid, *ts, *dur, *id, *args;
};

struct reader {
  struct pk_chrome_trace *trace;
  unsigned event_depth; // 0 until the list of events is found
  struct pk_idmap process_ids, thread_ids, track_ids, text_ids;
  uint64_t order;
  struct pk_buffer arguments, text;
  struct pk_chrome_slice source; // clang's latest, while its form is PK_CHROME_BEGIN
  struct pk_buffer source_arguments;
};

static void reader_cleanup(struct reader *reader) {
  pk_idmap_cleanup(&reader->process_ids);
  pk_idmap_cleanup(&reader->thread_ids);
  pk_idmap_cleanup(&reader->track_ids);
  pk_idmap_cleanup(&reader->text_ids);
  pk_buffer_cleanup(&reader->arguments);
  pk_buffer_cleanup(&reader->text);
  pk_buffer_cleanup(&reader->source_arguments);
}

#define IS(text, literal) pk_str_equal(text, PK_STR(literal))
#define HAS_TEXT(value, literal) IS(pk_json_text(value), literal)
#define ARGUMENT(event, key) pk_json_member((event)->args, PK_STR(key))

static struct event find_members(const struct pk_json *object) {
  struct event event = {0};
  PK_FOR_EACH_JSON (member, object) {
    struct pk_str key = member->key;
    if (member->type == PK_JSON_LITERAL)
      continue;
    if (IS(key, "ph"))
      event.ph = member;
    else if (IS(key, "name"))
      event.name = member;
    else if (IS(key, "pid"))
      event.pid = member;
    else if (IS(key, "tid"))
      event.tid = member;
    else if (IS(key, "ts"))
      event.ts = member;
    else if (IS(key, "dur"))
      event.dur = member;
    else if (IS(key, "cat"))
      event.cat = member;
    else if (IS(key, "id") || IS(key, "id2"))
      event.id = member;
    else if (IS(key, "args") && member->type == PK_JSON_OBJECT)
      event.args = member;
  }
  return event;
}

// `name` is set if the id is no number.
static uint64_t parse_id(struct reader *reader, const struct pk_json *value, uint32_t *name) {
  uint64_t id = 0;
  if (!value || pk_parse_u64(value->text, &id))
    return id;
  *name = pk_strpool_intern(reader->trace->texts, value->text);
  return PK_CHROME_FIRST_MADE_UP_ID + (uint64_t)pk_idmap_intern(&reader->text_ids, *name);
}

static uint32_t find_process(struct reader *reader, const struct event *event) {
  struct pk_chrome_process process = {0};
  process.pid = parse_id(reader, event->pid, &process.name);
  uint32_t id = pk_idmap_intern(&reader->process_ids, process.pid);
  if (id == reader->trace->processes.size)
    PK_PUSH(reader->trace->processes, process);
  return id;
}

static uint64_t track_key(struct reader *reader, const struct pk_chrome_track *track) {
  uint32_t thread = pk_idmap_intern(&reader->thread_ids, track->tid);
  return pk_pair(track->process, thread * PK_TRACK_KINDS + track->kind);
}

// uftrace gives the main thread no tid. Asynchronous work belongs to the whole process.
static uint32_t find_track(struct reader *reader, const struct event *event,
                           enum pk_track_kind kind) {
  struct pk_chrome_track track = {
      .process = find_process(reader, event), .kind = kind, .is_thread = kind == PK_TRACK_HOST};
  if (kind != PK_TRACK_ASYNC)
    track.tid = parse_id(reader, event->tid ? event->tid : event->pid, &track.name);
  uint32_t id = pk_idmap_intern(&reader->track_ids, track_key(reader, &track));
  if (id == reader->trace->tracks.size)
    PK_PUSH(reader->trace->tracks, track);
  return id;
}

// PyTorch's profiler writes the work of a GPU's streams, and its own span, as if on threads.
static enum pk_track_kind kind_of(const struct event *event) {
  struct pk_str category = pk_json_text(event->cat);
  if (IS(category, "kernel") || IS(category, "Kernel"))
    return ARGUMENT(event, "stream") || ARGUMENT(event, "device") ? PK_TRACK_KERNELS
                                                                  : PK_TRACK_HOST;
  bool is_transfer = IS(category, "gpu_memcpy") || IS(category, "gpu_memset") ||
                     IS(category, "Memcpy") || IS(category, "Memset");
  bool is_span = IS(category, "Trace") && event->pid && event->pid->type == PK_JSON_STRING;
  bool is_remark = IS(category, "gpu_user_annotation") || IS(category, "cuda_sync") ||
                   (IS(category, "overhead") && HAS_TEXT(event->pid, "-1"));
  return is_transfer || is_span || is_remark ? PK_TRACK_OTHER : PK_TRACK_HOST;
}

// Our own export says of each track that is no thread what it is.
static void read_metadata(struct reader *reader, const struct event *event) {
  struct pk_chrome_trace *trace = reader->trace;
  uint32_t name = pk_strpool_intern(trace->texts, pk_json_text(ARGUMENT(event, "name")));
  if (HAS_TEXT(event->name, "process_name")) {
    uint32_t process = find_process(reader, event);
    trace->processes.data[process].name = name;
  } else if (HAS_TEXT(event->name, "thread_name")) {
    uint32_t id = find_track(reader, event, PK_TRACK_HOST);
    struct pk_chrome_track *track = &trace->tracks.data[id];
    track->name = name;
    struct pk_str own_kind = pk_json_text(ARGUMENT(event, "profkit_track"));
    for (enum pk_track_kind kind = 0; kind < PK_TRACK_KINDS; kind++)
      if (pk_str_equal(own_kind, pk_str_of(pk_track_kind_names[kind]))) {
        track->kind = kind;
        track->is_thread = false;
      }
  }
}

static struct pk_error *parse_time(const struct pk_json *value, const char *key, int64_t *time) {
  if (!value)
    return pk_error_new("the event has no \"%s\"", key);
  if (!pk_json_parse_scaled(value->text, 3, time) || *time >= TIME_BIAS || *time <= -TIME_BIAS)
    return pk_error_new("\"%s\" is '%.*s', not a number of microseconds below 146 years", key,
                        PK_EXCERPT(value->text));
  return NULL;
}

static void gather_arguments(struct reader *reader, const struct pk_json *args) {
  PK_FOR_EACH_JSON (member, args) {
    if (!reader->trace->keeps_arguments && !IS(member->key, "detail"))
      continue;
    struct pk_argument argument = {PK_ARGUMENT_TEXT, member->key, member->text};
    if (member->type == PK_JSON_NUMBER && pk_parse_u64(member->text, &argument.number)) {
      argument.type = PK_ARGUMENT_NUMBER;
    } else if (member->type >= PK_JSON_ARRAY) {
      reader->text.size = 0;
      pk_put_json(&reader->text, member);
      argument.text = pk_buffer_str(&reader->text);
    }
    pk_chrome_put_argument(&reader->arguments, argument);
  }
}

// Both ends have the same name, category and id, and unless the id is global, the same process.
static uint64_t hash_async_id(struct reader *reader, const struct event *event, uint32_t name) {
  const struct pk_json *global = pk_json_member(event->id, PK_STR("global"));
  const struct pk_json *local = pk_json_member(event->id, PK_STR("local"));
  struct pk_str category = pk_json_text(event->cat), id = pk_json_text(event->id);
  if (global || local)
    id = pk_json_text(global ? global : local);
  uint64_t seed = pk_pair(global ? PK_NO_ID : find_process(reader, event), name);
  return XXH64(id.data, id.size, XXH64(category.data, category.size, seed)) | 1;
}

// clang writes the time in a header as two asynchronous events in a row, all with one id, because
// it need not nest with declarations. It is time of the thread all the same.
static bool is_llvm_source(const struct event *event) {
  return HAS_TEXT(event->cat, "Source") && HAS_TEXT(event->name, "Source") &&
         HAS_TEXT(event->id, "0");
}

// In a file that was sorted, the events of outer headers are no longer neighbours.
static struct pk_error *pair_source_later(struct reader *reader, struct pk_chrome_slice half,
                                          const struct pk_buffer *arguments) {
  half.async_id = pk_pair(half.track + 1, 0); // even, unlike any hashed id
  return pk_chrome_sort_slice(reader->trace, reader->trace->halves, half.start, half,
                              pk_buffer_str(arguments));
}

static struct pk_error *release_open_source(struct reader *reader) {
  if (reader->source.form != PK_CHROME_BEGIN)
    return NULL;
  struct pk_chrome_slice begin = reader->source;
  reader->source = (struct pk_chrome_slice){0};
  return pair_source_later(reader, begin, &reader->source_arguments);
}

// Neighbours are paired at once, since times cannot tell two headers apart that begin together.
static struct pk_error *add_llvm_source(struct reader *reader, struct pk_chrome_slice half) {
  struct pk_chrome_trace *trace = reader->trace;
  struct pk_chrome_slice source = reader->source;
  trace->is_from_llvm = true;
  if (source.form == PK_CHROME_BEGIN && half.form == PK_CHROME_END && half.track == source.track &&
      half.start >= source.start) {
    reader->source = (struct pk_chrome_slice){0};
    source.form = PK_CHROME_SLICE;
    source.end = half.start;
    return pk_chrome_sort_slice(trace, trace->slices, source.start, source,
                                pk_buffer_str(&reader->source_arguments));
  }
  PK_TRY(release_open_source(reader));
  if (half.form != PK_CHROME_BEGIN)
    return pair_source_later(reader, half, &reader->arguments);
  reader->source = half;
  reader->source_arguments.size = 0;
  pk_put_str(&reader->source_arguments, pk_buffer_str(&reader->arguments));
  return NULL;
}

// LLVM ends its trace with the sum for each name, each on a thread that never ran.
static bool is_llvm_total(const struct event *event) {
  return pk_str_starts_with(pk_json_text(event->name), PK_STR("Total ")) &&
         ARGUMENT(event, "avg ms");
}

static struct pk_error *add_event(struct reader *reader, const struct event *event,
                                  enum pk_chrome_form form, bool is_async) {
  struct pk_chrome_trace *trace = reader->trace;
  int64_t start = 0, duration = 0;
  PK_TRY(parse_time(event->ts, "ts", &start));
  if (form == PK_CHROME_SLICE && event->dur)
    PK_TRY(parse_time(event->dur, "dur", &duration));
  if (form == PK_CHROME_SLICE && (!event->dur || duration < 0)) {
    form = PK_CHROME_UNFINISHED;
    duration = 0;
    trace->unfinished++;
  }
  bool is_source = is_async && form >= PK_CHROME_BEGIN && is_llvm_source(event);
  is_async &= !is_source;
  struct pk_chrome_slice slice = {
      .start = (uint64_t)(start + TIME_BIAS),
      .end = (uint64_t)(start + TIME_BIAS) + (uint64_t)duration,
      .order = reader->order++,
      .track = find_track(reader, event, is_async ? PK_TRACK_ASYNC : kind_of(event)),
      .name = pk_strpool_intern(trace->texts, pk_json_text(event->name)),
      .form = form};
  struct pk_chrome_track *track = &trace->tracks.data[slice.track];
  track->last_time = PK_MAX(track->last_time, slice.end);
  trace->origin = PK_MIN(trace->origin, slice.start);
  trace->counts[track->kind] += form != PK_CHROME_INSTANT && form != PK_CHROME_END;
  reader->arguments.size = 0;
  if (event->args)
    gather_arguments(reader, event->args);
  if (is_source)
    return add_llvm_source(reader, slice);
  if (form >= PK_CHROME_BEGIN)
    slice.async_id = is_async ? hash_async_id(reader, event, slice.name) : 0;
  return pk_chrome_sort_slice(trace, form >= PK_CHROME_BEGIN ? trace->halves : trace->slices,
                              slice.start, slice, pk_buffer_str(&reader->arguments));
}

static struct pk_error *read_event(struct reader *reader, const struct pk_json *object) {
  if (object->type != PK_JSON_OBJECT)
    return pk_error_new("expected a trace event, which is a JSON object");
  // Some writers end with an empty object, so that every event can be followed by a comma.
  if (!object->descendants)
    return NULL;
  struct event event = find_members(object);
  if (!event.ph)
    return pk_error_new("the event has no \"ph\", which says what kind it is");
  switch (event.ph->text.size == 1 ? event.ph->text.data[0] : 0) {
  case 'X':
    if (!is_llvm_total(&event))
      return add_event(reader, &event, PK_CHROME_SLICE, false);
    reader->trace->is_from_llvm = true;
    return NULL;
  case 'B':
    return add_event(reader, &event, PK_CHROME_BEGIN, false);
  case 'E':
    return add_event(reader, &event, PK_CHROME_END, false);
  case 'b':
  case 'S':
    return add_event(reader, &event, PK_CHROME_BEGIN, true);
  case 'e':
  case 'F':
    return add_event(reader, &event, PK_CHROME_END, true);
  case 'i':
  case 'I':
  case 'R':
    return add_event(reader, &event, PK_CHROME_INSTANT, false);
  case 'n':
    return add_event(reader, &event, PK_CHROME_INSTANT, true);
  case 'M':
    read_metadata(reader, &event);
    return NULL;
  default:
    reader->trace->skipped++;
    return NULL;
  }
}

static enum pk_json_choice choose(void *context, unsigned depth, struct pk_str key,
                                  enum pk_json_type type) {
  struct reader *reader = context;
  if (depth && depth == reader->event_depth)
    return PK_JSON_TAKE;
  if (type == PK_JSON_ARRAY && (!depth || (depth == 1 && IS(key, "traceEvents")))) {
    reader->event_depth = depth + 1;
    return PK_JSON_ENTER;
  }
  if (!depth)
    return PK_JSON_ENTER;
  return IS(key, "otherData") ? PK_JSON_TAKE : PK_JSON_SKIP;
}

static struct pk_error *take(void *context, const struct pk_json *value) {
  struct reader *reader = context;
  if (!value->key.size)
    return read_event(reader, value);
  // The first line of our description names the input, and the others say what was done to it.
  struct pk_str description = pk_json_text(pk_json_member(value, PK_STR("profkit")));
  pk_str_take_until(&description, '\n');
  pk_put_str(&reader->trace->caveats, description);
  return NULL;
}

// Metadata names the host's tracks, which lend the name to others with their ids. uftrace names a
// thread as if it were a process of its own.
static void share_names(struct reader *reader) {
  struct pk_chrome_trace *trace = reader->trace;
  PK_FOR_EACH (track, trace->tracks) {
    struct pk_chrome_track named = {.tid = track->tid, .process = track->process};
    if (track->is_thread)
      named.process = pk_idmap_find(&reader->process_ids, track->tid);
    uint32_t id = pk_idmap_find(&reader->track_ids, track_key(reader, &named));
    if (!track->name && track->kind != PK_TRACK_ASYNC && id != PK_NO_ID)
      track->name = trace->tracks.data[id].name;
  }
}

struct pk_error *pk_chrome_read_events(struct pk_chrome_trace *trace, struct pk_input *input) {
  trace->texts = pk_strpool_new();
  pk_strpool_intern(trace->texts, PK_STR(""));
  trace->halves = pk_sorter_new();
  trace->slices = pk_sorter_new();
  trace->origin = UINT64_MAX;
  PK_AUTO(reader) reader = {trace};
  PK_TRY(pk_json_read(
      input, &(struct pk_json_query){
                 .choose = choose, .take = take, .context = &reader, .allows_open_end = true}));
  if (!reader.event_depth)
    return pk_input_unrecognized(input, "this JSON is no Chrome trace: it has no \"traceEvents\"");
  share_names(&reader);
  return release_open_source(&reader);
}
