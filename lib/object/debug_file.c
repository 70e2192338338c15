// Debug files are looked for where debuggers look: by build id, by the name in .gnu_debuglink, and
// for Mach-O in a .dSYM bundle.
#include "formats.h"

#include "debug_info.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/reader.h"

#include <dirent.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

static struct pk_error *compute_crc(const struct pk_input *input, uLong *crc) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, input->size, 1 << 17);
  for (*crc = 0; pk_reader_remaining(&reader); reader.at = reader.end) {
    PK_TRY(pk_reader_need(&reader, 1));
    *crc = crc32_z(*crc, (const Bytef *)reader.at, pk_reader_available(&reader));
  }
  return NULL;
}

static bool belongs(const struct pk_object *object, const struct pk_object *file, uint32_t crc) {
  uLong own_crc = crc;
  if (!object->build_id.size && pk_warn_of(compute_crc(file->input, &own_crc)))
    return false;
  return file->format == object->format && own_crc == crc &&
         pk_str_equal(object->build_id, file->build_id) &&
         (!file->is_stripped || pk_has_debug_info(file));
}

static bool try_candidate(struct pk_object *object, const char *path, uint32_t crc) {
  if (pk_companion_open(&object->debug_file, path) &&
      belongs(object, object->debug_file.object, crc))
    return true;
  pk_companion_close(&object->debug_file);
  return false;
}

static bool find_by_build_id(struct pk_object *object) {
  PK_AUTO(pk_buffer) path = {0};
  pk_put(&path, DEBUG_ROOT "/.build-id/");
  for (size_t i = 0; i < object->build_id.size; i++)
    pk_put_format(&path, "%s%02x", i == 1 ? "/" : "", (uint8_t)object->build_id.data[i]);
  pk_put_format(&path, ".debug");
  return object->build_id.size && try_candidate(object, path.data, 0);
}

// The section has a file name, a NUL, padding and the file's crc:u32.
static bool find_by_link(struct pk_object *object) {
  const struct pk_section *section = pk_object_find_section(object, ".gnu_debuglink");
  struct pk_str link = section ? section->bytes : PK_STR("");
  size_t crc_offset = (strnlen(link.data, link.size) + 4) / 4 * 4;
  PK_AUTO_FREE char *folder = pk_object_folder(object);
  if (crc_offset + 4 > link.size || !folder)
    return false;
  static const char *const places[][2] = {{"", "/"}, {"", "/.debug/"}, {DEBUG_ROOT, "/"}};
  for (size_t i = 0; i < PK_COUNT(places); i++) {
    PK_AUTO(pk_buffer) path = {0};
    pk_put_format(&path, "%s%s%s%s", places[i][0], folder, places[i][1], basename(link.data));
    if (try_candidate(object, path.data,
                      pk_load32(link.data + crc_offset, object->word.big_endian)))
      return true;
  }
  return false;
}

// Every file in the bundle is tried, because the program may have been renamed.
static bool search_bundle(struct pk_object *object, const char *stem, bool is_own) {
  PK_AUTO(pk_buffer) path = {0};
  pk_put_format(&path, "%s.dSYM/Contents/Resources/DWARF/", stem);
  DIR *folder = opendir(path.data);
  if (!folder)
    return false;
  size_t folder_size = path.size;
  bool is_found = false;
  for (const struct dirent *entry; !is_found && (entry = readdir(folder));) {
    path.size = folder_size;
    pk_put_format(&path, "%s", entry->d_name);
    is_found = try_candidate(object, path.data, 0);
  }
  closedir(folder);
  if (!is_found && is_own)
    pk_warn("%s.dSYM does not belong to this build and is not used; run dsymutil again", stem);
  return is_found;
}

// The bundle lies next to the program, or next to a folder such as NAME.app that holds it.
static bool find_bundle(struct pk_object *object) {
  if (search_bundle(object, object->input->name, true))
    return true;
  PK_AUTO_FREE char *path = realpath(object->input->name, NULL);
  for (char *slash; path && (slash = strrchr(path, '/')); *slash = 0)
    if (search_bundle(object, path, false))
      return true;
  return false;
}

// The two files may number their sections differently.
static void adopt_symbols(struct pk_object *object, const struct pk_object *file) {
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
  if (!object->is_stripped && pk_has_debug_info(object))
    return;
  bool is_macho = object->format == PK_OBJECT_MACHO;
  if (is_macho ? !object->build_id.size || !find_bundle(object)
               : !find_by_build_id(object) && !find_by_link(object))
    return;
  // A stripped Mach-O file keeps its symbol table, with fewer entries.
  const struct pk_object *file = object->debug_file.object;
  if (is_macho ? file->symbols.size > object->symbols.size
               : object->is_stripped && !file->is_stripped)
    adopt_symbols(object, file);
}
