// The kinds of line that `perf script` prints. `-F` can leave out any of their fields.
//
//   NAME [PID/]TID [[CPU]] SECONDS: PERIOD EVENT: [a frame, or a tracepoint's values]
//   <tab>ADDRESS SYMBOL+0xOFFSET (MODULE)
//     FILE:LINE [(inlined)]
#ifndef PROFKIT_LIB_PERF_SCRIPT_LINES_H
#define PROFKIT_LIB_PERF_SCRIPT_LINES_H

#include "profkit/perf/filter.h"

struct pk_script_header {
  struct pk_perf_task task;
  bool has_time, has_period;
  uint64_t time, period;
  struct pk_str event, rest;
};

// A header must have a time, or a thread and an event.
bool pk_parse_script_header(struct pk_str line, struct pk_script_header *header);

// Takes the address from the start of the line.
bool pk_take_script_address(struct pk_str *line, uint64_t *address);

// Takes all up to the sampled address from what follows a header.
bool pk_take_sample_address(struct pk_str *line, uint64_t *address);

// The frame alone, of what follows the sampled address.
struct pk_str pk_drop_script_extras(struct pk_str text);

// What `-F +srcline` prints below a frame. The line is 0 if it is not known.
struct pk_script_source {
  struct pk_str file;
  uint32_t line;
  bool is_inlined;
};

bool pk_parse_script_source(struct pk_str line, struct pk_script_source *source);

// Each is empty if it is not known. perf gives an inlined frame no module.
struct pk_script_frame {
  struct pk_str symbol, module;
  bool is_inlined;
};

// For what follows the address.
struct pk_script_frame pk_parse_script_frame(struct pk_str text);

#endif
