#include "profkit/model/replay.h"

void pk_replay(struct pk_replayer *replayer, const struct pk_event *events, size_t count,
               struct pk_steps *steps) {
  steps->size = 0;
  for (size_t i = 0; i < count; i++) {
    struct pk_event event = events[i];
    uint32_t track = event.track;
    PK_COVER(replayer->stacks, track);
    struct pk_stack *stack = &replayer->stacks.data[track];
    if (event.is_enter) {
      uint32_t parent = stack->size ? PK_LAST(*stack).node : PK_NO_ID;
      struct pk_frame frame = {event.name, pk_calltree_child(&replayer->tree, parent, event.name)};
      PK_PUSH(*stack, frame);
      PK_PUSH(*steps, (struct pk_step){event.time, frame, track, true});
      continue;
    }
    while (stack->size) {
      struct pk_frame frame = stack->data[--stack->size];
      PK_PUSH(*steps, (struct pk_step){event.time, frame, track, false});
      if (frame.name == event.name)
        break;
    }
  }
}

void pk_replayer_cleanup(struct pk_replayer *replayer) {
  pk_calltree_cleanup(&replayer->tree);
  PK_FOR_EACH (stack, replayer->stacks)
    free(stack->data);
  free(replayer->stacks.data);
}
