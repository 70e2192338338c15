// The five decoder functions: a table of loaded code objects, safe from several threads.
#include "guard.h"

#include "profkit/object/amdgpu/code_object.h"
#include "profkit/rocm/plugin/abi.h"

#include <pthread.h>

struct decoder {
  struct pk_code_object *code;
  uint32_t id;
  uint64_t load_base, memory_size;
  bool is_retired;       // it answers no more, but its strings last until its id is removed
  struct decoder *older; // where objects overlap, the newest answers
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct decoder *newest;

static struct decoder *find_by_id(uint32_t id) {
  struct decoder *decoder = newest;
  while (decoder && (decoder->is_retired || decoder->id != id))
    decoder = decoder->older;
  return decoder;
}

static struct decoder *find_by_address(uint64_t address) {
  struct decoder *decoder = newest;
  while (decoder && (decoder->is_retired || address < decoder->load_base ||
                     address - decoder->load_base >= decoder->memory_size))
    decoder = decoder->older;
  return decoder;
}

struct addition {
  const char *file;
  struct decoder decoder;
};

static struct pk_error *add(void *context) {
  struct addition *addition = context;
  if (!addition->file)
    return pk_error_new("addDecoder was given no file");
  PK_TRY(pk_code_object_open(addition->file, &addition->decoder.code));
  struct decoder *added = PK_NEW(struct decoder, 1), *replaced = find_by_id(addition->decoder.id);
  if (replaced)
    replaced->is_retired = true;
  *added = addition->decoder;
  added->older = newest;
  newest = added;
  return NULL;
}

// Each object names its own processor, so `gpu` is not needed.
int addDecoder(const char *file, uint32_t id, uint64_t load_base, uint64_t memory_size,
               uint64_t gpu) {
  (void)gpu;
  struct addition addition = {file, {.id = id, .load_base = load_base, .memory_size = memory_size}};
  pthread_mutex_lock(&lock);
  enum outcome outcome = run_guarded(add, &addition, true);
  if (outcome != SUCCEEDED)
    pk_code_object_close(addition.decoder.code);
  pthread_mutex_unlock(&lock);
  return outcome != SUCCEEDED;
}

int removeDecoder(uint32_t id, uint64_t load_base) {
  pthread_mutex_lock(&lock);
  const struct decoder *current = find_by_id(id);
  bool is_found = current && current->load_base == load_base;
  for (struct decoder **link = &newest; is_found && *link;) {
    struct decoder *decoder = *link;
    if (decoder->id != id) {
      link = &decoder->older;
      continue;
    }
    *link = decoder->older;
    pk_code_object_close(decoder->code);
    free(decoder);
  }
  pthread_mutex_unlock(&lock);
  return is_found;
}

struct lookup {
  struct pk_code_object *code;
  uint64_t offset;
  struct pk_instruction found;
};

static struct pk_error *look_up(void *context) {
  struct lookup *lookup = context;
  lookup->found = pk_code_object_decode(lookup->code, lookup->offset);
  return NULL;
}

static struct pk_rp_instruction decode(struct decoder *decoder, uint64_t offset) {
  struct lookup lookup = {decoder ? decoder->code : NULL, offset};
  if (decoder && run_guarded(look_up, &lookup, true) == RAN_OUT_OF_MEMORY)
    decoder->is_retired = true;
  return (struct pk_rp_instruction){lookup.found.text, lookup.found.all_sources, lookup.found.size};
}

struct pk_rp_instruction getInstructionFromAddr(uint64_t address) {
  pthread_mutex_lock(&lock);
  struct decoder *decoder = find_by_address(address);
  struct pk_rp_instruction result = decode(decoder, decoder ? address - decoder->load_base : 0);
  pthread_mutex_unlock(&lock);
  return result;
}

struct pk_rp_instruction getInstructionFromID(uint32_t id, uint64_t offset) {
  pthread_mutex_lock(&lock);
  struct pk_rp_instruction result = decode(find_by_id(id), offset);
  pthread_mutex_unlock(&lock);
  return result;
}

const char *getSymbolName(uint64_t address) {
  pthread_mutex_lock(&lock);
  const struct decoder *decoder = find_by_address(address);
  uint64_t offset = decoder ? address - decoder->load_base : 0;
  const struct pk_symbol *function =
      decoder ? pk_code_object_find_function(decoder->code, offset) : NULL;
  const char *name = function && function->address == offset ? function->name : NULL;
  pthread_mutex_unlock(&lock);
  return name;
}
