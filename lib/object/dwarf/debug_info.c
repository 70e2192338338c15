#include "profkit/object/debug_info.h"

#include "../compression.h"
#include "../debug_file.h"

#include <errno.h>
#include <stddef.h>

enum { NAME_SIZE = 24, HEADER_COUNT = PK_DEBUG_SECTION_COUNT + 2 };

static const char names[PK_DEBUG_SECTION_COUNT][NAME_SIZE] = {
    [PK_DEBUG_INFO] = ".debug_info",         [PK_DEBUG_ABBREV] = ".debug_abbrev",
    [PK_DEBUG_LINE] = ".debug_line",         [PK_DEBUG_LINE_STR] = ".debug_line_str",
    [PK_DEBUG_STR] = ".debug_str",           [PK_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [PK_DEBUG_ADDR] = ".debug_addr",         [PK_DEBUG_RANGES] = ".debug_ranges",
    [PK_DEBUG_RNGLISTS] = ".debug_rnglists", [PK_DEBUG_FRAME] = ".debug_frame",
};

// The sections are the null one, those above, and the one that holds their names.
struct elf_image {
  Elf64_Ehdr file;
  Elf64_Shdr sections[HEADER_COUNT];
  char names[sizeof names];
};

void pk_debug_info_cleanup(struct pk_debug_info *info) {
  elf_end(info->elf);
  pk_arena_cleanup(&info->memory);
}

// libdw trusts a section of strings to end with one.
static void drop_unfinished_string(struct pk_str *strings) {
  while (strings->size && strings->data[strings->size - 1])
    strings->size--;
}

struct pk_error *pk_debug_info_load(struct pk_debug_info *info, const struct pk_object *file,
                                    const char *suffix) {
  for (size_t i = 0; i < PK_DEBUG_FRAME; i++) {
    const struct pk_section *section = pk_find_debug_section(file, names[i], suffix);
    info->sections[i] = PK_STR("");
    if (section)
      PK_TRY(pk_section_unpack(file, section, &info->memory, &info->sections[i]));
  }
  drop_unfinished_string(&info->sections[PK_DEBUG_STR]);
  drop_unfinished_string(&info->sections[PK_DEBUG_LINE_STR]);
  info->big_endian = file->word.big_endian;
  return NULL;
}

struct pk_error *pk_debug_info_load_frames(struct pk_debug_info *info,
                                           const struct pk_object *object) {
  const struct pk_object *file = object;
  if (!pk_find_debug_section(file, names[PK_DEBUG_FRAME], "") && object->debug_file.object)
    file = object->debug_file.object;
  const struct pk_section *section = pk_find_debug_section(file, names[PK_DEBUG_FRAME], "");
  info->big_endian = file->word.big_endian;
  info->machine = file->machine;
  return section ? pk_section_unpack(file, section, &info->memory, &info->sections[PK_DEBUG_FRAME])
                 : NULL;
}

void pk_check_libdw_memory(void) {
  if (errno == ENOMEM)
    pk_out_of_memory();
}

// libdw's type for a handler has this attribute, which _Noreturn does not give.
__attribute__((noreturn)) static void give_up(void) { pk_out_of_memory(); }

static void set_byte_order(Elf_Data data, unsigned char order) {
  data.d_version = EV_CURRENT;
  elf64_xlatetof(&data, &data, order);
}

// For now, every section holds the names.
static void fill_image(struct elf_image *image, const struct pk_debug_info *info) {
  unsigned char order = info->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
  image->file = (Elf64_Ehdr){
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_machine = (Elf64_Half)info->machine,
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

static void begin_elf(struct pk_debug_info *info) {
  struct elf_image *image = pk_arena_alloc(&info->memory, sizeof *image);
  elf_version(EV_CURRENT);
  fill_image(image, info);
  info->elf = elf_memory((char *)image, sizeof *image);
  for (size_t i = 0; i < PK_DEBUG_SECTION_COUNT; i++) {
    Elf_Data *data = elf_getdata(elf_getscn(info->elf, i + 1), NULL);
    if (!data)
      pk_out_of_memory();
    // libdw refuses a file of only strings, as dwz may write, so this section is never left empty.
    if (i == PK_DEBUG_LINE && !info->sections[i].size)
      continue;
    data->d_buf = (void *)info->sections[i].data;
    data->d_size = info->sections[i].size;
  }
}

Dwarf *pk_debug_info_new_handle(struct pk_debug_info *info) {
  if (!info->elf)
    begin_elf(info);
  errno = 0;
  Dwarf *handle = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
  if (handle)
    dwarf_new_oom_handler(handle, give_up);
  else
    pk_check_libdw_memory();
  return handle;
}

const char *pk_die_string(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

static uint64_t read_number(Dwarf_Attribute *attribute) {
  Dwarf_Word value;
  return dwarf_formudata(attribute, &value) == 0 ? value : 0;
}

uint64_t pk_die_number(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  return read_number(dwarf_attr_integrate(die, attribute, &found));
}

uint64_t pk_die_own_number(Dwarf_Die *die, unsigned attribute) {
  Dwarf_Attribute found;
  return read_number(dwarf_attr(die, attribute, &found));
}

struct pk_code_span pk_code_span_of(const struct pk_object *object) {
  struct pk_code_span span = {.start = UINT64_MAX};
  PK_FOR_EACH (section, object->sections) {
    if (!section->is_code || !section->size)
      continue;
    span.start = PK_MIN(span.start, section->address);
    span.end = PK_MAX(span.end, pk_add_capped(section->address, section->size));
  }
  return span;
}
