// read_text.c has the syntax.
#include "writers.h"

#include "formats.h"
#include "lines.h"

struct printer {
  const struct pk_sprof *profile;
  struct pk_buffer *out;
  struct pk_sprof_frames callees;
};

static void start_line(struct pk_buffer *out, size_t indent, uint64_t location) {
  pk_put_repeated(out, ' ', indent);
  pk_sprof_put_location(out, location);
  pk_put(out, ": ");
}

static void put_name_and_count(struct printer *printer, const struct pk_sprof_entry *entry) {
  pk_sprof_put_name(printer->out, printer->profile->names, entry->name);
  pk_put_char(printer->out, ':');
  pk_put_u64(printer->out, entry->count);
}

static void put_body_line(struct printer *printer, const struct pk_sprof_entry *line,
                          const struct pk_sprof_entry *end, size_t indent) {
  start_line(printer->out, indent, line->key);
  pk_put_u64(printer->out, line->count);
  pk_sprof_rank_callees(printer->profile->names, line, end, &printer->callees);
  PK_FOR_EACH (callee, printer->callees) {
    pk_put_char(printer->out, ' ');
    put_name_and_count(printer, *callee);
  }
  pk_put_char(printer->out, '\n');
}

static void put_vtable_line(struct printer *printer, struct pk_sprof_line line, size_t indent) {
  start_line(printer->out, indent, line.entry->key);
  pk_put(printer->out, "vtables ");
  for (const struct pk_sprof_entry *vtable = line.entry; vtable < line.end; vtable++) {
    put_name_and_count(printer, vtable);
    pk_put_char(printer->out, ' ');
  }
  pk_put_char(printer->out, '\n');
}

static void put_metadata(struct printer *printer, size_t indent, const char *word, uint64_t value) {
  pk_put_repeated(printer->out, ' ', indent);
  pk_put(printer->out, word);
  pk_put_u64(printer->out, value);
  pk_put_char(printer->out, '\n');
}

static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame, size_t indent) {
  struct pk_sprof_lines lines = pk_sprof_lines_start(frame);
  for (struct pk_sprof_line line; pk_sprof_next_line(&lines, &line);) {
    if (pk_sprof_kind(line.entry) == PK_SPROF_BODY) {
      put_body_line(printer, line.entry, line.end, indent);
    } else if (pk_sprof_kind(line.entry) == PK_SPROF_VTABLE) {
      put_vtable_line(printer, line, indent);
    } else {
      start_line(printer->out, indent, line.entry->key);
      pk_put(printer->out, printer->profile->traits.is_md5 ? PK_SPROF_HASH_PREFIX : "");
      put_name_and_count(printer, line.entry);
      pk_put_char(printer->out, '\n');
      put_frame(printer, line.entry, indent + 1);
    }
  }
  if (printer->profile->traits.is_probe_based)
    put_metadata(printer, indent, "!CFGChecksum: ", PK_SPROF_DETAILS(frame).checksum);
  if (PK_SPROF_DETAILS(frame).attributes)
    put_metadata(printer, indent, "!Attributes: ", PK_SPROF_DETAILS(frame).attributes);
}

static void put_function(const void *context, size_t item, struct pk_buffer *out) {
  const struct pk_sprof_content *content = context;
  const struct pk_sprof_entry *frame = content->frames.data[item];
  bool is_context = content->profile->traits.is_context_sensitive;
  pk_put(out, is_context ? "[" : "");
  pk_sprof_put_key(out, content->profile->names, is_context, frame->key);
  pk_put(out, is_context ? "]:" : ":");
  pk_put_u64(out, frame->count);
  pk_put_char(out, ':');
  pk_put_u64(out, PK_SPROF_DETAILS(frame).head);
  pk_put_char(out, '\n');
  struct printer printer = {content->profile, out};
  put_frame(&printer, frame, 1);
  pk_sprof_frames_cleanup(&printer.callees);
  if (content->options->split_layout && !pk_sprof_count_children(frame, PK_SPROF_INLINEE))
    pk_put(out, " !Flat\n");
}

static bool has_count_inside(struct pk_str name) {
  for (const char *at = name.data; (at = strchr(at, ':'));) {
    size_t digits = strspn(++at, "0123456789");
    if (digits && pk_is_blank(at[digits]))
      return true;
  }
  return false;
}

// Text has no way to quote a name.
static bool reads_back(struct pk_str name, unsigned roles) {
  char first = name.data[0];
  if (pk_is_blank(first) || pk_str_contains(name, PK_STR("\n")))
    return false;
  if (roles & PK_SPROF_AS_FUNCTION && (first == '#' || first == '['))
    return false;
  if (roles & PK_SPROF_AS_INLINEE &&
      (pk_is_digit(first) || pk_str_starts_with(name, PK_STR("vtables "))))
    return false;
  if (roles & (PK_SPROF_AS_CALLEE | PK_SPROF_AS_VTABLE) && (!name.size || has_count_inside(name)))
    return false;
  return !(roles & (PK_SPROF_AS_CALLER | PK_SPROF_AS_LEAF)) ||
         (name.size && !pk_str_contains(name, PK_STR(" @ ")));
}

struct pk_error *pk_sprof_write_text(const struct pk_sprof_content *content,
                                     struct pk_output *output) {
  struct pk_str refused = {0};
  for (uint32_t id = 0; id < content->name_count; id++) {
    struct pk_str name = pk_sprof_name(content->profile->names, id);
    if (content->roles[id] && !pk_sprof_is_hash(name) && !reads_back(name, content->roles[id]) &&
        (!refused.data || pk_str_compare(name, refused) < 0))
      refused = name;
  }
  if (refused.data)
    return pk_error_new("the name '%.*s' would be misread in a text profile; write extbinary",
                        PK_EXCERPT(refused));
  return pk_output_items(output, content->frames.size, put_function, content,
                         content->options->threads);
}
