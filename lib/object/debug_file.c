// Debug files are looked for where debuggers look: by build id, by the name in .gnu_debuglink, and
// for Mach-O in a .dSYM bundle. No server is asked.
#include "debug_file.h"

#include "companion.h"
#include "compression.h"
#include "formats.h"
#include "profkit/object/source_path.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/reader.h"

#include <dirent.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum { MACHO_NAME_SIZE = 16 };

// A compressed section's name may start with ".z". Mach-O has "__" for the dot, and cuts names.
static bool is_named(const char *name, const char *wanted, const char *suffix) {
  if (strncmp(name, "__", 2) == 0)
    return strncmp(name + 2, wanted + 1, MACHO_NAME_SIZE - 2) == 0;
  struct pk_str stem = pk_str_of(name);
  return name[0] == '.' && pk_str_drop_suffix(&stem, suffix) && stem.size > 1 &&
         pk_str_equal(pk_str_skip(stem, name[1] == 'z' ? 2 : 1), pk_str_of(wanted + 1));
}

// In a .dwo file, sections with type units may come first under the same name.
const struct pk_section *pk_find_debug_section(const struct pk_object *file, const char *name,
                                               const char *suffix) {
  for (size_t i = file->sections.size; i--;)
    if (is_named(file->sections.data[i].name, name, suffix))
      return &file->sections.data[i];
  return NULL;
}

bool pk_has_debug_info(const struct pk_object *file) {
  return pk_find_debug_section(file, ".debug_info", "");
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

static struct pk_buffer path_for_build_id(struct pk_str id) {
  struct pk_buffer path = {0};
  pk_put(&path, DEBUG_ROOT "/.build-id/");
  for (size_t i = 0; i < id.size; i++)
    pk_put_format(&path, "%s%02x", i == 1 ? "/" : "", (uint8_t)id.data[i]);
  pk_put_format(&path, ".debug");
  return path;
}

static bool find_by_build_id(struct pk_object *object) {
  PK_AUTO(pk_buffer) path = path_for_build_id(object->build_id);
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
static void add_symbols_of(struct pk_object *object, const struct pk_object *file) {
  PK_AUTO_FREE uint32_t *sections = PK_NEW(uint32_t, file->sections.size);
  for (size_t i = 0; i < file->sections.size; i++) {
    const struct pk_section *own = pk_object_find_section(object, file->sections.data[i].name);
    sections[i] = own ? (uint32_t)(own - object->sections.data) : 0;
  }
  PK_FOR_EACH (symbol, file->symbols) {
    PK_PUSH(object->symbols, *symbol);
    PK_LAST(object->symbols).section = sections[symbol->section];
  }
  pk_elf_follow_descriptors(object);
}

// A stripped Mach-O file keeps its symbol table, with fewer entries.
static void take_debug_symbols(struct pk_object *object) {
  const struct pk_object *file = object->debug_file.object;
  if (object->format == PK_OBJECT_MACHO ? file->symbols.size > object->symbols.size
                                        : object->is_stripped && !file->is_stripped) {
    object->is_stripped = false;
    object->symbols.size = 0;
    add_symbols_of(object, file);
  }
}

static void attach_separate_file(struct pk_object *object) {
  if (object->format == PK_OBJECT_MACHO ? object->build_id.size && find_bundle(object)
                                        : find_by_build_id(object) || find_by_link(object))
    take_debug_symbols(object);
}

void pk_object_offer_debug_file(struct pk_object *object, const char *path) {
  if (!object->debug_file.object && (object->is_stripped || !pk_has_debug_info(object)) &&
      object->build_id.size && try_candidate(object, path, 0))
    take_debug_symbols(object);
}

// The section holds an ELF file, packed by xz, with the symbols that are not exported.
static struct pk_error *attach_embedded_symbols(struct pk_object *object) {
  const struct pk_section *section = pk_object_find_section(object, ".gnu_debugdata");
  if (!section)
    return NULL;
  PK_AUTO(pk_buffer) bytes = {0};
  PK_TRY(pk_section_unpack_xz(object, section, &bytes));
  struct pk_companion *embedded = &object->embedded_symbols;
  PK_TRY(pk_input_from_bytes(object->input->name, pk_buffer_str(&bytes), &embedded->input));
  PK_TRY(pk_error_within(pk_object_read(embedded->input, &embedded->object), "%s", section->name));
  add_symbols_of(object, embedded->object);
  return NULL;
}

static void attach_debug_files(struct pk_object *object) {
  if (object->is_stripped || !pk_has_debug_info(object))
    attach_separate_file(object);
  if (object->is_stripped)
    pk_warn_of(attach_embedded_symbols(object));
}

struct pk_error *pk_object_open(const struct pk_input *input, struct pk_object **object) {
  PK_TRY(pk_object_read(input, object));
  attach_debug_files(*object);
  return NULL;
}

static bool try_alt_file(struct pk_companion *alt, const char *path, struct pk_str build_id) {
  if (pk_companion_open(alt, path) && pk_str_equal(alt->object->build_id, build_id))
    return true;
  pk_companion_close(alt);
  return false;
}

// The section has a path, a NUL and the build id.
bool pk_open_alt_file(const struct pk_object *file, struct pk_companion *alt) {
  const struct pk_section *section = pk_object_find_section(file, ".gnu_debugaltlink");
  struct pk_str build_id = section ? section->bytes : PK_STR("");
  const char *name = pk_str_take_until(&build_id, 0).data;
  if (!build_id.size)
    return false;
  PK_AUTO_FREE char *folder = pk_object_folder(file);
  PK_AUTO(pk_buffer) named = {0};
  pk_put_source_path(&named, folder, name);
  pk_put_char(&named, 0);
  PK_AUTO(pk_buffer) by_id = path_for_build_id(build_id);
  if (try_alt_file(alt, named.data, build_id) || try_alt_file(alt, by_id.data, build_id))
    return true;
  pk_warn("%s has part of its debug information in %s, which is missing or from another build",
          file->input->name, name);
  return false;
}
