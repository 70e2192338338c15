#include "profkit/symbolize/symbolizer.h"

#include <pthread.h>

struct pk_symbolizer {
  const struct pk_object *object;
  struct pk_symbol_table symbols;

  pthread_mutex_t lock;   // for the rest
  struct pk_dwarf *dwarf; // null until frames are asked for
  struct pk_idmap addresses;
  PK_VECTOR(struct pk_source_frames) frames; // by id in `addresses`
  struct pk_arena memory;
};

// Ranks rise with each of these, the most important first: a size, not being weak, being global,
// fewer leading underscores and a longer name.
static uint64_t rank_as_perf(const struct pk_symbol *symbol) {
  unsigned kind = (symbol->size ? 4U : 0) + (symbol->binding != PK_SYMBOL_WEAK ? 2U : 0) +
                  (symbol->binding == PK_SYMBOL_GLOBAL);
  size_t underscores = PK_MIN(strspn(symbol->name, "_"), UINT8_MAX);
  return pk_pair(kind << 8 | (uint32_t)(UINT8_MAX - underscores), (uint32_t)strlen(symbol->name));
}

struct pk_symbolizer *pk_symbolizer_open(const struct pk_object *object,
                                         const struct pk_symbol_rules *rules) {
  static const struct pk_symbol_rules perf_rules = {.rank = rank_as_perf};
  struct pk_symbolizer *symbolizer = PK_NEW(struct pk_symbolizer, 1);
  *symbolizer = (struct pk_symbolizer){
      .object = object,
      .symbols = pk_symbol_table_build(object, object->symbols.data, object->symbols.size,
                                       rules ? rules : &perf_rules),
      .lock = PTHREAD_MUTEX_INITIALIZER,
  };
  return symbolizer;
}

void pk_symbolizer_close(struct pk_symbolizer *symbolizer) {
  if (!symbolizer)
    return;
  pk_symbol_table_cleanup(&symbolizer->symbols);
  pk_dwarf_close(symbolizer->dwarf);
  pk_idmap_cleanup(&symbolizer->addresses);
  free(symbolizer->frames.data);
  pk_arena_cleanup(&symbolizer->memory);
  free(symbolizer);
}

const struct pk_object *pk_symbolizer_object(const struct pk_symbolizer *symbolizer) {
  return symbolizer->object;
}

const struct pk_symbol_table *pk_symbolizer_symbols(const struct pk_symbolizer *symbolizer) {
  return &symbolizer->symbols;
}

// Another thread may have found the same frames meanwhile.
static uint32_t keep_frames(struct pk_symbolizer *symbolizer, uint64_t address,
                            const struct pk_source_frame_vector *found) {
  uint32_t id = pk_idmap_intern(&symbolizer->addresses, address);
  if (id < symbolizer->frames.size)
    return id;
  struct pk_source_frame *copy = pk_arena_alloc(&symbolizer->memory, found->size * sizeof *copy);
  for (size_t i = 0; i < found->size; i++)
    copy[i] = found->data[i];
  PK_PUSH(symbolizer->frames, (struct pk_source_frames){copy, found->size});
  return id;
}

struct pk_source_frames pk_symbolize(struct pk_symbolizer *symbolizer, uint64_t address) {
  pthread_mutex_lock(&symbolizer->lock);
  if (!symbolizer->dwarf)
    symbolizer->dwarf = pk_dwarf_open(symbolizer->object, PK_PATHS_AS_LLVM);
  uint32_t id = pk_idmap_find(&symbolizer->addresses, address);
  if (id == PK_NO_ID) {
    pthread_mutex_unlock(&symbolizer->lock);
    PK_AUTO(pk_source_frame_vector) found = pk_dwarf_find_frames(symbolizer->dwarf, address);
    pthread_mutex_lock(&symbolizer->lock);
    id = keep_frames(symbolizer, address, &found);
  }
  struct pk_source_frames frames = symbolizer->frames.data[id];
  pthread_mutex_unlock(&symbolizer->lock);
  return frames;
}
