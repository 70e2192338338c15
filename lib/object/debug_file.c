// Debug files are looked for where gdb looks: by build id, and by the name in .gnu_debuglink.
#include "formats.h"

#include "profkit/support/reader.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <sys/stat.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

static struct pk_str build_id(const struct pk_object *object) {
  const void *id;
  ssize_t size = dwelf_elf_gnu_build_id(object->elf, &id);
  return size > 0 ? (struct pk_str){id, (size_t)size} : PK_STR("");
}

static struct pk_error *compute_crc(const struct pk_input *input, uLong *crc) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, input->size, 1 << 17);
  for (*crc = 0; pk_reader_remaining(&reader); reader.at = reader.end) {
    PK_TRY(pk_reader_need(&reader, 1));
    *crc = crc32_z(*crc, (const Bytef *)reader.at, pk_reader_available(&reader));
  }
  return NULL;
}

static struct pk_error *open_candidate(struct pk_object *object, const char *path, GElf_Word crc) {
  PK_TRY(pk_input_open(path, false, &object->debug_input));
  struct pk_object *file = object->debug_file = PK_NEW(struct pk_object, 1);
  file->input = object->debug_input;
  PK_TRY(pk_elf_read(file));
  uLong own_crc = crc;
  if (!build_id(object).size)
    PK_TRY(compute_crc(file->input, &own_crc));
  bool belongs = own_crc == crc && pk_str_equal(build_id(object), build_id(file)) &&
                 (!file->is_stripped || pk_object_find_section(file, ".debug_info"));
  return belongs ? NULL : pk_error_new("another program's");
}

static bool try_candidate(struct pk_object *object, const char *path, GElf_Word crc) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  struct pk_error *error = open_candidate(object, path, crc);
  if (error) {
    pk_object_close(object->debug_file);
    pk_input_close(object->debug_input);
    object->debug_file = NULL;
    object->debug_input = NULL;
  }
  pk_error_free(error);
  return object->debug_file;
}

static bool find_debug_file(struct pk_object *object) {
  PK_AUTO(pk_buffer) path = {0};
  struct pk_str id = build_id(object);
  for (size_t i = 0; i < id.size; i++)
    pk_put_format(&path, "%s%02x%s",
                  i == 0   ? DEBUG_ROOT "/.build-id/"
                  : i == 1 ? "/"
                           : "",
                  (uint8_t)id.data[i], i + 1 == id.size ? ".debug" : "");
  if (id.size && try_candidate(object, path.data, 0))
    return true;

  GElf_Word crc;
  const char *link = dwelf_elf_gnu_debuglink(object->elf, &crc);
  char folder[PATH_MAX];
  if (!link || !realpath(object->input->name, folder))
    return false;
  *strrchr(folder, '/') = 0;
  static const char *const places[][2] = {{"", "/"}, {"", "/.debug/"}, {DEBUG_ROOT, "/"}};
  for (size_t i = 0; i < PK_COUNT(places); i++) {
    path.size = 0;
    pk_put_format(&path, "%s%s%s%s", places[i][0], folder, places[i][1], basename(link));
    if (try_candidate(object, path.data, crc))
      return true;
  }
  return false;
}

// The two files may number their sections differently.
static void adopt_symbols(struct pk_object *object) {
  const struct pk_object *file = object->debug_file;
  PK_AUTO_FREE uint32_t *sections = PK_NEW(uint32_t, file->sections.size);
  for (size_t i = 0; i < file->sections.size; i++) {
    const struct pk_section *own = pk_object_find_section(object, file->sections.data[i].name);
    sections[i] = own ? (uint32_t)(own - object->sections.data) : 0;
  }
  object->is_stripped = false;
  object->symbols.size = 0;
  PK_APPEND(object->symbols, file->symbols.data, file->symbols.size);
  PK_FOR_EACH (symbol, object->symbols)
    symbol->section = sections[symbol->section];
  pk_elf_follow_descriptors(object);
}

void pk_object_attach_debug_file(struct pk_object *object) {
  bool is_complete = !object->is_stripped && pk_object_find_section(object, ".debug_info");
  if (!is_complete && find_debug_file(object) && object->is_stripped &&
      !object->debug_file->is_stripped)
    adopt_symbols(object);
}
