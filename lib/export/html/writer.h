// What the parts of the HTML page's data share. ../web/data/blocks.js describes that data.
#ifndef PROFKIT_LIB_EXPORT_HTML_WRITER_H
#define PROFKIT_LIB_EXPORT_HTML_WRITER_H

#include "dictionary.h"
#include "profkit/export/pages.h"

// One of the profiles on the page.
struct pk_html_side {
  const struct pk_costs *costs;
  struct pk_id_vector columns; // by event of the page
  // The nodes in preorder, by thread. Each thread's come after an entry that holds their root set
  // in the form of a root's parent.
  struct pk_id_vector order;
};

struct pk_html_writer {
  const struct pk_page *page;
  struct pk_output *output;
  struct pk_buffer *out;        // what is pending there
  struct pk_html_side sides[2]; // the old one first
  size_t side_count;
  struct pk_dictionary functions, files, modules;
};

#define PK_FOR_EACH_SIDE(side, writer)                                                             \
  for (struct pk_html_side *side = (writer)->sides; side < (writer)->sides + (writer)->side_count; \
       side++)

// Chooses the events, orders the nodes and numbers the names.
struct pk_html_writer pk_html_writer_start(const struct pk_page *page, struct pk_output *output);
void pk_html_writer_cleanup(struct pk_html_writer *writer);

// The text as the page may show it.
void pk_html_put_public(const struct pk_html_writer *writer, struct pk_buffer *out,
                        struct pk_str text);

// JSON. Every value leaves a comma, which the end of its array or object takes back, so nothing may
// be drained between the last value and that end. `key` is null in an array.

void pk_html_open(struct pk_html_writer *writer, const char *key, char bracket);
void pk_html_close(struct pk_html_writer *writer, char bracket);
void pk_html_put_text(struct pk_html_writer *writer, const char *key, struct pk_str text);
void pk_html_put_number(struct pk_html_writer *writer, const char *key, uint64_t number);
// As a string, since JavaScript would round it.
void pk_html_put_id(struct pk_html_writer *writer, const char *key, uint64_t id);

// The parts.

struct pk_error *pk_html_write_blocks(struct pk_html_writer *writer);
struct pk_error *pk_html_write_durations(struct pk_html_writer *writer,
                                         const struct pk_costs *costs);
struct pk_error *pk_html_write_gpu(struct pk_html_writer *writer, const struct pk_profile *profile);

#endif
