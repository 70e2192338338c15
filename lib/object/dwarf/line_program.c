// An offset has 4 bytes, or 8 if 0xffffffff comes before the length.
//   length:offset version:u16, in version 5 address_size segment_size:u8, header_length:offset
//   instruction_size:u8, from version 4 operations:u8, is_statement:u8 line_base:i8 line_range:u8
//   first_special_opcode:u8, a count of operands:u8 for each lower opcode from 1, folders, files
// Before version 5 a folder is a name, a file is a name and folder time size:uleb, and each list
// ends with an empty name. In version 5 a list is fields:u8 {content form:uleb}... entries:uleb.
#include "line_program.h"

#include "profkit/support/codec/cursor.h"

#include <dwarf.h>

enum { LAST_OPCODE = 255, MD5_SIZE = 16 };

struct header_reader {
  const struct pk_debug_info *info;
  struct pk_cursor in;
  size_t offset_size;
};

static uint64_t decode_number(struct pk_str bytes, bool big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size; i++)
    value = value << 8 | (uint8_t)bytes.data[big_endian ? i : bytes.size - 1 - i];
  return value;
}

static uint64_t read_number(struct header_reader *reader, size_t size) {
  return decode_number(pk_cursor_take(&reader->in, size), reader->info->big_endian);
}

static const char *read_string_offset(struct header_reader *reader, enum pk_debug_section section) {
  struct pk_str strings = reader->info->sections[section];
  uint64_t offset = read_number(reader, reader->offset_size);
  return offset < strings.size ? strings.data + offset : NULL;
}

struct field {
  const char *text;
  uint64_t number;
};

static struct field read_field(struct header_reader *reader, uint64_t form) {
  switch (form) {
  case DW_FORM_string:
    return (struct field){.text = pk_cursor_string(&reader->in).data};
  case DW_FORM_line_strp:
    return (struct field){.text = read_string_offset(reader, PK_DEBUG_LINE_STR)};
  case DW_FORM_strp:
    return (struct field){.text = read_string_offset(reader, PK_DEBUG_STR)};
  case DW_FORM_udata:
    return (struct field){.number = pk_cursor_uleb(&reader->in)};
  case DW_FORM_data1:
    return (struct field){.number = read_number(reader, 1)};
  case DW_FORM_data2:
    return (struct field){.number = read_number(reader, 2)};
  case DW_FORM_data4:
    return (struct field){.number = read_number(reader, 4)};
  case DW_FORM_data8:
    return (struct field){.number = read_number(reader, 8)};
  case DW_FORM_data16:
    pk_cursor_take(&reader->in, MD5_SIZE);
    break;
  case DW_FORM_block:
    pk_cursor_take(&reader->in, pk_cursor_uleb(&reader->in));
    break;
  default:
    pk_cursor_fail(&reader->in, PK_CURSOR_OVERRUN);
  }
  return (struct field){0};
}

static void read_list(struct header_reader *reader, struct pk_line_file_vector *list) {
  uint64_t field_count = read_number(reader, 1);
  const struct pk_cursor layout = reader->in;
  for (uint64_t i = 0; i < 2 * field_count; i++)
    pk_cursor_uleb(&reader->in);
  for (uint64_t left = pk_cursor_uleb(&reader->in); left && field_count && !reader->in.fault;
       left--) {
    struct pk_cursor fields = layout;
    struct pk_line_file entry = {0};
    for (uint64_t i = 0; i < field_count; i++) {
      uint64_t content = pk_cursor_uleb(&fields);
      struct field field = read_field(reader, pk_cursor_uleb(&fields));
      if (content == DW_LNCT_path)
        entry.name = field.text;
      else if (content == DW_LNCT_directory_index)
        entry.folder = field.number;
    }
    PK_PUSH(*list, entry);
  }
}

static void read_lists_before_version_5(struct pk_cursor *in, struct pk_line_program *program) {
  PK_GROW_TO(program->folders, 0);
  for (struct pk_str name; (name = pk_cursor_string(in)).size;)
    PK_PUSH(program->folders, (struct pk_line_file){.name = name.data});
  PK_GROW_TO(program->files, 0);
  for (struct pk_str name; (name = pk_cursor_string(in)).size;) {
    PK_PUSH(program->files, (struct pk_line_file){name.data, pk_cursor_uleb(in)});
    pk_cursor_uleb(in);
    pk_cursor_uleb(in);
  }
}

static void read_header(struct header_reader *reader, struct pk_line_program *program) {
  program->instruction_size = (uint8_t)read_number(reader, 1);
  pk_cursor_take(&reader->in, program->version >= 4 ? 2 : 1);
  program->line_base = (int8_t)read_number(reader, 1);
  program->line_range = (uint8_t)read_number(reader, 1);
  program->first_special_opcode = (uint8_t)read_number(reader, 1);
  program->operand_counts = pk_cursor_take(&reader->in, program->first_special_opcode - 1ULL);
  if (program->version >= 5) {
    read_list(reader, &program->folders);
    read_list(reader, &program->files);
  } else {
    read_lists_before_version_5(&reader->in, program);
  }
}

struct pk_line_program pk_line_program_read(const struct pk_debug_info *info, uint64_t offset) {
  struct pk_line_program program = {.big_endian = info->big_endian, .code = PK_STR("")};
  struct header_reader reader = {
      .info = info, .in = pk_cursor_start(info->sections[PK_DEBUG_LINE]), .offset_size = 4};
  pk_cursor_take(&reader.in, offset);
  uint64_t length = read_number(&reader, 4);
  if (length == UINT32_MAX) {
    reader.offset_size = 8;
    length = read_number(&reader, 8);
  }
  reader.in = pk_cursor_start(pk_cursor_take(&reader.in, length));
  program.version = (unsigned)read_number(&reader, 2);
  if (program.version < 2 || program.version > 5)
    return program;
  pk_cursor_take(&reader.in, program.version == 5 ? 2 : 0);
  struct pk_str header = pk_cursor_take(&reader.in, read_number(&reader, reader.offset_size));
  struct pk_str code = pk_str_between(reader.in.at, reader.in.end);
  reader.in = pk_cursor_start(header);
  read_header(&reader, &program);
  if (!reader.in.fault && program.line_range)
    program.code = code;
  return program;
}

void pk_line_program_cleanup(struct pk_line_program *program) {
  pk_line_file_vector_cleanup(&program->folders);
  pk_line_file_vector_cleanup(&program->files);
}

// Lines have 32 bits, so the higher ones are dropped.
static uint32_t read_line_change(struct pk_cursor *in) {
  uint32_t value = 0;
  for (unsigned shift = 0; in->at < in->end;) {
    uint32_t byte = (uint8_t)*in->at++;
    if (shift < 32) {
      value |= (byte & 0x7f) << shift;
      shift += 7;
    }
    if (byte < 0x80)
      return byte & 0x40 && shift < 32 ? value | UINT32_MAX << shift : value;
  }
  return value;
}

static void run_extended_opcode(const struct pk_line_program *program, struct pk_str instruction,
                                struct pk_line_row *row) {
  if (!instruction.size)
    return;
  struct pk_str operand = pk_str_skip(instruction, 1);
  if (instruction.data[0] == DW_LNE_end_sequence) {
    row->ends_sequence = true;
  } else if (instruction.data[0] == DW_LNE_set_address) {
    row->address = decode_number(operand, program->big_endian);
  } else if (instruction.data[0] == DW_LNE_set_discriminator) {
    struct pk_cursor in = pk_cursor_start(operand);
    row->discriminator = (uint32_t)pk_cursor_uleb(&in);
  }
}

static void advance_address(const struct pk_line_program *program, uint64_t instructions,
                            struct pk_line_row *row) {
  row->address += instructions * program->instruction_size;
}

// Says whether the instruction completes a row.
static bool run_instruction(const struct pk_line_program *program, struct pk_cursor *in,
                            struct pk_line_row *row) {
  unsigned opcode = (uint8_t)*in->at++;
  if (opcode >= program->first_special_opcode) {
    unsigned special = opcode - program->first_special_opcode;
    advance_address(program, special / program->line_range, row);
    row->line += (uint32_t)program->line_base + special % program->line_range;
    return true;
  }
  switch (opcode) {
  case 0:
    run_extended_opcode(program, pk_cursor_take(in, pk_cursor_uleb(in)), row);
    return row->ends_sequence;
  case DW_LNS_copy:
    return true;
  case DW_LNS_advance_pc:
    advance_address(program, pk_cursor_uleb(in), row);
    break;
  case DW_LNS_advance_line:
    row->line += read_line_change(in);
    break;
  case DW_LNS_set_file:
    row->file = (uint32_t)pk_cursor_uleb(in);
    break;
  case DW_LNS_set_column:
    row->column = (uint32_t)pk_cursor_uleb(in);
    break;
  case DW_LNS_const_add_pc:
    advance_address(program,
                    (unsigned)(LAST_OPCODE - program->first_special_opcode) / program->line_range,
                    row);
    break;
  case DW_LNS_fixed_advance_pc:
    row->address += decode_number(pk_cursor_take(in, 2), program->big_endian);
    break;
  default:
    for (unsigned left = (uint8_t)program->operand_counts.data[opcode - 1]; left; left--)
      pk_cursor_uleb(in);
  }
  return false;
}

bool pk_line_program_step(const struct pk_line_program *program, struct pk_line_row *row) {
  struct pk_cursor in = {.at = row->next, .end = pk_str_end(program->code)};
  if (row->ends_sequence)
    *row = (struct pk_line_row){.file = 1, .line = 1};
  row->discriminator = 0;
  bool is_complete = false;
  while (!is_complete && in.at < in.end)
    is_complete = run_instruction(program, &in, row);
  row->next = in.at;
  return is_complete;
}
