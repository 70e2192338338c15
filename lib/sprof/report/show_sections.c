// The section table of an extbinary file.
#include "profkit/sprof/report/show.h"

#include "../format/formats.h"
#include "../format/sections.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/codec/cursor.h"

#include <inttypes.h>

static void warn_of_unknown_flags(const struct pk_input *input, uint64_t type, uint64_t flags) {
  struct pk_error *error = pk_sprof_check_section_flags(type, flags);
  if (error)
    pk_warn("%s: %s", input->name, error->message.data);
  pk_error_free(error);
}

struct pk_error *pk_sprof_show_sections(struct pk_input *input, bool is_strict,
                                        struct pk_output *output) {
  struct pk_cursor table = pk_cursor_start(pk_buffer_str(&input->head));
  if (!pk_sprof_recognize(pk_buffer_str(&input->head)))
    return pk_sprof_unrecognized(input);
  if (pk_cursor_uleb(&table) != (PK_SPROF_MAGIC | PK_SPROF_EXTBINARY_TAG)) {
    if (is_strict)
      return pk_error_new("%s: only extbinary has sections; leave out --show-sec-info-only",
                          input->name);
    pk_warn("-show-sec-info-only is only supported for sample profile in extbinary format and is "
            "ignored for other formats.");
    return NULL;
  }
  pk_cursor_uleb(&table);
  uint64_t header_size = 0, total = 0, end = 0;
  struct pk_buffer *out = &output->pending;
  for (uint64_t left = pk_cursor_le64(&table); left && !table.fault; left--) {
    uint64_t type = pk_cursor_le64(&table), flags = pk_cursor_le64(&table);
    uint64_t offset = pk_cursor_le64(&table), size = pk_cursor_le64(&table);
    warn_of_unknown_flags(input, type, flags);
    pk_put_format(out, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {",
                  pk_sprof_section_name(type), offset, size);
    pk_sprof_put_section_flags(out, type, flags);
    pk_put(out, "}\n");
    header_size = header_size ? header_size : offset;
    total = pk_add_capped(total, size);
    end = PK_MAX(end, pk_add_capped(offset, size));
  }
  if (table.fault || end > input->size)
    PK_TRY(pk_input_cut_short(
        input, 0, pk_input_at_offset(input, input->size, pk_error_new("the file is cut short"))));
  pk_input_report_loss(input);
  if (!table.fault && end && end < input->size)
    pk_warn("%s: this is the table of the first profile, which ends at offset %" PRIu64
            " of %" PRIu64,
            input->name, end, input->size);
  pk_put_format(
      out, "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
      header_size, total, end);
  return NULL;
}
