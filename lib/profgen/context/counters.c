#include "counters.h"

#include "profkit/sprof/format/text_syntax.h"
#include "recursion.h"

#include <inttypes.h>

static uint32_t intern_stack(struct pk_context_counters *counters,
                             const struct pk_u64_vector *stack) {
  struct pk_str bytes = {(const char *)stack->data, stack->size * sizeof *stack->data};
  return stack->size ? pk_strpool_intern(counters->stacks, bytes) : 0;
}

struct pk_context_counters pk_context_counters_start(struct pk_code *code,
                                                     const struct pk_sprof_names *names,
                                                     const struct pk_context_options *options) {
  struct pk_context_counters counters = {.code = code,
                                         .options = options,
                                         .tree = pk_context_tree_start(names),
                                         .stacks = pk_strpool_new()};
  pk_strpool_intern(counters.stacks, PK_STR(""));
  return counters;
}

void pk_context_counters_cleanup(struct pk_context_counters *counters) {
  pk_tally_cleanup(&counters->tally);
  pk_context_tree_cleanup(&counters->tree);
  pk_strpool_free(counters->stacks);
}

struct pk_call_stack pk_context_stack(const struct pk_context_counters *counters,
                                      uint32_t context) {
  struct pk_str bytes = pk_strpool_get(counters->stacks, context);
  return (struct pk_call_stack){(const uint64_t *)bytes.data, bytes.size / sizeof(uint64_t)};
}

// A profile has room for so many callers and no more.
static size_t limit_of(int option) {
  return option < 0 || option >= PK_SPROF_MAX_DEPTH ? PK_SPROF_MAX_DEPTH - 1 : (size_t)option;
}

uint32_t pk_add_stack_context(struct pk_context_counters *counters, struct pk_u64_vector *stack) {
  const struct pk_context_options *options = counters->options;
  size_t depth = PK_MIN(limit_of(options->max_depth), limit_of(options->max_unsymbolized_depth));
  pk_shorten_context(stack, limit_of(options->longest_cycle), depth);
  return intern_stack(counters, stack);
}

uint32_t pk_add_source_context(struct pk_context_counters *counters, struct pk_u64_vector *calls,
                               uint32_t function_name) {
  const struct pk_context_options *options = counters->options;
  pk_shorten_context(calls, limit_of(options->longest_cycle), limit_of(options->max_depth));
  return pk_context_path(&counters->tree, calls, function_name);
}

static void put_source_context(struct pk_buffer *out, const struct pk_context_tree *tree,
                               uint32_t context) {
  const struct pk_context *node = &tree->nodes.data[context];
  if (node->parent != PK_ROOT_CONTEXT) {
    put_source_context(out, tree, node->parent);
    pk_put_char(out, ':');
    pk_sprof_put_location(out, node->location);
    pk_put(out, " @ ");
  }
  pk_sprof_put_name(out, tree->names, node->name);
}

void pk_put_context_label(struct pk_buffer *out, const struct pk_context_counters *counters,
                          uint32_t context, uint64_t base) {
  if (!context)
    return;
  if (!pk_code_uses_probes(counters->code)) {
    put_source_context(out, &counters->tree, context);
    return;
  }
  struct pk_call_stack stack = pk_context_stack(counters, context);
  PK_FOR_EACH (address, stack)
    pk_put_format(out, "%s0x%" PRIx64, address == stack.data ? "" : " @ ", *address - base);
}

// Removes the first frame, and the separator after it.
static struct pk_str take_frame(struct pk_str *label) {
  const char *separator = pk_sprof_find_call_separator(*label);
  struct pk_str frame = separator ? pk_str_between(label->data, separator) : *label;
  *label = pk_str_skip(*label, frame.size + (separator ? strlen(" @ ") : 0));
  return pk_str_trim(frame);
}

static bool parse_address(struct pk_str frame, uint64_t *address) {
  return pk_str_starts_with(frame, PK_STR("0x")) && pk_parse_hex(pk_str_skip(frame, 2), address);
}

struct pk_error *pk_parse_context_label(struct pk_context_counters *counters, struct pk_str label,
                                        uint64_t base, uint32_t *context) {
  struct pk_context_tree *tree = &counters->tree;
  bool uses_probes = pk_code_uses_probes(counters->code);
  PK_AUTO(pk_u64_vector) stack = {0};
  uint32_t node = PK_ROOT_CONTEXT;
  uint64_t location = 0;
  label = pk_str_trim(label);
  for (size_t depth = 0; label.size; depth++) {
    if (depth == PK_SPROF_MAX_DEPTH)
      return pk_error_new("a context has more than %d frames", PK_SPROF_MAX_DEPTH);
    struct pk_str frame = take_frame(&label), name = frame;
    uint64_t address, next_location;
    if (parse_address(frame, &address) != uses_probes)
      return pk_error_new("expected %s pseudo probes, found '%.*s'",
                          uses_probes ? "a call's address, as the program has"
                                      : "a function, as the program is read without",
                          PK_EXCERPT(frame));
    if (uses_probes) {
      PK_PUSH(stack, address + base);
      continue;
    }
    if (!pk_sprof_take_call_location(&name, &next_location) || !name.size ||
        memchr(name.data, 0, name.size))
      return pk_error_new("expected 'name:NUM[.NUM]' in a context, found '%.*s'",
                          PK_EXCERPT(frame));
    node = pk_context_child(tree, node, location, pk_strpool_intern(tree->names->symbols, name));
    location = next_location;
  }
  *context = uses_probes ? intern_stack(counters, &stack) : node;
  return NULL;
}

static void add_function_at(const struct pk_code *code, uint64_t address, struct pk_id_set *set) {
  uint32_t function = pk_code_function_at(code, address);
  if (function != PK_NO_ID)
    pk_id_set_add(set, function);
}

struct pk_id_set pk_find_sampled_functions(const struct pk_context_counters *counters) {
  struct pk_id_set functions = {0};
  PK_FOR_EACH (span, counters->tally.spans) {
    add_function_at(counters->code, span->from, &functions);
    if (span->is_branch)
      add_function_at(counters->code, span->to, &functions);
  }
  PK_AUTO(pk_idmap) calls = {0};
  for (uint32_t context = 0; context < pk_strpool_size(counters->stacks); context++) {
    struct pk_call_stack stack = pk_context_stack(counters, context);
    PK_FOR_EACH (address, stack)
      pk_idmap_intern(&calls, *address);
  }
  PK_FOR_EACH (address, calls.keys)
    add_function_at(counters->code, *address, &functions);
  return functions;
}
