// Adds slices up into a profile. On a thread, each moment belongs to the open slice that began
// last, below all other open ones. So slices that overlap without nesting keep their own durations,
// and still no time counts twice. Kernels and asynchronous slices run side by side, and are roots.
#include "trace.h"

// Each slice that outlasts one below it gets a new call path.
enum { CROSSING_LIMIT = 256 };

struct frame {
  uint64_t end;
  uint64_t first_end; // of this frame and those below it
  uint32_t location, node, depth;
  // The call counts on the path that the slice was on for longest.
  uint64_t since, longest;
  uint32_t longest_node;
};

struct stack {
  PK_VECTOR(struct frame) frames;
  uint64_t time; // up to which its time has been added
  uint32_t root;
  bool has_root;
};

struct adder {
  struct pk_chrome_trace *trace;
  struct pk_profile *profile;
  struct pk_period period;
  uint32_t time_column, calls_column;
  PK_VECTOR(struct stack) stacks; // by track
};

static void adder_cleanup(struct adder *adder) {
  PK_FOR_EACH (stack, adder->stacks)
    free(stack->frames.data);
  free(adder->stacks.data);
}

static uint64_t clamp(const struct adder *adder, uint64_t time) {
  return PK_MIN(PK_MAX(time, adder->period.from), adder->period.to);
}

static void pass_time(struct adder *adder, struct stack *stack, uint64_t time) {
  if (stack->frames.size)
    pk_profile_add(adder->profile, PK_LAST(stack->frames).node, adder->time_column,
                   clamp(adder, time) - clamp(adder, stack->time));
  stack->time = time;
}

static void push(struct adder *adder, struct stack *stack, struct frame frame) {
  const struct frame *below = stack->frames.size ? &PK_LAST(stack->frames) : NULL;
  frame.first_end = below ? PK_MIN(below->first_end, frame.end) : frame.end;
  frame.node = pk_profile_child(adder->profile, below ? below->node : stack->root, frame.location);
  frame.since = clamp(adder, stack->time);
  PK_PUSH(stack->frames, frame);
}

static void leave_path(const struct adder *adder, const struct stack *stack, struct frame *frame) {
  uint64_t stay = clamp(adder, stack->time) - frame->since;
  if (stay > frame->longest || frame->longest_node == PK_NO_ID) {
    frame->longest = stay;
    frame->longest_node = frame->node;
  }
}

static struct pk_error *close_until(struct adder *adder, struct stack *stack,
                                    const struct pk_chrome_slice *next) {
  while (stack->frames.size && PK_LAST(stack->frames).first_end <= next->start) {
    size_t count = stack->frames.size, index = count - 1;
    while (stack->frames.data[index].end != PK_LAST(stack->frames).first_end)
      index--;
    if (count - 1 - index > CROSSING_LIMIT)
      return pk_error_new("more than %d slices of one thread start within another and outlast it; "
                          "work that runs side by side needs a tid for each lane",
                          CROSSING_LIMIT);
    const struct frame *ending = &stack->frames.data[index];
    if (!pk_chrome_is_over(ending->end, ending->depth, next))
      break;
    pass_time(adder, stack, ending->end);
    for (size_t i = index; i < count; i++)
      leave_path(adder, stack, &stack->frames.data[i]);
    pk_profile_add(adder->profile, ending->longest_node, adder->calls_column, 1);
    stack->frames.size = index;
    while (++index < count)
      push(adder, stack, stack->frames.data[index]);
  }
  pass_time(adder, stack, next->start);
  return NULL;
}

static uint32_t add_root(struct adder *adder, const struct pk_chrome_track *track) {
  const struct pk_chrome_trace *trace = adder->trace;
  const struct pk_chrome_process *process = &trace->processes.data[track->process];
  return pk_profile_add_labels(
      adder->profile,
      (struct pk_labels){
          .process = process->pid,
          .thread = track->is_thread ? track->tid : 0,
          .process_name = pk_intern_text(trace->functions, pk_chrome_text(trace, process->name)),
          .thread_name = pk_intern_text(trace->functions, pk_chrome_text(trace, track->name)),
          .has_thread = track->is_thread});
}

static struct pk_error *add_slice(struct adder *adder, const struct pk_chrome_slice *slice,
                                  struct pk_str arguments) {
  struct pk_profile *profile = adder->profile;
  const struct pk_chrome_track *track = &adder->trace->tracks.data[slice->track];
  struct stack *stack = &adder->stacks.data[slice->track];
  if (!stack->has_root)
    *stack = (struct stack){.root = add_root(adder, track), .has_root = true};
  uint32_t location =
      pk_profile_add_entry(profile, pk_chrome_function(adder->trace, slice->name, arguments));
  struct pk_single_call call = {.start = clamp(adder, slice->start),
                                .duration = clamp(adder, slice->end) - clamp(adder, slice->start),
                                .thread = track->tid,
                                .has_thread = track->is_thread};
  uint32_t node;
  if (track->kind == PK_TRACK_HOST) {
    PK_TRY(close_until(adder, stack, slice));
    push(adder, stack,
         (struct frame){.end = slice->end,
                        .location = location,
                        .depth = slice->depth,
                        .longest_node = PK_NO_ID});
    node = PK_LAST(stack->frames).node;
  } else {
    node = pk_profile_child(profile, stack->root, location);
    pk_profile_add(profile, node, adder->time_column, call.duration);
    pk_profile_add(profile, node, adder->calls_column, 1);
  }
  return slice->form == PK_CHROME_SLICE ? pk_profile_add_single_call(profile, node, call) : NULL;
}

static bool is_in_period(struct pk_period period, const struct pk_chrome_slice *slice) {
  return slice->start < period.to && (slice->start >= period.from || slice->end > period.from);
}

struct pk_error *pk_chrome_add_costs(struct pk_chrome_trace *trace, enum pk_track_kind kind,
                                     struct pk_period period, struct pk_thread_filter *threads,
                                     struct pk_profile *profile) {
  PK_AUTO(adder) adder = {.trace = trace,
                          .profile = profile,
                          .period = period,
                          .calls_column = pk_profile_add_calls_column(profile)};
  struct pk_column_key time = {.name = PK_STR("time"),
                               .unit = PK_UNIT_NANOSECONDS,
                               .clock = kind == PK_TRACK_KERNELS ? "GPU" : "wall",
                               .is_default = true};
  PK_TRY(pk_profile_add_column(profile, time, &adder.time_column));
  profile->has_single_calls = true;
  PK_GROW_TO(adder.stacks, trace->tracks.size);
  for (;;) {
    const struct pk_chrome_slice *slice;
    struct pk_str arguments;
    PK_TRY(pk_chrome_next_slice(trace, &slice, &arguments));
    if (!slice)
      break;
    const struct pk_chrome_track *track = &trace->tracks.data[slice->track];
    if (track->kind == kind && slice->form != PK_CHROME_INSTANT &&
        pk_chrome_keeps_track(threads, track) && is_in_period(period, slice))
      PK_TRY(add_slice(&adder, slice, arguments));
  }
  PK_FOR_EACH (stack, adder.stacks)
    PK_TRY(close_until(&adder, stack, &(struct pk_chrome_slice){.start = UINT64_MAX}));
  return NULL;
}
