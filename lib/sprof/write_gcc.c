#include "encoder.h"

#include "gcc.h"

static void put_word(struct pk_buffer *out, uint64_t value) {
  pk_store_le32(pk_buffer_reserve(out, 4), (uint32_t)value);
  out->size += 4;
}

// The empty string is always name 0.
struct printer {
  struct pk_sprof_encoder encoder;
  uint32_t first_index;
  struct pk_buffer out;
};

static void printer_cleanup(struct printer *printer) {
  pk_sprof_encoder_cleanup(&printer->encoder);
  pk_buffer_cleanup(&printer->out);
}

static void put_string(struct pk_buffer *out, struct pk_str text, bool in_words) {
  size_t size = in_words ? text.size / 4 * 4 + 4 : text.size + 1;
  put_word(out, in_words ? size / 4 : size);
  pk_put_str(out, text);
  pk_put_repeated(out, 0, size - text.size);
}

static void put_names(struct printer *printer, bool in_words) {
  const struct pk_sprof_encoder *encoder = &printer->encoder;
  const struct pk_sprof_names *names = encoder->content->profile->names;
  printer->first_index = !encoder->names.size || pk_sprof_name(names, encoder->names.data[0]).size;
  size_t words = 1 + 2 * printer->first_index;
  PK_FOR_EACH (name, encoder->names)
    words += 2 + pk_sprof_name(names, *name).size / 4;
  put_word(&printer->out, PK_GCC_NAMES_TAG);
  put_word(&printer->out, words);
  put_word(&printer->out, printer->first_index + encoder->names.size);
  if (printer->first_index)
    put_string(&printer->out, PK_STR(""), in_words);
  PK_FOR_EACH (name, encoder->names)
    put_string(&printer->out, pk_sprof_name(names, *name), in_words);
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
      put_frame(printer, frame);
    }
  }
  pk_store_le32(out->data + start - 4, (uint32_t)((out->size - start) / 4));
}

struct pk_error *pk_sprof_write_gcc(const struct pk_sprof_content *content,
                                    struct pk_output *output) {
  PK_AUTO(printer) printer = {pk_sprof_encoder_start(content)};
  struct pk_buffer *out = &printer.out;
  bool is_for_gcc = content->options->gcc_version == PK_SPROF_GCC_2;
  pk_put(out, PK_GCC_MAGIC);
  pk_put_le64(out, is_for_gcc ? PK_GCC_VERSION_2 : PK_GCC_VERSION_704);
  put_names(&printer, !is_for_gcc);
  put_functions(&printer);
  put_word(out, PK_GCC_MODULES_TAG);
  pk_put_le64(out, 0);
  put_word(out, PK_GCC_WORKING_SET_TAG);
  put_word(out, PK_GCC_WORKING_SET_WORDS);
  pk_put_repeated(out, 0, 4 * (size_t)PK_GCC_WORKING_SET_WORDS);
  return pk_output_write(output, pk_buffer_str(out));
}
