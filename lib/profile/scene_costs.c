// A writer that adds slices up, rather than writing them.
#include "reading.h"

struct frame {
  uint32_t node;
  uint64_t start, resumed; // when it last became the top frame
};

struct adder {
  struct pk_costs *costs;
  PK_VECTOR(PK_VECTOR(struct frame)) stacks; // by track
};

static void *start(const struct pk_scene *scene, struct pk_buffer *out, void *costs) {
  (void)scene;
  (void)out;
  struct adder *adder = PK_NEW(struct adder, 1);
  adder->costs = costs;
  return adder;
}

static void put(void *state, const struct pk_moment *moment) {
  struct adder *adder = state;
  if (moment->type == PK_INSTANT)
    return;
  PK_COVER(adder->stacks, moment->track);
  __typeof__(adder->stacks.data) stack = &adder->stacks.data[moment->track];
  uint32_t top = stack->size ? PK_LAST(*stack).node : PK_NO_ID;
  if (stack->size)
    pk_costs_add(adder->costs, top, moment->time - PK_LAST(*stack).resumed, moment->type == PK_END);
  if (stack->size && moment->type == PK_END)
    pk_costs_add_duration(adder->costs, top, moment->time - PK_LAST(*stack).start);
  if (moment->type == PK_BEGIN)
    PK_PUSH(*stack, (struct frame){pk_costs_child(adder->costs, top, moment->name), moment->time,
                                   moment->time});
  else
    stack->size -= stack->size > 0;
  if (stack->size)
    PK_LAST(*stack).resumed = moment->time;
}

static void finish(void *state) {
  struct adder *adder = state;
  PK_FOR_EACH (stack, adder->stacks)
    free(stack->data);
  free(adder->stacks.data);
  free(adder);
}

struct pk_error *pk_add_up_scene(const struct pk_reading *reading, struct pk_scene *scene,
                                 struct pk_costs *costs, struct pk_cutter **cutter) {
  static const struct pk_scene_writer writer = {start, put, finish};
  costs->measure = "time";
  costs->is_time = costs->has_calls = true;
  return pk_cutter_start(
      scene, &(struct pk_cut_options){&writer, costs, .from = reading->from, .to = reading->to},
      cutter);
}
