#include "row_kind.h"

#include <ctype.h>

// HIP_API starts with the word HIP, and HIPFILE_API does not.
static bool starts_with_word(const char *text, const char *word) {
  text += strspn(text, " \t");
  size_t size = strlen(word);
  return strncasecmp(text, word, size) == 0 && !isalnum((unsigned char)text[size]);
}

enum pk_roc_content pk_roc_content_of_kind(const char *kind, enum pk_roc_content columns) {
  static const struct {
    const char *word;
    enum pk_roc_content columns, content;
  } known[] = {
      {"KERNEL_DISPATCH", PK_HOLDS_KERNELS, PK_HOLDS_KERNELS},
      {"MEMORY_COPY", PK_HOLDS_COPIES, PK_HOLDS_COPIES},
      {"MEMORY_ALLOCATION", PK_HOLDS_ALLOCATIONS, PK_HOLDS_ALLOCATIONS},
      {"SCRATCH_MEMORY", PK_HOLDS_ALLOCATIONS, PK_HOLDS_SCRATCH},
      {"SCRATCH_MEMORY", PK_HOLDS_SCRATCH, PK_HOLDS_SCRATCH},
  };
  for (size_t i = 0; i < PK_COUNT(known); i++)
    if ((known[i].columns == columns || columns == PK_HOLDS_UNKNOWN) &&
        starts_with_word(kind, known[i].word))
      return known[i].content;
  return PK_HOLDS_UNKNOWN;
}

enum pk_roc_kind pk_roc_kind_of_domain(const char *domain) {
  static const struct {
    const char *word;
    enum pk_roc_kind kind;
  } libraries[] = {{"HIP", PK_ROC_HIP},
                   {"HSA", PK_ROC_HSA},
                   {"RCCL", PK_ROC_RCCL},
                   {"ROCDECODE", PK_ROC_ROCDECODE},
                   {"ROCJPEG", PK_ROC_ROCJPEG}};
  if (starts_with_word(domain, "MARKER") || starts_with_word(domain, "ROCTX"))
    return PK_ROC_MARKER;
  // A library also has records that are no calls, such as HIP_EVENT and HIP_GRAPH.
  if (strchr(domain, '_') && !strcasestr(domain, "_API"))
    return PK_ROC_OTHER;
  for (size_t i = 0; i < PK_COUNT(libraries); i++)
    if (starts_with_word(domain, libraries[i].word))
      return libraries[i].kind;
  return PK_ROC_OTHER;
}
