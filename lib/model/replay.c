#include "profkit/model/replay.h"

#include "profkit/support/base/number.h"

// Beyond this, failed searches could add up to quadratic time.
enum { DEEP_STACK = 256 };
enum { FEW_TRACKS = 1024 };
// In events: how many paths are guessed at once, and how early each is fetched.
enum { GUESSES = 512, FETCH_DISTANCE = 24 };

#define INLINE static inline __attribute__((always_inline))

static void release_empty_stacks(struct pk_replayer *replayer) {
  PK_FOR_EACH (stack, replayer->stacks) {
    if (stack->size || !stack->data)
      continue;
    free(stack->data);
    stack->data = NULL;
    stack->capacity = 0;
  }
}

// Of many threads, most have ended. They are looked for whenever there are an eighth more.
void pk_replayer_add_tracks(struct pk_replayer *replayer, size_t count) {
  replayer->counts_frames |= replayer->rules.finds_recursion;
  while (replayer->stacks.size < count)
    PK_PUSH(replayer->stacks, (struct pk_stack){.path = PK_EMPTY_PATH});
  if (count > replayer->swept_tracks + replayer->swept_tracks / 8 + FEW_TRACKS) {
    release_empty_stacks(replayer);
    replayer->swept_tracks = count;
  }
}

void pk_replayer_drop_frames(struct pk_replayer *replayer) {
  PK_FOR_EACH (stack, replayer->stacks)
    *stack = (struct pk_stack){stack->data, .capacity = stack->capacity, .path = PK_EMPTY_PATH};
  PK_FOR_EACH (open, replayer->open_frames)
    *open = (struct pk_open_frames){0};
}

void pk_replayer_cleanup(struct pk_replayer *replayer) {
  PK_FOR_EACH (stack, replayer->stacks)
    free(stack->data);
  free(replayer->stacks.data);
  pk_idmap_cleanup(&replayer->counted);
  free(replayer->open_frames.data);
}

static struct pk_open_frames *find_open_frames(struct pk_replayer *replayer, uint32_t track,
                                               uint32_t name) {
  uint32_t id = pk_idmap_intern(&replayer->counted, pk_pair(track, name));
  PK_GROW_TO(replayer->open_frames, id);
  return &replayer->open_frames.data[id];
}

static void count_frame(struct pk_replayer *replayer, uint32_t track, uint32_t name) {
  struct pk_open_frames *open = find_open_frames(replayer, track, name);
  open->has_recursed = open->count++ > 0;
}

static void start_counting_frames(struct pk_replayer *replayer) {
  replayer->counts_frames = true;
  for (uint32_t track = 0; track < replayer->stacks.size; track++)
    PK_FOR_EACH (frame, replayer->stacks.data[track])
      count_frame(replayer, track, frame->name);
}

// How many frames there are from the top down to the nearest with the name; 0 if none has it.
static size_t find_frame(struct pk_replayer *replayer, uint32_t track, uint32_t name) {
  const struct pk_stack *stack = &replayer->stacks.data[track];
  if (replayer->counts_frames && !find_open_frames(replayer, track, name)->count)
    return 0;
  for (size_t count = 1; count <= stack->size; count++)
    if (stack->data[stack->size - count].name == name)
      return count;
  if (stack->size > DEEP_STACK && replayer->rules.exit_rule != PK_EXIT_UNWINDS_FULLY)
    start_counting_frames(replayer);
  return 0;
}

// Exactly one of `steps` and `calls` is given, which is known where these are inlined. It has room
// for an item for each event that is left.
INLINE void open_frame(struct pk_replayer *replayer, struct pk_stack *stack,
                       struct pk_call_event event, struct pk_steps *steps) {
  PK_PUSH(*stack, (struct pk_frame){event.name, stack->path.node, event.time, 0});
  if (replayer->tree)
    stack->path = pk_calltree_child(replayer->tree, stack->path, event.name);
  stack->top_has_called = false;
  if (PK_UNLIKELY(replayer->counts_frames))
    count_frame(replayer, event.track, event.name);
  if (steps)
    steps->data[steps->size++] =
        (struct pk_step){event.time, event.name, stack->path.node, event.track, true};
}

INLINE void close_frame(struct pk_replayer *replayer, struct pk_stack *stack,
                        struct pk_call_event event, struct pk_steps *steps,
                        struct pk_calls *calls) {
  struct pk_frame *frame = &stack->data[--stack->size];
  uint32_t node = stack->path.node;
  stack->path =
      (struct pk_path){pk_path_hash_pop(stack->path.hash, frame->name), frame->parent_node};
  bool is_recursive = false;
  if (PK_UNLIKELY(replayer->counts_frames)) {
    struct pk_open_frames *open = find_open_frames(replayer, event.track, frame->name);
    open->count--;
    is_recursive = open->has_recursed;
  }
  if (steps) {
    steps->data[steps->size++] =
        (struct pk_step){event.time, frame->name, node, event.track, false};
    return;
  }
  // The counters of two CPUs may disagree, so that a call seems to end before it starts.
  uint64_t duration = PK_MAX(event.time, frame->start) - PK_MIN(event.time, frame->start);
  calls->data[calls->size++] = (struct pk_call){
      .start = frame->start,
      .duration = duration,
      .self_time = duration - PK_MIN(duration, frame->callee_time),
      .name = frame->name,
      .node = node,
      .caller = stack->size ? frame[-1].name : PK_NO_ID,
      .track = event.track,
      .is_leaf = !stack->top_has_called,
      .is_recursive = is_recursive,
      .lacks_exit = event.is_made_up || frame->name != event.name,
  };
  stack->top_has_called = true;
  if (stack->size)
    frame[-1].callee_time = pk_add_capped(frame[-1].callee_time, duration);
}

// It works on a copy, so that the original can stay in registers.
INLINE void make_room(struct pk_steps *steps, struct pk_calls *calls, size_t count) {
  if (steps) {
    struct pk_steps copy = *steps;
    PK_RESERVE(copy, count);
    *steps = copy;
  } else {
    struct pk_calls copy = *calls;
    PK_RESERVE(copy, count);
    *calls = copy;
  }
}

INLINE enum pk_stray replay_event(struct pk_replayer *replayer, struct pk_call_event event,
                                  size_t event_count, struct pk_steps *steps,
                                  struct pk_calls *calls) {
  struct pk_stack *stack = &replayer->stacks.data[event.track];
  if (PK_UNLIKELY(!stack->has_begun)) {
    stack->has_begun = true;
    stack->first_time = replayer->rules.rejects_early_events ? event.time : 0;
  }
  if (PK_UNLIKELY(event.time < stack->first_time))
    return PK_STRAY_EARLY;
  if (event.is_enter) {
    open_frame(replayer, stack, event, steps);
    return PK_NO_STRAY;
  }
  if (PK_UNLIKELY(!stack->size))
    return PK_STRAY_ON_EMPTY_STACK;
  if (PK_LAST(*stack).name == event.name) {
    close_frame(replayer, stack, event, steps, calls);
    return PK_NO_STRAY;
  }
  enum pk_exit_rule rule = replayer->rules.exit_rule;
  size_t found = rule == PK_EXIT_IS_STRAY ? 0 : find_frame(replayer, event.track, event.name);
  size_t closing = !found && rule == PK_EXIT_UNWINDS_FULLY ? stack->size : found;
  replayer->unwound += closing - (found > 0);
  make_room(steps, calls, closing + event_count);
  for (; closing; closing--)
    close_frame(replayer, stack, event, steps, calls);
  return found ? PK_NO_STRAY : PK_STRAY_UNMATCHED;
}

// Takes exits at their word; a wrong guess only costs time.
static void guess_paths(struct pk_replayer *replayer, const struct pk_call_event *events,
                        size_t count, uint64_t hashes[GUESSES + FETCH_DISTANCE]) {
  struct pk_stack *stacks = replayer->stacks.data;
  bool has_few_tracks = replayer->stacks.size < count;
  for (size_t i = 0; i < (has_few_tracks ? replayer->stacks.size : count); i++) {
    struct pk_stack *stack = &stacks[has_few_tracks ? i : events[i].track];
    stack->hash_ahead = stack->path.hash;
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t *hash = &stacks[events[i].track].hash_ahead;
    uint64_t pushed = pk_path_hash_push(*hash, events[i].name);
    uint64_t popped = pk_path_hash_pop(*hash, events[i].name);
    hashes[i] = *hash = events[i].is_enter ? pushed : popped;
  }
  memset(hashes + count, 0, FETCH_DISTANCE * sizeof *hashes);
}

// Stops after a stray event if `calls` is given.
INLINE enum pk_stray replay_events(struct pk_replayer *replayer, const struct pk_call_event *events,
                                   size_t count, size_t *next, struct pk_steps *steps,
                                   struct pk_calls *calls) {
  uint64_t hashes[GUESSES + FETCH_DISTANCE];
  make_room(steps, calls, count - *next);
  for (size_t i = *next; i < count;) {
    size_t first = i, end = PK_MIN(count, i - i % GUESSES + GUESSES);
    bool fetches =
        i % GUESSES == 0 && replayer->tree && pk_calltree_size(replayer->tree) >= 1 << 14;
    if (fetches)
      guess_paths(replayer, events + first, end - first, hashes);
    for (; i < end; i++) {
      if (fetches)
        pk_calltree_prefetch(replayer->tree, hashes[i - first + FETCH_DISTANCE]);
      enum pk_stray stray = replay_event(replayer, events[i], count, steps, calls);
      if (PK_UNLIKELY(stray && calls)) {
        *next = i + 1;
        return stray;
      }
      if (PK_UNLIKELY(stray))
        replayer->strays++;
    }
  }
  *next = count;
  return PK_NO_STRAY;
}

void pk_replay_steps(struct pk_replayer *replayer, const struct pk_call_event *events, size_t count,
                     struct pk_steps *steps) {
  struct pk_steps local = *steps;
  replay_events(replayer, events, count, &(size_t){0}, &local, NULL);
  *steps = local;
}

enum pk_stray pk_replay_calls(struct pk_replayer *replayer, const struct pk_call_event *events,
                              size_t count, size_t *next, struct pk_calls *calls) {
  struct pk_calls local = *calls;
  enum pk_stray stray = replay_events(replayer, events, count, next, NULL, &local);
  *calls = local;
  return stray;
}
