#include "flows.h"

static uint64_t bit_of(uint64_t id) { return UINT64_C(1) << id % 64; }

void pk_roc_flows_add_target(struct pk_roc_flows *flows, uint64_t id) {
  uint32_t block = pk_idmap_intern(&flows->block_ids, id / 64);
  PK_GROW_TO(flows->blocks, block);
  if (flows->blocks.data[block].has_target & bit_of(id)) {
    uint32_t fan = pk_idmap_intern(&flows->fan_ids, id);
    if (fan == flows->fans.size)
      PK_PUSH(flows->fans, (struct pk_roc_fan){.targets = 1});
    flows->fans.data[fan].targets++;
  }
  flows->blocks.data[block].has_target |= bit_of(id);
}

// Null if the id has no target.
static struct pk_roc_flow_block *find_block(const struct pk_roc_flows *flows, uint64_t id) {
  uint32_t block = pk_idmap_find(&flows->block_ids, id / 64);
  bool has_target = block != PK_NO_ID && flows->blocks.data[block].has_target & bit_of(id);
  return has_target ? &flows->blocks.data[block] : NULL;
}

static struct pk_roc_fan *find_fan(const struct pk_roc_flows *flows, uint64_t id) {
  uint32_t fan = pk_idmap_find(&flows->fan_ids, id);
  return fan == PK_NO_ID ? NULL : &flows->fans.data[fan];
}

static uint64_t number_single_flow(struct pk_roc_flows *flows, struct pk_roc_flow_block *block,
                                   uint64_t id) {
  if (!block->first_flow) {
    block->first_flow = flows->count + 1;
    flows->count += (unsigned)__builtin_popcountll(block->has_target);
  }
  return block->first_flow + (unsigned)__builtin_popcountll(block->has_target & (bit_of(id) - 1));
}

void pk_roc_flows_begin_call(struct pk_roc_flows *flows, uint64_t id,
                             struct pk_event_arguments *arguments) {
  struct pk_roc_flow_block *block = find_block(flows, id);
  if (!block || block->has_begun & bit_of(id))
    return;
  block->has_begun |= bit_of(id);
  struct pk_roc_fan *fan = find_fan(flows, id);
  if (!fan) {
    PK_PUSH(*arguments, (struct pk_argument){PK_ARGUMENT_FLOW_OUT,
                                             .number = number_single_flow(flows, block, id)});
    return;
  }
  fan->next_flow = flows->count + 1;
  for (uint64_t i = 0; i < fan->targets; i++)
    PK_PUSH(*arguments, (struct pk_argument){PK_ARGUMENT_FLOW_OUT, .number = ++flows->count});
}

void pk_roc_flows_begin_target(struct pk_roc_flows *flows, uint64_t id,
                               struct pk_event_arguments *arguments) {
  struct pk_roc_flow_block *block = find_block(flows, id);
  struct pk_roc_fan *fan = find_fan(flows, id);
  if (!block)
    return;
  if (block->has_begun & bit_of(id)) {
    uint64_t flow = fan ? fan->next_flow++ : number_single_flow(flows, block, id);
    PK_PUSH(*arguments, (struct pk_argument){PK_ARGUMENT_FLOW_IN, .number = flow});
  } else if (fan) {
    fan->targets--;
  } else {
    block->has_begun |= bit_of(id);
  }
}

void pk_roc_flows_cleanup(struct pk_roc_flows *flows) {
  pk_idmap_cleanup(&flows->block_ids);
  pk_idmap_cleanup(&flows->fan_ids);
  free(flows->blocks.data);
  free(flows->fans.data);
}
