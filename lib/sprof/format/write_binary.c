// Lays out the sections of a binary or extbinary file.
#include "encoder.h"

#include "profkit/support/codec/cursor.h"
#include "profkit/support/io/pipeline.h"

#include <zlib.h>

struct part {
  enum pk_sprof_section type;
  unsigned place_in_table;
  enum pk_sprof_selection selection;
};

// In file order. The table lists offsets before their frames, so that a reader can load only some.
static const struct part default_layout[] = {
    {PK_SPROF_SUMMARY, 0},     {PK_SPROF_NAMES, 1},   {PK_SPROF_CONTEXTS, 2}, {PK_SPROF_FRAMES, 4},
    {PK_SPROF_SYMBOL_LIST, 5}, {PK_SPROF_OFFSETS, 3}, {PK_SPROF_METADATA, 6},
};

static const struct part split_layout[] = {
    {PK_SPROF_SUMMARY, 0},
    {PK_SPROF_NAMES, 1},
    {PK_SPROF_FRAMES, 3, PK_SPROF_WITH_INLINEES},
    {PK_SPROF_OFFSETS, 2, PK_SPROF_WITH_INLINEES},
    {PK_SPROF_FRAMES, 5, PK_SPROF_WITHOUT_INLINEES},
    {PK_SPROF_OFFSETS, 4, PK_SPROF_WITHOUT_INLINEES},
    {PK_SPROF_SYMBOL_LIST, 6},
    {PK_SPROF_METADATA, 7},
};

// Below this many functions and names, a thread takes longer to start than it saves.
enum { FEW_ITEMS = 512 };

struct section {
  struct pk_buffer bytes;
  uint64_t flags;
};

struct assembly {
  struct pk_sprof_encoder encoder;
  const struct part *layout;
  size_t count;
  struct section sections[PK_COUNT(split_layout)]; // as in the layout
};

static void assembly_cleanup(struct assembly *assembly) {
  pk_sprof_encoder_cleanup(&assembly->encoder);
  for (size_t i = 0; i < assembly->count; i++)
    pk_buffer_cleanup(&assembly->sections[i].bytes);
}

// Only one stream of zlib at its highest level gives llvm-profdata's bytes.
static void compress_section(struct pk_buffer *bytes) {
  size_t size = bytes->size;
  uLongf packed_size = compressBound(size);
  PK_AUTO_FREE Bytef *packed = pk_realloc(NULL, packed_size, 1);
  if (compress2(packed, &packed_size, (const Bytef *)bytes->data, size, Z_BEST_COMPRESSION))
    pk_out_of_memory();
  bytes->size = 0;
  pk_put_uleb(bytes, size);
  pk_put_uleb(bytes, packed_size);
  pk_put_bytes(bytes, packed, packed_size);
}

static void make_section(struct assembly *assembly, const struct part *part) {
  bool compresses = assembly->encoder.content->options->compress;
  struct section section = {0};
  section.flags =
      pk_sprof_encode_section(&assembly->encoder, part->type, part->selection, &section.bytes) |
      (part->selection == PK_SPROF_WITHOUT_INLINEES ? PK_SPROF_FLAT : 0) |
      (compresses ? PK_SPROF_COMPRESSED : 0);
  if (compresses && section.bytes.size)
    compress_section(&section.bytes);
  assembly->sections[part - assembly->layout] = section;
}

// The jobs go round the layout from the frames, which take longest. Offsets are made after their
// frames, in the same job.
static struct pk_error *run_job(void *context, struct pk_job *job) {
  struct assembly *assembly = context;
  const struct part *layout = assembly->layout, *end = layout + assembly->count;
  size_t first = 0;
  while (layout[first].type != PK_SPROF_FRAMES)
    first++;
  const struct part *part = &layout[(first + job->index) % assembly->count];
  if (part->type != PK_SPROF_OFFSETS)
    make_section(assembly, part);
  for (const struct part *later = part; part->type == PK_SPROF_FRAMES && later < end; later++)
    if (later->type == PK_SPROF_OFFSETS && later->selection == part->selection)
      make_section(assembly, later);
  return NULL;
}

static void put_header(const struct assembly *assembly, struct pk_buffer *out) {
  size_t start = out->size;
  pk_put_uleb(out, PK_SPROF_MAGIC | PK_SPROF_EXTBINARY_TAG);
  pk_put_uleb(out, PK_SPROF_VERSION);
  pk_put_le64(out, assembly->count);
  size_t table = out->size;
  pk_put_repeated(out, 0, assembly->count * PK_SPROF_SECTION_HEADER_SIZE);
  uint64_t offset = out->size - start;
  for (size_t i = 0; i < assembly->count; i++) {
    const struct part *part = &assembly->layout[i];
    const struct section *section = &assembly->sections[i];
    char *header = out->data + table + (size_t)part->place_in_table * PK_SPROF_SECTION_HEADER_SIZE;
    pk_store_le64(header, part->type);
    pk_store_le64(header + 8, section->flags);
    pk_store_le64(header + 16, offset);
    pk_store_le64(header + 24, section->bytes.size);
    offset += section->bytes.size;
  }
}

struct pk_error *pk_sprof_write_extbinary(const struct pk_sprof_content *content,
                                          struct pk_output *output) {
  bool is_split = content->options->split_layout;
  PK_AUTO(assembly) assembly = {
      .encoder = pk_sprof_encoder_start(content),
      .layout = is_split ? split_layout : default_layout,
      .count = is_split ? PK_COUNT(split_layout) : PK_COUNT(default_layout),
  };
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{run_job, PK_IN_PARALLEL}},
      .context = &assembly,
      .job_count = assembly.count,
      .threads = content->options->threads,
      .useful_threads = content->frames.size + content->name_count < FEW_ITEMS ? 1 : 4,
  }));
  put_header(&assembly, &output->pending);
  for (size_t i = 0; i < assembly.count; i++) {
    struct pk_str bytes = pk_buffer_str(&assembly.sections[i].bytes);
    if (content->is_trial)
      pk_put_str(&output->pending, bytes);
    else
      PK_TRY(pk_output_write(output, bytes));
  }
  return NULL;
}

struct pk_error *pk_sprof_write_binary(const struct pk_sprof_content *content,
                                       struct pk_output *output) {
  PK_AUTO(pk_sprof_encoder) encoder = pk_sprof_encoder_start(content);
  PK_AUTO(pk_buffer) file = {0};
  pk_put_uleb(&file, PK_SPROF_MAGIC | PK_SPROF_BINARY_TAG);
  pk_put_uleb(&file, PK_SPROF_VERSION);
  pk_sprof_encode_section(&encoder, PK_SPROF_SUMMARY, PK_SPROF_ALL_FRAMES, &file);
  pk_sprof_encode_section(&encoder, PK_SPROF_NAMES, PK_SPROF_ALL_FRAMES, &file);
  pk_sprof_encode_section(&encoder, PK_SPROF_FRAMES, PK_SPROF_ALL_FRAMES, &file);
  return pk_output_write(output, pk_buffer_str(&file));
}
