#include "profkit/support/base/cxx_name.h"

#include "profkit/support/base/buffer.h"

#include <fnmatch.h>

struct pk_str pk_drop_last_group(struct pk_str name) {
  static const char pairs[] = "()<>[]";
  const char *closing = name.size ? memchr(pairs, pk_str_end(name)[-1], sizeof pairs - 1) : NULL;
  if (!closing || (closing - pairs) % 2 == 0)
    return name;
  for (size_t at = name.size, depth = 0; at--;) {
    depth += name.data[at] == closing[0];
    if (name.data[at] == closing[-1] && !--depth)
      return (struct pk_str){name.data, at};
  }
  return name;
}

static struct pk_str drop_return_type(struct pk_str name) {
  const char *start = name.data;
  int depth = 0;
  for (const char *at = name.data; at < pk_str_end(name); at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    start = *at == ' ' && !depth ? at + 1 : start;
  }
  return pk_str_between(start, pk_str_end(name));
}

static bool matches(const char *pattern, struct pk_str name) {
  PK_AUTO(pk_buffer) text = {0};
  pk_put_str(&text, name);
  pk_put_char(&text, 0);
  return strcmp(pattern, text.data) == 0 || fnmatch(pattern, text.data, 0) == 0;
}

static bool matches_template(const char *pattern, struct pk_str name) {
  return name.size && (matches(pattern, name) || matches(pattern, drop_return_type(name)));
}

bool pk_cxx_name_matches(const char *pattern, const char *whole) {
  struct pk_str name = pk_str_of(whole);
  if (matches(pattern, name))
    return true;
  if (!strchr(whole, ')'))
    return false;
  name = pk_str_trim(name);
  pk_str_drop_suffix(&name, " (.kd)");
  const char *closing = memrchr(name.data, ')', name.size);
  struct pk_str bare = closing ? pk_drop_last_group(pk_str_between(name.data, closing + 1)) : name;
  if (!bare.size) // as in `(anonymous namespace)::table`
    bare = name;
  if (!pk_str_ends_with(bare, ">"))
    return matches(pattern, bare);
  return matches_template(pattern, bare) || matches_template(pattern, pk_drop_last_group(bare));
}
