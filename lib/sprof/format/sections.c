#include "sections.h"

static const struct {
  const char *name, *description;
} sections[] = {
    [PK_SPROF_SUMMARY] = {"ProfileSummarySection", "the summary"},
    [PK_SPROF_NAMES] = {"NameTableSection", "the name table"},
    [PK_SPROF_SYMBOL_LIST] = {"ProfileSymbolListSection", "the symbol list"},
    [PK_SPROF_OFFSETS] = {"FuncOffsetTableSection", "the offset table"},
    [PK_SPROF_METADATA] = {"FunctionMetadata", "the function metadata"},
    [PK_SPROF_CONTEXTS] = {"CSNameTableSection", "the context table"},
    [PK_SPROF_FRAMES] = {"LBRProfileSection", "the list of functions"},
};

static bool is_known(uint64_t type) { return type < PK_COUNT(sections) && sections[type].name; }

const char *pk_sprof_describe_section(uint64_t type) {
  return is_known(type) ? sections[type].description : "a section";
}

const char *pk_sprof_section_name(uint64_t type) {
  return is_known(type) ? sections[type].name : "UnknownSection";
}

// A type of 0 stands for any.
static const struct {
  uint64_t type, flag;
  const char *word; // null if llvm-profdata prints none
} known_flags[] = {
    {0, PK_SPROF_COMPRESSED, "compressed"},
    {0, PK_SPROF_FLAT, "flat"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_FIXED_SIZE, "fixlenmd5"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_MD5, "md5"},
    {PK_SPROF_NAMES, PK_SPROF_NAMES_UNIQUE_SUFFIX, "uniq"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_PARTIAL, "partial"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_CONTEXT, "context"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_PREINLINED, "preInlined"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_FLOW_SENSITIVE, "fs-discriminator"},
    {PK_SPROF_SUMMARY, PK_SPROF_SUMMARY_VTABLES, NULL},
    {PK_SPROF_OFFSETS, PK_SPROF_OFFSETS_ORDERED, "ordered"},
    {PK_SPROF_METADATA, PK_SPROF_METADATA_CHECKSUMS, "probe"},
    {PK_SPROF_METADATA, PK_SPROF_METADATA_ATTRIBUTES, "attr"},
};

static uint64_t flag_for_type(size_t row, uint64_t type) {
  return !known_flags[row].type || known_flags[row].type == type ? known_flags[row].flag : 0;
}

void pk_sprof_put_section_flags(struct pk_buffer *out, uint64_t type, uint64_t flags) {
  if (type == PK_SPROF_NAMES && flags & PK_SPROF_NAMES_FIXED_SIZE)
    flags &= ~PK_SPROF_NAMES_MD5;
  const char *separator = "";
  for (size_t i = 0; i < PK_COUNT(known_flags); i++) {
    if (known_flags[i].word && flags & flag_for_type(i, type)) {
      pk_put_format(out, "%s%s", separator, known_flags[i].word);
      separator = ",";
    }
  }
}

// What LLVM added after version 22.
static const struct {
  uint64_t type;
  int bit;
  const char *meaning;
} newer_flags[] = {
    {PK_SPROF_SYMBOL_LIST, 32, "an MD5 symbol list"},
    {PK_SPROF_NAMES, 35, "an indexed MD5 name table"},
    {PK_SPROF_OFFSETS, 33, "an indexed MD5 offset table"},
};

struct pk_error *pk_sprof_check_section_flags(uint64_t type, uint64_t flags) {
  for (size_t i = 0; i < PK_COUNT(known_flags); i++)
    flags &= ~flag_for_type(i, type);
  if (!flags || !is_known(type))
    return NULL;
  int bit = __builtin_ctzll(flags);
  struct pk_error *error =
      pk_error_new("%s has an unknown section flag, bit %d", sections[type].description, bit);
  for (size_t i = 0; i < PK_COUNT(newer_flags); i++)
    if (newer_flags[i].type == type && newer_flags[i].bit == bit)
      pk_put_format(&error->message, ": it is %s of a newer LLVM", newer_flags[i].meaning);
  error->hint =
      "have the LLVM that wrote the profile write it with its default options, or as text";
  return error;
}
