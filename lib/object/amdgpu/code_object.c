#include "profkit/object/amdgpu/code_object.h"

#include "disassembler.h"
#include "location.h"
#include "profkit/object/dwarf.h"
#include "profkit/object/symbol_table.h"

#include <gelf.h>

// The ELF header counts code object versions from v2.
enum { OS_ABI_HSA = 64, VERSION_BIAS = 2, OLDEST_VERSION = 4, NEWEST_VERSION = 6 };
enum { INSTRUCTION_ALIGNMENT = 4, TEXT_ROOM = 1024 };

struct segment {
  uint64_t address;
  struct pk_str bytes;
};

struct pk_code_object {
  struct pk_input *input;
  struct pk_object *object;
  struct pk_dwarf *dwarf;
  struct pk_symbol_table functions;
  struct pk_disassembler *disassembler;
  PK_VECTOR(struct segment) segments;            // the executable ones
  struct pk_idmap decoded;                       // addresses
  PK_VECTOR(struct pk_instruction) instructions; // by id in `decoded`
  struct pk_arena strings;
};

static struct pk_error *check_header(const struct pk_object *object, GElf_Ehdr *header) {
  if (!object->elf || !gelf_getehdr(object->elf, header) || object->machine != EM_AMDGPU ||
      object->word.size != 8 || object->word.big_endian || header->e_ident[EI_OSABI] != OS_ABI_HSA)
    return pk_error_new("not an AMDGPU code object");
  int version = header->e_ident[EI_ABIVERSION] + VERSION_BIAS;
  if (version < OLDEST_VERSION || version > NEWEST_VERSION)
    return pk_error_new("code object v%d; only v4 to v6 can be decoded", version);
  return header->e_type == ET_DYN ? NULL : pk_error_new("the code object has not been linked");
}

static struct pk_error *read_segments(struct pk_code_object *code, const GElf_Ehdr *header) {
  struct pk_str image = pk_buffer_str(&code->object->image);
  for (int i = 0; i < header->e_phnum; i++) {
    GElf_Phdr segment;
    if (!gelf_getphdr(code->object->elf, i, &segment) || segment.p_offset > image.size ||
        segment.p_filesz > image.size - segment.p_offset)
      return pk_error_new("the ELF file is damaged or cut short: cannot read its segments");
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
      PK_PUSH(code->segments,
              (struct segment){segment.p_vaddr, {image.data + segment.p_offset, segment.p_filesz}});
  }
  return NULL;
}

static bool is_function(const struct pk_object *object, const struct pk_symbol *symbol) {
  (void)object;
  return symbol->type == PK_SYMBOL_FUNCTION;
}

static const struct pk_symbol_rules function_rules = {
    .is_wanted = is_function, .last_wins_ties = true, .keeps_own_size = true};

static struct pk_error *prepare(struct pk_code_object *code) {
  GElf_Ehdr header = {0};
  PK_TRY(check_header(code->object, &header));
  PK_TRY(read_segments(code, &header));
  PK_TRY(pk_disassembler_open(header.e_flags, &code->disassembler));
  const struct pk_object *object = code->object;
  code->dwarf = pk_dwarf_open(object, PK_PATHS_AS_GNU);
  code->functions =
      pk_symbol_table_build(object, object->symbols.data, object->symbols.size, &function_rules);
  return NULL;
}

struct pk_error *pk_code_object_open(const char *location, struct pk_code_object **result) {
  struct pk_code_object *code = *result = PK_NEW(struct pk_code_object, 1);
  PK_TRY(pk_code_location_read(location, &code->input));
  PK_TRY(pk_object_open(code->input, &code->object));
  return pk_error_within(prepare(code), "%s", location);
}

void pk_code_object_close(struct pk_code_object *code) {
  if (!code)
    return;
  pk_disassembler_close(code->disassembler);
  pk_dwarf_close(code->dwarf);
  pk_object_close(code->object);
  pk_input_close(code->input);
  free(code->segments.data);
  pk_symbol_table_cleanup(&code->functions);
  pk_idmap_cleanup(&code->decoded);
  free(code->instructions.data);
  pk_arena_cleanup(&code->strings);
  free(code);
}

static struct pk_str bytes_from(const struct pk_code_object *code, uint64_t address) {
  PK_FOR_EACH (segment, code->segments)
    if (address >= segment->address && address - segment->address < segment->bytes.size)
      return pk_str_skip(segment->bytes, address - segment->address);
  return PK_STR("");
}

static void add_sources(struct pk_code_object *code, uint64_t address,
                        struct pk_instruction *instruction) {
  PK_AUTO(pk_source_location_vector) rows = pk_dwarf_find_rows(code->dwarf, address);
  if (!rows.size)
    return;
  PK_AUTO(pk_buffer) text = {0};
  size_t last = 0;
  PK_FOR_EACH (row, rows) {
    pk_put(&text, text.size ? " " : "");
    last = text.size;
    pk_put_format(&text, "%s:%u", row->path, row->line);
  }
  instruction->all_sources = pk_arena_copy(&code->strings, pk_buffer_str(&text)).data;
  instruction->source = instruction->all_sources + last;
}

struct pk_instruction pk_code_object_decode(struct pk_code_object *code, uint64_t address) {
  uint32_t id = pk_idmap_find(&code->decoded, address);
  if (id != PK_NO_ID)
    return code->instructions.data[id];
  struct pk_str bytes = bytes_from(code, address);
  struct pk_instruction instruction = {0};
  char text[TEXT_ROOM];
  if (!bytes.size || address % INSTRUCTION_ALIGNMENT ||
      !(instruction.size = pk_disassemble(code->disassembler, bytes, address, text, sizeof text)))
    return instruction;
  instruction.text = pk_arena_copy(&code->strings, pk_str_of(text)).data;
  add_sources(code, address, &instruction);
  PK_PUSH(code->instructions, instruction);
  pk_idmap_add(&code->decoded, address);
  return instruction;
}

const struct pk_symbol *pk_code_object_find_function(const struct pk_code_object *code,
                                                     uint64_t address) {
  return pk_symbol_table_find(&code->functions, address);
}
