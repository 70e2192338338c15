// A stub of the PLT has no symbol. It jumps through a slot, and the slot's relocation names the
// function.
#include "symbol_list.h"

#include "profkit/support/base/buffer.h"

#include <gelf.h>

struct slots {
  struct pk_idmap addresses;
  PK_VECTOR(const char *) names;
};

static void slots_cleanup(struct slots *slots) {
  pk_idmap_cleanup(&slots->addresses);
  free((void *)slots->names.data);
}

// A slot without a symbol is filled by a resolver, which has the name of the function that it
// picks.
static void read_slots(struct slots *slots, const struct pk_symbolizer *symbolizer,
                       Elf_Scn *section, const GElf_Shdr *header) {
  Elf *elf = pk_symbolizer_object(symbolizer)->elf;
  GElf_Shdr symbol_header = {0};
  Elf_Scn *symbol_section = elf_getscn(elf, header->sh_link);
  gelf_getshdr(symbol_section, &symbol_header);
  Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(symbol_section, NULL);
  GElf_Rela relocation;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    GElf_Sym symbol;
    int index = (int)GELF_R_SYM(relocation.r_info);
    const char *name = index > 0 && gelf_getsym(symbols, index, &symbol)
                           ? elf_strptr(elf, symbol_header.sh_link, symbol.st_name)
                           : NULL;
    uint64_t type = GELF_R_TYPE(relocation.r_info);
    const struct pk_symbol *resolver =
        type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE
            ? pk_symbol_table_find(pk_symbolizer_symbols(symbolizer), (uint64_t)relocation.r_addend)
            : NULL;
    name = resolver ? resolver->name : name;
    if (name && pk_idmap_intern(&slots->addresses, relocation.r_offset) == slots->names.size)
      PK_PUSH(slots->names, name);
  }
}

// `jmp *slot(%rip)`, perhaps after endbr64 and a bnd prefix.
static uint64_t find_x86_slot(struct pk_str code, uint64_t address) {
  size_t at = pk_str_starts_with(code, PK_STR("\xf3\x0f\x1e\xfa")) ? 4 : 0;
  at += at < code.size && code.data[at] == '\xf2';
  if (at + 6 > code.size || !pk_str_starts_with(pk_str_skip(code, at), PK_STR("\xff\x25")))
    return 0;
  return address + at + 6 + (uint64_t)(int64_t)(int32_t)pk_le32(code.data + at + 2);
}

// `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`.
static uint64_t find_aarch64_slot(struct pk_str code, uint64_t address) {
  size_t at = code.size >= 12 && pk_le32(code.data) == 0xd503245f ? 4 : 0;
  uint32_t adrp = code.size >= 8 ? pk_le32(code.data + at) : 0;
  uint32_t load = code.size >= 8 ? pk_le32(code.data + at + 4) : 0;
  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
    return 0;
  uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
  int64_t distance = (int64_t)(int32_t)(pages << 11) * 2;
  return ((address + at) & ~UINT64_C(0xfff)) + (uint64_t)distance +
         UINT64_C(8) * (load >> 10 & 0xfff);
}

// Stubs have 8, 16 or 24 bytes. Each is given the most, and hides the end of the one before.
static void list_stubs(struct pk_symbol_list *list, const struct pk_object *object,
                       const struct pk_section *section, const struct slots *slots) {
  enum { ALIGNMENT = 8, LONGEST_STUB = 24 };
  PK_AUTO(pk_buffer) name = {0};
  for (size_t at = 0; at < section->bytes.size; at += ALIGNMENT) {
    struct pk_str code = pk_str_skip(section->bytes, at);
    uint64_t slot = (object->machine == EM_X86_64 ? find_x86_slot
                                                  : find_aarch64_slot)(code, section->address + at);
    uint32_t id = slot ? pk_idmap_find(&slots->addresses, slot) : PK_NO_ID;
    if (id == PK_NO_ID)
      continue;
    struct pk_str versioned = pk_str_of(slots->names.data[id]);
    name.size = 0;
    pk_put_str(&name, pk_str_take_until(&versioned, '@'));
    pk_put(&name, "@plt");
    pk_symbol_list_add(list, section->address + at, PK_MIN(code.size, LONGEST_STUB),
                       pk_buffer_str(&name));
  }
}

bool pk_is_plt(const struct pk_section *section) {
  return section->is_code &&
         (strncmp(section->name, ".plt", 4) == 0 || strcmp(section->name, ".iplt") == 0);
}

void pk_list_plt_stubs(struct pk_symbol_list *list, const struct pk_symbolizer *symbolizer) {
  const struct pk_object *object = pk_symbolizer_object(symbolizer);
  if (object->machine != EM_X86_64 && object->machine != EM_AARCH64)
    return;
  PK_AUTO(slots) slots = {0};
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
      read_slots(&slots, symbolizer, section, &header);
  PK_FOR_EACH (section, object->sections)
    if (pk_is_plt(section))
      list_stubs(list, object, section, &slots);
  pk_symbol_list_finish(list);
}
