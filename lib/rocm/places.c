#include "places.h"

#include "cells.h"

#include <inttypes.h>

void pk_roc_places_cleanup(struct pk_roc_places *places) {
  pk_idmap_cleanup(&places->host_ids);
  pk_idmap_cleanup(&places->run_ids);
  pk_idmap_cleanup(&places->scope_ids);
  pk_idmap_cleanup(&places->process_ids);
  pk_idmap_cleanup(&places->pid_ids);
  pk_idmap_cleanup(&places->device_spellings);
  PK_FOR_EACH (host, places->hosts)
    free(host->devices.data);
  free(places->hosts.data);
  free(places->processes.data);
  free(places->devices.data);
  free(places->device_by_spelling.data);
}

uint32_t pk_roc_find_host(struct pk_roc_places *places, uint32_t name) {
  uint32_t host = pk_idmap_intern(&places->host_ids, name);
  if (host == places->hosts.size)
    PK_PUSH(places->hosts, (struct pk_roc_host){.name = name});
  return host;
}

// Folders lose the part of their paths that they all share.
struct pk_str pk_roc_short_host_name(const struct pk_roc_places *places, uint32_t host) {
  struct pk_str name = pk_strpool_get(places->names, places->hosts.data[host].name);
  const char *slash = memrchr(name.data, '/', name.size);
  size_t shared = slash ? (size_t)(slash + 1 - name.data) : 0;
  PK_FOR_EACH (other, places->hosts) {
    struct pk_str path = pk_strpool_get(places->names, other->name);
    if (!other->has_processes || path.data[0] != '/')
      continue;
    while (shared && (name.data[shared - 1] != '/' ||
                      !pk_str_starts_with(path, (struct pk_str){name.data, shared})))
      shared--;
  }
  return pk_str_skip(name, shared);
}

uint32_t pk_roc_find_process(struct pk_roc_places *places, uint32_t host, uint32_t origin,
                             uint32_t guid, uint64_t pid) {
  uint32_t run = pk_idmap_intern(&places->run_ids, pk_pair(host, origin));
  uint32_t scope = pk_idmap_intern(&places->scope_ids, pk_pair(run, guid));
  uint32_t pid_id = guid == PK_NO_ID ? pk_idmap_intern(&places->pid_ids, pid) : PK_NO_ID;
  uint32_t id = pk_idmap_intern(&places->process_ids, pk_pair(scope, pid_id));
  if (id == places->processes.size)
    PK_PUSH(places->processes,
            (struct pk_roc_process){host, scope, guid == PK_NO_ID ? origin : guid, pid});
  if (pid != PK_ROC_NONE)
    places->processes.data[id].pid = pid;
  places->hosts_with_processes += !places->hosts.data[host].has_processes;
  places->hosts.data[host].has_processes = true;
  return id;
}

static bool equal_in_any_case(struct pk_str a, struct pk_str b) {
  return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

// A device's number among those of its type.
static uint64_t index_in_type(const struct pk_roc_places *places,
                              const struct pk_roc_device *device) {
  uint64_t index = 0;
  PK_FOR_EACH (id, places->hosts.data[device->host].devices)
    index += places->devices.data[*id].type == device->type &&
             places->devices.data[*id].node < device->node;
  return index;
}

// Gives the word before the number, which is empty for a node's own number.
static bool split_spelling(struct pk_str spelling, struct pk_str *type, uint64_t *number) {
  size_t digit = 0;
  while (digit < spelling.size && !pk_is_digit(spelling.data[digit]))
    digit++;
  *type = pk_str_trim((struct pk_str){spelling.data, digit});
  if (equal_in_any_case(*type, PK_STR("Agent")))
    type->size = 0;
  return pk_csv_parse_u64(pk_str_skip(spelling, digit), number);
}

static bool is_spelled(const struct pk_roc_places *places, const struct pk_roc_device *device,
                       struct pk_str spelling) {
  struct pk_str type;
  uint64_t number;
  if (equal_in_any_case(spelling, pk_strpool_get(places->names, device->name)))
    return true;
  if (!split_spelling(spelling, &type, &number))
    return false;
  if (!type.size)
    return number == device->node;
  return device->type != PK_NO_ID &&
         equal_in_any_case(type, pk_strpool_get(places->names, device->type)) &&
         number == index_in_type(places, device);
}

bool pk_roc_is_device(const struct pk_roc_places *places, uint32_t id, struct pk_str spelling) {
  const struct pk_roc_device *device = &places->devices.data[id];
  const char *slash = memrchr(spelling.data, '/', spelling.size);
  if (!slash)
    return is_spelled(places, device, spelling);
  return pk_str_equal(pk_str_between(spelling.data, slash),
                      pk_roc_short_host_name(places, device->host)) &&
         is_spelled(places, device, pk_str_between(slash + 1, pk_str_end(spelling)));
}

static uint32_t find_spelled(struct pk_roc_places *places, uint32_t host, struct pk_str spelling) {
  PK_FOR_EACH (id, places->hosts.data[host].devices)
    if (is_spelled(places, &places->devices.data[*id], spelling))
      return *id;
  PK_AUTO(pk_buffer) name = {0};
  struct pk_str type;
  uint64_t node;
  if (split_spelling(spelling, &type, &node) && !type.size) {
    pk_put_format(&name, "Agent %" PRIu64, node);
  } else {
    pk_put_str(&name, spelling);
    node = PK_ROC_NONE;
  }
  uint32_t text = pk_strpool_intern(places->names, pk_buffer_str(&name));
  PK_PUSH(places->hosts.data[host].devices, (uint32_t)places->devices.size);
  PK_PUSH(places->devices, (struct pk_roc_device){host, node, text, PK_NO_ID, PK_NO_ID, PK_NO_ID});
  return (uint32_t)places->devices.size - 1;
}

uint32_t pk_roc_find_node(struct pk_roc_places *places, uint32_t host, uint64_t node) {
  char text[PK_NUMBER_ROOM];
  return find_spelled(places, host, pk_str_between(text, pk_format_u64(text, node)));
}

uint32_t pk_roc_find_device(struct pk_roc_places *places, uint32_t host, uint32_t spelling) {
  uint32_t id = pk_idmap_intern(&places->device_spellings, pk_pair(host, spelling));
  if (PK_UNLIKELY(id == places->device_by_spelling.size)) {
    struct pk_str text =
        spelling == PK_NO_ID ? PK_STR("GPU") : pk_str_trim(pk_strpool_get(places->names, spelling));
    if (text.size && places->hosts.data[host].devices.size >= PK_ROC_DEVICE_LIMIT)
      places->has_too_many_devices = true;
    uint32_t device =
        text.size && !places->has_too_many_devices ? find_spelled(places, host, text) : PK_NO_ID;
    PK_PUSH(places->device_by_spelling, device);
  }
  return places->device_by_spelling.data[id];
}
