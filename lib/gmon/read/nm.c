#include "nm.h"

#include "profkit/support/io/reader.h"

#include <ctype.h>

struct nm_reader {
  void (*visit)(void *context, const struct pk_nm_entry *entry);
  void *context;
  size_t count;
};

// Takes a word of at least two digits, which tells it from a type letter.
static bool take_hex(struct pk_str *text, uint64_t *value) {
  size_t size = 0;
  for (*value = 0; size < text->size && isxdigit((unsigned char)text->data[size]); size++)
    *value = *value << 4 | (uint64_t)((text->data[size] & 0xf) + (text->data[size] > '9' ? 9 : 0));
  if (size < 2 || size > 16 || size == text->size || !pk_is_blank(text->data[size]))
    return false;
  *text = pk_str_trim(pk_str_skip(*text, size));
  return true;
}

static bool parse_entry(struct pk_str text, struct pk_nm_entry *entry) {
  if (!take_hex(&text, &entry->address))
    return false;
  if (!take_hex(&text, &entry->size))
    entry->size = 0;
  if (text.size < 3 || !pk_is_blank(text.data[1]))
    return false;
  entry->type = text.data[0];
  text = pk_str_trim(pk_str_skip(text, 1));
  // /proc/kallsyms adds a tab and the module.
  entry->name = pk_str_take_until(&text, '\t');
  return true;
}

// Lines without an address are undefined symbols, or the names of an archive's members.
static struct pk_error *read_line(void *context, struct pk_str line) {
  struct nm_reader *reader = context;
  struct pk_nm_entry entry = {.file = PK_STR("")};
  for (struct pk_str rest = line; !parse_entry(rest, &entry);) {
    pk_str_take_until(&rest, ':');
    if (!rest.size)
      return NULL;
    entry.file = pk_str_between(line.data, rest.data - 1);
  }
  if (strchr("TtWi", entry.type)) {
    reader->visit(reader->context, &entry);
    reader->count++;
  }
  return NULL;
}

struct pk_error *pk_read_nm(const char *path,
                            void (*visit)(void *context, const struct pk_nm_entry *entry),
                            void *context) {
  struct nm_reader reader = {visit, context};
  PK_TRY(pk_read_lines(path, read_line, &reader));
  return reader.count ? NULL : pk_error_new("%s: no symbols of code, as nm prints them", path);
}
