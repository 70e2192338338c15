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
