// Drives a writer over a log's records: batches are read in order, formatted on several threads,
// and written in order.
#ifndef PROFKIT_LIB_XRAY_CONVERT_WRITER_H
#define PROFKIT_LIB_XRAY_CONVERT_WRITER_H

#include "profkit/xray/convert/convert.h"

// A formatter returns once its text has grown to this size, and is called again for the rest.
enum { PK_XRAY_TEXT_LIMIT = 1 << 20 };

struct pk_xray_job {
  struct pk_xray_batch batch;
  size_t item_count; // the number of records, unless `prepare` changes it
  size_t next_item;
  struct pk_buffer text;
  void *memory; // the writer's own, zeroed at first and kept from job to job
};

struct pk_xray_writer {
  void *context;
  size_t memory_size;
  void (*release_memory)(void *memory);
  // Sees every batch in order. May be null.
  void (*prepare)(void *context, struct pk_xray_job *job);
  // Appends items from `next_item` on to `text`, and advances it.
  void (*format)(const void *context, struct pk_xray_job *job);
};

struct pk_error *pk_xray_write_records(const struct pk_xray_conversion *conversion,
                                       const struct pk_xray_writer *writer);

// What a format had to leave out.
struct pk_xray_losses {
  uint64_t arguments, events, cpus;
};

void pk_xray_report_losses(const struct pk_xray_losses *losses, const char *format);

#endif
