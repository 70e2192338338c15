// Parses the usual JSON in place, several times faster than yajl, to which it leaves all else.
#ifndef PROFKIT_LIB_SUPPORT_CODEC_JSON_PLAIN_H
#define PROFKIT_LIB_SUPPORT_CODEC_JSON_PLAIN_H

#include "profkit/support/codec/json.h"

enum { PK_JSON_PLAIN_LIMIT = 256 };

struct pk_json_plain {
  struct pk_json values[PK_JSON_PLAIN_LIMIT];
  uint32_t count;
};

// Parses a comma and an object, and gives the end. That is null unless the object is valid, small
// and free of escapes and exponents. The text ends in 16 zero bytes, and the values point into it.
const char *pk_json_parse_next_plain(const char *at, struct pk_json_plain *plain);

#endif
