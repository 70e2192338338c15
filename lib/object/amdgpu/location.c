#include "location.h"

#include "../companion.h"

#include <ctype.h>
#include <errno.h>

struct file_part {
  struct pk_buffer path;
  uint64_t offset, size; // a size of 0 reaches to the end
};

static void file_part_cleanup(struct file_part *part) { pk_buffer_cleanup(&part->path); }

static struct pk_error *unescape_path(struct pk_str text, struct pk_buffer *path) {
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (c == '%' && i + 2 < text.size && isxdigit((unsigned char)text.data[i + 1]) &&
        isxdigit((unsigned char)text.data[i + 2])) {
      c = (char)strtoul((char[]){text.data[i + 1], text.data[i + 2], 0}, NULL, 16);
      i += 2;
    }
    if (!c)
      return pk_error_new("a path cannot hold %%00");
    pk_put_char(path, c);
  }
  pk_put_char(path, 0);
  return NULL;
}

static struct pk_error *parse_parameters(struct pk_str rest, struct file_part *part) {
  while (rest.size) {
    struct pk_str value = pk_str_take_until(&rest, '&');
    struct pk_str key = pk_str_take_until(&value, '=');
    uint64_t *number = pk_str_equal(key, PK_STR("offset")) ? &part->offset
                       : pk_str_equal(key, PK_STR("size")) ? &part->size
                                                           : NULL;
    if (!number)
      return pk_error_new("expected offset or size, not '%.*s'", PK_EXCERPT(key));
    char *end;
    errno = 0;
    *number = strtoull(value.data, &end, 0);
    if (!value.size || !pk_is_digit(value.data[0]) || errno || end != pk_str_end(value))
      return pk_error_new("'%.*s' is not a number", PK_EXCERPT(value));
  }
  return NULL;
}

static struct pk_error *parse_location(const char *location, struct file_part *part) {
  if (pk_str_starts_with(pk_str_of(location), PK_STR("memory://")))
    return pk_error_new("a code object in another process's memory cannot be read");
  if (!pk_str_starts_with(pk_str_of(location), PK_STR("file://"))) {
    pk_put_format(&part->path, "%s", location);
    return NULL;
  }
  const char *path = location + strlen("file://"), *end = path + strcspn(path, "#?");
  PK_TRY(unescape_path(pk_str_between(path, end), &part->path));
  return parse_parameters(pk_str_of(*end ? end + 1 : end), part);
}

struct pk_error *pk_code_location_read(const char *location, struct pk_input **input) {
  PK_AUTO(file_part) part = {0};
  PK_TRY(pk_error_within(parse_location(location, &part), "%s", location));
  PK_AUTO(pk_input) *file = NULL;
  PK_TRY(pk_input_open(part.path.data, false, &file));
  if (part.offset > file->size || part.size > file->size - part.offset)
    return pk_error_new("%s: the code object reaches past the end of the file", location);
  size_t size = part.size ? part.size : file->size - part.offset;
  PK_AUTO_FREE char *bytes = pk_alloc(size, 1);
  PK_TRY(pk_input_read(file, part.offset, bytes, size));
  return pk_input_from_bytes(location, (struct pk_str){bytes, size}, input);
}
