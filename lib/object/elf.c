#include "formats.h"

#include "profkit/support/base/caller.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <gelf.h>

static struct pk_error *damaged(const struct pk_object *object, const char *part) {
  if (errno == ENOMEM)
    pk_out_of_memory();
  return pk_error_new("%s: the ELF file is damaged or cut short: cannot read its %s",
                      object->input->name, part);
}

static struct pk_error *read_sections(struct pk_object *object, const GElf_Ehdr *file_header) {
  size_t count, names, file_size;
  const char *file = elf_rawfile(object->elf, &file_size);
  if (elf_getshdrnum(object->elf, &count) || (file_header->e_shoff && !count) || !file ||
      elf_getshdrstrndx(object->elf, &names))
    return damaged(object, "section table");
  uint64_t stored = 0;
  for (size_t index = 0; index < count; index++) {
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(object->elf, index), &header))
      return damaged(object, "section table");
    const char *name = elf_strptr(object->elf, names, header.sh_name);
    struct pk_section section = {
        .name = name ? name : "",
        .address = header.sh_addr,
        .size = header.sh_size,
        .bytes = PK_STR(""),
        .is_code = header.sh_flags & SHF_EXECINSTR,
        .is_compressed = header.sh_flags & SHF_COMPRESSED,
    };
    if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL) {
      if (header.sh_offset > file_size || header.sh_size > file_size - header.sh_offset)
        return damaged(object, "sections");
      section.bytes = (struct pk_str){file + header.sh_offset, header.sh_size};
    }
    PK_TRY(pk_object_count_name(object, strlen(section.name)));
    if ((stored += section.bytes.size) > file_size)
      return pk_error_new("%s: the ELF file is damaged: its sections overlap", object->input->name);
    PK_PUSH(object->sections, section);
  }
  for (uint32_t index = 0; index < count; index++) {
    GElf_Shdr header;
    if (gelf_getshdr(elf_getscn(object->elf, index), &header) && header.sh_info < count &&
        (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
      object->sections.data[header.sh_info].relocation_table = index;
  }
  return NULL;
}

static void read_segments(struct pk_object *object) {
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(object->elf, i, &header); i++)
    if (header.p_type == PT_LOAD)
      PK_PUSH(object->segments,
              (struct pk_segment){header.p_vaddr, header.p_memsz, header.p_offset, header.p_filesz,
                                  header.p_align, header.p_flags & PF_X});
}

static Elf_Scn *next_section_of_type(const struct pk_object *object, Elf_Scn *after, unsigned type,
                                     GElf_Shdr *header) {
  while ((after = elf_nextscn(object->elf, after)))
    if (gelf_getshdr(after, header) && header->sh_type == type)
      return after;
  return NULL;
}

// $a, $t, $x and $d say what kind of bytes follow; .L names are the assembler's own.
static bool is_marker(const char *name, const GElf_Sym *entry) {
  return GELF_ST_TYPE(entry->st_info) == STT_NOTYPE && GELF_ST_BIND(entry->st_info) == STB_LOCAL &&
         (name[0] == '$' || strncmp(name, ".L", 2) == 0);
}

static void add_symbol(struct pk_object *object, const char *name, const char *file,
                       const GElf_Sym *entry, uint32_t section) {
  unsigned type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
  bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
  if (!*name || is_marker(name, entry) || !(is_function || type <= STT_OBJECT))
    return;
  // A linker also makes hidden symbols local, and may put them after those of any file.
  bool is_static = binding == STB_LOCAL && GELF_ST_VISIBILITY(entry->st_other) == STV_DEFAULT;
  bool has_mode_bit = is_function && (object->machine == EM_ARM || object->machine == EM_MIPS);
  PK_PUSH(object->symbols, (struct pk_symbol){
                               .name = name,
                               .file = is_static ? file : NULL,
                               .address = entry->st_value & ~(uint64_t)has_mode_bit,
                               .size = entry->st_size,
                               .section = section,
                               .binding = binding == STB_LOCAL  ? PK_SYMBOL_LOCAL
                                          : binding == STB_WEAK ? PK_SYMBOL_WEAK
                                                                : PK_SYMBOL_GLOBAL,
                               .type = is_function          ? PK_SYMBOL_FUNCTION
                                       : type == STT_OBJECT ? PK_SYMBOL_DATA
                                                            : PK_SYMBOL_LABEL,
                           });
}

static struct pk_error *read_symbols(struct pk_object *object) {
  GElf_Shdr header, unused;
  Elf_Scn *table = next_section_of_type(object, NULL, SHT_SYMTAB, &header);
  object->is_stripped = !table;
  if (!table && !(table = next_section_of_type(object, NULL, SHT_DYNSYM, &header)))
    return NULL;
  Elf_Data *entries = elf_getdata(table, NULL);
  if (!entries)
    return damaged(object, "symbols");
  object->wide_indexes =
      elf_getdata(next_section_of_type(object, NULL, SHT_SYMTAB_SHNDX, &unused), NULL);
  GElf_Sym entry;
  uint32_t wide_index;
  const char *file = NULL;
  for (int i = 0; gelf_getsymshndx(entries, object->wide_indexes, i, &entry, &wide_index); i++) {
    const char *name = elf_strptr(object->elf, header.sh_link, entry.st_name);
    if (!name)
      return damaged(object, "symbol names");
    PK_TRY(pk_object_count_name(object, strlen(name)));
    if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
      file = *name ? name : NULL;
    uint32_t section = entry.st_shndx == SHN_XINDEX     ? wide_index
                       : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                        : SHN_UNDEF;
    if (section != SHN_UNDEF && section < object->sections.size)
      add_symbol(object, name, file, &entry, section);
  }
  return NULL;
}

void pk_elf_follow_descriptors(struct pk_object *object) {
  const struct pk_section *descriptors = pk_object_find_section(object, ".opd");
  if (object->machine != EM_PPC64 || !descriptors || descriptors->bytes.size < 8)
    return;
  PK_AUTO(pk_relocations) relocations = pk_relocations_read(object, descriptors);
  PK_FOR_EACH (symbol, object->symbols) {
    uint64_t offset = symbol->address - descriptors->address;
    if (&object->sections.data[symbol->section] != descriptors ||
        offset > descriptors->bytes.size - 8)
      continue;
    symbol->address = pk_object_read_pointer(object, descriptors, &relocations, offset).address;
    const struct pk_section *code = pk_object_find_code(object, symbol->address);
    symbol->section = code ? (uint32_t)(code - object->sections.data) : SHN_UNDEF;
  }
}

struct pk_error *pk_elf_read(struct pk_object *object) {
  const struct pk_input *input = object->input;
  elf_version(EV_CURRENT);
  errno = 0;
  if (input->spool) {
    PK_TRY(pk_input_read_all(input, &object->image));
    object->elf = elf_memory(object->image.data, object->image.size);
  } else {
    // Mapped, because most of a binary is never looked at.
    object->elf = elf_begin(input->fd, ELF_C_READ_MMAP, NULL);
    struct pk_str mapped = {0};
    mapped.data = elf_rawfile(object->elf, &mapped.size);
    object->mapping = pk_current_caller()->watch_mapping
                          ? pk_current_caller()->watch_mapping(mapped, input->name)
                          : NULL;
  }
  GElf_Ehdr header;
  if (!gelf_getehdr(object->elf, &header))
    return damaged(object, "header");
  object->word.size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  object->word.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  object->machine = header.e_machine;
  object->has_section_addresses = header.e_type != ET_REL;
  object->entry = header.e_entry;
  read_segments(object);
  PK_TRY(read_sections(object, &header));
  PK_TRY(read_symbols(object));
  pk_elf_follow_descriptors(object);
  const void *id;
  ssize_t id_size = dwelf_elf_gnu_build_id(object->elf, &id);
  if (id_size > 0)
    object->build_id = (struct pk_str){id, (size_t)id_size};
  return pk_input_check(input);
}
