#include "profkit/rocm/input/json.h"

#include "../input/file_name.h"
#include "pytorch.h"
#include "rocprofv3.h"

#include <sys/stat.h>

enum {
  SLICE_LIMIT = 100,    // of other categories, after which a file is another tool's
  EVENT_LIMIT = 100000, // a fused file may start with the names of every rank's tracks
};

enum verdict { UNDECIDED, IS_TRACE, IS_OTHER };

static struct pk_error *judge_event(void *sign, struct pk_json_cursor *cursor) {
  *(enum pk_pytorch_sign *)sign = pk_pytorch_judge_event(cursor);
  return NULL;
}

static enum verdict judge_events(struct pk_json_walk *walk) {
  size_t events = 0, slices = 0;
  PK_JSON_WALK_ITEMS (walk) {
    enum pk_pytorch_sign sign = PK_PYTORCH_NO_SLICE;
    pk_json_walk_read(walk, judge_event, &sign);
    if (sign == PK_PYTORCH_OWN_SLICE)
      return IS_TRACE;
    slices += sign == PK_PYTORCH_OTHER_SLICE;
    if (slices > SLICE_LIMIT || ++events > EVENT_LIMIT)
      return IS_OTHER;
  }
  return UNDECIDED;
}

static enum verdict judge_root(struct pk_json_walk *walk) {
  char first = pk_json_walk_peek(walk);
  if (first != '{')
    return first == '[' ? judge_events(walk) : IS_OTHER;
  PK_JSON_WALK_MEMBERS (key, walk) {
    if (PK_JSON_IS(key, PK_ROCPROFV3_KEY) || PK_JSON_IS(key, "deviceProperties") ||
        PK_JSON_IS(key, "distributedInfo"))
      return IS_TRACE;
    enum verdict verdict = UNDECIDED;
    if (PK_JSON_IS(key, "traceEvents"))
      verdict = judge_events(walk);
    else
      pk_json_walk_skip(walk);
    if (verdict != UNDECIDED)
      return verdict;
  }
  return UNDECIDED;
}

// It is undecided only if the input ends too soon.
static enum verdict judge(const struct pk_input *input) {
  PK_AUTO(pk_json_walk) walk = pk_json_walk_start(input);
  enum verdict verdict = judge_root(&walk);
  return verdict == UNDECIDED && !walk.is_cut_short ? IS_OTHER : verdict;
}

static enum verdict judge_head(struct pk_str head) {
  PK_AUTO(pk_input) *input = NULL;
  pk_error_free(pk_input_from_bytes("", head, &input));
  return judge(input);
}

bool pk_roc_is_json_trace(const struct pk_input *input) { return judge(input) == IS_TRACE; }

bool pk_roc_starts_json_trace(struct pk_str head) { return judge_head(head) == IS_TRACE; }

static struct pk_error *open_and_judge(const char *path, bool is_whole, enum verdict *verdict) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(is_whole ? pk_input_open(path, true, &input) : pk_input_open_head(path, &input));
  PK_TRY(pk_input_decode_if_marked(input));
  *verdict = judge(input);
  return NULL;
}

bool pk_roc_holds_json_trace(const char *path) {
  // A look at a pipe would use it up.
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  enum verdict verdict = UNDECIDED;
  pk_error_free(open_and_judge(path, false, &verdict));
  if (verdict == UNDECIDED)
    pk_error_free(open_and_judge(path, true, &verdict));
  return verdict == IS_TRACE;
}

bool pk_roc_names_json(const char *path) {
  return pk_str_ends_with(pk_roc_unpacked_name(path), ".json");
}
