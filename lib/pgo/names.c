#include "profkit/pgo/names.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/reader.h"

// Microsoft's mangled names start with `?`, and are taken literally.
static struct pk_error *compile(const char *text, struct pk_name_pattern *compiled) {
  if (!text || !*text)
    return NULL;
  compiled->md5 = pk_llvm_md5(text, strlen(text));
  return pk_pattern_new(text, text[0] == '?' ? PK_PATTERN_LITERAL : PK_PATTERN_POSIX,
                        &compiled->pattern);
}

struct pk_error *pk_name_filter_start(struct pk_name_filter *filter,
                                      struct pk_name_filter_options options) {
  PK_TRY(compile(options.wanted, &filter->wanted));
  return compile(options.unwanted, &filter->unwanted);
}

void pk_name_filter_cleanup(struct pk_name_filter *filter) {
  pk_pattern_free(filter->wanted.pattern);
  pk_pattern_free(filter->unwanted.pattern);
}

static bool matches(struct pk_name_pattern compiled, const char *name, const uint64_t *md5) {
  return pk_pattern_matches(compiled.pattern, name) || (md5 && *md5 == compiled.md5);
}

bool pk_name_filter_keeps(struct pk_name_filter *filter, const char *name, const uint64_t *md5) {
  bool is_dropped = (filter->unwanted.pattern && matches(filter->unwanted, name, md5)) ||
                    (filter->wanted.pattern && !matches(filter->wanted, name, md5));
  filter->tested++;
  filter->dropped += is_dropped;
  return !is_dropped;
}

struct pk_error *pk_name_filter_finish(const struct pk_name_filter *filter) {
  PK_TRY(pk_error_within(pk_pattern_check(filter->wanted.pattern), "--function"));
  PK_TRY(pk_error_within(pk_pattern_check(filter->unwanted.pattern), "--no-function"));
  if (pk_name_filter_is_set(filter))
    pk_notify("%zu of %zu functions in the original profile are filtered.", filter->dropped,
              filter->tested);
  return NULL;
}

struct rule_reader {
  pk_remapping_visitor *visit;
  void *context;
};

static struct pk_error *read_rule(void *context, struct pk_str line) {
  const struct rule_reader *reader = context;
  if (line.data[0] == '#')
    return NULL;
  struct pk_str old_name = pk_str_take_word(&line), new_name = pk_str_take_word(&line);
  if (!new_name.size || line.size) {
    struct pk_error *error = pk_error_new("unexpected line in remapping file");
    error->hint = "expected 'old_symbol new_symbol'";
    return error;
  }
  reader->visit(reader->context, old_name, new_name);
  return NULL;
}

struct pk_error *pk_read_remapping(const char *path, pk_remapping_visitor *visit, void *context) {
  return pk_read_lines(path, read_rule, &(struct rule_reader){visit, context});
}
