#include "binaries.h"

#include "../stack/unwind_rules.h"

#include <sys/resource.h>

// Each module keeps its file and its debug files open, and a whole machine has more than the usual
// limit allows.
static void allow_open_files(size_t module_count) {
  enum { FILES_PER_MODULE = 4 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || module_count < limit.rlim_cur / FILES_PER_MODULE)
    return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

struct pk_perf_binaries pk_perf_binaries_start(const struct pk_perf_recording *recording,
                                               const struct pk_perf_search *search) {
  allow_open_files(recording->modules.size);
  struct pk_perf_binaries binaries = {
      recording, search, PK_NEW(struct pk_perf_binary, recording->modules.size), PK_NO_ID};
  for (uint32_t module = 0; module < recording->modules.size; module++) {
    pthread_mutex_init(&binaries.by_module[module].lock, NULL);
    if (recording->modules.data[module].kind == PK_PERF_KERNEL)
      binaries.kernel = module;
  }
  return binaries;
}

void pk_perf_binaries_cleanup(struct pk_perf_binaries *binaries) {
  for (size_t module = 0; binaries->by_module && module < binaries->recording->modules.size;
       module++) {
    struct pk_perf_binary *binary = &binaries->by_module[module];
    pk_symbol_list_cleanup(&binary->listed);
    pk_unwind_table_free(binary->unwind_table);
    pk_symbolizer_close(binary->symbolizer);
    pk_object_close(binary->own.object);
    pk_input_close(binary->own.input);
    pk_error_free(binary->error);
    pthread_mutex_destroy(&binary->lock);
  }
  free(binaries->by_module);
}

static uint64_t find_kernel_shift(const struct pk_perf_module *module,
                                  const struct pk_object *object) {
  PK_FOR_EACH (symbol, object->symbols)
    if (module->anchor_address && strcmp(symbol->name, module->anchor) == 0)
      return module->anchor_address - symbol->address;
  return 0;
}

static void load(const struct pk_perf_binaries *binaries, const struct pk_perf_module *module,
                 struct pk_perf_binary *binary) {
  pk_perf_search_for(binaries, module, binary);
  if (!binary->object)
    return;
  if (module->kind == PK_PERF_KERNEL_MODULE) {
    pk_list_module_symbols(&binary->listed, binary->object);
    return;
  }
  binary->symbolizer = pk_symbolizer_open(binary->object, NULL);
  if (module->kind == PK_PERF_KERNEL) {
    binary->kernel_shift = find_kernel_shift(module, binary->object);
    return;
  }
  binary->unwind_table = pk_unwind_table_new(binary->object);
  pk_list_plt_stubs(&binary->listed, binary->symbolizer);
}

const struct pk_perf_binary *pk_perf_binary_of(struct pk_perf_binaries *binaries, uint32_t module) {
  struct pk_perf_binary *binary = &binaries->by_module[module];
  if (binary->is_ready)
    return binary;
  pthread_mutex_lock(&binary->lock);
  if (!binary->is_ready)
    load(binaries, &binaries->recording->modules.data[module], binary);
  binary->is_ready = true;
  pthread_mutex_unlock(&binary->lock);
  return binary;
}

bool pk_perf_binary_address(struct pk_perf_binaries *binaries, uint32_t id, uint64_t offset,
                            uint64_t *address) {
  const struct pk_perf_binary *binary = pk_perf_binary_of(binaries, id);
  const struct pk_perf_module *module = &binaries->recording->modules.data[id];
  *address = offset - binary->kernel_shift;
  return binary->symbolizer && (module->kind == PK_PERF_KERNEL ||
                                pk_perf_file_address(module, binary->object, offset, address));
}

// kallsyms calls the module in `/lib/modules/.../snd-pcm.ko.xz` `snd_pcm`.
static bool is_module_named(const char *path, const char *name) {
  const char *own = basename(path) + (*path == '[');
  for (; *name; own++, name++)
    if (*own != *name && !(*own == '-' && *name == '_'))
      return false;
  return *own == '.' || *own == ']';
}

// A module's addresses in kallsyms hold only until the machine starts again, and the kernel moves
// then.
static const char *find_in_kallsyms(struct pk_perf_binaries *binaries, const char *path,
                                    uint64_t address) {
  const struct pk_perf_binary *kernel =
      binaries->kernel == PK_NO_ID ? NULL : pk_perf_binary_of(binaries, binaries->kernel);
  const struct pk_listed_symbol *symbol =
      kernel && !kernel->kernel_shift ? pk_symbol_list_find(&kernel->listed, address) : NULL;
  return symbol && symbol->module && is_module_named(path, symbol->module) ? symbol->name : NULL;
}

const char *pk_perf_listed_name(struct pk_perf_binaries *binaries, uint32_t id, uint64_t offset) {
  const struct pk_perf_binary *binary = pk_perf_binary_of(binaries, id);
  const struct pk_perf_module *module = &binaries->recording->modules.data[id];
  uint64_t address = offset - binary->kernel_shift;
  if (module->kind == PK_PERF_BPF)
    return module->path;
  if (module->kind == PK_PERF_KERNEL_MODULE && !binary->object)
    return find_in_kallsyms(binaries, module->path, offset);
  if (module->kind == PK_PERF_KERNEL_MODULE)
    address = offset - module->anchor_address;
  else if (binary->object && !pk_perf_binary_address(binaries, id, offset, &address))
    return NULL;
  const struct pk_listed_symbol *symbol = pk_symbol_list_find(&binary->listed, address);
  return symbol && !(symbol->module && binary->kernel_shift) ? symbol->name : NULL;
}

const struct pk_unwind_rule *pk_perf_find_unwind_rule(struct pk_perf_binaries *binaries,
                                                      uint32_t module, uint64_t offset) {
  struct pk_unwind_table *table = pk_perf_binary_of(binaries, module)->unwind_table;
  uint64_t address;
  return table && pk_perf_binary_address(binaries, module, offset, &address)
             ? pk_unwind_find_rule(table, address)
             : NULL;
}

struct pk_error *pk_perf_binaries_check(const struct pk_perf_binaries *binaries) {
  for (size_t module = 0; module < binaries->recording->modules.size; module++) {
    struct pk_perf_binary *binary = &binaries->by_module[module];
    struct pk_error *error = binary->error;
    binary->error = NULL;
    PK_TRY(error);
    if (binary->object)
      PK_TRY(pk_input_check(binary->object->input));
  }
  return NULL;
}
