// Tells the formats apart.
#include "formats.h"

#include "text.h"

#include <ctype.h>

static bool starts_with_word(struct pk_str head, uint64_t word) {
  return head.size >= 8 && pk_le64(head.data) == word;
}

static bool is_memprof(struct pk_str head) {
  return pk_str_starts_with(head, PK_STR("\x81rforpm\xff")) ||
         (pk_str_starts_with(head, PK_STR("---")) &&
          (pk_str_contains(head, PK_STR("HeapProfileRecords:")) ||
           pk_str_contains(head, PK_STR("DataAccessProfiles:"))));
}

bool pk_iprof_has_magic(struct pk_str head) {
  struct pk_word_layout word;
  return starts_with_word(head, PK_IPROF_INDEXED_MAGIC) || pk_iprof_is_raw(head, &word);
}

// Whether the file ends within what can only be a magic number.
static bool is_cut_magic(struct pk_str head) {
  static const char *const magics[] = {"\x81rforpl", "\x81Rforpl", "\xfflprofr", "\xfflprofR",
                                       "\xfflprofi"};
  for (size_t i = 0; i < PK_COUNT(magics); i++)
    if (pk_str_starts_with(pk_str_of(magics[i]), head))
      return true;
  return false;
}

// The first name may be in any script.
static bool may_be_text(struct pk_str head) {
  for (size_t i = 0; i < PK_MIN(head.size, 8); i++)
    if (iscntrl((unsigned char)head.data[i]) && !isspace((unsigned char)head.data[i]))
      return false;
  return true;
}

static struct pk_error *read_any(struct pk_input *input, struct pk_iprof_cache *cache,
                                 struct pk_iprof *profile) {
  pk_iprof_clear(profile);
  PK_TRY(pk_input_decode_if_marked(input));
  struct pk_str head = pk_buffer_str(&input->head);
  if (!head.size)
    return pk_error_new("%s: empty raw profile file", input->name);
  if (starts_with_word(head, PK_IPROF_INDEXED_MAGIC))
    return pk_iprof_read_indexed(input, profile);
  if (pk_iprof_has_magic(head))
    return pk_iprof_read_raw(input, cache, profile);
  if (is_cut_magic(head))
    return pk_iprof_cut_error(input, "the header");
  if (is_memprof(head))
    return pk_iprof_leave_to_llvm(input, pk_error_new("this is a MemProf profile"));
  PK_TRY(pk_input_decode_text(input));
  head = pk_buffer_str(&input->head);
  if (may_be_text(head)) {
    struct pk_error *error = pk_iprof_read_text(input, profile);
    if (!error || pk_iprof_has_records(profile) || pk_iprof_starts_as_text(head))
      return error;
    pk_error_free(error);
  }
  return pk_input_unrecognized(input, "unrecognized instrumentation profile encoding format");
}

struct pk_error *pk_iprof_read(struct pk_input *input, struct pk_iprof_cache *cache,
                               struct pk_iprof *profile) {
  return pk_input_blame_change(input, read_any(input, cache, profile));
}

struct pk_error *pk_iprof_load(const char *path, bool recover, struct pk_iprof *profile) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, recover, &input));
  PK_TRY(pk_iprof_read(input, NULL, profile));
  pk_input_report_loss(input);
  return NULL;
}
