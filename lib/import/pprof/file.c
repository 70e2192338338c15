#include "file.h"

#include "profkit/support/io/reader.h"

#include <inttypes.h>

enum { WINDOW = 1 << 17, FIELD_LIMIT = 64 << 20 };

void pk_pprof_file_cleanup(struct pk_pprof_file *file) {
  pk_str_vector_cleanup(&file->strings);
  pk_arena_cleanup(&file->texts);
  free(file->types.data);
  pk_u64_vector_cleanup(&file->comments);
  pk_idmap_cleanup(&file->mapping_ids);
  pk_idmap_cleanup(&file->function_ids);
  pk_idmap_cleanup(&file->location_ids);
  free(file->mappings.data);
  free(file->functions.data);
  free(file->locations.data);
  free(file->lines.data);
  pk_u64_vector_cleanup(&file->sample.locations);
  pk_u64_vector_cleanup(&file->sample.values);
  free(file->sample.labels.data);
  pk_u64_vector_cleanup(&file->arc.totals);
}

// Where a field of a message goes that is one number. A list of these ends with zeros.
struct slot {
  unsigned number;
  uint64_t *value;
};

// Goes through the fields of a message, filling the slots.
struct message {
  struct pk_cursor in;
  const struct slot *slots;
  struct pk_proto_field field;
};

static void expect(struct message *message, bool holds) {
  if (!holds)
    pk_cursor_fail(&message->in, PK_CURSOR_OVERRUN);
}

static struct message open_message(const struct pk_proto_field *field, const struct slot *slots) {
  struct message message = {.in = pk_cursor_start(field->bytes), .slots = slots};
  expect(&message, field->wire_type == PK_WIRE_LENGTH);
  return message;
}

static bool next_field(struct message *message) {
  if (!pk_proto_next(&message->in, &message->field))
    return false;
  for (const struct slot *slot = message->slots; slot && slot->number; slot++) {
    if (slot->number == message->field.number) {
      *slot->value = message->field.value;
      expect(message, message->field.wire_type == PK_WIRE_VARINT);
    }
  }
  return true;
}

// For a message of nothing but numbers. False if it is malformed.
static bool fill_slots(const struct pk_proto_field *field, const struct slot *slots) {
  struct message message = open_message(field, slots);
  while (next_field(&message))
    ;
  return !message.in.fault;
}

static struct pk_error *check(bool is_sound, const char *kind) {
  return is_sound ? NULL : pk_error_new("malformed %s", kind);
}

static struct pk_error *add_id(struct pk_idmap *ids, const char *kind, uint64_t id) {
  size_t count = ids->keys.size;
  if (!id)
    return pk_error_new("a %s has no id", kind);
  if (pk_idmap_intern(ids, id) < count)
    return pk_error_new("there is a second %s %" PRIu64, kind, id);
  return NULL;
}

static struct pk_error *read_type(struct pk_pprof_file *file, const struct pk_proto_field *field) {
  struct pk_pprof_type type = {0};
  const struct slot slots[] = {{PK_PPROF_TYPE_NAME, &type.name},
                               {PK_PPROF_TYPE_UNIT, &type.unit},
                               {PK_PPROF_TYPE_ALIAS, &type.alias},
                               {0}};
  PK_TRY(check(fill_slots(field, slots), "sample type"));
  PK_PUSH(file->types, type);
  return NULL;
}

static struct pk_error *read_mapping(struct pk_pprof_file *file,
                                     const struct pk_proto_field *field) {
  struct pk_pprof_mapping mapping = {0};
  uint64_t id = 0;
  const struct slot slots[] = {{PK_PPROF_ID, &id},
                               {PK_PPROF_MAPPING_START, &mapping.start},
                               {PK_PPROF_MAPPING_LIMIT, &mapping.limit},
                               {PK_PPROF_MAPPING_OFFSET, &mapping.offset},
                               {PK_PPROF_MAPPING_FILE, &mapping.file},
                               {PK_PPROF_MAPPING_BUILD_ID, &mapping.build_id},
                               {0}};
  PK_TRY(check(fill_slots(field, slots), "mapping"));
  PK_PUSH(file->mappings, mapping);
  return add_id(&file->mapping_ids, "mapping", id);
}

static struct pk_error *read_function(struct pk_pprof_file *file,
                                      const struct pk_proto_field *field) {
  struct pk_pprof_function function = {0};
  uint64_t id = 0;
  const struct slot slots[] = {{PK_PPROF_ID, &id},
                               {PK_PPROF_FUNCTION_NAME, &function.name},
                               {PK_PPROF_FUNCTION_SYMBOL, &function.symbol},
                               {PK_PPROF_FUNCTION_FILE, &function.file},
                               {PK_PPROF_FUNCTION_LINE, &function.line},
                               {PK_PPROF_FUNCTION_VARIANT, &function.variant},
                               {PK_PPROF_FUNCTION_IS_HASH, &function.is_hash},
                               {PK_PPROF_FUNCTION_PART_OF, &function.part_of},
                               {0}};
  struct message message = open_message(field, slots);
  while (next_field(&message))
    if (message.field.number == PK_PPROF_FUNCTION_EXACT_NAME)
      function.exact_name = pk_arena_copy(&file->texts, message.field.bytes);
  PK_TRY(check(!message.in.fault, "function"));
  PK_PUSH(file->functions, function);
  return add_id(&file->function_ids, "function", id);
}

static struct pk_error *read_location(struct pk_pprof_file *file,
                                      const struct pk_proto_field *field) {
  struct pk_pprof_location location = {.first_line = file->lines.size};
  uint64_t id = 0;
  const struct slot slots[] = {{PK_PPROF_ID, &id},
                               {PK_PPROF_LOCATION_MAPPING, &location.mapping},
                               {PK_PPROF_LOCATION_ADDRESS, &location.address},
                               {PK_PPROF_LOCATION_IS_INLINED, &location.is_inlined},
                               {0}};
  struct message message = open_message(field, slots);
  while (next_field(&message)) {
    if (message.field.number != PK_PPROF_LOCATION_LINE)
      continue;
    struct pk_pprof_line line = {0};
    const struct slot line_slots[] = {
        {PK_PPROF_LINE_FUNCTION, &line.function}, {PK_PPROF_LINE_NUMBER, &line.number}, {0}};
    expect(&message, fill_slots(&message.field, line_slots));
    PK_PUSH(file->lines, line);
    location.line_count++;
  }
  PK_TRY(check(!message.in.fault, "location"));
  PK_PUSH(file->locations, location);
  return add_id(&file->location_ids, "location", id);
}

struct pk_error *pk_pprof_decode_sample(struct pk_pprof_file *file,
                                        const struct pk_proto_field *field) {
  struct pk_pprof_sample *sample = &file->sample;
  sample->locations.size = sample->values.size = sample->labels.size = 0;
  struct message message = open_message(field, NULL);
  while (next_field(&message)) {
    if (message.field.number == PK_PPROF_SAMPLE_LOCATIONS) {
      expect(&message, pk_proto_read_numbers(&message.field, &sample->locations));
    } else if (message.field.number == PK_PPROF_SAMPLE_VALUES) {
      expect(&message, pk_proto_read_numbers(&message.field, &sample->values));
    } else if (message.field.number == PK_PPROF_SAMPLE_LABEL) {
      struct pk_pprof_label label = {0};
      const struct slot slots[] = {{PK_PPROF_LABEL_KEY, &label.key},
                                   {PK_PPROF_LABEL_TEXT, &label.text},
                                   {PK_PPROF_LABEL_NUMBER, &label.number},
                                   {0}};
      expect(&message, fill_slots(&message.field, slots));
      PK_PUSH(sample->labels, label);
    }
  }
  return check(!message.in.fault, "sample");
}

struct pk_error *pk_pprof_decode_arc(struct pk_pprof_file *file,
                                     const struct pk_proto_field *field) {
  struct pk_pprof_arc *arc = &file->arc;
  *arc = (struct pk_pprof_arc){.totals = arc->totals};
  arc->totals.size = 0;
  const struct slot slots[] = {{PK_PPROF_ARC_CALLER, &arc->caller},
                               {PK_PPROF_ARC_CALLEE, &arc->callee},
                               {PK_PPROF_ARC_CALLEE_MAPPING, &arc->callee_mapping},
                               {PK_PPROF_ARC_CALLS, &arc->calls},
                               {PK_PPROF_ARC_RUN, &arc->run},
                               {0}};
  struct message message = open_message(field, slots);
  while (next_field(&message))
    if (message.field.number == PK_PPROF_ARC_TOTALS)
      expect(&message, pk_proto_read_numbers(&message.field, &arc->totals));
  return check(!message.in.fault, "arc");
}

static struct pk_error *read_index(const struct pk_proto_field *field, uint64_t *index) {
  *index = field->value;
  return check(field->wire_type == PK_WIRE_VARINT, "index of a string");
}

static struct pk_error *read_table_entry(void *context, const struct pk_proto_field *field) {
  struct pk_pprof_file *file = context;
  switch (field->number) {
  case PK_PPROF_SAMPLE_TYPE:
    return read_type(file, field);
  case PK_PPROF_MAPPING:
    return read_mapping(file, field);
  case PK_PPROF_LOCATION:
    return read_location(file, field);
  case PK_PPROF_FUNCTION:
    return read_function(file, field);
  case PK_PPROF_STRING:
    if (!file->strings.size && field->bytes.size)
      return pk_error_new("the first string is not empty");
    PK_PUSH(file->strings, pk_arena_copy(&file->texts, field->bytes));
    return check(field->wire_type == PK_WIRE_LENGTH, "string");
  case PK_PPROF_DROP_FRAMES:
    return read_index(field, &file->drop_frames);
  case PK_PPROF_KEEP_FRAMES:
    return read_index(field, &file->keep_frames);
  case PK_PPROF_DEFAULT_TYPE:
    return read_index(field, &file->default_type);
  case PK_PPROF_COMMENT:
    return check(pk_proto_read_numbers(field, &file->comments), "comment");
  default:
    return NULL;
  }
}

static struct pk_error *stop_short(struct pk_pprof_file *file, uint64_t offset) {
  uint64_t lost = file->size - offset;
  file->size = offset;
  return pk_input_cut_short(
      file->input, lost,
      pk_input_at_offset(file->input, offset, pk_error_new("a field is cut short")));
}

struct pk_error *pk_pprof_visit_fields(struct pk_pprof_file *file, pk_pprof_visitor *visit,
                                       void *context) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, file->input, 0, file->size, WINDOW);
  while (pk_reader_remaining(&reader)) {
    uint64_t offset = pk_reader_offset(&reader);
    PK_TRY(pk_reader_need(&reader, PK_PROTO_HEAD_ROOM));
    struct pk_cursor in = pk_cursor_start(pk_str_between(reader.at, reader.end));
    struct pk_proto_field field;
    uint64_t size = pk_proto_read_head(&in, &field);
    reader.at = in.at;
    if (in.fault == PK_CURSOR_NUMBER_TOO_LARGE)
      return pk_input_at_offset(file->input, offset,
                                pk_error_new("expected a field of a pprof profile"));
    if (in.fault || size > pk_reader_remaining(&reader))
      return stop_short(file, offset);
    if (size > FIELD_LIMIT)
      return pk_input_at_offset(file->input, offset,
                                pk_error_new("a field is larger than %d MB", FIELD_LIMIT >> 20));
    if (field.wire_type != PK_WIRE_VARINT) {
      PK_TRY(pk_reader_need(&reader, size));
      field.bytes = (struct pk_str){reader.at, size};
      reader.at += size;
    }
    struct pk_error *error = visit(context, &field);
    if (error)
      return pk_input_at_offset(file->input, offset, error);
  }
  return NULL;
}

struct pk_error *pk_pprof_read_tables(struct pk_pprof_file *file) {
  file->size = file->input->size;
  return pk_pprof_visit_fields(file, read_table_entry, file);
}

// Perfetto's traces are rows of field 1 too, but those hold more than a sample type's numbers.
size_t pk_pprof_count_messages(struct pk_str head) {
  struct pk_cursor in = pk_cursor_start(head);
  size_t count = 0;
  bool has_string = false;
  for (struct pk_proto_field field; pk_proto_next(&in, &field);) {
    if (field.number == PK_PPROF_STRING && !has_string && field.bytes.size)
      return 0;
    has_string |= field.number == PK_PPROF_STRING;
    if (field.number > PK_PPROF_FUNCTION)
      continue;
    struct message message = open_message(&field, NULL);
    while (next_field(&message))
      if (field.number == PK_PPROF_SAMPLE_TYPE)
        expect(&message,
               message.field.wire_type == PK_WIRE_VARINT &&
                   (message.field.number < 4 || message.field.number >= PK_PPROF_TYPE_ALIAS));
    if (message.in.fault)
      return 0;
    count++;
  }
  return in.fault == PK_CURSOR_NUMBER_TOO_LARGE ? 0 : count + has_string;
}

struct pk_error *pk_pprof_missing(const char *kind, uint64_t id) {
  return pk_error_new("%s %" PRIu64 " is missing; the file is damaged or cut short", kind, id);
}

struct pk_error *pk_pprof_string(const struct pk_pprof_file *file, uint64_t index,
                                 struct pk_str *string) {
  *string = index < file->strings.size ? file->strings.data[index] : PK_STR("");
  return index < file->strings.size ? NULL : pk_pprof_missing("string", index);
}
