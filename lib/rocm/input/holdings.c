// Tells traces from statistics, before either is read.
#include "file_name.h"
#include "profkit/rocm/input/json.h"
#include "profkit/rocm/input/statistics.h"
#include "profkit/rocm/trace/trace.h"
#include "segments.h"

static unsigned holdings_of(enum pk_roc_content content) {
  if (content == PK_HOLDS_DEVICES || content == PK_HOLDS_UNKNOWN)
    return 0;
  return content == PK_HOLDS_STATISTICS ? PK_ROC_HAS_STATISTICS : PK_ROC_HAS_TRACE;
}

// PK_HOLDS_UNKNOWN if there is no header.
static enum pk_roc_content content_of_head(struct pk_str head) {
  PK_AUTO(pk_roc_layout) layout = {0};
  return pk_roc_find_header(head, &layout) ? layout.schema.content : PK_HOLDS_UNKNOWN;
}

bool pk_roc_recognize_statistics(struct pk_str head) {
  return content_of_head(head) == PK_HOLDS_STATISTICS;
}

struct pk_error *pk_roc_find_holdings(struct pk_input *input, unsigned *holdings) {
  struct pk_str head = pk_buffer_str(&input->head);
  *holdings = pk_roc_is_database(head) || pk_roc_is_json_trace(input)
                  ? PK_ROC_HAS_TRACE
                  : holdings_of(content_of_head(head));
  if (*holdings & PK_ROC_HAS_TRACE || !pk_roc_recognize(head))
    return NULL;
  PK_TRY(pk_input_decode_text(input));
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_roc_segments) segments = {0};
  PK_TRY(pk_roc_find_segments(input, names, 1, &segments));
  PK_FOR_EACH (segment, segments) {
    PK_AUTO(pk_roc_layout) layout = {0};
    pk_error_free(pk_roc_layout_read(input, *segment, &layout));
    *holdings |= holdings_of(layout.schema.content);
  }
  return NULL;
}

static bool names_packed_trace(const char *path) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  const char *name = basename(path);
  return pk_roc_unpacked_name(path).size < strlen(path) &&
         !pk_roc_read_file_name(path, names).is_renamed && !strcasestr(name, "stats") &&
         !strcasestr(name, "agent_info");
}

static struct pk_error *open_and_find(const char *path, unsigned *holdings) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, false, &input));
  PK_TRY(pk_input_decode_if_marked(input));
  return pk_roc_find_holdings(input, holdings);
}

unsigned pk_roc_holdings_of_file(const char *path) {
  if (pk_roc_names_timeline(path) || pk_roc_names_archive(path))
    return 0;
  if (pk_roc_names_json(path))
    return pk_roc_holds_json_trace(path) ? PK_ROC_HAS_TRACE : 0;
  if (names_packed_trace(path))
    return PK_ROC_HAS_TRACE;
  unsigned holdings = 0;
  pk_error_free(open_and_find(path, &holdings));
  return holdings;
}
