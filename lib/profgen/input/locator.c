#include "locator.h"

#include "profkit/support/base/diagnostics.h"

void pk_parse_build_id(struct pk_str text, struct pk_buffer *build_id) {
  for (uint64_t byte; text.size >= 2 && pk_parse_hex((struct pk_str){text.data, 2}, &byte);
       text = pk_str_skip(text, 2))
    pk_put_char(build_id, (char)byte);
}

// A library is often given by a link, such as libz.so, and recorded under its real name.
static bool has_name_of(const struct pk_object *program, const struct pk_perf_module *module) {
  PK_AUTO_FREE char *real_path = realpath(program->input->name, NULL);
  const char *name = basename(module->path);
  return strcmp(name, basename(program->input->name)) == 0 ||
         (real_path && strcmp(name, basename(real_path)) == 0);
}

bool pk_is_the_binary(const struct pk_code *code, const struct pk_profgen_options *options,
                      const struct pk_perf_module *module) {
  const struct pk_object *program = pk_code_facts(code)->program;
  if (module->kind != PK_PERF_KERNEL && (module->kind != PK_PERF_FILE || options->is_kernel))
    return false;
  if (module->is_superseded)
    return false;
  if (module->build_id.size)
    return pk_perf_is_recorded_id(module->build_id, program->build_id);
  return module->kind == PK_PERF_KERNEL ? options->is_kernel : has_name_of(program, module);
}

// If the file lacks the symbol that the map names, that is taken to start the code.
static uint64_t find_kernel_shift(const struct pk_code *code, const struct pk_perf_module *module) {
  PK_FOR_EACH (symbol, pk_code_object(code)->symbols)
    if (*module->anchor && strcmp(symbol->name, module->anchor) == 0)
      return module->anchor_address - symbol->address;
  return module->anchor_address - pk_code_facts(code)->base;
}

// Whether a module has the binary's very path. Others of its base name are then other programs.
static bool is_among_paths(const char *real_path, const struct pk_perf_modules *modules) {
  PK_FOR_EACH (module, *modules)
    if (real_path && strcmp(module->path, real_path) == 0)
      return true;
  return false;
}

struct pk_locator pk_locator_start(const struct pk_code *code,
                                   const struct pk_profgen_options *options,
                                   const struct pk_perf_modules *modules,
                                   const struct pk_perf_processes *processes) {
  struct pk_locator locator = {.code = code,
                               .modules = modules,
                               .matches = PK_NEW(struct pk_module_match, modules->size),
                               .is_certain = true};
  PK_AUTO_FREE char *path = realpath(options->binary, NULL);
  bool goes_by_path = is_among_paths(path, modules);
  for (size_t i = 0; i < modules->size; i++) {
    const struct pk_perf_module *module = &modules->data[i];
    bool is_namesake = goes_by_path && !module->build_id.size && strcmp(module->path, path) != 0;
    if (module->is_superseded && has_name_of(pk_code_facts(code)->program, module))
      pk_warn("%s was replaced during the recording, and the samples from before are left out; "
              "perf record --buildid-mmap tells the builds apart",
              module->path);
    if (is_namesake || !pk_is_the_binary(code, options, module))
      continue;
    locator.has_binary = locator.matches[i].is_binary = true;
    locator.is_certain &= module->build_id.size > 0;
    if (module->kind == PK_PERF_KERNEL) {
      locator.matches[i].kernel_shift =
          module->anchor_address ? find_kernel_shift(code, module) : 0;
      locator.kernel = pk_perf_view_of(processes, PK_PERF_KERNEL_PID, UINT64_MAX);
    }
  }
  locator.is_certain &= locator.has_binary;
  return locator;
}

static void put_build_id(struct pk_buffer *out, struct pk_str id) {
  pk_put_format(out, "%s", id.size ? "build id " : "no build id");
  PK_FOR_EACH (byte, id)
    pk_put_format(out, "%02x", (unsigned char)*byte);
}

struct pk_error *pk_refuse_other_build(const struct pk_code *code,
                                       const struct pk_profgen_options *options,
                                       const struct pk_perf_modules *modules) {
  const struct pk_object *program = pk_code_facts(code)->program;
  PK_FOR_EACH (module, *modules) {
    bool is_namesake =
        options->is_kernel ? module->kind == PK_PERF_KERNEL : has_name_of(program, module);
    if (!module->build_id.size || !is_namesake)
      continue;
    struct pk_error *error =
        pk_error_new("%s is not the build that was recorded: it has ", program->input->name);
    put_build_id(&error->message, program->build_id);
    pk_put_format(&error->message, ", and %s had ", module->path);
    put_build_id(&error->message, module->build_id);
    return error;
  }
  return options->is_kernel
             ? pk_error_new("Kernel is requested, but no kernel is found in mmap events.")
             : NULL;
}

void pk_describe_missing_binary(struct pk_buffer *out, const struct pk_code *code,
                                const struct pk_perf_modules *modules) {
  enum { MOST_LISTED = 4 };
  const struct pk_object *program = pk_code_facts(code)->program;
  pk_put_format(out, "no process maps %s (", program->input->name);
  put_build_id(out, program->build_id);
  pk_put_format(out, ")");
  size_t count = 0;
  PK_FOR_EACH (module, *modules) {
    if (module->kind != PK_PERF_FILE || ++count > MOST_LISTED)
      continue;
    pk_put_format(out, "%s%s (", count == 1 ? "; the recording has " : ", ", module->path);
    put_build_id(out, module->build_id);
    pk_put_format(out, ")");
  }
  if (count > MOST_LISTED)
    pk_put_format(out, " and %zu more", count - MOST_LISTED);
}

static const struct pk_perf_map *find_map(struct pk_map_cache *cache, struct pk_perf_view view,
                                          uint64_t address) {
  uint64_t page = address >> 12;
  struct pk_cached_page *cached = &cache->pages[page % PK_CACHED_PAGES];
  // The kernel's maps need not start or end on a page.
  bool is_known = cached->page == page && pk_perf_views_equal(cached->view, view) && cached->map &&
                  cached->map->start <= address && address < cached->map->end;
  if (!is_known)
    *cached = (struct pk_cached_page){view, page, pk_perf_find_map(view, address)};
  return cached->map;
}

uint64_t pk_locate_offset(const struct pk_code *code, uint64_t offset) {
  PK_FOR_EACH (segment, pk_code_facts(code)->program->segments)
    if (segment->is_code && offset - segment->offset < segment->file_size)
      return segment->address + (offset - segment->offset);
  return PK_EXTERNAL_ADDRESS;
}

uint64_t pk_locate(const struct pk_locator *locator, struct pk_map_cache *cache,
                   struct pk_perf_view view, uint64_t address) {
  if (!locator->has_binary)
    return address;
  const struct pk_perf_map *map =
      find_map(cache, locator->kernel.space ? locator->kernel : view, address);
  if (!map || !locator->matches[map->module].is_binary)
    return PK_EXTERNAL_ADDRESS;
  if (locator->modules->data[map->module].kind == PK_PERF_KERNEL)
    return address - locator->matches[map->module].kernel_shift;
  return pk_locate_offset(locator->code, address - map->start + map->offset);
}
