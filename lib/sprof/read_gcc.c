#include "formats.h"

#include "gcc.h"
#include "profkit/support/cursor.h"
#include "profkit/support/idmap.h"

#include <inttypes.h>

struct file {
  struct pk_sprof_batch *batch;
  struct pk_buffer bytes;
  struct pk_cursor in;
  PK_VECTOR(uint32_t) names;
  struct pk_idmap counted; // the functions that have samples so far
  bool is_too_deep;
};

static void file_cleanup(struct file *file) {
  pk_buffer_cleanup(&file->bytes);
  free(file->names.data);
  pk_idmap_cleanup(&file->counted);
}

bool pk_sprof_is_gcc(struct pk_str head) {
  return head.size >= 12 && pk_str_starts_with(head, PK_STR(PK_GCC_MAGIC)) &&
         !pk_le32(head.data + 8);
}

static void expect(struct file *file, bool condition) {
  if (!condition)
    pk_cursor_fail(&file->in, PK_CURSOR_NUMBER_TOO_LARGE);
}

// Returns the section's number of items.
static uint32_t enter_section(struct file *file, uint32_t tag) {
  expect(file, pk_cursor_le32(&file->in) == tag);
  pk_cursor_le32(&file->in);
  return pk_cursor_le32(&file->in);
}

static uint32_t find_name(struct file *file, uint64_t index) {
  expect(file, index < file->names.size);
  return file->in.fault ? 0 : file->names.data[index];
}

static uint64_t read_location(struct pk_cursor *in) {
  uint32_t packed = pk_cursor_le32(in);
  return pk_sprof_location(packed >> PK_GCC_DISCRIMINATOR_BITS, packed & UINT16_MAX);
}

// Returns the frame's total.
static uint64_t read_frame(struct file *file, uint64_t key, unsigned depth) {
  struct pk_cursor *in = &file->in;
  struct pk_sprof_entries *entries = &file->batch->entries;
  file->is_too_deep |= depth > PK_SPROF_MAX_DEPTH;
  expect(file, !file->is_too_deep);
  uint32_t name = find_name(file, pk_cursor_le32(in));
  size_t frame = pk_sprof_open_frame(entries, depth ? key : name, name, 0);
  uint32_t lines = pk_cursor_le32(in), inlinees = pk_cursor_le32(in);
  uint64_t total = 0;
  for (; lines && !in->fault; lines--) {
    uint64_t location = read_location(in);
    uint32_t callees = pk_cursor_le32(in);
    pk_sprof_add_leaf(entries, location, 0, pk_cursor_le64(in));
    total = pk_add_capped(total, PK_LAST(*entries).count);
    for (; callees && !in->fault; callees--) {
      expect(file, pk_cursor_le32(in) == PK_GCC_CALLEE_MARK);
      uint32_t callee = find_name(file, pk_cursor_le64(in));
      pk_sprof_add_leaf(entries, location | PK_SPROF_CALLEE, callee, pk_cursor_le64(in));
    }
  }
  for (; inlinees && !in->fault; inlinees--)
    total = pk_add_capped(total, read_frame(file, read_location(in) | PK_SPROF_INLINEE, depth + 1));
  pk_sprof_close_frame(entries, frame);
  return entries->data[frame].count = total;
}

static void read_function(struct file *file) {
  struct pk_sprof_batch *batch = file->batch;
  size_t index = batch->entries.size;
  uint64_t head = pk_cursor_le64(&file->in), total = read_frame(file, 0, 0);
  if (file->in.fault)
    return;
  struct pk_sprof_entry *frame = &batch->entries.data[index];
  PK_SPROF_DETAILS(frame).head = head;
  PK_PUSH(batch->functions, (struct pk_sprof_function){index, .is_disordered = true});
  // A function is listed again for each of its aliases, with the same samples.
  if (pk_idmap_find(&file->counted, frame->name) != PK_NO_ID) {
    frame->count = 0;
    frame->span = PK_SPROF_FRAME_SIZE;
  } else if (total) {
    pk_idmap_add(&file->counted, frame->name);
  }
}

struct pk_error *pk_sprof_read_gcc(struct pk_input *input, struct pk_sprof_batch *batch) {
  PK_AUTO(file) file = {batch};
  PK_TRY(pk_input_read_all(input, &file.bytes));
  uint32_t version = pk_le32(file.bytes.data + 4);
  if (version != PK_GCC_VERSION_704 && version != PK_GCC_VERSION_2)
    return pk_error_new("%s: Unsupported sample profile format version 0x%" PRIx32
                        "; of GCC's, *704 and 2 are read",
                        input->name, version);
  struct pk_cursor *in = &file.in;
  *in = pk_cursor_start(pk_str_skip(pk_buffer_str(&file.bytes), 12));
  for (uint32_t left = enter_section(&file, PK_GCC_NAMES_TAG); left && !in->fault; left--) {
    uint64_t size = pk_cursor_le32(in) * (uint64_t)(version == PK_GCC_VERSION_2 ? 1 : 4);
    struct pk_str name = pk_cursor_take(in, size);
    uint32_t id = pk_strpool_intern(batch->names->symbols, pk_str_take_until(&name, '\0'));
    PK_PUSH(file.names, id);
  }
  for (uint32_t left = enter_section(&file, PK_GCC_FUNCTIONS_TAG); left && !in->fault; left--)
    read_function(&file);
  if (!in->fault)
    return NULL;
  bool is_cut = in->fault == PK_CURSOR_OVERRUN;
  struct pk_error *error = pk_input_at_offset(
      input, (uint64_t)(in->at - file.bytes.data),
      file.is_too_deep ? pk_sprof_too_deep("inlining")
      : is_cut         ? pk_error_new("the profile is cut short")
                       : pk_error_new("the profile is damaged: a tag or an index is out of range"));
  return is_cut ? pk_input_cut_short(input, 0, error) : error;
}
