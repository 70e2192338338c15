// The raw format is a basic-mode log; basic.c has the layout.
#include "writer.h"

enum { RECORD_SIZE = 32, NEWEST_VERSION = 3 };

struct raw_writer {
  uint32_t process_mask; // logs before version 3 have no process ids
  struct pk_xray_losses losses;
};

static void count_losses(void *context, struct pk_xray_job *job) {
  struct pk_xray_losses *losses = &((struct raw_writer *)context)->losses;
  uint64_t events = 0, cpus = 0;
  for (size_t i = 0; i < job->batch.size; i++) {
    bool is_event = pk_xray_is_event(job->batch.data[i].kind);
    events += is_event;
    cpus += !is_event & (job->batch.data[i].cpu > UINT8_MAX);
  }
  losses->events += events;
  losses->cpus += cpus;
}

static void put_record(char *out, uint32_t first, const struct pk_xray_record *record,
                       uint64_t second, uint64_t third) {
  pk_store_le32(out, first);
  pk_store_le32(out + 4, (uint32_t)record->function);
  pk_store_le64(out + 8, second);
  pk_store_le64(out + 16, third);
  pk_store_le64(out + 24, 0);
}

static void format_records(const void *context, struct pk_xray_job *job) {
  const uint32_t process_mask = ((const struct raw_writer *)context)->process_mask;
  const struct pk_xray_batch batch = job->batch;
  char *out = pk_buffer_reserve(&job->text, RECORD_SIZE * (batch.size + batch.extras.size / 8));
  PK_FOR_EACH (record, batch) {
    if (PK_UNLIKELY(pk_xray_is_event(record->kind)))
      continue;
    uint64_t ids = (uint64_t)(record->process & process_mask) << 32 | record->thread;
    put_record(out, record->kind << 24 | (record->cpu & 0xffU) << 16, record, record->tsc, ids);
    out += RECORD_SIZE;
    if (PK_UNLIKELY(record->extra)) {
      struct pk_xray_extra extra = pk_xray_get_extra(&job->batch, record);
      for (size_t i = 0; i < extra.argument_count; i++, out += RECORD_SIZE)
        put_record(out, 1, record, ids, pk_xray_argument(extra, i));
    }
  }
  pk_buffer_commit(&job->text, out);
  job->next_item = job->item_count;
}

struct pk_error *pk_xray_write_raw(const struct pk_xray_conversion *conversion) {
  const struct pk_xray_header *header = pk_xray_log_header(conversion->log);
  bool keeps_version =
      header->type == PK_XRAY_BASIC && header->version >= 1 && header->version <= NEWEST_VERSION;
  uint64_t version = keeps_version ? header->version : NEWEST_VERSION;
  uint64_t flags = (header->constant_tsc ? 1U : 0) | (header->nonstop_tsc ? 2U : 0);
  struct pk_buffer *out = &conversion->output->pending;
  pk_put_le64(out, flags << 32 | PK_XRAY_BASIC << 16 | version);
  pk_put_le64(out, header->frequency);
  pk_put_repeated(out, 0, 16);

  struct raw_writer raw = {.process_mask = version == NEWEST_VERSION ? UINT32_MAX : 0};
  PK_TRY(pk_xray_write_records(conversion, &(struct pk_xray_writer){
                                               .context = &raw,
                                               .prepare = count_losses,
                                               .format = format_records,
                                           }));
  pk_xray_report_losses(&raw.losses, "raw");
  return NULL;
}
