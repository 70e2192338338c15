#include "spelling.h"

bool pk_roc_split_spelling(struct pk_str spelling, struct pk_str *type, uint64_t *number) {
  size_t digit = 0;
  while (digit < spelling.size && !pk_is_digit(spelling.data[digit]))
    digit++;
  *type = pk_str_trim((struct pk_str){spelling.data, digit});
  if (pk_roc_equal_in_any_case(*type, PK_STR("Agent")))
    type->size = 0;
  return pk_csv_parse_u64(pk_str_skip(spelling, digit), number);
}

const struct pk_roc_agent *pk_roc_find_agent(const struct pk_strpool *names,
                                             const struct pk_roc_recording *recording,
                                             struct pk_str spelling) {
  struct pk_str type;
  uint64_t number;
  if (!recording->agents || !pk_roc_split_spelling(spelling, &type, &number))
    return NULL;
  PK_FOR_EACH (agent, recording->agents->agents) {
    if (!type.size && number == (recording->counts_all_nodes ? agent->node : agent->logical_node))
      return agent;
    if (type.size && agent->type != PK_NO_ID &&
        pk_roc_equal_in_any_case(type, pk_strpool_get(names, agent->type)) && !number--)
      return agent;
  }
  return NULL;
}
