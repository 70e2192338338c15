// The section table of an extbinary file.
#include "profkit/sprof/show.h"

#include "binary.h"
#include "formats.h"
#include "profkit/support/cursor.h"
#include "profkit/support/diagnostics.h"

#include <inttypes.h>

static const char *const section_names[] = {
    [PK_SPROF_SUMMARY] = "ProfileSummarySection",
    [PK_SPROF_NAMES] = "NameTableSection",
    [PK_SPROF_SYMBOL_LIST] = "ProfileSymbolListSection",
    [PK_SPROF_OFFSETS] = "FuncOffsetTableSection",
    [PK_SPROF_METADATA] = "FunctionMetadata",
    [PK_SPROF_CONTEXTS] = "CSNameTableSection",
    [PK_SPROF_FRAMES] = "LBRProfileSection",
};

// A type of 0 stands for any.
static const struct {
  uint64_t type, flag;
  const char *word;
} flag_words[] = {
    {0, PK_SPROF_COMPRESSED, "compressed"},
    {0, PK_SPROF_FLAT, "flat"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_FIXED_SIZE, "fixlenmd5"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_MD5, "md5"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_UNIQUE_SUFFIX, "uniq"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_PARTIAL, "partial"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_CONTEXT, "context"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_PREINLINED, "preInlined"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_FLOW_SENSITIVE, "fs-discriminator"},
    {PK_SPROF_OFFSETS, PK_SPROF_OFFSETS_ORDERED, "ordered"},
    {PK_SPROF_METADATA, PK_SPROF_METADATA_CHECKSUMS, "probe"},
    {PK_SPROF_METADATA, PK_SPROF_METADATA_ATTRIBUTES, "attr"},
};

static void put_flags(struct pk_buffer *out, uint64_t type, uint64_t flags) {
  if (type == PK_SPROF_NAMES && flags & PK_SPROF_NAMES_FIXED_SIZE)
    flags &= ~PK_SPROF_NAMES_MD5;
  const char *separator = "";
  for (size_t i = 0; i < PK_COUNT(flag_words); i++) {
    if ((!flag_words[i].type || flag_words[i].type == type) && flags & flag_words[i].flag) {
      pk_put_format(out, "%s%s", separator, flag_words[i].word);
      separator = ",";
    }
  }
}

struct pk_error *pk_sprof_show_sections(struct pk_input *input, struct pk_output *output) {
  struct pk_cursor table = pk_cursor_start(pk_buffer_str(&input->head));
  if (!pk_sprof_recognize(pk_buffer_str(&input->head)))
    return pk_input_unrecognized(input, "Unrecognized sample profile encoding format");
  if (pk_cursor_uleb(&table) != (PK_SPROF_MAGIC | PK_SPROF_EXTBINARY_TAG)) {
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
    const char *name = type < PK_COUNT(section_names) ? section_names[type] : NULL;
    pk_put_format(out, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {",
                  name ? name : "UnknownSection", offset, size);
    put_flags(out, type, flags);
    pk_put(out, "}\n");
    header_size = header_size ? header_size : offset;
    total = pk_add_capped(total, size);
    end = PK_MAX(end, pk_add_capped(offset, size));
  }
  if (table.fault || end > input->size)
    PK_TRY(pk_input_cut_short(
        input, 0, pk_input_at_offset(input, input->size, pk_error_new("the file is cut short"))));
  pk_input_report_loss(input);
  pk_put_format(
      out, "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
      header_size, total, end);
  return NULL;
}
