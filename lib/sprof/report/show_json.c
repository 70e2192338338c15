#include "view.h"

#include "../format/lines.h"
#include "profkit/support/base/escape.h"

// Indented by two, with every member and item on a line of its own.
struct printer {
  const struct pk_sprof_view *view;
  struct pk_buffer *out;
  size_t depth;
  bool is_first;
  struct pk_buffer name;
  struct pk_sprof_frames callees;
};

static void printer_cleanup(struct printer *printer) {
  pk_buffer_cleanup(&printer->name);
  pk_sprof_frames_cleanup(&printer->callees);
}

// Each key is then copied as a constant.
#define INLINED __attribute__((always_inline)) static inline

// Without a key, starts an item of an array. Returns the end, after which a number has room.
INLINED char *start_member(struct printer *printer, const char *key) {
  enum { BLOCK = 32, KEY_ROOM = 32 };
  size_t indent = PK_MIN(2 * printer->depth, PK_SPROF_INDENT_LIMIT);
  char *at = pk_buffer_reserve(printer->out, indent + BLOCK + KEY_ROOM + PK_NUMBER_ROOM);
  *at = ',';
  at += !printer->is_first;
  *at++ = '\n';
  memset(at, ' ', BLOCK);
  if (indent > BLOCK)
    memset(at, ' ', indent);
  at += indent;
  printer->is_first = false;
  if (!key)
    return at;
  *at++ = '"';
  return pk_copy(pk_copy(at, pk_str_of(key)), PK_STR("\": "));
}

INLINED void put_bracket(struct printer *printer, const char *key, char bracket) {
  char *at = start_member(printer, key);
  *at = bracket;
  pk_buffer_commit(printer->out, at + 1);
}

INLINED void open_group(struct printer *printer, const char *key, char bracket) {
  put_bracket(printer, key, bracket);
  printer->depth++;
  printer->is_first = true;
}

INLINED void close_group(struct printer *printer, char bracket) {
  printer->depth--;
  printer->is_first = true;
  put_bracket(printer, NULL, bracket);
}

INLINED void put_number(struct printer *printer, const char *key, uint64_t value) {
  pk_buffer_commit(printer->out, pk_format_u64(start_member(printer, key), value));
}

INLINED void put_name(struct printer *printer, const char *key, uint32_t name) {
  pk_buffer_commit(printer->out, start_member(printer, key));
  printer->name.size = 0;
  pk_sprof_view_put_name(&printer->name, printer->view, name);
  pk_put_json_string(printer->out, pk_buffer_str(&printer->name));
}

INLINED void put_target(struct printer *printer, const char *key,
                        const struct pk_sprof_entry *target) {
  open_group(printer, NULL, '{');
  put_name(printer, key, target->name);
  put_number(printer, "samples", target->count);
  close_group(printer, '}');
}

static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame, bool is_top);

static void put_line(struct printer *printer, struct pk_sprof_line line) {
  open_group(printer, NULL, '{');
  put_number(printer, "line", pk_sprof_line(line.entry->key));
  if (pk_sprof_discriminator(line.entry->key))
    put_number(printer, "discriminator", pk_sprof_discriminator(line.entry->key));
  if (pk_sprof_kind(line.entry) == PK_SPROF_INLINEE) {
    open_group(printer, "samples", '[');
    put_frame(printer, line.entry, false);
    close_group(printer, ']');
  } else if (pk_sprof_kind(line.entry) == PK_SPROF_VTABLE) {
    open_group(printer, "types", '[');
    for (const struct pk_sprof_entry *vtable = line.entry; vtable < line.end; vtable++)
      put_target(printer, "vtable", vtable);
    close_group(printer, ']');
  } else {
    put_number(printer, "samples", line.entry->count);
    pk_sprof_rank_callees(printer->view->profile->names, line.entry, line.end, &printer->callees);
    if (printer->callees.size) {
      open_group(printer, "calls", '[');
      PK_FOR_EACH (callee, printer->callees)
        put_target(printer, "function", *callee);
      close_group(printer, ']');
    }
  }
  close_group(printer, '}');
}

static void put_lines(struct printer *printer, const struct pk_sprof_entry *frame, const char *key,
                      uint64_t kind) {
  if (!pk_sprof_count_children(frame, kind))
    return;
  open_group(printer, key, '[');
  struct pk_sprof_lines lines = pk_sprof_lines_start(frame);
  for (struct pk_sprof_line line; pk_sprof_next_line(&lines, &line);)
    if (pk_sprof_kind(line.entry) == kind)
      put_line(printer, line);
  close_group(printer, ']');
}

static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame, bool is_top) {
  struct pk_sprof_traits traits = printer->view->profile->traits;
  open_group(printer, NULL, '{');
  put_name(printer, "name", frame->name);
  if (is_top && traits.is_context_sensitive) {
    pk_buffer_commit(printer->out, start_member(printer, "context"));
    printer->name.size = 0;
    pk_sprof_view_put_key(&printer->name, printer->view, frame);
    pk_put_json_string(printer->out, pk_buffer_str(&printer->name));
  }
  put_number(printer, "total", frame->count);
  if (is_top)
    put_number(printer, "head", PK_SPROF_DETAILS(frame).head);
  if (traits.is_probe_based)
    put_number(printer, "checksum", PK_SPROF_DETAILS(frame).checksum);
  if (PK_SPROF_DETAILS(frame).attributes)
    put_number(printer, "attributes", PK_SPROF_DETAILS(frame).attributes);
  put_lines(printer, frame, "body", PK_SPROF_BODY);
  put_lines(printer, frame, "callsites", PK_SPROF_INLINEE);
  put_lines(printer, frame, "vtables", PK_SPROF_VTABLE);
  close_group(printer, '}');
}

static void put_function(const void *view, size_t item, struct pk_buffer *out) {
  PK_AUTO(printer) printer = {view, out, .depth = 1, .is_first = item == 0};
  put_frame(&printer, printer.view->frames.data[item], true);
}

struct pk_error *pk_sprof_show_json(const struct pk_sprof_view *view) {
  pk_put_char(&view->output->pending, '[');
  PK_TRY(pk_output_items(view->output, view->frames.size, put_function, view, view->threads));
  pk_put(&view->output->pending, view->frames.size ? "\n]\n" : "]\n");
  return NULL;
}
