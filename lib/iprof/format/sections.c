#include "formats.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/codec/cursor.h"
#include "profkit/support/io/expansion.h"

#include <libdeflate.h>

static inline bool decode_sites(struct pk_cursor *in, uint32_t count, bool big_endian,
                                struct pk_iprof_module *module) {
  const uint8_t *sizes = (const uint8_t *)pk_cursor_take(in, pk_round_up_to_8(count)).data;
  if (in->fault)
    return false;
  PK_RESERVE(module->sites, count);
  struct pk_iprof_site *sites = module->sites.data + module->sites.size;
  size_t first = module->pairs.size, end = first;
  for (uint32_t i = 0; i < count; i++) {
    sites[i] = (struct pk_iprof_site){(uint32_t)end, sizes[i]};
    end += sizes[i];
  }
  module->sites.size += count;
  const char *at = pk_cursor_take(in, 16 * (end - first)).data;
  if (in->fault || end > UINT32_MAX)
    return false;
  for (size_t i = first; i < end; i++, at += 16)
    PK_PUSH(module->pairs,
            (struct pk_iprof_pair){pk_load64(at, big_endian), pk_load64(at + 8, big_endian)});
  return true;
}

struct pk_error *pk_iprof_decode_values(struct pk_str block, bool big_endian,
                                        struct pk_iprof_module *module,
                                        uint32_t site_counts[PK_IPROF_KINDS]) {
  struct pk_cursor in = pk_cursor_start(pk_str_skip(block, 8));
  uint32_t kinds = pk_load32(block.data + 4, big_endian), least_kind = 0;
  if (kinds > PK_IPROF_KINDS)
    return pk_error_new(PK_IPROF_MALFORMED "number of value profile kinds is invalid");
  for (; kinds; kinds--) {
    const char *head = pk_cursor_take(&in, 8).data;
    if (in.fault)
      break;
    uint32_t kind = pk_load32(head, big_endian);
    if (kind < least_kind || kind >= PK_IPROF_KINDS)
      return pk_error_new(PK_IPROF_MALFORMED "value kind is invalid");
    least_kind = kind + 1;
    site_counts[kind] = pk_load32(head + 4, big_endian);
    if (!decode_sites(&in, site_counts[kind], big_endian, module))
      break;
  }
  if (kinds || pk_cursor_left(&in))
    return pk_error_new(PK_IPROF_MALFORMED "a value profile does not have the size that it gives");
  return NULL;
}

struct pk_error *pk_iprof_decode_binary_ids(struct pk_str section, bool big_endian, bool is_padded,
                                            struct pk_iprof *profile) {
  for (struct pk_cursor in = pk_cursor_start(section); pk_cursor_left(&in);) {
    const char *head = pk_cursor_take(&in, 8).data;
    if (in.fault)
      return pk_error_new(PK_IPROF_MALFORMED "not enough data to read binary id length");
    uint64_t size = pk_load64(head, big_endian);
    if (!size)
      return pk_error_new(PK_IPROF_MALFORMED "binary id length is 0");
    struct pk_str id = pk_cursor_take(&in, size);
    pk_cursor_take(&in, is_padded ? -size % 8 : 0);
    if (in.fault)
      return pk_error_new(PK_IPROF_MALFORMED "not enough data to read binary id data");
    PK_PUSH(profile->binary_ids, pk_arena_copy(&profile->id_bytes, id));
  }
  return NULL;
}

struct unpacker {
  struct libdeflate_decompressor *decompressor;
  struct pk_buffer text;
  uint64_t allowance;
};

static void unpacker_cleanup(struct unpacker *unpacker) {
  libdeflate_free_decompressor(unpacker->decompressor);
  pk_buffer_cleanup(&unpacker->text);
}

static struct pk_error *unpack(struct unpacker *unpacker, struct pk_str *chunk, uint64_t size) {
  if (size > unpacker->allowance)
    return pk_error_new(PK_SECTIONS_EXPAND_TOO_FAR);
  unpacker->allowance -= size;
  if (!unpacker->decompressor)
    unpacker->decompressor = libdeflate_alloc_decompressor();
  if (!unpacker->decompressor)
    pk_out_of_memory();
  char *text = pk_buffer_reserve(&unpacker->text, size);
  if (libdeflate_zlib_decompress(unpacker->decompressor, chunk->data, chunk->size, text, size,
                                 NULL) != LIBDEFLATE_SUCCESS)
    return pk_error_new("failed to uncompress data (zlib)");
  *chunk = (struct pk_str){text, size};
  return NULL;
}

struct pk_error *pk_iprof_decode_names(struct pk_str section, pk_iprof_name_visitor *visit,
                                       void *context) {
  PK_AUTO(unpacker) unpacker = {.allowance = pk_unpacked_size_limit(section.size)};
  for (struct pk_cursor in = pk_cursor_start(section); pk_cursor_left(&in);) {
    if (!*in.at) {
      in.at++;
      continue;
    }
    uint64_t size = pk_cursor_uleb(&in), packed_size = pk_cursor_uleb(&in);
    struct pk_str chunk = pk_cursor_take(&in, packed_size ? packed_size : size);
    if (in.fault)
      return pk_error_new(PK_IPROF_MALFORMED "names run past the end of their section");
    if (packed_size)
      PK_TRY(unpack(&unpacker, &chunk, size));
    if (memchr(chunk.data, 0, chunk.size))
      return pk_error_new(PK_IPROF_MALFORMED "a name holds a NUL");
    while (chunk.size) {
      struct pk_str name = pk_str_take_until(&chunk, '\1');
      if (name.size)
        visit(context, name);
    }
  }
  return NULL;
}

struct vtable_names {
  struct pk_iprof_table *table;
  struct pk_idmap md5s;
};

static void add_vtable_name(void *context, struct pk_str name) {
  struct vtable_names *names = context;
  struct pk_iprof_table *table = names->table;
  if (pk_idmap_intern(&names->md5s, pk_llvm_md5(name.data, name.size)) == table->vtable_names.size)
    PK_PUSH(table->vtable_names, pk_arena_copy(&table->names, name));
}

struct pk_error *pk_iprof_decode_vtable_names(struct pk_str section, struct pk_iprof_table *table) {
  struct vtable_names names = {table};
  struct pk_error *error = pk_iprof_decode_names(section, add_vtable_name, &names);
  pk_idmap_cleanup(&names.md5s);
  return error;
}

struct pk_error *pk_iprof_start_record(struct pk_iprof_module *module, struct pk_str name,
                                       struct pk_iprof_record *record) {
  if (!name.size)
    return pk_error_new(PK_IPROF_MALFORMED "symbol name is empty");
  if (memchr(name.data, 0, name.size))
    return pk_error_new(PK_IPROF_MALFORMED "a name holds a NUL");
  if ((module->counters.size | module->bitmaps.size | module->sites.size | module->pairs.size |
       name.size) > INT32_MAX)
    return pk_error_new("there are more than 2^31 counters, bitmap bytes or values");
  *record = (struct pk_iprof_record){.md5 = pk_llvm_md5(name.data, name.size),
                                     .name = pk_arena_copy(&module->table->names, name).data,
                                     .name_size = (uint32_t)name.size,
                                     .first_counter = (uint32_t)module->counters.size,
                                     .first_bitmap_byte = (uint32_t)module->bitmaps.size,
                                     .first_site = (uint32_t)module->sites.size};
  return NULL;
}

void pk_iprof_bound_counters(struct pk_iprof_module *module) {
  uint64_t bound = 0;
  for (size_t i = 0; i < module->counters.size; i++)
    bound |= module->counters.data[i];
  module->counter_bound = bound;
}
