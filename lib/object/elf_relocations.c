#include "formats.h"

#include <gelf.h>

struct table {
  Elf_Data *entries, *symbols, *wide_indexes;
  bool has_addends;
};

static bool read_entry(const struct pk_object *object, const struct table *table, int index,
                       GElf_Rela *entry) {
  GElf_Rel short_entry;
  if (table->has_addends ? !gelf_getrela(table->entries, index, entry)
                         : !gelf_getrel(table->entries, index, &short_entry))
    return false;
  if (!table->has_addends)
    *entry = (GElf_Rela){short_entry.r_offset, short_entry.r_info};
  // Little-endian MIPS64 stores the symbol first, which not every libelf knows.
  bool is_mips64el =
      object->machine == EM_MIPS && object->word.size == 8 && !object->word.big_endian;
  if (is_mips64el && entry->r_info >> 56)
    entry->r_info <<= 32;
  return true;
}

// What a relocation points to is its symbol plus its addend, whatever its type on this machine.
// RISC-V follows it with a second, which takes off a place near the word.
static void read_table(const struct pk_object *object, const struct pk_section *section,
                       const struct table *table, struct pk_relocations *relocations) {
  GElf_Rela entry;
  for (int i = 0; read_entry(object, table, i, &entry); i++) {
    uint64_t offset = entry.r_offset - section->address;
    if (offset >= section->bytes.size || section->bytes.size - offset < object->word.size)
      continue;
    GElf_Sym symbol = {0};
    uint32_t wide_index = 0;
    gelf_getsymshndx(table->symbols, table->wide_indexes, (int)GELF_R_SYM(entry.r_info), &symbol,
                     &wide_index);
    uint64_t addend = table->has_addends ? (uint64_t)entry.r_addend
                                         : pk_load_word(section->bytes.data + offset, object->word);
    uint32_t id = pk_idmap_intern(&relocations->offsets, offset);
    if (id < relocations->targets.size) {
      relocations->targets.data[id].address += entry.r_offset - symbol.st_value - addend;
      continue;
    }
    PK_PUSH(relocations->targets,
            (struct pk_pointer){symbol.st_value + addend,
                                symbol.st_shndx == SHN_XINDEX ? wide_index : symbol.st_shndx});
  }
}

static void read_table_at(const struct pk_object *object, const struct pk_section *section,
                          size_t index, struct pk_relocations *relocations) {
  Elf_Scn *entries = elf_getscn(object->elf, index);
  GElf_Shdr header;
  if (!gelf_getshdr(entries, &header) ||
      (header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
      (object->has_section_addresses && !(header.sh_flags & SHF_ALLOC)))
    return;
  struct table table = {
      .entries = elf_getdata(entries, NULL),
      .symbols = elf_getdata(elf_getscn(object->elf, header.sh_link), NULL),
      .wide_indexes = object->wide_indexes,
      .has_addends = header.sh_type == SHT_RELA,
  };
  read_table(object, section, &table, relocations);
}

void pk_elf_read_relocations(const struct pk_object *object, const struct pk_section *section,
                             struct pk_relocations *relocations) {
  if (!object->has_section_addresses)
    read_table_at(object, section, section->relocation_table, relocations);
  for (size_t index = 1; object->has_section_addresses && index < object->sections.size; index++)
    read_table_at(object, section, index, relocations);
}
