#include "topology.h"

#include "../input/hash.h"
#include "spelling.h"
#include "workloads.h"

#include <inttypes.h>

void pk_roc_topology_cleanup(struct pk_roc_topology *topology) {
  pk_idmap_cleanup(&topology->host_ids);
  pk_idmap_cleanup(&topology->process_ids);
  pk_idmap_cleanup(&topology->pid_ids);
  pk_idmap_cleanup(&topology->process_names);
  pk_id_vector_cleanup(&topology->namesakes);
  pk_idmap_cleanup(&topology->device_spellings);
  PK_FOR_EACH (host, topology->hosts)
    pk_id_vector_cleanup(&host->devices);
  free(topology->hosts.data);
  free(topology->processes.data);
  free(topology->devices.data);
  pk_id_vector_cleanup(&topology->device_by_spelling);
}

static uint32_t find_host(struct pk_roc_topology *topology, uint32_t name) {
  uint32_t host = pk_idmap_intern(&topology->host_ids, name);
  if (host == topology->hosts.size)
    PK_PUSH(topology->hosts, (struct pk_roc_host){.name = name});
  return host;
}

// Folders lose the part of their paths that they all share.
struct pk_str pk_roc_short_host_name(const struct pk_roc_topology *topology, uint32_t host) {
  struct pk_str name = pk_strpool_get(topology->names, topology->hosts.data[host].name);
  const char *slash = memrchr(name.data, '/', name.size);
  size_t shared = slash ? (size_t)(slash + 1 - name.data) : 0;
  PK_FOR_EACH (other, topology->hosts) {
    struct pk_str path = pk_strpool_get(topology->names, other->name);
    if (!other->has_processes || path.data[0] != '/')
      continue;
    while (shared && (name.data[shared - 1] != '/' ||
                      !pk_str_starts_with(path, (struct pk_str){name.data, shared})))
      shared--;
  }
  return pk_str_skip(name, shared);
}

static void note_process(struct pk_roc_topology *topology, uint32_t host) {
  topology->hosts_with_processes += !topology->hosts.data[host].has_processes;
  topology->hosts.data[host].has_processes = true;
}

void pk_roc_expect_processes(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording) {
  PK_FOR_EACH (part, recording->parts)
    if ((*part)->kinds)
      note_process(topology, find_host(topology, recording->host));
}

// Counts this process too, for those that follow.
static uint32_t count_namesakes(struct pk_roc_topology *topology,
                                const struct pk_roc_recording *recording, uint32_t host,
                                uint64_t pid) {
  if (pid == PK_ROC_NONE)
    return 0;
  uint64_t rank = recording->pytorch ? recording->pytorch->rank : PK_ROC_NONE;
  uint32_t id = pk_idmap_intern(&topology->process_names,
                                pk_roc_hash_pair(pk_roc_hash_pair(pid, rank), host));
  PK_GROW_TO(topology->namesakes, id);
  return topology->namesakes.data[id]++;
}

uint32_t pk_roc_find_process(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording, uint64_t pid) {
  pid = pid == PK_ROC_NONE ? recording->pid : pid;
  bool has_guid = recording->guid != PK_ROC_NONE;
  uint32_t host = find_host(topology, recording->host);
  uint32_t pid_id = has_guid ? PK_NO_ID : pk_idmap_intern(&topology->pid_ids, pid);
  uint32_t id = pk_idmap_intern(&topology->process_ids, pk_pair(recording->id, pid_id));
  if (id == topology->processes.size)
    PK_PUSH(topology->processes,
            (struct pk_roc_process){
                .host = host,
                .scope = recording->id,
                .run = has_guid ? (uint32_t)recording->guid : recording->home->name.stem,
                .pid = pid,
                .rank = recording->pytorch ? recording->pytorch->rank : PK_ROC_NONE,
                .world_size = recording->pytorch ? recording->pytorch->world_size : PK_ROC_NONE,
                .namesakes = count_namesakes(topology, recording, host, pid),
                .is_pytorch = recording->pytorch,
                .windows = recording->windows.data,
                .window_count = recording->windows.size});
  if (pid != PK_ROC_NONE)
    topology->processes.data[id].pid = pid;
  note_process(topology, host);
  return id;
}

void pk_roc_put_process_name(struct pk_buffer *out, const struct pk_roc_topology *topology,
                             uint32_t id) {
  const struct pk_roc_process *process = &topology->processes.data[id];
  struct pk_str run = pk_strpool_get(topology->names, process->run);
  if (process->rank != PK_ROC_NONE)
    pk_put_format(out, "rank %" PRIu64, process->rank);
  else if (process->pid != PK_ROC_NONE)
    pk_put_u64(out, process->pid);
  else
    pk_put_str(out, run.size ? run : PK_STR("process"));
}

// A device's number among those of its type.
static uint64_t index_in_type(const struct pk_roc_topology *topology,
                              const struct pk_roc_device *device) {
  uint64_t index = 0;
  PK_FOR_EACH (id, topology->hosts.data[device->host].devices)
    index += topology->devices.data[*id].type == device->type &&
             topology->devices.data[*id].node < device->node;
  return index;
}

static bool is_spelled(const struct pk_roc_topology *topology, const struct pk_roc_device *device,
                       struct pk_str spelling) {
  struct pk_str type;
  uint64_t number;
  if (pk_roc_equal_in_any_case(spelling, pk_strpool_get(topology->names, device->name)))
    return true;
  if (!pk_roc_split_spelling(spelling, &type, &number))
    return false;
  if (!type.size)
    return number == device->node;
  return device->type != PK_NO_ID &&
         pk_roc_equal_in_any_case(type, pk_strpool_get(topology->names, device->type)) &&
         number == index_in_type(topology, device);
}

// Whether the spelling is the device's name without the process before it.
static bool is_own_name(const struct pk_roc_topology *topology, const struct pk_roc_device *device,
                        struct pk_str spelling) {
  struct pk_str name = pk_strpool_get(topology->names, device->name);
  pk_str_take_until(&name, '/');
  return name.size && pk_roc_equal_in_any_case(spelling, name);
}

bool pk_roc_is_device(const struct pk_roc_topology *topology, uint32_t id, struct pk_str spelling) {
  const struct pk_roc_device *device = &topology->devices.data[id];
  const char *slash = memrchr(spelling.data, '/', spelling.size);
  if (!slash)
    return is_spelled(topology, device, spelling) || is_own_name(topology, device, spelling);
  if (pk_roc_equal_in_any_case(spelling, pk_strpool_get(topology->names, device->name)))
    return true;
  return pk_str_equal(pk_str_between(spelling.data, slash),
                      pk_roc_short_host_name(topology, device->host)) &&
         is_spelled(topology, device, pk_str_between(slash + 1, pk_str_end(spelling)));
}

static uint32_t find_spelled(struct pk_roc_topology *topology, uint32_t host,
                             struct pk_str spelling) {
  PK_FOR_EACH (id, topology->hosts.data[host].devices)
    if (is_spelled(topology, &topology->devices.data[*id], spelling))
      return *id;
  PK_AUTO(pk_buffer) name = {0};
  struct pk_str type;
  uint64_t node;
  if (pk_roc_split_spelling(spelling, &type, &node) && !type.size) {
    pk_put_format(&name, "Agent %" PRIu64, node);
  } else {
    pk_put_str(&name, spelling);
    node = PK_ROC_NONE;
  }
  uint32_t text = pk_strpool_intern(topology->names, pk_buffer_str(&name));
  PK_PUSH(topology->hosts.data[host].devices, (uint32_t)topology->devices.size);
  PK_PUSH(topology->devices, (struct pk_roc_device){.host = host,
                                                    .node = node,
                                                    .name = text,
                                                    .type = PK_NO_ID,
                                                    .model = PK_NO_ID,
                                                    .product = PK_NO_ID});
  return (uint32_t)topology->devices.size - 1;
}

static uint32_t find_within_limit(struct pk_roc_topology *topology, uint32_t host,
                                  struct pk_str spelling) {
  uint32_t device =
      topology->has_too_many_devices ? PK_NO_ID : find_spelled(topology, host, spelling);
  topology->has_too_many_devices |= topology->hosts.data[host].devices.size > PK_ROC_DEVICE_LIMIT;
  return device;
}

static uint32_t find_node(struct pk_roc_topology *topology, uint32_t host, uint64_t node) {
  char text[PK_NUMBER_ROOM];
  return find_within_limit(topology, host, pk_str_between(text, pk_format_u64(text, node)));
}

void pk_roc_describe_devices(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording) {
  topology->pytorch_recordings += recording->pytorch != NULL;
  if (!recording->agents)
    return;
  uint32_t host = find_host(topology, recording->host);
  PK_FOR_EACH (agent, recording->agents->agents) {
    uint32_t id = find_node(topology, host, agent->node);
    if (id == PK_NO_ID)
      return;
    struct pk_roc_device *device = &topology->devices.data[id];
    device->type = agent->type;
    device->model = agent->model;
    device->product = agent->product;
    device->size = agent->size;
  }
}

uint32_t pk_roc_find_unnamed_device(struct pk_roc_topology *topology, uint32_t host) {
  return find_within_limit(topology, host, PK_STR("GPU"));
}

// Ranks may be on other hosts, or each see one GPU, so a number means nothing outside its process.
static uint32_t add_own_device(struct pk_roc_topology *topology,
                               const struct pk_roc_recording *recording, uint32_t host,
                               uint32_t spelling) {
  struct pk_str number =
      spelling == PK_NO_ID ? PK_STR("") : pk_strpool_get(topology->names, spelling);
  struct pk_roc_device device = {.host = host,
                                 .type = PK_NO_ID,
                                 .model = recording->pytorch->product,
                                 .product = recording->pytorch->product};
  if (!pk_parse_u64(number, &device.node))
    device.node = PK_ROC_NONE;
  PK_AUTO(pk_buffer) name = {0};
  if (topology->pytorch_recordings > 1) {
    uint32_t process = pk_roc_find_process(topology, recording, PK_ROC_NONE);
    pk_roc_put_process_name(&name, topology, process);
    pk_put_char(&name, '/');
  }
  pk_put_format(&name, "GPU%s%.*s", number.size ? " " : "", PK_EXCERPT(number));
  device.name = pk_strpool_intern(topology->names, pk_buffer_str(&name));
  PK_PUSH(topology->devices, device);
  return (uint32_t)topology->devices.size - 1;
}

static uint32_t resolve_device(struct pk_roc_topology *topology,
                               const struct pk_roc_recording *recording, uint32_t spelling) {
  uint32_t host = find_host(topology, recording->host);
  if (recording->pytorch)
    return add_own_device(topology, recording, host, spelling);
  if (spelling == PK_NO_ID)
    return pk_roc_find_unnamed_device(topology, host);
  // `rocpd convert` writes a lone quote for the device of a free.
  struct pk_str text = pk_str_trim(pk_strpool_get(topology->names, spelling));
  if (!text.size || pk_str_equal(text, PK_STR("\"")))
    return PK_NO_ID;
  const struct pk_roc_agent *agent = pk_roc_find_agent(topology->names, recording, text);
  return agent ? find_node(topology, host, agent->node) : find_within_limit(topology, host, text);
}

static void describe_by_sysinfo(struct pk_roc_device *device,
                                const struct pk_roc_sysinfo *sysinfo) {
  if (device->model != PK_NO_ID)
    return;
  device->model = sysinfo->model;
  device->product = sysinfo->product;
  device->size = sysinfo->size;
}

uint32_t pk_roc_find_device(struct pk_roc_topology *topology,
                            const struct pk_roc_recording *recording, uint32_t spelling) {
  uint32_t id = pk_idmap_intern(&topology->device_spellings, pk_pair(recording->id, spelling));
  if (PK_UNLIKELY(id == topology->device_by_spelling.size)) {
    uint32_t device = resolve_device(topology, recording, spelling);
    PK_PUSH(topology->device_by_spelling, device);
    if (device != PK_NO_ID && recording->home->workload)
      describe_by_sysinfo(&topology->devices.data[device], &recording->home->workload->sysinfo);
  }
  return topology->device_by_spelling.data[id];
}
