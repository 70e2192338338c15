// .pseudo_probe_desc = {guid:u64 checksum:u64 length:uleb name}...
// .pseudo_probe      = function...
// function = guid:u64 probes:uleb inlinees:uleb probe... {call_site:uleb function}...
// probe    = index:uleb flags:u8 (delta:sleb | value:u64) [discriminator:uleb]
//
// A delta is from the probe before it. A top-level function starts at the symbol whose MD5 is its
// GUID, and a marker moves on to the symbol whose MD5 is its value. Up to clang 15 there were no
// markers, the value was an address, and the deltas ran on from one function to the next.
#include "probes.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/codec/cursor.h"

#include <inttypes.h>

enum { KIND_BITS = 0x0f, IS_MARKER = 0x20, HAS_DISCRIMINATOR = 0x40, HAS_DELTA = 0x80 };

struct probe_reader {
  struct pk_cursor in;
  struct pk_pseudo_probes *result;
  struct pk_idmap symbols;        // the MD5 of each symbol in sampled code
  struct pk_u64_vector addresses; // by id in `symbols`
  struct pk_idmap guids;          // those, and the MD5 of each sampled function's name
  uint64_t address;               // of the last probe
  bool knows_address, is_old_format;
};

static void probe_reader_cleanup(struct probe_reader *reader) {
  pk_idmap_cleanup(&reader->symbols);
  pk_u64_vector_cleanup(&reader->addresses);
  pk_idmap_cleanup(&reader->guids);
}

static void hash_symbols(struct probe_reader *reader, struct pk_code *code,
                         const struct pk_id_set *sampled, const struct pk_sprof_names *names) {
  const struct pk_object *object = pk_code_object(code);
  PK_FOR_EACH (symbol, object->symbols) {
    if (!pk_id_set_has(sampled, pk_code_function_at(code, symbol->address)))
      continue;
    uint64_t md5 = pk_llvm_md5(symbol->name, strlen(symbol->name));
    if (pk_idmap_intern(&reader->symbols, md5) == reader->addresses.size)
      PK_PUSH(reader->addresses, symbol->address);
    pk_idmap_intern(&reader->guids, md5);
    uint32_t name = pk_code_callee_at(code, symbol->address);
    if (name != PK_NO_ID)
      pk_idmap_intern(&reader->guids, pk_sprof_hash(names, name));
  }
}

static void go_to_symbol(struct probe_reader *reader, uint64_t md5) {
  uint32_t id = pk_idmap_find(&reader->symbols, md5);
  reader->knows_address = id != PK_NO_ID;
  reader->address = reader->knows_address ? reader->addresses.data[id] : 0;
}

static void read_probe(struct probe_reader *reader, uint32_t owner) {
  struct pk_cursor *in = &reader->in;
  struct pk_pseudo_probe probe = {.owner = owner};
  probe.index = (uint16_t)pk_cursor_uleb_below(in, PK_SPROF_MAX_LINE + 1);
  uint8_t flags = (uint8_t)pk_cursor_take(in, 1).data[0];
  if (flags & HAS_DELTA) {
    reader->address += (uint64_t)pk_cursor_sleb(in);
  } else if (flags & IS_MARKER) {
    go_to_symbol(reader, pk_cursor_le64(in));
  } else {
    reader->address = pk_cursor_le64(in);
    reader->knows_address = reader->is_old_format = true;
  }
  if (flags & HAS_DISCRIMINATOR)
    probe.discriminator = pk_cursor_uleb_below(in, UINT64_C(1) << 32);
  if (flags & IS_MARKER || !reader->knows_address)
    return;
  probe.address = reader->address;
  probe.is_call = flags & KIND_BITS;
  PK_PUSH(reader->result->probes, probe);
}

static void read_function(struct probe_reader *reader, uint32_t caller, uint32_t call_site,
                          unsigned depth) {
  struct pk_cursor *in = &reader->in;
  struct pk_pseudo_probes *result = reader->result;
  struct pk_probed_function function = {.guid = pk_cursor_le64(in),
                                        .caller = caller,
                                        .call_site = call_site,
                                        .first_probe = (uint32_t)result->probes.size};
  uint64_t probes = pk_cursor_uleb(in);
  uint64_t inlinees = pk_cursor_uleb_below(in, depth + 1 < PK_SPROF_MAX_DEPTH ? UINT32_MAX : 1);
  if (!depth && !reader->is_old_format)
    go_to_symbol(reader, function.guid);
  uint32_t id = (uint32_t)result->functions.size;
  for (; probes && !in->fault; probes--)
    read_probe(reader, id);
  function.probe_count = (uint32_t)result->probes.size - function.first_probe;
  PK_PUSH(result->functions, function);
  for (; inlinees && !in->fault; inlinees--)
    read_function(reader, id, pk_cursor_uleb_below(in, PK_SPROF_MAX_LINE + 1), depth + 1);
}

static struct pk_error *check_cursor(const struct pk_cursor *in, const struct pk_section *section) {
  if (!in->fault)
    return NULL;
  return pk_error_new("%s: offset %td: %s", section->name, in->end - section->bytes.data,
                      in->fault == PK_CURSOR_OVERRUN ? "the section is cut short"
                                                     : "a number is too large");
}

static struct pk_error *read_functions(struct probe_reader *reader,
                                       const struct pk_object *object) {
  const struct pk_section *section = pk_object_find_section(object, ".pseudo_probe");
  struct pk_pseudo_probes *result = reader->result;
  reader->in = pk_cursor_start(section->bytes);
  while (pk_cursor_left(&reader->in)) {
    size_t functions = result->functions.size, probes = result->probes.size;
    read_function(reader, PK_NO_ID, 0, 0);
    if (pk_idmap_find(&reader->guids, result->functions.data[functions].guid) == PK_NO_ID) {
      result->functions.size = functions;
      result->probes.size = probes;
    }
  }
  return check_cursor(&reader->in, section);
}

static struct pk_error *describe_functions(const struct pk_object *object,
                                           const struct pk_sprof_names *names,
                                           struct pk_pseudo_probes *result) {
  const struct pk_section *section = pk_object_find_section(object, ".pseudo_probe_desc");
  PK_AUTO(pk_idmap) guids = {0};
  PK_FOR_EACH (function, result->functions)
    pk_idmap_intern(&guids, function->guid);
  struct descriptor {
    struct pk_str name;
    uint64_t checksum;
  };
  PK_AUTO_FREE struct descriptor *descriptors = PK_NEW(struct descriptor, guids.keys.size);
  struct pk_cursor in = pk_cursor_start(section->bytes);
  while (pk_cursor_left(&in)) {
    uint32_t id = pk_idmap_find(&guids, pk_cursor_le64(&in));
    uint64_t checksum = pk_cursor_le64(&in);
    struct pk_str name = pk_cursor_take(&in, pk_cursor_uleb(&in));
    if (id != PK_NO_ID && !descriptors[id].name.size && !memchr(name.data, 0, name.size))
      descriptors[id] = (struct descriptor){name, checksum};
  }
  PK_TRY(check_cursor(&in, section));

  PK_FOR_EACH (function, result->functions) {
    const struct descriptor *descriptor = &descriptors[pk_idmap_find(&guids, function->guid)];
    if (!descriptor->name.size)
      return pk_error_new("%s: no name for the function with GUID %" PRIu64, section->name,
                          function->guid);
    function->name = pk_strpool_intern(names->symbols, descriptor->name);
    function->checksum = descriptor->checksum;
  }
  return NULL;
}

struct pk_error *pk_pseudo_probes_read(struct pk_code *code, const struct pk_id_set *sampled,
                                       const struct pk_sprof_names *names,
                                       struct pk_pseudo_probes *probes) {
  if (!pk_code_uses_probes(code))
    return NULL;
  const struct pk_object *object = pk_code_object(code);
  PK_AUTO(probe_reader) reader = {.result = probes};
  hash_symbols(&reader, code, sampled, names);
  PK_TRY(pk_error_within(read_functions(&reader, object), "%s", object->input->name));
  PK_TRY(pk_error_within(describe_functions(object, names, probes), "%s", object->input->name));
  for (size_t i = 0; i < probes->probes.size; i++)
    PK_PUSH(probes->by_address.addresses, (struct pk_keyed){probes->probes.data[i].address, i});
  pk_sort_keyed(probes->by_address.addresses.data, probes->by_address.addresses.size);
  pk_address_index_finish(&probes->by_address);
  return NULL;
}

void pk_pseudo_probes_cleanup(struct pk_pseudo_probes *probes) {
  free(probes->functions.data);
  free(probes->probes.data);
  pk_address_index_cleanup(&probes->by_address);
}

struct pk_probe_span pk_find_probes(const struct pk_pseudo_probes *probes, uint64_t start,
                                    uint64_t end) {
  size_t first = start ? pk_count_addresses_up_to(&probes->by_address, start - 1) : 0;
  size_t last = pk_count_addresses_up_to(&probes->by_address, end);
  if (first >= last)
    return (struct pk_probe_span){0};
  return (struct pk_probe_span){probes->by_address.addresses.data + first, last - first};
}

const struct pk_pseudo_probe *pk_find_call_probe(const struct pk_pseudo_probes *probes,
                                                 uint64_t address) {
  struct pk_probe_span found = pk_find_probes(probes, address, address);
  PK_FOR_EACH (entry, found)
    if (probes->probes.data[entry->value].is_call)
      return &probes->probes.data[entry->value];
  return NULL;
}
