// The source frames of instructions, a stretch at a time. Any thread looks them up, and one gives
// their names ids, so that those do not depend on timing.
#include "state.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"

// What the debug information says of some instructions.
struct lookup {
  struct pk_source_frame_vector frames; // innermost first for each
  struct pk_id_vector depths;           // by instruction
};

static void lookup_cleanup(struct lookup *lookup) {
  pk_source_frame_vector_cleanup(&lookup->frames);
  pk_id_vector_cleanup(&lookup->depths);
}

static void release_lookup(void *lookup) { lookup_cleanup(lookup); }

// The depth of an instruction whose frames are those of the one before.
#define AS_BEFORE UINT32_MAX

static bool repeats_last_frames(const struct pk_source_frame_vector *all,
                                const struct pk_source_frame_vector *frames) {
  for (size_t i = 0; i < frames->size; i++) {
    const struct pk_source_frame *a = &frames->data[i];
    const struct pk_source_frame *b = &all->data[all->size - frames->size + i];
    if (a->function.name != b->function.name || a->function.line != b->function.line ||
        a->function.class_line != b->function.class_line || a->location.line != b->location.line ||
        a->location.discriminator != b->location.discriminator)
      return false;
  }
  return true;
}

static void look_up(const struct pk_code *code, const struct pk_decoded_stretch *decoded,
                    struct lookup *lookup) {
  size_t last_depth = SIZE_MAX;
  PK_FOR_EACH (instruction, decoded->instructions) {
    PK_AUTO(pk_source_frame_vector) frames =
        pk_dwarf_find_frames(code->dwarf, instruction->address);
    bool repeats = frames.size == last_depth && repeats_last_frames(&lookup->frames, &frames);
    PK_PUSH(lookup->depths, repeats ? AS_BEFORE : (uint32_t)frames.size);
    if (!repeats)
      PK_APPEND(lookup->frames, frames.data, frames.size);
    last_depth = frames.size;
  }
}

// Removes the lowest component: a set bit for 0, or else 7 or 14 bits.
static uint32_t take_component(uint32_t *discriminator) {
  uint32_t bits = *discriminator;
  if (bits & 1) {
    *discriminator >>= 1;
    return 0;
  }
  bool is_long = bits & 64;
  *discriminator >>= is_long ? 14 : 7;
  return (bits >> 1 & 31) | (is_long ? bits >> 2 & 0xfe0 : 0);
}

// LLVM packs a base and the factor by which code was unrolled into a discriminator, or a probe.
static void decode_discriminator(struct pk_code_frame *frame) {
  uint32_t bits = frame->discriminator;
  if ((bits & 7) == 7 && bits > 7) {
    frame->base_discriminator = bits >> 28 & 1 ? bits >> 16 & 7 : bits >> 3 & 0xffff;
    return;
  }
  frame->base_discriminator = take_component(&bits);
  uint32_t factor = take_component(&bits);
  frame->factor = PK_MAX(factor, 1);
}

static uint32_t intern_name(struct pk_code *code, const char *name) {
  uint32_t id = pk_idmap_intern(&code->frame_names, (uintptr_t)name);
  if (id == code->frame_name_ids.size)
    PK_PUSH(code->frame_name_ids, pk_strpool_intern(code->names->symbols, pk_str_of(name)));
  return code->frame_name_ids.data[id];
}

static struct pk_code_frames convert(struct pk_code *code, uint64_t address,
                                     const struct pk_source_frame *sources, size_t depth) {
  const struct pk_function_part *part = pk_code_part_at(code, address);
  bool has_plain_discriminators = code->facts.is_flow_sensitive || (part && part->is_from_gcc);
  struct pk_code_frame *frames = pk_arena_alloc(&code->frames, depth * sizeof *frames);
  size_t count = 0;
  for (; count < depth; count++) {
    const struct pk_source_frame *source = &sources[depth - 1 - count];
    if (!source->function.name || !*source->function.name)
      break;
    // g++ writes no line for a lambda, and counts from that of its class when it reads a profile.
    uint32_t first_line = source->function.line;
    if (!first_line && code->options->is_for_gcc)
      first_line = source->function.class_line;
    frames[count] = (struct pk_code_frame){
        .name = intern_name(code, source->function.name),
        .line = (source->location.line - first_line) & PK_SPROF_MAX_LINE,
        .discriminator = source->location.discriminator,
        .base_discriminator = source->location.discriminator,
        .factor = 1,
    };
    if (!has_plain_discriminators)
      decode_discriminator(&frames[count]);
  }
  if (count && part && code->options->is_for_gcc)
    frames->name = pk_code_function_name(code, part->function);
  return (struct pk_code_frames){frames, count};
}

// How much of a lookup has been stored.
struct position {
  size_t instruction, frame;
};

static void store(struct pk_code *code, struct pk_decoded_stretch *decoded,
                  const struct lookup *lookup, struct position *at) {
  size_t count = decoded->instructions.size;
  decoded->frames = pk_arena_alloc(&code->frames, count * sizeof *decoded->frames);
  for (size_t i = 0; i < count; i++) {
    uint32_t depth = lookup->depths.data[at->instruction++];
    if (depth == AS_BEFORE) {
      decoded->frames[i] = decoded->frames[i - 1];
    } else if (depth) {
      decoded->frames[i] = convert(code, decoded->instructions.data[i].address,
                                   &lookup->frames.data[at->frame], depth);
      at->frame += depth;
    }
  }
}

struct pk_code_frames pk_code_frames(struct pk_code *code, uint64_t address) {
  const struct pk_instruction *instruction = pk_code_instruction_at(code, address);
  if (!instruction)
    return (struct pk_code_frames){0};
  struct pk_decoded_stretch *decoded = pk_code_stretch_at(code, address)->decoded;
  if (!decoded->frames) {
    PK_AUTO(lookup) lookup = {0};
    look_up(code, decoded, &lookup);
    store(code, decoded, &lookup, &(struct position){0});
  }
  return decoded->frames[instruction - decoded->instructions.data];
}

// Neighbours go to one thread, because a compilation unit serves one at a time.
enum { STRETCHES_PER_JOB = 512 };

static size_t end_of_job(const struct pk_code *code, const struct pk_job *job) {
  return PK_MIN((job->index + 1) * STRETCHES_PER_JOB, code->stretch_starts.addresses.size);
}

static bool lacks_frames(const struct pk_decoded_stretch *decoded) {
  return decoded && !decoded->frames;
}

static struct pk_error *look_up_job(void *context, struct pk_job *job) {
  const struct pk_code *code = context;
  struct lookup *lookup = job->scratch;
  lookup->frames.size = lookup->depths.size = 0;
  for (size_t i = job->index * STRETCHES_PER_JOB; i < end_of_job(code, job); i++)
    if (lacks_frames(code->stretches[i].decoded))
      look_up(code, code->stretches[i].decoded, lookup);
  return NULL;
}

static struct pk_error *store_job(void *context, struct pk_job *job) {
  struct pk_code *code = context;
  struct position at = {0};
  for (size_t i = job->index * STRETCHES_PER_JOB; i < end_of_job(code, job); i++)
    if (lacks_frames(code->stretches[i].decoded))
      store(code, code->stretches[i].decoded, job->scratch, &at);
  return NULL;
}

void pk_code_prepare_frames(struct pk_code *code) {
  pk_warn_of(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{look_up_job, PK_IN_PARALLEL}, {store_job, PK_IN_ORDER}},
      .context = code,
      .job_count = code->stretch_starts.addresses.size / STRETCHES_PER_JOB + 1,
      .scratch_size = sizeof(struct lookup),
      .release_scratch = release_lookup,
      .threads = code->options->threads,
  }));
}
