// version:u16 type:u16 flags:u32 frequency:u64 free:16 bytes
#include "source.h"

bool pk_xray_parse_header(struct pk_str head, struct pk_xray_header *header, bool *big_endian) {
  char bytes[PK_XRAY_HEADER_SIZE] = {0};
  memcpy(bytes, head.data, PK_MIN(head.size, sizeof bytes));
  *big_endian = bytes[0] == 0;
  uint32_t flags = pk_load32(bytes + 4, *big_endian);
  *header = (struct pk_xray_header){
      .version = pk_load16(bytes, *big_endian),
      .type = pk_load16(bytes + 2, *big_endian),
      .constant_tsc = flags & 1,
      .nonstop_tsc = flags & 2,
      .frequency = pk_load64(bytes + 8, *big_endian),
  };
  return head.size >= 4 && header->version > 0 && header->version < 32 &&
         header->type <= PK_XRAY_FDR;
}

bool pk_xray_recognize(struct pk_str head) {
  struct pk_xray_header header;
  bool big_endian;
  return pk_xray_parse_header(head, &header, &big_endian) ||
         pk_str_contains(head, PK_STR("cycle-frequency")) ||
         (pk_str_contains(head, PK_STR("records")) && pk_str_contains(head, PK_STR("tsc")));
}

// A header has no magic number, so its frequency must also be that of the first log or of a clock.
static bool is_at_header(const struct pk_reader *reader) {
  enum { NEWEST_VERSION = 5, SIZE_UP_TO_FREQUENCY = 16 };
  struct pk_xray_header first, next;
  bool big_endian;
  struct pk_str rest = {reader->at, pk_reader_available(reader)};
  if (rest.size < SIZE_UP_TO_FREQUENCY || !pk_xray_parse_header(rest, &next, &big_endian) ||
      next.version > NEWEST_VERSION ||
      !pk_xray_parse_header(pk_buffer_str(&reader->input->head), &first, &big_endian))
    return false;
  return next.frequency == first.frequency ||
         (next.frequency >= 1000000 && next.frequency <= UINT64_C(10000000000));
}

struct pk_error *pk_xray_refuse_joined_log(const struct pk_reader *reader) {
  if (!is_at_header(reader))
    return NULL;
  return pk_input_at_offset(reader->input, pk_reader_offset(reader),
                            pk_error_new("a second log starts here, as after cat; XRay logs cannot "
                                         "be joined, so give them as separate files"));
}

struct pk_error *pk_xray_blame_record(const struct pk_reader *reader, struct pk_error *error) {
  struct pk_error *joined = pk_xray_refuse_joined_log(reader);
  if (!joined)
    return pk_input_at_offset(reader->input, pk_reader_offset(reader), error);
  pk_error_free(error);
  return joined;
}
