#include "writers.h"

#include "gcc.h"
#include "profkit/support/base/diagnostics.h"

static const struct {
  const char *name;
  pk_sprof_writer *write;
} formats[] = {
    [PK_SPROF_EXTBINARY] = {"extbinary", pk_sprof_write_extbinary},
    [PK_SPROF_TEXT] = {"text", pk_sprof_write_text},
    [PK_SPROF_BINARY] = {"binary", pk_sprof_write_binary},
    [PK_SPROF_GCC] = {"GCC's format", pk_sprof_write_gcc},
};

static bool has_derived_totals(const struct pk_sprof_entry *frame) {
  uint64_t sum = 0;
  PK_SPROF_FOR_EACH (child, frame) {
    if (child->span > 1 && !has_derived_totals(child))
      return false;
    if (child->span > 1 || pk_sprof_kind(child) == PK_SPROF_BODY)
      sum = pk_add_capped(sum, child->count);
  }
  return sum == frame->count;
}

static bool holds_source_files(const struct pk_sprof_write_options *options) {
  return options->format == PK_SPROF_GCC && options->gcc_version == 3;
}

// Returns whether there were any.
static bool report_losses(const struct pk_sprof_content *content, bool has_cut_discriminators) {
  struct pk_sprof_traits traits = content->profile->traits;
  int format = content->options->format;
  bool has_no_flags = format != PK_SPROF_EXTBINARY;
  bool has_no_metadata = format == PK_SPROF_BINARY || format == PK_SPROF_GCC, loses_totals = false;
  for (size_t i = 0; format == PK_SPROF_GCC && i < content->frames.size && !loses_totals; i++)
    loses_totals = !has_derived_totals(content->frames.data[i]);
  const struct {
    bool is_lost;
    const char *what;
  } losses[] = {
      {!has_no_flags && traits.is_context_sensitive && content->has_inlinee_metadata,
       "the checksums and attributes of inlinees in a context-sensitive profile"},
      {has_no_flags && traits.is_flow_sensitive, "the flow-sensitive (FS) discriminator flag"},
      {has_no_flags && traits.is_partial, "the partial-profile flag"},
      {has_no_flags && traits.is_preinlined && !content->has_attributes, "the pre-inlined flag"},
      {has_no_flags && traits.is_md5, "MD5 names in a form that compilers match"},
      {has_no_flags && traits.is_md5 && traits.has_unique_suffix, "the unique-suffix flag"},
      {has_no_metadata && content->has_attributes, "attributes"},
      {has_no_metadata && content->has_vtables, "vtable counts"},
      {loses_totals, "totals that are not the sum of their lines"},
      {has_cut_discriminators, "discriminators beyond 16 bits"},
  };
  PK_AUTO(pk_buffer) list = {0};
  for (size_t i = 0; i < PK_COUNT(losses); i++)
    if (losses[i].is_lost)
      pk_put_format(&list, "%s%s", list.size ? ", or " : "", losses[i].what);
  if (list.size)
    pk_warn("%s cannot hold %s; %s can", formats[format].name, list.data,
            has_no_flags ? "extbinary" : "text");
  bool loses_files = !holds_source_files(content->options) &&
                     (traits.has_source_files || content->profile->timestamps.size);
  bool loses_symbols = has_no_flags && content->profile->symbol_list;
  if (loses_files)
    pk_warn("only --gcc --gcc-version=3 keeps the source files and timestamps of functions; static "
            "functions of one name are added up");
  if (loses_symbols)
    pk_warn("Profile Symbol list is not empty but the output format is not ExtBinary format. The "
            "list will be lost in the output.");
  if (!content->frames.size)
    pk_warn("the output has no functions%s",
            format == PK_SPROF_TEXT ? ", and an empty text file is not a profile" : "");
  return list.size || loses_files || loses_symbols;
}

static struct pk_error *check_format(const struct pk_sprof *profile,
                                     const struct pk_sprof_write_options *options) {
  struct pk_sprof_traits traits = profile->traits;
  const char *kind = traits.is_context_sensitive ? "context-sensitive"
                     : traits.is_probe_based     ? "probe-based"
                     : traits.is_md5             ? "MD5"
                                                 : NULL;
  if (kind && (options->format == PK_SPROF_BINARY || options->format == PK_SPROF_GCC))
    return pk_error_new(
        "Profile encoding format unsupported for writing operations: %s cannot hold "
        "%s profiles; write extbinary",
        formats[options->format].name, kind);
  if (options->format == PK_SPROF_EXTBINARY && options->split_layout && traits.is_context_sensitive)
    return pk_error_new("--split-layout has no room for contexts; nest or flatten the profile with "
                        "--convert-sample-profile-layout");
  return NULL;
}

static bool cut_discriminators(struct pk_sprof *profile) {
  PK_AUTO(pk_sprof_batch) batch = {0};
  pk_sprof_unfold(profile, &batch);
  bool has_cut = pk_sprof_batch_cut_discriminators(&batch, PK_GCC_DISCRIMINATOR_BITS);
  pk_sprof_refold(profile, &batch);
  return has_cut;
}

struct pk_error *pk_sprof_write(struct pk_sprof *profile,
                                const struct pk_sprof_write_options *options,
                                struct pk_output *output, bool *is_lossy) {
  PK_TRY(check_format(profile, options));
  if (profile->traits.has_source_files && !holds_source_files(options))
    pk_sprof_settle_source_files(profile, PK_SPROF_DROP_FILES);
  bool has_cut_discriminators = options->format == PK_SPROF_GCC && cut_discriminators(profile);
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_AUTO(pk_sprof_content) content = pk_sprof_survey(profile, options, frames, frames.size);
  pk_sprof_writer *write = formats[options->format].write;
  PK_TRY(options->size_limit ? pk_sprof_write_within_limit(&content, write, output)
                             : write(&content, output));
  *is_lossy = report_losses(&content, has_cut_discriminators);
  return NULL;
}
