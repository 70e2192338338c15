// A YAML log cannot be entered in the middle, so its records are packed into a spool.
#include "source.h"

#include "profkit/support/codec/yaml.h"
#include "yaml_line.h"

enum { VERSION, LOG_TYPE, CONSTANT_TSC, NONSTOP_TSC, FREQUENCY };
static const struct pk_yaml_key header_keys[] = {
    [VERSION] = {PK_STR_INIT("version"), true},
    [LOG_TYPE] = {PK_STR_INIT("type"), true},
    [CONSTANT_TSC] = {PK_STR_INIT("constant-tsc"), true},
    [NONSTOP_TSC] = {PK_STR_INIT("nonstop-tsc"), true},
    [FREQUENCY] = {PK_STR_INIT("cycle-frequency"), true},
};

enum { TYPE, FUNCTION, NAME, ARGUMENTS, CPU, THREAD, PROCESS, KIND, TSC, PAYLOAD };
static const struct pk_yaml_key record_keys[] = {
    [TYPE] = {PK_STR_INIT("type"), true}, [FUNCTION] = {PK_STR_INIT("func-id")},
    [NAME] = {PK_STR_INIT("function")},   [ARGUMENTS] = {PK_STR_INIT("args")},
    [CPU] = {PK_STR_INIT("cpu"), true},   [THREAD] = {PK_STR_INIT("thread")},
    [PROCESS] = {PK_STR_INIT("process")}, [KIND] = {PK_STR_INIT("kind"), true},
    [TSC] = {PK_STR_INIT("tsc"), true},   [PAYLOAD] = {PK_STR_INIT("data")},
};

enum { HEADER, RECORDS };
static const struct pk_yaml_key log_keys[] = {
    [HEADER] = {PK_STR_INIT("header"), true},
    [RECORDS] = {PK_STR_INIT("records"), true},
};

struct transcoder {
  struct pk_xray_log *log;
  struct pk_spool *spool;
  bool has_header;
  // The record at hand.
  uint64_t numbers[PK_COUNT(record_keys)];
  int32_t function;
  struct pk_u64_vector arguments;
  struct pk_buffer payload, name, packed;
  struct pk_xray_batch batch;
};

static void transcoder_cleanup(struct transcoder *transcoder) {
  pk_spool_free(transcoder->spool);
  free(transcoder->arguments.data);
  pk_buffer_cleanup(&transcoder->payload);
  pk_buffer_cleanup(&transcoder->name);
  pk_buffer_cleanup(&transcoder->packed);
  pk_xray_batch_cleanup(&transcoder->batch);
}

static struct pk_error *read_header_value(struct pk_yaml *yaml, size_t key, void *context) {
  struct pk_xray_header *header = context;
  if (key == FREQUENCY)
    return pk_yaml_read_unsigned(yaml, UINT64_MAX, &header->frequency);
  if (key == CONSTANT_TSC || key == NONSTOP_TSC)
    return pk_yaml_read_bool(yaml,
                             key == CONSTANT_TSC ? &header->constant_tsc : &header->nonstop_tsc);
  uint64_t number;
  PK_TRY(pk_yaml_read_unsigned(yaml, UINT16_MAX, &number));
  *(key == VERSION ? &header->version : &header->type) = (uint16_t)number;
  return NULL;
}

static struct pk_error *read_argument(struct pk_yaml *yaml, void *context) {
  struct transcoder *transcoder = context;
  if (transcoder->arguments.size > PK_XRAY_EXTRA_LIMIT / 8)
    return pk_error_new(PK_XRAY_EXTRA_TOO_LARGE);
  PK_PUSH(transcoder->arguments, 0);
  return pk_yaml_read_unsigned(yaml, UINT64_MAX, &PK_LAST(transcoder->arguments));
}

static struct pk_error *read_record_value(struct pk_yaml *yaml, size_t key, void *context) {
  struct transcoder *transcoder = context;
  size_t kind;
  switch (key) {
  case FUNCTION:
    return pk_yaml_read_i32(yaml, &transcoder->function);
  case NAME:
    return pk_yaml_read_string(yaml, &transcoder->name);
  case PAYLOAD:
    return pk_yaml_read_string(yaml, &transcoder->payload);
  case ARGUMENTS:
    return pk_yaml_read_sequence(yaml, read_argument, transcoder);
  case KIND:
    PK_TRY(pk_yaml_read_choice(yaml, pk_xray_kind_names, PK_XRAY_KINDS, &kind));
    transcoder->numbers[KIND] = kind;
    return NULL;
  case TYPE:
  case CPU:
    return pk_yaml_read_unsigned(yaml, UINT16_MAX, &transcoder->numbers[key]);
  default:
    return pk_yaml_read_unsigned(yaml, key == TSC ? UINT64_MAX : UINT32_MAX,
                                 &transcoder->numbers[key]);
  }
}

static struct pk_error *spool_record(struct transcoder *transcoder) {
  transcoder->packed.size = 0;
  pk_xray_pack(&transcoder->batch, transcoder->batch.data, &transcoder->packed);
  uint64_t begin = pk_spool_size(transcoder->spool);
  PK_TRY(pk_spool_append(transcoder->spool, pk_buffer_str(&transcoder->packed)));
  struct pk_xray_log *log = transcoder->log;
  if (!log->extents.size || begin - PK_LAST(log->extents).begin >= PK_XRAY_EXTENT_SIZE)
    PK_PUSH(log->extents, (struct pk_xray_extent){.begin = begin});
  PK_LAST(log->extents).end = pk_spool_size(transcoder->spool);
  return NULL;
}

static struct pk_error *read_record(struct pk_yaml *yaml, void *context) {
  struct transcoder *transcoder = context;
  uint64_t *numbers = transcoder->numbers;
  numbers[THREAD] = numbers[PROCESS] = 0;
  transcoder->function = 0;
  transcoder->arguments.size = transcoder->payload.size = 0;
  PK_TRY(
      pk_yaml_read_mapping(yaml, record_keys, PK_COUNT(record_keys), read_record_value, context));

  struct pk_xray_batch *batch = &transcoder->batch;
  pk_xray_batch_clear(batch);
  PK_PUSH(*batch, (struct pk_xray_record){
                      .tsc = numbers[TSC],
                      .function = transcoder->function,
                      .thread = (uint32_t)numbers[THREAD],
                      .process = (uint32_t)numbers[PROCESS],
                      .cpu = (uint16_t)numbers[CPU],
                      .type = (uint16_t)numbers[TYPE],
                      .kind = (uint32_t)numbers[KIND],
                  });
  bool fits =
      !transcoder->payload.size || pk_xray_add_payload(batch, pk_buffer_str(&transcoder->payload));
  PK_FOR_EACH (argument, transcoder->arguments)
    fits = fits && pk_xray_add_argument(batch, *argument);
  return fits ? spool_record(transcoder) : pk_error_new(PK_XRAY_EXTRA_TOO_LARGE);
}

static struct pk_error *read_log_value(struct pk_yaml *yaml, size_t key, void *context) {
  struct transcoder *transcoder = context;
  if (key == RECORDS)
    return pk_yaml_read_sequence(yaml, read_record, transcoder);
  PK_TRY(pk_yaml_read_mapping(yaml, header_keys, PK_COUNT(header_keys), read_header_value,
                              &transcoder->log->header));
  transcoder->has_header = true;
  return NULL;
}

static struct pk_error *read_log(struct pk_yaml *yaml, void *context) {
  return pk_yaml_read_mapping(yaml, log_keys, PK_COUNT(log_keys), read_log_value, context);
}

static struct pk_error *read_records(struct pk_yaml *yaml, void *context) {
  return pk_yaml_read_sequence(yaml, read_record, context);
}

static struct pk_error *read_part(struct transcoder *transcoder, struct pk_str text,
                                  pk_yaml_item_reader *read_root) {
  PK_AUTO(pk_input) *part = NULL;
  PK_TRY(pk_input_from_bytes(transcoder->log->input->name, text, &part));
  return pk_yaml_read_document(part, read_root, transcoder);
}

// For a log with a record on each line, of which libyaml sees only the unusual ones. An error may
// mean no more than that the log is laid out otherwise.
static struct pk_error *read_by_lines(struct transcoder *transcoder) {
  const struct pk_input *input = transcoder->log->input;
  struct pk_str head = pk_buffer_str(&input->head), title = PK_STR("\nrecords:\n");
  const char *found = memmem(head.data, head.size, title.data, title.size);
  if (!found || !pk_str_starts_with(head, PK_STR("---\nheader:\n")))
    return pk_error_new("the header is unusual");
  head = pk_str_between(head.data, found + title.size);
  PK_TRY(read_part(transcoder, head, read_log));
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, head.size, input->size, 1 << 17);
  while (pk_reader_remaining(&reader)) {
    struct pk_str line;
    PK_TRY(pk_reader_line(&reader, &line));
    if (pk_xray_parse_yaml_line(line, &transcoder->batch)) {
      PK_TRY(spool_record(transcoder));
    } else if (pk_str_starts_with(line, PK_STR("  - { ")) && pk_str_ends_with(line, " }")) {
      PK_TRY(read_part(transcoder, line, read_records));
    } else if (!pk_str_equal(line, PK_STR("...")) || pk_reader_remaining(&reader)) {
      return pk_error_new("a line is no record");
    }
  }
  return NULL;
}

struct pk_error *pk_xray_open_yaml(struct pk_xray_log *log) {
  struct pk_input *input = log->input;
  PK_TRY(pk_input_decode_text(input));
  struct pk_str head = pk_buffer_str(&input->head);
  if (pk_str_contains(head, PK_STR("\0")) ||
      !(pk_xray_recognize(head) || pk_str_contains(head, PK_STR("header:")) ||
        (input->size > head.size && head.data[0] == '#')))
    return pk_input_unrecognized(input, "not an XRay log in basic, FDR or YAML form");

  PK_AUTO(transcoder) transcoder = {.log = log, .spool = pk_spool_new()};
  struct pk_error *obstacle = read_by_lines(&transcoder);
  if (obstacle) {
    pk_error_free(obstacle);
    transcoder_cleanup(&transcoder);
    transcoder = (struct transcoder){.log = log, .spool = pk_spool_new()};
    log->extents.size = 0;
    PK_TRY(pk_yaml_read_document(input, read_log, &transcoder));
  }
  if (!transcoder.has_header)
    return pk_error_new("%s: the text is cut short before the header is complete", input->name);
  log->packed = pk_input_from_spool(input->name, transcoder.spool);
  transcoder.spool = NULL;
  log->decode = pk_xray_decode_packed;
  return NULL;
}
