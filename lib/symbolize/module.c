#include "profkit/symbolize/module.h"

#include "namesakes.h"
#include "profkit/object/source_path.h"

enum { NEEDS_FRAMES = PK_KEEP_LINES | PK_KEEP_INLINING };

struct pk_module {
  struct pk_symbolizer *symbolizer;
  struct pk_functions *functions;
  uint32_t name; // a text
  unsigned details;
  bool prefers_symbols;
  struct pk_namesakes *namesakes;

  // Units spell the path of one header in several ways. The first that is met stands for them all.
  struct pk_idmap paths;                // by their address in memory
  struct pk_id_vector path_texts;       // by id in `paths`
  struct pk_strpool *plain_paths;       // without `.` and `..`
  struct pk_id_vector plain_path_texts; // by id in `plain_paths`

  struct pk_idmap symbols;              // by their address in memory
  struct pk_id_vector symbol_functions; // by id in `symbols`

  struct pk_idmap names;                  // from the debug information, by their address in memory
  struct pk_idmap declarations;           // pairs of a file and a line
  struct pk_idmap named_functions;        // pairs of such a name and a declaration
  struct pk_id_vector named_function_ids; // by id in `named_functions`

  struct pk_idmap addresses;
  struct pk_u64_vector location_ends; // by id in `addresses`
  struct pk_id_vector locations;
};

struct pk_module *pk_module_open(struct pk_symbolizer *symbolizer, struct pk_functions *functions,
                                 struct pk_str name, unsigned details) {
  struct pk_module *module = PK_NEW(struct pk_module, 1);
  *module = (struct pk_module){
      .symbolizer = symbolizer,
      .functions = functions,
      .name = pk_intern_text(functions, name),
      .details = details,
      .namesakes = pk_namesakes_find(pk_symbolizer_symbols(symbolizer)),
      .plain_paths = pk_strpool_new(),
  };
  PK_RESERVE(module->locations, 1);
  return module;
}

void pk_module_close(struct pk_module *module) {
  if (!module)
    return;
  pk_namesakes_free(module->namesakes);
  pk_idmap_cleanup(&module->paths);
  pk_id_vector_cleanup(&module->path_texts);
  pk_strpool_free(module->plain_paths);
  pk_id_vector_cleanup(&module->plain_path_texts);
  pk_idmap_cleanup(&module->symbols);
  pk_idmap_cleanup(&module->names);
  pk_idmap_cleanup(&module->declarations);
  pk_idmap_cleanup(&module->named_functions);
  pk_id_vector_cleanup(&module->symbol_functions);
  pk_id_vector_cleanup(&module->named_function_ids);
  pk_idmap_cleanup(&module->addresses);
  pk_u64_vector_cleanup(&module->location_ends);
  pk_id_vector_cleanup(&module->locations);
  free(module);
}

void pk_module_prefer_symbols(struct pk_module *module) { module->prefers_symbols = true; }

static bool goes_by_symbols(const struct pk_module *module) {
  return module->prefers_symbols && !(module->details & PK_KEEP_SOURCE);
}

static uint32_t add_path(struct pk_module *module, const char *path) {
  if (!path)
    return PK_NO_TEXT;
  uint32_t id = pk_idmap_intern(&module->paths, (uintptr_t)path);
  if (id == module->path_texts.size) {
    PK_AUTO(pk_buffer) plain = {0};
    pk_put_plain_path(&plain, path);
    uint32_t plain_id = pk_strpool_intern(module->plain_paths, pk_buffer_str(&plain));
    if (plain_id == module->plain_path_texts.size)
      PK_PUSH(module->plain_path_texts, pk_intern_text(module->functions, pk_str_of(path)));
    PK_PUSH(module->path_texts, module->plain_path_texts.data[plain_id]);
  }
  return module->path_texts.data[id];
}

// With only line tables, a function's entry does not say where it is.
static const char *path_of_function(const struct pk_source_frame *frame) {
  return frame->function.path ? frame->function.path : frame->location.path;
}

struct source {
  const char *path; // may be null
  uint32_t line;
};

static struct source find_source(struct pk_module *module, const struct pk_symbol *symbol) {
  struct pk_source_frames frames = pk_symbolize(module->symbolizer, symbol->address);
  const struct pk_source_frame *frame = frames.size ? &frames.data[frames.size - 1] : NULL;
  if (!frame || !path_of_function(frame))
    return (struct source){.path = symbol->file};
  return (struct source){path_of_function(frame),
                         frame->function.line ? frame->function.line : frame->location.line};
}

// The namesakes from units with other names can be in the same file only if that is a header, so
// their debug information need not be read.
static bool has_namesake_in(struct pk_module *module, const struct pk_symbol *symbol,
                            const char *path) {
  if (symbol->file && strcmp(pk_source_base_name(symbol->file), pk_source_base_name(path)) != 0)
    return true;
  for (const struct pk_symbol *other = symbol;
       (other = pk_next_namesake_in_file(module->namesakes, other)) != symbol;)
    if (add_path(module, find_source(module, other).path) == add_path(module, path))
      return true;
  return false;
}

// The symbolizer's symbol that this one is, or is a copy of; else this one.
static const struct pk_symbol *find_original(const struct pk_module *module,
                                             const struct pk_symbol *symbol) {
  uint64_t place =
      pk_object_place(pk_symbolizer_object(module->symbolizer), symbol->section, symbol->address);
  const struct pk_symbol *found =
      pk_symbol_table_find(pk_symbolizer_symbols(module->symbolizer), place);
  return found && strcmp(found->name, symbol->name) == 0 ? found : symbol;
}

uint32_t pk_module_add_demangled(struct pk_module *module, const struct pk_symbol *symbol,
                                 struct pk_str name) {
  symbol = find_original(module, symbol);
  const struct pk_object *object = pk_symbolizer_object(module->symbolizer);
  struct pk_function_key key = {.symbol = pk_str_of(pk_object_source_name(object, symbol->name)),
                                .name = name,
                                .module = pk_text(module->functions, module->name)};
  uint32_t number = pk_namesake_number(module->namesakes, symbol);
  if (number && goes_by_symbols(module)) {
    key.file = pk_str_of(symbol->file ? symbol->file : "");
    key.variant = pk_next_namesake_in_file(module->namesakes, symbol) == symbol ? 0 : number;
  } else if (number || module->details & PK_KEEP_SOURCE) {
    struct source source = find_source(module, symbol);
    key.file = pk_text(module->functions, add_path(module, source.path));
    key.line = source.line;
    if (number && (!source.path || has_namesake_in(module, symbol, source.path)))
      key.variant = number;
  }
  return pk_functions_add(module->functions, &key);
}

uint32_t pk_module_add_function(struct pk_module *module, const struct pk_symbol *symbol) {
  return pk_module_add_demangled(module, symbol, PK_STR(""));
}

static uint32_t add_symbol_once(struct pk_module *module, const struct pk_symbol *symbol) {
  uint32_t id = pk_idmap_intern(&module->symbols, (uintptr_t)symbol);
  if (id == module->symbol_functions.size)
    PK_PUSH(module->symbol_functions, pk_module_add_function(module, symbol));
  return module->symbol_functions.data[id];
}

// g++ gives static functions and lambdas a bare name, such as `run` or `operator()`, so only their
// line tells them apart. A bare name that is a symbol's too is that of a C function.
static uint32_t add_named_function(struct pk_module *module, const struct pk_source_frame *frame) {
  const struct pk_source_function *function = &frame->function;
  uint32_t line = function->line ? function->line : function->class_line;
  uint32_t file = add_path(module, path_of_function(frame));
  uint32_t name = pk_idmap_intern(&module->names, (uintptr_t)function->name);
  uint32_t declaration = pk_idmap_intern(&module->declarations, pk_pair(file, line));
  uint32_t id = pk_idmap_intern(&module->named_functions, pk_pair(name, declaration));
  if (id == module->named_function_ids.size) {
    bool is_mangled =
        strncmp(function->name, "_Z", 2) == 0 || strncmp(function->name, "_R", 2) == 0;
    bool is_unique = is_mangled || pk_is_symbol_name(module->namesakes, function->name);
    struct pk_function_key key = {.symbol = pk_str_of(function->name),
                                  .module = pk_text(module->functions, module->name),
                                  .file = pk_text(module->functions, file),
                                  .line = line,
                                  .variant = is_unique ? 0 : line};
    PK_PUSH(module->named_function_ids, pk_functions_add(module->functions, &key));
  }
  return module->named_function_ids.data[id];
}

static void add_location(struct pk_module *module, struct pk_profile *profile,
                         struct pk_location location, struct pk_source_location source) {
  uint32_t file = add_path(module, source.path);
  location.line = source.line;
  if (source.line && file != module->functions->data[location.function].file)
    location.file = file;
  PK_PUSH(module->locations, pk_profile_add_location(profile, location));
}

static void add_new_address(struct pk_module *module, struct pk_profile *profile,
                            uint64_t address) {
  const struct pk_symbol *symbol =
      pk_symbol_table_find(pk_symbolizer_symbols(module->symbolizer), address);
  struct pk_source_frames frames = {0};
  if (symbol ? module->details & NEEDS_FRAMES : !goes_by_symbols(module))
    frames = pk_symbolize(module->symbolizer, address);
  struct pk_source_frame outermost =
      frames.size ? frames.data[--frames.size] : (struct pk_source_frame){0};
  if (!symbol && !outermost.function.name)
    return;
  uint32_t function =
      symbol ? add_symbol_once(module, symbol) : add_named_function(module, &outermost);
  add_location(module, profile, (struct pk_location){.function = function}, outermost.location);
  for (size_t i = module->details & PK_KEEP_INLINING ? frames.size : 0; i--;) {
    const struct pk_source_frame *frame = &frames.data[i];
    if (frame->function.name)
      add_location(
          module, profile,
          (struct pk_location){.function = add_named_function(module, frame), .is_inlined = true},
          frame->location);
  }
}

struct pk_location_ids pk_module_add_locations(struct pk_module *module, struct pk_profile *profile,
                                               uint64_t address) {
  uint32_t id = pk_idmap_intern(&module->addresses, address);
  if (id == module->location_ends.size) {
    add_new_address(module, profile, address);
    PK_PUSH(module->location_ends, module->locations.size);
  }
  size_t start = id ? module->location_ends.data[id - 1] : 0;
  return (struct pk_location_ids){module->locations.data + start,
                                  module->location_ends.data[id] - start};
}
