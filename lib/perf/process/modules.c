#include "profkit/perf/modules.h"

#include "profkit/perf/processes.h"
#include "profkit/support/base/buffer.h"
#include "profkit/support/base/remap.h"

void pk_perf_modules_cleanup(struct pk_perf_modules *modules) {
  free(modules->data);
  pk_strpool_free(modules->keys);
  pk_strpool_free(modules->listed_paths);
  free(modules->listed_ids.data);
  pk_arena_cleanup(&modules->texts);
}

static bool is_anonymous(struct pk_str path) {
  static const char *const prefixes[] = {"//anon", "[heap]",  "[stack",         "[anon",
                                         "/SYSV",  "/memfd:", "/anon_hugepage", "/dev/zero"};
  for (size_t i = 0; i < PK_COUNT(prefixes); i++)
    if (pk_str_starts_with(path, pk_str_of(prefixes[i])))
      return true;
  return !path.size;
}

// perf names the kernel's image by its path if it knew one.
static bool is_kernel_image(struct pk_str path) {
  if (pk_str_starts_with(path, PK_STR("[kernel.kallsyms")))
    return true;
  return !pk_str_starts_with(path, PK_STR("[")) && !pk_str_contains(path, PK_STR(".ko"));
}

static struct pk_perf_module classify(const struct pk_perf_mapping *mapping, struct pk_str *path,
                                      struct pk_str *anchor) {
  if (mapping->is_bpf)
    return (struct pk_perf_module){PK_PERF_BPF};
  if (mapping->is_kernel && !is_kernel_image(*path))
    return (struct pk_perf_module){PK_PERF_KERNEL_MODULE, .anchor_address = mapping->start};
  if (mapping->is_kernel) {
    *anchor = *path;
    pk_str_take_until(anchor, ']');
    *path = PK_STR(PK_PERF_KERNEL_NAME);
    return (struct pk_perf_module){PK_PERF_KERNEL, .anchor_address = mapping->offset};
  }
  if (is_anonymous(*path)) {
    *path = PK_STR("[JIT]");
    return (struct pk_perf_module){PK_PERF_ANONYMOUS, .pid = mapping->pid};
  }
  bool is_deleted = pk_str_drop_suffix(path, " (deleted)");
  return (struct pk_perf_module){pk_str_equal(*path, PK_STR("[vdso]")) ? PK_PERF_VDSO
                                                                       : PK_PERF_FILE,
                                 .device = mapping->device, .inode = mapping->inode,
                                 .is_deleted = is_deleted, .code_offset = mapping->offset};
}

struct pk_perf_map pk_perf_modules_map(struct pk_perf_modules *modules,
                                       const struct pk_perf_mapping *mapping) {
  struct pk_str path = mapping->path, anchor = PK_STR("");
  struct pk_perf_module module = classify(mapping, &path, &anchor);
  struct pk_str build_id = mapping->build_id.size ? mapping->build_id : PK_STR("");
  PK_AUTO(pk_buffer) key = {0};
  pk_put_le64(&key, pk_pair(module.kind, (uint32_t)module.pid));
  pk_put_le64(&key, module.anchor_address);
  pk_put_le64(&key, module.inode);
  pk_put_le64(&key, path.size);
  pk_put_str(&key, path);
  pk_put_str(&key, build_id);
  modules->keys = modules->keys ? modules->keys : pk_strpool_new();
  uint32_t id = pk_strpool_intern(modules->keys, pk_buffer_str(&key));
  if (id == modules->size) {
    module.path = pk_arena_copy(&modules->texts, path).data;
    module.build_id = pk_arena_copy(&modules->texts, build_id);
    module.anchor = pk_arena_copy(&modules->texts, anchor).data;
    PK_PUSH(*modules, module);
  }
  bool is_file = module.kind == PK_PERF_FILE || module.kind == PK_PERF_VDSO;
  return (struct pk_perf_map){.start = mapping->start,
                              .end = pk_add_capped(mapping->start, mapping->length),
                              .offset = module.kind == PK_PERF_VDSO ? 0
                                        : is_file                   ? mapping->offset
                                                                    : mapping->start,
                              .module = id};
}

void pk_perf_modules_list_id(struct pk_perf_modules *modules, struct pk_str path,
                             struct pk_str build_id, bool is_kernel) {
  pk_str_drop_suffix(&path, " (deleted)");
  modules->listed_paths = modules->listed_paths ? modules->listed_paths : pk_strpool_new();
  path = is_kernel && is_kernel_image(path) ? PK_STR(PK_PERF_KERNEL_NAME) : path;
  if (pk_strpool_intern(modules->listed_paths, path) == modules->listed_ids.size)
    PK_PUSH(modules->listed_ids, pk_arena_copy(&modules->texts, build_id));
}

// perf reads the ids when the recording ends, so each is that of the last file at its path.
void pk_perf_modules_apply_ids(struct pk_perf_modules *modules) {
  if (!modules->listed_paths)
    return;
  PK_AUTO(pk_remap) last_by_path = {0};
  for (uint32_t id = 0; id < modules->size; id++) {
    uint32_t path = pk_strpool_intern(modules->listed_paths, pk_str_of(modules->data[id].path));
    uint32_t last = pk_remap_get(&last_by_path, path);
    if (last == PK_NO_ID || modules->data[id].latest_map >= modules->data[last].latest_map)
      pk_remap_set(&last_by_path, path, id);
  }
  PK_FOR_EACH (module, *modules) {
    uint32_t path = pk_strpool_intern(modules->listed_paths, pk_str_of(module->path));
    if (module->build_id.size || path >= modules->listed_ids.size)
      continue;
    const struct pk_perf_module *last = &modules->data[pk_remap_get(&last_by_path, path)];
    module->is_superseded = module->inode && last->inode && module->device == last->device &&
                            module->inode != last->inode;
    if (!module->is_superseded)
      module->build_id = modules->listed_ids.data[path];
  }
}

bool pk_perf_is_recorded_id(struct pk_str recorded, struct pk_str build_id) {
  enum { LONGEST = 20 };
  build_id.size = PK_MIN(build_id.size, LONGEST);
  if (!build_id.size || !pk_str_starts_with(recorded, build_id))
    return false;
  for (size_t i = build_id.size; i < recorded.size; i++)
    if (recorded.data[i])
      return false;
  return true;
}
