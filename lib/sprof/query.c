#include "profkit/sprof/query.h"

#include "profkit/llvm/bridge.h"
#include "profkit/sprof/format/text_syntax.h"

static struct pk_str without_brackets(const char *query) {
  struct pk_str text = pk_str_of(query);
  bool has_brackets = text.size >= 2 && query[0] == '[' && query[text.size - 1] == ']';
  return has_brackets ? (struct pk_str){query + 1, text.size - 2} : text;
}

struct pk_str pk_sprof_query_leaf(const char *query) {
  struct pk_str text = without_brackets(query);
  for (const char *separator; (separator = pk_sprof_find_call_separator(text));)
    text = pk_str_between(separator + 3, pk_str_end(text));
  return text;
}

// For a hash, `wanted` is the name or the number. A symbol matches in every source file.
static bool name_matches(struct pk_str name, struct pk_str wanted) {
  if (!pk_sprof_is_hash(name))
    return pk_str_equal(pk_sprof_symbol(name), wanted);
  uint64_t hash;
  if (!pk_parse_u64(wanted, &hash))
    hash = pk_llvm_md5(wanted.data, wanted.size);
  return pk_load64(name.data + 1, true) == hash;
}

bool pk_sprof_key_matches(const struct pk_sprof *profile, const struct pk_sprof_entry *frame,
                          const char *query) {
  struct pk_str name = pk_sprof_name(profile->names, frame->name);
  if (name_matches(name, pk_str_of(query)))
    return true;
  if (!profile->traits.is_context_sensitive || !name_matches(name, pk_sprof_query_leaf(query)))
    return false;
  struct pk_str rest = without_brackets(query);
  struct pk_sprof_context context = pk_sprof_context(profile->names, (uint32_t)frame->key);
  for (const struct pk_sprof_call *call = context.data; call < &PK_LAST(context); call++) {
    const char *separator = pk_sprof_find_call_separator(rest);
    struct pk_str caller = pk_str_between(rest.data, separator ? separator : rest.data);
    uint64_t location;
    if (!separator || !pk_sprof_take_call_location(&caller, &location) ||
        location != pk_sprof_location(call->line, call->discriminator) ||
        !name_matches(pk_sprof_name(profile->names, call->name), caller))
      return false;
    rest = pk_str_between(separator + 3, pk_str_end(rest));
  }
  return name_matches(name, rest);
}
