#include "profkit/xray/log/record.h"

enum { EXTRA_HEADER_SIZE = 8 };

const struct pk_str pk_xray_kind_names[PK_XRAY_KINDS] = {
    PK_STR_INIT("function-enter"),     PK_STR_INIT("function-exit"),
    PK_STR_INIT("function-tail-exit"), PK_STR_INIT("function-enter-arg"),
    PK_STR_INIT("custom-event"),       PK_STR_INIT("typed-event"),
};

struct pk_xray_extra pk_xray_get_extra(const struct pk_xray_batch *batch,
                                       const struct pk_xray_record *record) {
  if (!record->extra)
    return (struct pk_xray_extra){.payload = PK_STR("")};
  const char *stored = batch->extras.data + record->extra - 1;
  struct pk_str payload = {stored + EXTRA_HEADER_SIZE, pk_le32(stored)};
  return (struct pk_xray_extra){payload, pk_str_end(payload), pk_le32(stored + 4)};
}

bool pk_xray_add_payload(struct pk_xray_batch *batch, struct pk_str payload) {
  if (payload.size > PK_XRAY_EXTRA_LIMIT)
    return false;
  PK_LAST(*batch).extra = (uint32_t)batch->extras.size + 1;
  pk_put_le64(&batch->extras, payload.size);
  pk_put_str(&batch->extras, payload);
  return true;
}

bool pk_xray_add_argument(struct pk_xray_batch *batch, uint64_t value) {
  if (!PK_LAST(*batch).extra)
    pk_xray_add_payload(batch, PK_STR(""));
  size_t start = PK_LAST(*batch).extra - 1;
  char *count = batch->extras.data + start + 4;
  pk_store_le32(count, pk_le32(count) + 1);
  pk_put_le64(&batch->extras, value);
  return batch->extras.size - start - EXTRA_HEADER_SIZE <= PK_XRAY_EXTRA_LIMIT;
}

struct pk_str pk_xray_stored_extra(const struct pk_xray_batch *batch,
                                   const struct pk_xray_record *record) {
  if (!record->extra)
    return PK_STR("");
  struct pk_xray_extra extra = pk_xray_get_extra(batch, record);
  return pk_str_between(extra.payload.data - EXTRA_HEADER_SIZE,
                        extra.arguments + 8 * extra.argument_count);
}

void pk_xray_restore_extra(struct pk_xray_batch *batch, struct pk_str stored) {
  PK_LAST(*batch).extra = stored.size ? (uint32_t)batch->extras.size + 1 : 0;
  pk_put_str(&batch->extras, stored);
}

void pk_xray_batch_cleanup(struct pk_xray_batch *batch) {
  free(batch->data);
  pk_buffer_cleanup(&batch->extras);
}
