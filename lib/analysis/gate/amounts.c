#include "amounts.h"

#include "profkit/support/base/buffer.h"
#include "profkit/support/cli/quantity.h"

#include <ctype.h>
#include <math.h>

bool pk_parse_amount(const char *text, struct pk_amount *amount) {
  char *end;
  *amount = (struct pk_amount){strtod(text, &end)};
  if (end == text || !isfinite(amount->value) || amount->value < 0)
    return false;
  const char *word = end + strspn(end, " ");
  uint64_t whole;
  if (!*word)
    return true;
  if (strcmp(word, "%") == 0) {
    amount->unit = PK_PERCENT_AMOUNT;
  } else if (pk_parse_duration(text, &whole)) {
    *amount = (struct pk_amount){(double)whole, PK_TIME_AMOUNT};
  } else if (pk_parse_size(text, &whole)) {
    bool is_bytes = pk_str_ends_with(pk_str_of(word), "B");
    *amount = (struct pk_amount){(double)whole, is_bytes ? PK_BYTE_AMOUNT : PK_PLAIN_AMOUNT};
  } else if (isalpha((unsigned char)*word) && strlen(word) < sizeof amount->counted) {
    pk_copy(amount->counted, pk_str_of(word));
  } else {
    return false;
  }
  return true;
}

bool pk_amount_fits(const struct pk_amount *amount, const char *unit) {
  if (strcmp(unit, "%") == 0)
    return amount->unit == PK_PERCENT_AMOUNT;
  if (strcmp(unit, "ns") == 0)
    return amount->unit == PK_TIME_AMOUNT;
  if (amount->unit == PK_BYTE_AMOUNT)
    return strcmp(unit, "bytes") == 0;
  return amount->unit == PK_PLAIN_AMOUNT &&
         (!*amount->counted || strcasecmp(amount->counted, unit) == 0);
}
