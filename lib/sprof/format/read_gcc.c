#include "formats.h"

#include "gcc.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/codec/cursor.h"

#include <inttypes.h>

struct file {
  struct pk_sprof_batch *batch;
  struct pk_cursor in;
  uint32_t version;
  struct pk_id_vector names;
  struct pk_idmap counted; // the functions that have samples so far
  bool has_timestamps, is_too_deep;
};

static void file_cleanup(struct file *file) {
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

static bool is_at_tag(struct pk_cursor in, uint32_t tag) { return pk_cursor_le32(&in) == tag; }

// Returns the section's number of items.
static uint32_t enter_section(struct file *file, uint32_t tag) {
  expect(file, pk_cursor_le32(&file->in) == tag);
  pk_cursor_le32(&file->in);
  return pk_cursor_le32(&file->in);
}

// The summary can be computed from the functions, so it is skipped.
static void skip_summary(struct pk_cursor *in) {
  enum { TAG_AND_FIELDS_SIZE = 4 + 5 * 8, ROW_SIZE = 4 + 2 * 8 };
  pk_cursor_take(in, TAG_AND_FIELDS_SIZE);
  uint64_t rows = pk_cursor_le64(in);
  pk_cursor_take(in, PK_MIN(rows, UINT32_MAX) * ROW_SIZE);
}

static struct pk_str read_string(struct file *file) {
  uint64_t size = pk_cursor_le32(&file->in);
  struct pk_str text =
      pk_cursor_take(&file->in, pk_gcc_pads_strings(file->version) ? 4 * size : size);
  return pk_str_take_until(&text, '\0');
}

static void read_names(struct file *file) {
  struct pk_cursor *in = &file->in;
  PK_AUTO(pk_str_vector) source_files = {0};
  uint32_t left = enter_section(file, PK_GCC_NAMES_TAG);
  if (file->version == 3) {
    for (; left && !in->fault; left--)
      PK_PUSH(source_files, read_string(file));
    left = pk_cursor_le32(in);
  }
  for (; left && !in->fault; left--) {
    struct pk_str symbol = read_string(file);
    uint32_t index = file->version == 3 ? pk_cursor_le32(in) : PK_GCC_NO_FILE;
    bool has_file = index < source_files.size;
    expect(file, has_file || index == PK_GCC_NO_FILE);
    file->batch->traits.has_source_files |= has_file;
    uint32_t name = pk_sprof_intern_name(file->batch->names, symbol,
                                         has_file ? source_files.data[index] : PK_STR(""));
    PK_PUSH(file->names, name);
  }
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
  uint64_t head = pk_cursor_le64(&file->in);
  uint64_t time = file->has_timestamps ? pk_cursor_le64(&file->in) : 0;
  uint64_t total = read_frame(file, 0, 0);
  if (file->in.fault)
    return;
  struct pk_sprof_entry *frame = &batch->entries.data[index];
  PK_SPROF_DETAILS(frame).head = head;
  PK_PUSH(batch->functions, (struct pk_sprof_function){index, .is_disordered = true});
  if (time)
    PK_PUSH(batch->timestamps, (struct pk_sprof_timestamp){frame->name, time});
  // A function is listed again for each of its aliases, with the same samples.
  if (pk_idmap_find(&file->counted, frame->name) != PK_NO_ID) {
    frame->count = 0;
    frame->span = PK_SPROF_FRAME_SIZE;
  } else if (total) {
    pk_idmap_add(&file->counted, frame->name);
  }
}

// Reads the section that starts at `start`, in place of any earlier reading of it. Returns how well
// it fits the layout: SIZE_MAX if the next section follows it, else its number of named functions.
static size_t read_functions(struct file *file, struct pk_cursor start, bool has_timestamps) {
  struct pk_sprof_batch *batch = file->batch;
  batch->entries.size = batch->functions.size = batch->timestamps.size = 0;
  pk_idmap_cleanup(&file->counted);
  file->counted = (struct pk_idmap){0};
  file->in = start;
  file->has_timestamps = has_timestamps;
  file->is_too_deep = false;
  for (uint32_t left = enter_section(file, PK_GCC_FUNCTIONS_TAG); left && !file->in.fault; left--)
    read_function(file);
  if (is_at_tag(file->in, PK_GCC_MODULES_TAG))
    return SIZE_MAX;
  size_t named = 0;
  PK_FOR_EACH (function, batch->functions)
    named += pk_sprof_name(batch->names, pk_sprof_batch_frame(batch, function)->name).size != 0;
  return named;
}

// Nothing says whether a file of version 3 has timestamps, so the reading that fits better counts.
static void read_functions_of_version_3(struct file *file) {
  struct pk_cursor start = file->in;
  size_t fit = read_functions(file, start, true);
  if (fit != SIZE_MAX && read_functions(file, start, false) <= fit)
    read_functions(file, start, true);
}

// The last two sections hold no samples, so they may be missing or cut.
static void skip_trailer(struct pk_cursor *in) {
  if (is_at_tag(*in, PK_GCC_MODULES_TAG)) {
    pk_cursor_le64(in);
    bool has_modules = pk_cursor_le32(in);
    while (has_modules && pk_cursor_left(in) && !is_at_tag(*in, PK_GCC_WORKING_SET_TAG))
      in->at++;
  }
  if (is_at_tag(*in, PK_GCC_WORKING_SET_TAG))
    pk_cursor_take(in, 8 + 4 * PK_GCC_WORKING_SET_WORDS);
}

struct pk_error *pk_sprof_read_gcc(struct pk_sprof_source *source, struct pk_sprof_batch *batch) {
  struct pk_input *input = source->input;
  struct pk_str bytes = pk_sprof_source_bytes(source);
  PK_TRY(pk_sprof_source_load(source, bytes));
  uint32_t version = pk_le32(bytes.data + source->offset + 4);
  if (version != PK_GCC_VERSION_704 && version != PK_GCC_VERSION_604 &&
      (version < 1 || version > 3))
    return pk_error_new("%s: Unsupported sample profile format version 0x%" PRIx32
                        "; of GCC's, *704, 1, 2 and 3 are read",
                        input->name, version);
  PK_AUTO(file) file = {batch, pk_cursor_start(pk_str_skip(bytes, source->offset + 12)), version};
  struct pk_cursor *in = &file.in;
  if (version == 3 && is_at_tag(*in, PK_GCC_SUMMARY_TAG))
    skip_summary(in);
  read_names(&file);
  if (version == 3)
    read_functions_of_version_3(&file);
  else
    read_functions(&file, *in, false);
  if (!in->fault) {
    skip_trailer(in);
    source->offset = in->fault ? bytes.size : (uint64_t)(in->at - bytes.data);
    return NULL;
  }
  source->offset = bytes.size;
  bool is_cut = in->fault == PK_CURSOR_OVERRUN;
  struct pk_error *error = pk_input_at_offset(
      input, (uint64_t)(in->at - bytes.data),
      file.is_too_deep ? pk_sprof_too_deep("inlining")
      : is_cut         ? pk_error_new("the profile is cut short")
                       : pk_error_new("the profile is damaged: a tag or an index is out of range"));
  return is_cut ? pk_input_cut_short(input, 0, error) : error;
}
