#include "profkit/sprof/names.h"

#include "profkit/llvm/bridge.h"

struct pk_sprof_names pk_sprof_names_start(void) {
  return (struct pk_sprof_names){pk_strpool_new(), pk_strpool_new()};
}

void pk_sprof_names_cleanup(struct pk_sprof_names *names) {
  pk_strpool_free(names->symbols);
  pk_strpool_free(names->contexts);
}

uint32_t pk_sprof_intern_name(const struct pk_sprof_names *names, struct pk_str symbol,
                              struct pk_str file) {
  if (!symbol.size || !file.size)
    return pk_strpool_intern(names->symbols, symbol);
  PK_AUTO(pk_buffer) name = {0};
  pk_put_str(&name, symbol);
  pk_put_char(&name, '\0');
  pk_put_str(&name, file);
  pk_put_char(&name, '\0');
  return pk_strpool_intern(names->symbols, pk_buffer_str(&name));
}

uint32_t pk_sprof_intern_hash(const struct pk_sprof_names *names, uint64_t md5) {
  char text[9] = {0};
  pk_store_le64(text + 1, __builtin_bswap64(md5));
  return pk_strpool_intern(names->symbols, (struct pk_str){text, sizeof text});
}

uint64_t pk_sprof_hash(const struct pk_sprof_names *names, uint32_t name) {
  struct pk_str text = pk_sprof_symbol(pk_sprof_name(names, name));
  return pk_sprof_is_hash(text) ? pk_load64(text.data + 1, true)
                                : pk_llvm_md5(text.data, text.size);
}

int pk_sprof_compare_names(uint32_t a, uint32_t b, const void *names) {
  return pk_strpool_compare(a, b, ((const struct pk_sprof_names *)names)->symbols);
}

uint32_t pk_sprof_intern_context(const struct pk_sprof_names *names,
                                 const struct pk_sprof_call *calls, size_t count) {
  return pk_strpool_intern(names->contexts, pk_sprof_context_bytes(calls, count));
}

struct pk_sprof_context pk_sprof_context(const struct pk_sprof_names *names, uint32_t context) {
  struct pk_str bytes = pk_strpool_get(names->contexts, context);
  return (struct pk_sprof_context){(const struct pk_sprof_call *)bytes.data,
                                   bytes.size / sizeof(struct pk_sprof_call)};
}

static uint64_t location_of(const struct pk_sprof_call *call) {
  return pk_sprof_location(call->line, call->discriminator);
}

int pk_sprof_compare_contexts(uint32_t a_id, uint32_t b_id, const void *names) {
  struct pk_sprof_context a = pk_sprof_context(names, a_id), b = pk_sprof_context(names, b_id);
  for (size_t i = 0; i < PK_MIN(a.size, b.size); i++) {
    if (a.data[i].name != b.data[i].name)
      return pk_sprof_compare_names(a.data[i].name, b.data[i].name, names);
    if (location_of(&a.data[i]) != location_of(&b.data[i]))
      return PK_COMPARE(location_of(&a.data[i]), location_of(&b.data[i]));
  }
  return PK_COMPARE(a.size, b.size);
}

static void put_source_file(struct pk_buffer *out, struct pk_str name) {
  if (PK_UNLIKELY(pk_sprof_has_source_file(name)))
    pk_put_format(out, " (%s)", pk_sprof_source_file(name).data);
}

void pk_sprof_put_name(struct pk_buffer *out, const struct pk_sprof_names *names, uint32_t name) {
  struct pk_str text = pk_sprof_name(names, name);
  if (pk_sprof_is_hash(text))
    pk_put_u64(out, pk_sprof_hash(names, name));
  else
    pk_put_str(out, pk_sprof_symbol(text));
  put_source_file(out, text);
}

void pk_sprof_put_demangled(struct pk_buffer *out, const struct pk_sprof_names *names,
                            uint32_t name) {
  struct pk_str text = pk_sprof_name(names, name);
  if (pk_sprof_is_hash(text)) {
    pk_sprof_put_name(out, names, name);
    return;
  }
  PK_AUTO_FREE char *demangled = pk_llvm_demangle(text.data);
  pk_put(out, demangled);
  put_source_file(out, text);
}

void pk_sprof_put_location(struct pk_buffer *out, uint64_t location) {
  pk_put_u64(out, pk_sprof_line(location));
  if (pk_sprof_discriminator(location)) {
    pk_put_char(out, '.');
    pk_put_u64(out, pk_sprof_discriminator(location));
  }
}

void pk_sprof_put_call_site(struct pk_buffer *out, const struct pk_sprof_call *call) {
  pk_put_char(out, ':');
  pk_sprof_put_location(out, location_of(call));
  pk_put(out, " @ ");
}

void pk_sprof_put_key(struct pk_buffer *out, const struct pk_sprof_names *names, bool is_context,
                      uint64_t key) {
  if (!is_context) {
    pk_sprof_put_name(out, names, (uint32_t)key);
    return;
  }
  struct pk_sprof_context context = pk_sprof_context(names, (uint32_t)key);
  PK_FOR_EACH (call, context) {
    pk_sprof_put_name(out, names, call->name);
    if (call < &PK_LAST(context))
      pk_sprof_put_call_site(out, call);
  }
}
