// The dump of `llvm-profdata show --sample`.
#include "view.h"

#include "../format/lines.h"

void pk_sprof_view_put_name(struct pk_buffer *out, const struct pk_sprof_view *view,
                            uint32_t name) {
  (view->demangle ? pk_sprof_put_demangled : pk_sprof_put_name)(out, view->profile->names, name);
}

void pk_sprof_view_put_key(struct pk_buffer *out, const struct pk_sprof_view *view,
                           const struct pk_sprof_entry *frame) {
  if (view->profile->traits.is_context_sensitive) {
    struct pk_sprof_context context = pk_sprof_context(view->profile->names, (uint32_t)frame->key);
    for (const struct pk_sprof_call *call = context.data; call < &PK_LAST(context); call++) {
      pk_sprof_view_put_name(out, view, call->name);
      pk_sprof_put_call_site(out, call);
    }
  }
  pk_sprof_view_put_name(out, view, frame->name);
}

struct printer {
  const struct pk_sprof_view *view;
  struct pk_buffer *out;
  struct pk_sprof_frames callees;
};

static void put_indented(struct pk_buffer *out, size_t indent, const char *text) {
  pk_sprof_view_indent(out, indent);
  pk_put(out, text);
}

static void start_entry(struct pk_buffer *out, size_t indent, uint64_t key, const char *text) {
  pk_sprof_view_indent(out, indent);
  pk_sprof_put_location(out, key);
  pk_put(out, text);
}

static void put_target(struct printer *printer, const struct pk_sprof_entry *target) {
  pk_sprof_view_put_name(printer->out, printer->view, target->name);
  pk_put_char(printer->out, ':');
  pk_put_u64(printer->out, target->count);
}

static void put_vtables(struct printer *printer, const struct pk_sprof_line *line, size_t indent) {
  start_entry(printer->out, indent, line->entry->key, ": vtables: ");
  for (const struct pk_sprof_entry *vtable = line->entry; vtable < line->end; vtable++) {
    put_target(printer, vtable);
    pk_put_char(printer->out, ' ');
  }
  pk_put_char(printer->out, '\n');
}

static void put_body_line(struct printer *printer, const struct pk_sprof_line *line,
                          size_t indent) {
  start_entry(printer->out, indent, line->entry->key, ": ");
  pk_put_u64(printer->out, line->entry->count);
  pk_sprof_rank_callees(printer->view->profile->names, line->entry, line->end, &printer->callees);
  pk_put(printer->out, printer->callees.size ? ", calls:" : "");
  PK_FOR_EACH (callee, printer->callees) {
    pk_put_char(printer->out, ' ');
    put_target(printer, *callee);
  }
  pk_put_char(printer->out, '\n');
}

static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame, size_t indent) {
  struct pk_buffer *out = printer->out;
  if (PK_SPROF_DETAILS(frame).checksum) {
    pk_put(out, "CFG checksum ");
    pk_put_u64(out, PK_SPROF_DETAILS(frame).checksum);
    pk_put_char(out, '\n');
  }
  const uint64_t figures[] = {frame->count, PK_SPROF_DETAILS(frame).head,
                              pk_sprof_count_children(frame, PK_SPROF_BODY)};
  for (size_t i = 0; i < PK_COUNT(figures); i++) {
    pk_put_u64(out, figures[i]);
    pk_put(out, i + 1 < PK_COUNT(figures) ? ", " : " sampled lines\n");
  }

  struct pk_sprof_lines lines = pk_sprof_lines_start(frame);
  struct pk_sprof_line line;
  bool has_line = pk_sprof_next_line(&lines, &line);
  bool has_body = has_line && pk_sprof_kind(line.entry) != PK_SPROF_INLINEE;
  put_indented(out, indent,
               has_body ? "Samples collected in the function's body {\n"
                        : "No samples collected in the function's body\n");
  for (; has_line && pk_sprof_kind(line.entry) != PK_SPROF_INLINEE;
       has_line = pk_sprof_next_line(&lines, &line))
    (pk_sprof_kind(line.entry) == PK_SPROF_BODY ? put_body_line : put_vtables)(printer, &line,
                                                                               indent + 2);
  if (has_body)
    put_indented(out, indent, "}\n");

  if (!has_line) {
    put_indented(out, indent, "No inlined callsites in this function\n");
    return;
  }
  put_indented(out, indent, "Samples collected in inlined callsites {\n");
  do {
    if (pk_sprof_kind(line.entry) == PK_SPROF_VTABLE) {
      put_vtables(printer, &line, indent + 2);
      continue;
    }
    start_entry(out, indent + 2, line.entry->key, ": inlined callee: ");
    pk_sprof_view_put_name(out, printer->view, line.entry->name);
    pk_put(out, ": ");
    put_frame(printer, line.entry, indent + 4);
  } while (pk_sprof_next_line(&lines, &line));
  put_indented(out, indent, "}\n");
}

static void put_function(const void *context, size_t item, struct pk_buffer *out) {
  struct printer printer = {context, out};
  const struct pk_sprof_entry *frame = printer.view->frames.data[item];
  pk_put(out, "Function: ");
  pk_sprof_view_put_key(out, printer.view, frame);
  pk_put(out, ": ");
  put_frame(&printer, frame, 0);
  pk_sprof_frames_cleanup(&printer.callees);
}

struct pk_error *pk_sprof_show_frames(const struct pk_sprof_view *view) {
  return pk_output_items(view->output, view->frames.size, put_function, view, view->threads);
}
