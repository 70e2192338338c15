#include "encoder.h"

#include "gcc.h"
#include "profkit/support/base/sort.h"

static void put_word(struct pk_buffer *out, uint64_t value) {
  pk_store_le32(pk_buffer_reserve(out, 4), (uint32_t)value);
  out->size += 4;
}

// The empty string is always name 0.
struct printer {
  struct pk_sprof_encoder encoder;
  uint32_t version, first_index;
  struct pk_strpool *source_files;
  uint32_t *file_indexes; // by id in that pool
  struct pk_buffer out;
};

static void printer_cleanup(struct printer *printer) {
  pk_sprof_encoder_cleanup(&printer->encoder);
  pk_strpool_free(printer->source_files);
  free(printer->file_indexes);
  pk_buffer_cleanup(&printer->out);
}

static void put_summary(struct printer *printer) {
  const struct pk_sprof_content *content = printer->encoder.content;
  struct pk_buffer *out = &printer->out;
  struct pk_summary summary =
      pk_sprof_summarize(content->profile, &content->frames, content->options->summary);
  put_word(out, PK_GCC_SUMMARY_TAG);
  pk_put_le64(out, summary.sum);
  pk_put_le64(out, summary.max_count);
  pk_put_le64(out, summary.max_head);
  pk_put_le64(out, summary.counts);
  pk_put_le64(out, summary.functions);
  pk_put_le64(out, summary.cutoff_count);
  for (size_t i = 0; i < summary.cutoff_count; i++) {
    put_word(out, summary.cutoffs[i].cutoff);
    pk_put_le64(out, summary.cutoffs[i].min_count);
    pk_put_le64(out, summary.cutoffs[i].counts);
  }
}

static void put_string(struct printer *printer, struct pk_str text) {
  struct pk_buffer *out = &printer->out;
  bool in_words = pk_gcc_pads_strings(printer->version);
  size_t size = in_words ? text.size / 4 * 4 + 4 : text.size + 1;
  put_word(out, in_words ? size / 4 : size);
  pk_put_str(out, text);
  pk_put_repeated(out, 0, size - text.size);
}

// In the order of their names.
static void put_source_files(struct printer *printer) {
  struct pk_strpool *files = printer->source_files = pk_strpool_new();
  PK_FOR_EACH (id, printer->encoder.names) {
    struct pk_str name = pk_sprof_name(printer->encoder.content->profile->names, *id);
    if (pk_sprof_has_source_file(name))
      pk_strpool_intern(files, pk_sprof_source_file(name));
  }
  uint32_t count = pk_strpool_size(files);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_strpool_compare, files);
  printer->file_indexes = PK_NEW(uint32_t, count);
  put_word(&printer->out, count);
  for (uint32_t index = 0; index < count; index++) {
    printer->file_indexes[order[index]] = index;
    put_string(printer, pk_strpool_get(files, order[index]));
  }
}

static void put_name(struct printer *printer, struct pk_str name) {
  put_string(printer, pk_sprof_symbol(name));
  if (pk_sprof_has_source_file(name))
    put_word(&printer->out, printer->file_indexes[pk_strpool_intern(printer->source_files,
                                                                    pk_sprof_source_file(name))]);
  else if (printer->version == 3)
    put_word(&printer->out, PK_GCC_NO_FILE);
}

static void put_names(struct printer *printer) {
  const struct pk_sprof_encoder *encoder = &printer->encoder;
  const struct pk_sprof_names *names = encoder->content->profile->names;
  printer->first_index = !encoder->names.size || pk_sprof_name(names, encoder->names.data[0]).size;
  size_t words = 1 + 2 * printer->first_index;
  PK_FOR_EACH (name, encoder->names)
    words += 2 + pk_sprof_symbol(pk_sprof_name(names, *name)).size / 4;
  put_word(&printer->out, PK_GCC_NAMES_TAG);
  put_word(&printer->out, words);
  if (printer->version == 3)
    put_source_files(printer);
  put_word(&printer->out, printer->first_index + encoder->names.size);
  if (printer->first_index)
    put_name(printer, PK_STR(""));
  PK_FOR_EACH (name, encoder->names)
    put_name(printer, pk_sprof_name(names, *name));
}

static void put_location(struct pk_buffer *out, uint64_t key) {
  put_word(out, pk_sprof_line(key) << PK_GCC_DISCRIMINATOR_BITS | pk_sprof_discriminator(key));
}

static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame) {
  struct pk_sprof_encoder *encoder = &printer->encoder;
  struct pk_buffer *out = &printer->out;
  put_word(out, printer->first_index + encoder->name_indexes[frame->name]);
  put_word(out, pk_sprof_count_children(frame, PK_SPROF_BODY));
  put_word(out, pk_sprof_count_children(frame, PK_SPROF_INLINEE));
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) == PK_SPROF_INLINEE) {
      put_location(out, child->key);
      put_frame(printer, child);
    } else if (pk_sprof_kind(child) == PK_SPROF_BODY) {
      pk_sprof_rank_callees(encoder->content->profile->names, child, frame + frame->span,
                            &encoder->callees);
      put_location(out, child->key);
      put_word(out, encoder->callees.size);
      pk_put_le64(out, child->count);
      PK_FOR_EACH (callee, encoder->callees) {
        put_word(out, PK_GCC_CALLEE_MARK);
        pk_put_le64(out, printer->first_index + encoder->name_indexes[(*callee)->name]);
        pk_put_le64(out, (*callee)->count);
      }
    }
  }
}

// In the order of their names.
static void put_functions(struct printer *printer) {
  const struct pk_sprof_content *content = printer->encoder.content;
  struct pk_buffer *out = &printer->out;
  put_word(out, PK_GCC_FUNCTIONS_TAG);
  put_word(out, 0);
  size_t start = out->size;
  put_word(out, content->frames.size);
  PK_FOR_EACH (name, printer->encoder.names) {
    if (content->roles[*name] & PK_SPROF_AS_FUNCTION) {
      const struct pk_sprof_entry *frame = content->profile->by_key.data[*name];
      pk_put_le64(out, PK_SPROF_DETAILS(frame).head);
      if (printer->version == 3)
        pk_put_le64(out, *name < content->profile->timestamps.size
                             ? content->profile->timestamps.data[*name]
                             : 0);
      put_frame(printer, frame);
    }
  }
  pk_store_le32(out->data + start - 4, (uint32_t)((out->size - start) / 4));
}

struct pk_error *pk_sprof_write_gcc(const struct pk_sprof_content *content,
                                    struct pk_output *output) {
  PK_AUTO(printer) printer = {pk_sprof_encoder_start(content)};
  struct pk_buffer *out = &printer.out;
  printer.version =
      content->options->gcc_version ? content->options->gcc_version : PK_GCC_VERSION_704;
  pk_put(out, PK_GCC_MAGIC);
  pk_put_le64(out, printer.version);
  if (printer.version == 3)
    put_summary(&printer);
  put_names(&printer);
  put_functions(&printer);
  put_word(out, PK_GCC_MODULES_TAG);
  pk_put_le64(out, 0);
  put_word(out, PK_GCC_WORKING_SET_TAG);
  put_word(out, PK_GCC_WORKING_SET_WORDS);
  pk_put_repeated(out, 0, 4 * (size_t)PK_GCC_WORKING_SET_WORDS);
  return pk_output_write(output, pk_buffer_str(out));
}
