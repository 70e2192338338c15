#include "debug_info.h"

#include "compression.h"

#include <errno.h>
#include <stddef.h>

enum { NAME_SIZE = 24, MACHO_NAME_SIZE = 16, HEADER_COUNT = PK_DEBUG_SECTION_COUNT + 2 };

static const char names[PK_DEBUG_SECTION_COUNT][NAME_SIZE] = {
    [PK_DEBUG_INFO] = ".debug_info",         [PK_DEBUG_ABBREV] = ".debug_abbrev",
    [PK_DEBUG_LINE] = ".debug_line",         [PK_DEBUG_LINE_STR] = ".debug_line_str",
    [PK_DEBUG_STR] = ".debug_str",           [PK_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [PK_DEBUG_ADDR] = ".debug_addr",         [PK_DEBUG_RANGES] = ".debug_ranges",
    [PK_DEBUG_RNGLISTS] = ".debug_rnglists", [PK_DEBUG_ALT_LINK] = ".gnu_debugaltlink",
};

// The sections are the null one, those above, and the one that holds their names.
struct elf_image {
  Elf64_Ehdr file;
  Elf64_Shdr sections[HEADER_COUNT];
  char names[sizeof names];
};

void pk_debug_info_cleanup(struct pk_debug_info *info) {
  dwarf_end(info->dwarf);
  elf_end(info->elf);
  pk_arena_cleanup(&info->memory);
}

// A compressed section's name may start with ".z". Mach-O has "__" for the dot, and cuts names.
static bool is_named(const char *name, const char *wanted, const char *suffix) {
  if (strncmp(name, "__", 2) == 0)
    return strncmp(name + 2, wanted + 1, MACHO_NAME_SIZE - 2) == 0;
  struct pk_str stem = pk_str_of(name);
  return name[0] == '.' && pk_str_drop_suffix(&stem, suffix) && stem.size > 1 &&
         pk_str_equal(pk_str_skip(stem, name[1] == 'z' ? 2 : 1), pk_str_of(wanted + 1));
}

// In a .dwo file, sections with type units may come first under the same name.
static const struct pk_section *find_last(const struct pk_object *file, const char *name,
                                          const char *suffix) {
  for (size_t i = file->sections.size; i--;)
    if (is_named(file->sections.data[i].name, name, suffix))
      return &file->sections.data[i];
  return NULL;
}

bool pk_has_debug_info(const struct pk_object *file) {
  return find_last(file, names[PK_DEBUG_INFO], "");
}

struct pk_error *pk_debug_info_load(struct pk_debug_info *info, const struct pk_object *file,
                                    const char *suffix) {
  for (size_t i = 0; i < PK_DEBUG_SECTION_COUNT; i++) {
    const struct pk_section *section = find_last(file, names[i], suffix);
    info->sections[i] = PK_STR("");
    if (section)
      PK_TRY(pk_section_unpack(file, section, &info->memory, &info->sections[i]));
  }
  return NULL;
}

void pk_check_libdw_memory(void) {
  if (errno == ENOMEM)
    pk_out_of_memory();
}

// libdw's type for a handler has this attribute, which _Noreturn does not give.
__attribute__((noreturn)) static void give_up(void) { pk_out_of_memory(); }

static Dwarf *begin_dwarf(Elf *elf) {
  errno = 0;
  Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  if (dwarf)
    dwarf_new_oom_handler(dwarf, give_up);
  else
    pk_check_libdw_memory();
  return dwarf;
}

static void set_byte_order(Elf_Data data, unsigned char order) {
  data.d_version = EV_CURRENT;
  elf64_xlatetof(&data, &data, order);
}

// For now, every section holds the names.
static void fill_image(struct elf_image *image, bool big_endian) {
  unsigned char order = big_endian ? ELFDATA2MSB : ELFDATA2LSB;
  image->file = (Elf64_Ehdr){
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_version = EV_CURRENT,
      .e_shoff = offsetof(struct elf_image, sections),
      .e_ehsize = sizeof image->file,
      .e_shentsize = sizeof *image->sections,
      .e_shnum = HEADER_COUNT,
      .e_shstrndx = HEADER_COUNT - 1,
  };
  memcpy(image->names, names, sizeof names);
  for (uint32_t i = 0; i <= PK_DEBUG_SECTION_COUNT; i++) {
    bool is_names = i == PK_DEBUG_SECTION_COUNT;
    image->sections[i + 1] = (Elf64_Shdr){
        .sh_name = is_names ? NAME_SIZE - 1 : i * NAME_SIZE,
        .sh_type = is_names ? SHT_STRTAB : SHT_PROGBITS,
        .sh_offset = offsetof(struct elf_image, names),
        .sh_size = sizeof names,
    };
  }
  set_byte_order((Elf_Data){&image->file, ELF_T_EHDR, .d_size = sizeof image->file}, order);
  set_byte_order((Elf_Data){image->sections, ELF_T_SHDR, .d_size = sizeof image->sections}, order);
}

// libdw trusts a section of strings to end with one.
static void drop_unfinished_string(struct pk_str *strings) {
  while (strings->size && strings->data[strings->size - 1])
    strings->size--;
}

void pk_debug_info_begin(struct pk_debug_info *info, bool big_endian) {
  drop_unfinished_string(&info->sections[PK_DEBUG_STR]);
  drop_unfinished_string(&info->sections[PK_DEBUG_LINE_STR]);
  struct elf_image *image = pk_arena_alloc(&info->memory, sizeof *image);
  elf_version(EV_CURRENT);
  fill_image(image, big_endian);
  info->elf = elf_memory((char *)image, sizeof *image);
  for (size_t i = 0; i < PK_DEBUG_SECTION_COUNT; i++) {
    Elf_Data *data = elf_getdata(elf_getscn(info->elf, i + 1), NULL);
    if (!data)
      pk_out_of_memory();
    data->d_buf = (void *)info->sections[i].data;
    data->d_size = info->sections[i].size;
  }
  info->dwarf = begin_dwarf(info->elf);
}

static bool has_zstd(const struct pk_object *file) {
  PK_FOR_EACH (section, file->sections)
    if (pk_section_compression(file, section).type == PK_ZSTD_SECTION)
      return true;
  return false;
}

struct pk_error *pk_debug_info_open(struct pk_debug_info *info, const struct pk_object *file) {
  PK_TRY(pk_debug_info_load(info, file, ""));
  // dwz moves shared strings to another file, which libdw may have to find from the real one's
  // path.
  if (file->elf && info->sections[PK_DEBUG_ALT_LINK].size && !has_zstd(file))
    info->dwarf = begin_dwarf(file->elf);
  else
    pk_debug_info_begin(info, file->word.big_endian);
  return NULL;
}

const char *pk_die_string(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}
